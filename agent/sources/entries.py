"""The files in a folder or a ZIP archive, within limits on size. An archive is read in place, never extracted."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ...wiki.errors import WikimemError
from ...wiki.limits import ARCHIVE_ANY_EXPANSION, ARCHIVE_EXPANSION, ARCHIVE_TEXT, FOLDER_DEPTH, MEGABYTE, check_size
from ...wiki.text import decode, one_line

TEXT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".vtt", ".srt", ".log", ".md", ".markdown", ".txt")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath  # inside the folder or archive
    name: str  # as an error shows it
    size: int
    open: Callable[[], IO[bytes]]

    def text(self) -> str:
        check_size(self.size, self.name)
        with self.open() as file:
            return decode(file.read(self.size), self.name)  # bounded, since an archive can lie about a size


def is_archive(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def folder_entries(folder: Path, inside: str = "") -> Iterator[Entry]:
    if inside.count("/") > FOLDER_DEPTH:
        raise WikimemError(f"{folder} is more than {FOLDER_DEPTH} folders deep. Move it up, or ingest it by itself.")
    with os.scandir(folder) as found:
        children = sorted((child for child in found if not _is_hidden(child.name)), key=lambda child: child.name)
    for child in children:
        if child.is_dir(follow_symlinks=False):
            yield from folder_entries(Path(child.path), f"{inside}{child.name}/")
        elif os.path.isfile(child):  # noqa: PTH113  # unlike the entry's own test, it does not raise on a link that loops
            yield file_entry(Path(child.path), inside)


def file_entry(path: Path, inside: str = "") -> Entry:
    return Entry(PurePosixPath(one_line(inside + path.name)), str(path), path.stat().st_size, lambda: path.open("rb"))


@contextmanager
def archive_entries(file: IO[bytes], name: str) -> Iterator[list[Entry]]:
    packed = file.seek(0, os.SEEK_END)
    with _explaining_damage(name):
        archive = zipfile.ZipFile(file)
    with archive, _explaining_damage(name):
        if any(member.header_offset < 0 for member in archive.infolist()):
            raise zipfile.BadZipFile
        members = {_member_path(member): member for member in archive.infolist() if member.filename[-1:] not in "/"}
        members = {path: member for path, member in members.items() if not any(map(_is_hidden, path.parts))}
        _check_members([m for path, m in members.items() if path.suffix.lower() in TEXT_SUFFIXES], packed, name)
        yield [
            Entry(path, f"{name}/{path}", member.file_size, partial(archive.open, member))
            for path, member in sorted(members.items())
        ]


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise WikimemError(f"{name} is a damaged or incomplete ZIP archive. Download or make it again.") from error


def _check_members(members: list[zipfile.ZipInfo], packed: int, name: str) -> None:
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise WikimemError(f"{name} is protected by a password. Unpack it, and ingest the folder.")
    # zipfile inflates the other methods with no bound on memory.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise WikimemError(f"{name} is compressed by a method other than Deflate. Unpack it, and ingest the folder.")
    expanded = sum(member.file_size for member in members)
    if expanded > min(ARCHIVE_TEXT, max(ARCHIVE_ANY_EXPANSION, ARCHIVE_EXPANSION * packed)):
        raise WikimemError(
            f"{name} is too large: it would expand to {expanded // MEGABYTE:,} MB of text, and the limit is "
            f"{ARCHIVE_EXPANSION} times an archive's size, up to {ARCHIVE_TEXT // MEGABYTE:,} MB. "
            "If you trust it, unpack it and ingest the folder."
        )


def _member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:  # Slack writes UTF-8 without saying so, and Korean Windows writes CP949
        with suppress(WikimemError, UnicodeEncodeError):
            name = decode(name.encode("cp437"), name)
    return PurePosixPath(one_line(name).replace("\\", "/").lstrip("/"))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
