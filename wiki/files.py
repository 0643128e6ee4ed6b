"""Which files are pages, and reading one as it is on disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from time import sleep, time, time_ns

from . import limits
from .text import tidy

PAGE_SUFFIXES = (".md", ".markdown")
# Coarser than any file system's clock: a file this young may change again without changing its times.
_SETTLED_NS = 2_000_000_000
_SAVE_SECONDS = 1


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # empty for a file that must be read to know
    skipped: dict[str, str] = field(default_factory=dict)


def list_pages(root: Path, ignore: Sequence[str]) -> Listing:
    """Every page with a stamp that changes when the file does. Reads no page."""
    listing, folders, now = Listing(), [""], time_ns()
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                for entry in entries:
                    path = folder + entry.name
                    if is_passed_over(entry.name) or is_ignored(path, ignore):
                        continue
                    # Unlike the entry's own test, os.path's does not raise on a link that loops or may not be read.
                    is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
                    if is_folder or is_page(entry.name):
                        _visit(entry, path, listing, folders, now)
        except FileNotFoundError:
            continue  # moved away while we looked
        except OSError as error:
            listing.skipped[folder or "."] = f"{folder or '.'} cannot be listed: {error.strerror}."
    return listing


def _visit(entry: os.DirEntry[str], path: str, listing: Listing, folders: list[str], now: int) -> None:
    readable_path = path.encode(errors="replace").decode()
    if readable_path != path:
        listing.skipped[readable_path] = f"{readable_path} has a name that is not UTF-8. Rename it."
    elif entry.is_symlink():
        listing.skipped[path] = f"{path} is a symbolic link, and those are not followed."
    elif entry.is_dir() and path.count("/") >= limits.FOLDER_DEPTH:
        listing.skipped[path] = f"{path} is more than {limits.FOLDER_DEPTH} folders deep. Move it up."
    elif entry.is_dir():
        folders.append(path + "/")
    elif entry.is_file():
        try:
            stat = entry.stat()
        except FileNotFoundError:
            return
        except OSError as error:
            listing.skipped[path] = f"{path} cannot be read: {error.strerror}."
            return
        if stat.st_size > limits.PAGE_FILE:
            listing.skipped[path] = (
                f"{path} is too large: the limit is {limits.PAGE_FILE // limits.MEGABYTE} MB. Split it."
            )
            return
        settled = now - stat.st_ctime_ns > _SETTLED_NS
        # A folder that takes another's name brings files whose own times have not changed.
        listing.stamps[path] = f"{stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_size} {stat.st_ino}" if settled else ""


def is_passed_over(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


def is_ignored(path: str, ignore: Sequence[str]) -> bool:
    """A pattern without a slash matches a whole name at any depth; one with a slash, a path from the root."""
    if not ignore:
        return False
    parts = tidy(path).split("/")
    paths = ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    return any(
        name == glob or fnmatchcase(name, glob)  # a name such as "[공지]" is meant as it is written
        for pattern in ignore
        for glob, is_from_root in _globs(pattern)
        for name in (paths if is_from_root else parts)
    )


@lru_cache(maxsize=1024)
def _globs(pattern: str) -> tuple[tuple[str, bool], ...]:
    """As in .gitignore, "**/" also stands for no folder at all."""
    pattern = tidy(pattern).replace("\\", "/").rstrip("/")
    glob = pattern.removeprefix("./").lstrip("/")
    return tuple((each, "/" in pattern) for each in {glob, glob.replace("**/", "")})


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def on_disk(path: Path) -> bytes | None:
    """As git would store it: a link is its target's name, and a folder is no file."""
    try:
        if path.is_symlink():
            return os.readlink(bytes(path))  # noqa: PTH115  (a Path would tidy the name)
        data = path.read_bytes() if not path.is_dir() else None
        # Many editors empty a page, and write it a moment later.
        while data == b"" and is_page(path.name) and 0 <= time() - path.stat().st_mtime < _SAVE_SECONDS:
            sleep(0.02)
            data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return data


def is_page(path: str) -> bool:
    return path.lower().endswith(PAGE_SUFFIXES)
