"""Users' tokens. Only their hashes are kept, in the wiki's local folder, which no push reaches."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ....wiki.disk import write_whole
from ....wiki.errors import WikimemError, explaining_os_errors
from ....wiki.files import read_if_there
from ....wiki.text import digest, one_line

PREFIX = "wikimem_"


@dataclass(frozen=True)
class Token:
    id: str  # names it in a list, and opens nothing
    user: str
    name: str | None
    created: datetime


_BY_HASH = TypeAdapter(dict[str, Token])


class Credentials:
    """Read on each use, so that a running server follows a new or revoked token at once."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "tokens.json"
        # A browser sends a host's cookies to all its ports, and two wikis must not sign each other out.
        self.cookie = f"wikimem-{digest(folder)[:8]}"

    def tokens(self) -> list[Token]:
        return list(self._read().values())

    def find(self, secret: str) -> Token | None:
        return self._read().get(_hash(secret))

    def create(self, user: str, name: str | None = None) -> tuple[Token, str]:
        """The record, and the secret, which cannot be had again."""
        if not user or user != user.strip() or not user.isprintable():
            raise WikimemError("The user's id is empty, or has control codes or a space at an end. Give one like mina.")
        secret, now = PREFIX + secrets.token_hex(24), datetime.now().astimezone().replace(microsecond=0)
        token = Token(secrets.token_hex(4), user, one_line(name or "") or None, now)
        with self._changing() as kept:
            kept[_hash(secret)] = token
        return token, secret

    def revoke(self, which: str) -> list[Token]:
        """One token by its id, or all those of a user."""
        with self._changing() as kept:
            hashes = [key for key, token in kept.items() if which in (token.id, token.user)]
            if not hashes:
                raise WikimemError(f"No token has the id or the user `{which}`. `wikimem token list` lists them.")
            return [kept.pop(key) for key in hashes]

    def _read(self) -> dict[str, Token]:
        try:
            with explaining_os_errors(f"read {self._file}"):
                return _BY_HASH.validate_json(read_if_there(self._file) or b"{}")
        except ValidationError as error:
            raise WikimemError(f"{self._file} is damaged. Delete it, and create the tokens again.") from error

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Token]]:
        with explaining_os_errors(f"write {self._file}"):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._file.with_suffix(".lock")):
                self._file.touch(mode=0o600)
                yield (kept := self._read())
                write_whole(self._file, _BY_HASH.dump_json(kept, indent=2))


def _hash(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
