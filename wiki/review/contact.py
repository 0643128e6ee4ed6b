"""What a round with the remote has reached, and what has come of it so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import WikimemError
from .proposal import Decision
from .remote import OfflineError, OvertakenError, Remote
from .shelf import Shelf

if TYPE_CHECKING:  # its HTTP client is slow to import
    from .forge import Forge, Pull


class Contact:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.remote: Remote | None = None
        self.forge: Forge | None = None
        self.kind = ""  # of the forge; empty while that is not known
        self.pulls: dict[str, Pull] = {}  # the open ones, by branch
        self.received = self.sent = 0
        self.decisions: list[Decision] = []
        self.notes: list[str] = []
        self.problems: list[WikimemError] = []

    @property
    def trouble(self) -> str:
        # No network, or a bad token, stops both the forge and git, and is told once.
        offline = [each for each in self.problems if isinstance(each, OfflineError)]
        denied = [each for each in self.problems if getattr(each, "status", 0) == 401]
        return " ".join(dict.fromkeys(map(str, denied[:1] or offline[-1:] or self.problems)))

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            yield
        except OvertakenError:
            raise
        except WikimemError as error:
            self.problems.append(error)
