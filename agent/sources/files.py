"""Find what there is to ingest in a file, a folder, an archive or piped input."""

import io
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from ...wiki.errors import WikimemError, explaining_os_errors
from ...wiki.limits import INPUT_FILE as MOST_BYTES
from ...wiki.limits import check_size
from ...wiki.text import decode, one_line
from . import slack
from .entries import (
    TEXT_SUFFIXES,
    Entry,
    archive_entries,
    file_entry,
    folder_entries,
    is_archive,
)
from .message import Conversation, NotChatError, require_within_limit
from .recognising import KINDS, read_text, unknown_kind
from .selection import PUBLIC, Selection

__all__ = ["MOST_BYTES", "Selection", "read_conversations", "read_data"]

_NAMELESS = {"messages", "index", "readme"}
_CHATGPT_CHATS = re.compile(r"conversations(?:-\d+)?\.json")
_CHATGPT_EXTRAS = {"chat.html", "user.json", "export_manifest.json", "message_feedback.json"}
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}  # .docx, .xlsx, .odt and .hwpx files are archives too
_log = logging.getLogger("wikimem")


def read_conversations(path: Path, selection: Selection = PUBLIC) -> list[Conversation]:
    with explaining_os_errors(f"read {path}"):
        conversations = _read_path(path, selection)
    require_within_limit(conversations, str(path))
    return conversations


def read_data(data: bytes, name: str, selection: Selection = PUBLIC) -> list[Conversation]:
    """`name` stands in for a file's, in errors and in footnotes."""
    with explaining_os_errors(f"read {name}"):
        conversations = _read_bytes(data, name, one_line(name), selection)
    require_within_limit(conversations, name)
    return conversations


def _read_path(path: Path, selection: Selection) -> list[Conversation]:
    if channel := _read_part_of_slack_export(path, selection):
        return channel
    if path.is_dir():
        return _read_entries(list(folder_entries(path)), str(path), path.resolve().name, selection)
    with path.open("rb") as file:
        if path.is_file():  # not a pipe, which can be read only once
            if is_archive(file.peek(4)):
                return _read_archive(file, str(path), selection)
            check_size(path.stat().st_size, str(path))
        data = file.read(MOST_BYTES + 1)
    return _read_bytes(data, str(path), _origin(path.name, path.resolve().parent.name), selection)


def _read_bytes(data: bytes, name: str, origin: str, selection: Selection) -> list[Conversation]:
    check_size(len(data), name)
    if is_archive(data):
        return _read_archive(io.BytesIO(data), name, selection)
    try:
        text = decode(data, name)
    except WikimemError:
        if PurePath(name).suffix.lower() in (*TEXT_SUFFIXES, ""):
            raise
        raise unknown_kind(name) from None
    return read_text(text, name, origin, selection)


def _read_archive(file: IO[bytes], name: str, selection: Selection) -> list[Conversation]:
    with archive_entries(file, name) as entries:
        if any(str(entry.path) in _OFFICE_PARTS for entry in entries):
            raise unknown_kind(name)
        return _read_entries(entries, name, PurePath(name).stem, selection, is_packed=True)


def _read_part_of_slack_export(path: Path, selection: Selection) -> list[Conversation]:
    """A channel's folder, or one of its days, gets its names from the export around it."""
    is_day = slack.is_day_file(path.name)
    folder = path.resolve().parent if is_day else path.resolve()
    if not folder.is_dir() or not (folder.parent / "users.json").is_file():
        return []
    days = [day for day in ([path] if is_day else sorted(folder.iterdir())) if slack.is_day_file(day.name)]
    if not days:
        return []
    entries = [file_entry(file) for name in slack.LISTS if (file := folder.parent / name).is_file()]
    entries += [file_entry(day, f"{folder.name}/") for day in days]
    return slack.read_slack(entries, {PurePosixPath()}, str(path), replace(selection, private=True))


def _read_entries(
    entries: Sequence[Entry], name: str, top: str, selection: Selection, *, is_packed: bool = False
) -> list[Conversation]:
    slack_roots, chatgpt_roots = slack.slack_roots(entries), _chatgpt_roots(entries)
    conversations = slack.read_slack(entries, slack_roots, name, selection) if slack_roots else []
    left_out = []
    for entry in entries:
        suffix = entry.path.suffix.lower()
        # An export's other files are settings and attachments, and an attachment may come from a private channel.
        if not slack_roots.isdisjoint(entry.path.parents):
            left_out += [entry] * (suffix != ".json")
        elif not chatgpt_roots.isdisjoint(entry.path.parents) and not _CHATGPT_CHATS.fullmatch(entry.path.name):
            left_out += [entry] * (suffix not in (".json", ".html"))
        elif (read := _read_entry(entry, top, selection, is_packed=is_packed)) is None:
            left_out.append(entry)
        else:
            conversations += read
    if len(left_out) == len(entries):
        raise NotChatError(f"{name} holds nothing that wikimem reads, which is {KINDS}. Name another.")
    if left_out:
        reason = "not part of the export's chats" if slack_roots or chatgpt_roots else "neither chat nor notes"
        _log.warning("Left out %d in %s, such as %s: %s.", len(left_out), name, left_out[0].path.name, reason)
    return conversations


def _read_entry(entry: Entry, top: str, selection: Selection, *, is_packed: bool) -> list[Conversation] | None:
    """None for a file that is neither chat nor a note."""
    suffix = entry.path.suffix.lower()
    try:
        if suffix in TEXT_SUFFIXES:
            return read_text(
                entry.text(), entry.name, _origin(entry.path.name, entry.path.parent.name or top), selection
            )
        if suffix == ".zip" and not is_packed:
            with entry.open() as file:
                # Any archive may have a README. One that merely lies in the folder is read for its chats.
                return [read for read in _read_archive(file, entry.name, selection) if read.kind == "chat"] or None
    except NotChatError:
        return None
    return None


def _chatgpt_roots(entries: Sequence[Entry]) -> set[PurePosixPath]:
    with_chats = {entry.path.parent for entry in entries if _CHATGPT_CHATS.fullmatch(entry.path.name)}
    return with_chats & {entry.path.parent for entry in entries if entry.path.name in _CHATGPT_EXTRAS}


def _origin(file_name: str, folder_name: str) -> str:
    # A footnote that cites "messages.jsonl" tells a reviewer nothing; its folder's name does.
    return one_line(f"{folder_name}/{file_name}" if PurePath(file_name).stem.lower() in _NAMELESS else file_name)
