"""Put a new version of a working file in place, without losing what a person saves at the same moment."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..disk import flush, partial_beside, swap, write_new
from ..errors import WikimemError
from ..files import is_page, on_disk
from .lines import carry_change

LINK, EXECUTABLE = "120000", "100755"
_ATTEMPTS = 10


class Version(NamedTuple):
    data: bytes | None  # None is a file that does not exist
    mode: str = ""  # as git has it; empty keeps the file's own


class Placement:
    """One file's change. It is written out under `scratch` first, so that a full disk stops it before it begins."""

    def __init__(self, path: Path, before: Version, after: Version, scratch: Path) -> None:
        self.path, self._before, self._after, self._scratch = path, before, after, scratch
        self._ready = self._prepared(after.data)
        self._displaced: tuple[Path, bytes] | None = None

    def reversed(self) -> "Placement":
        return Placement(self.path, self._after, self._before, self._scratch)

    def make(self) -> bool:
        """False, with the file left alone, if a person has changed the same lines."""
        if (now := on_disk(self.path)) == self._before.data and self._exchange(now, self._ready):
            return True
        for _ in range(_ATTEMPTS):
            if (now := on_disk(self.path)) == self._after.data:
                return True
            wanted = self._after.data
            if now != self._before.data:
                wanted = carry_change(self._before.data, wanted, now, is_page=is_page(self.path.name))
                if wanted is None:
                    return False
            if wanted == now or self._exchange(now, self._prepared(wanted)):
                return True
        return False

    def keep_late_save(self) -> None:
        """An editor that opened the file just before the swap has written to the one that was taken away."""
        if self._displaced and (late := on_disk(self._displaced[0])) not in (None, self._displaced[1]):
            Placement(self.path, Version(self._displaced[1]), Version(late), self._scratch).make()

    def _prepared(self, data: bytes | None) -> Path | None:
        if data is None:
            return None
        ready, mode = self._scratch / secrets.token_hex(8), self._after.mode
        if mode == LINK:
            with suppress(OSError):  # where there are no links, git too writes a plain file
                ready.symlink_to(os.fsdecode(data))
                return ready
        write_new(ready, data, like=self.path)
        if mode:
            plain = ready.stat().st_mode & 0o666
            ready.chmod(plain | (plain & 0o444) >> 2 if mode == EXECUTABLE else plain)
        return ready

    def _exchange(self, expected: bytes | None, ready: Path | None) -> bool:
        """Only if the file still is as expected."""
        if self.path.parent.resolve() != self.path.parent:
            raise WikimemError(f"{self.path} is behind a symbolic link, which wikimem does not follow. Move the link.")
        if ready is None:
            if expected is not None:
                self.path.unlink(missing_ok=True)
            return True
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if expected is None and self.path.is_dir() and not self.path.is_symlink():
            for folder, _, _ in os.walk(self.path, topdown=False):
                Path(folder).rmdir()
        try:
            return self._rename(expected, ready)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
        beside = partial_beside(self.path)  # the git folder is on another disk
        try:
            shutil.copy2(ready, beside, follow_symlinks=False)
            flush(beside)
            return self._rename(expected, beside)
        finally:
            beside.unlink(missing_ok=True)

    def _rename(self, expected: bytes | None, ready: Path) -> bool:
        if on_disk(self.path) != expected:
            return False
        if expected is None or not swap(ready, self.path):
            ready.replace(self.path)
        elif on_disk(ready) != expected:  # saved between the look and the swap
            ready.replace(self.path)
            return False
        else:
            self._displaced = ready, expected
        return True
