"""Files that are written whole or not at all, and that outlast a power cut."""

import ctypes
import os
import secrets
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_PARTIAL = ".wikimem-{}.tmp"
_OF_THE_CONTENT = {"security.capability", "security.evm", "security.ima"}  # attributes that vouch for the old bytes
_FROM_WORKING_FOLDER, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_beside(path)
    try:
        write_new(partial, data, like=path)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    flush(path.parent)


def write_new(path: Path, data: bytes, *, like: Path) -> None:
    """With the permissions of the file that it is to replace, and its owner and attributes where that is allowed."""
    with path.open("xb") as file:
        if like.is_file() and not like.is_symlink():
            with suppress(OSError, AttributeError):  # Windows has no chown
                os.chown(path, like.stat().st_uid, like.stat().st_gid)
            _copy_attributes(like, path)
            shutil.copymode(like, path)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _copy_attributes(source: Path, target: Path) -> None:
    if sys.platform == "linux":  # Python offers them nowhere else
        with suppress(OSError):
            for name in set(os.listxattr(source)) - _OF_THE_CONTENT:
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))


def partial_beside(path: Path) -> Path:
    return path.with_name(_PARTIAL.format(secrets.token_hex(4)))


def remove_partials(folder: Path) -> None:
    """What a killed writer left. The caller holds the lock under which this folder is written."""
    for partial in folder.glob(_PARTIAL.format("[0-9a-f]" * 8)):
        partial.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """A rename is only on disk once its folder is. Windows and some mounts cannot flush one."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def swap(one: Path, other: Path) -> bool:
    """Exchange two files in one step. False where the system cannot, which is anywhere but on Linux."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(rename and not rename(_FROM_WORKING_FOLDER, bytes(one), _FROM_WORKING_FOLDER, bytes(other), _EXCHANGE))
