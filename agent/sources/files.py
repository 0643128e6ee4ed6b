"""Find the files to ingest, and hand each to its reader."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from ...wiki.errors import WikimemError, explaining_os_errors
from ...wiki.text import decode, one_line
from .jsonl import read_chat
from .message import Conversation
from .notes import read_note

_CHATS = (".jsonl", ".ndjson")
_NOTES = (".md", ".markdown", ".txt")
_KINDS = "JSON Lines chat (.jsonl) and notes (.md, .txt)"
_NAMELESS = {"messages", "index", "readme"}
_log = logging.getLogger("wikimem")


def read_conversations(path: Path) -> list[Conversation]:
    with explaining_os_errors(f"read {path}"):
        if not path.is_dir():
            return [_read(path)]
        files = list(_files(path))
        known = [file for file in files if file.suffix.lower() in _CHATS + _NOTES]
        if not known:
            raise WikimemError(f"{path} holds nothing that wikimem reads, which is {_KINDS}. Name another folder.")
        if others := [file.name for file in sorted({*files} - {*known})]:
            _log.warning("Left out %d in %s, such as %s: wikimem reads %s.", len(others), path, others[0], _KINDS)
        return [_read(file) for file in known]


def _files(folder: Path) -> Iterator[Path]:
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files(Path(entry.path))
            elif entry.is_file():
                yield Path(entry.path)


def _read(path: Path) -> Conversation:
    text, suffix = decode(path.read_bytes(), str(path)), path.suffix.lower()
    # A footnote that cites "messages.jsonl" tells a reviewer nothing; its folder's name does.
    origin = one_line(f"{path.resolve().parent.name}/{path.name}" if path.stem.lower() in _NAMELESS else path.name)
    if suffix in (*_CHATS, ".json") or text.lstrip().startswith('{"'):
        return Conversation(origin, "chat", tuple(read_chat(text, str(path))))
    if suffix in (*_NOTES, ""):
        return Conversation(origin, "note", tuple(read_note(text, str(path))))
    raise WikimemError(f"{path} is not a kind of file that wikimem reads. Convert it to one of: {_KINDS}.")
