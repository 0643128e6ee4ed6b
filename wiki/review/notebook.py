"""What this clone last heard from the remote and its forge. It can all be learnt again, and holds no token."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from ..disk import remove_partials, write_whole
from ..errors import explaining_os_errors
from ..files import read_if_there

_FILE_NAME = "review.json"


class Heard(BaseModel):
    """Of one proposal."""

    pushed: str = ""  # its commit on the remote
    url: str = ""
    reviewed: bool = False


class Notebook(BaseModel):
    remote: str = ""  # a hash of the address that all this came from
    proposals: dict[str, Heard] = {}
    joined: dict[str, str] = {}  # the proposal that each has become part of
    forge: str = ""
    closed_until: float = 0  # the pull requests that were closed before this time have been looked at
    limited_until: float = 0
    has_synced: bool = False

    def of(self, proposal: str) -> Heard:
        return self.proposals.setdefault(proposal, Heard())

    @classmethod
    def load(cls, folder: Path) -> "Notebook":
        with explaining_os_errors(f"read {folder / _FILE_NAME}"):
            try:
                return cls.model_validate_json(read_if_there(folder / _FILE_NAME) or b"{}")
            except ValidationError:
                return cls()

    def save(self, folder: Path) -> None:
        """The caller holds the sync lock."""
        with explaining_os_errors(f"write {folder / _FILE_NAME}"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            remove_partials(folder)
            write_whole(folder / _FILE_NAME, self.model_dump_json().encode())
