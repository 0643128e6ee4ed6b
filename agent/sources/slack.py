"""Slack's export: lists of members and channels, and for each channel a folder with one file a day."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ...wiki.errors import WikimemError
from ...wiki.text import one_line
from .entries import Entry
from .json_chat import json_values
from .message import Conversation
from .selection import Selection
from .slack_messages import Directory, Member, member, read_posts

_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
LISTS = (*_CHANNEL_LISTS, "org_users.json", "users.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class _Channel:
    name: str
    id: str
    is_private: bool
    origin: str
    days: list[Entry]


def is_day_file(name: str) -> bool:
    return bool(_DAY.fullmatch(name))


def slack_roots(entries: Sequence[Entry]) -> set[PurePosixPath]:
    """The folders that are exports. An Enterprise export has one inside it for each workspace."""
    paths = {entry.path for entry in entries}
    with_days = {path.parent.parent for path in paths if is_day_file(path.name) and path.parent.name}
    with_lists = {path.parent for path in paths if path.name in LISTS}
    return {root for root in with_lists if root in with_days or {root / "channels.json", root / "users.json"} <= paths}


def read_slack(
    entries: Sequence[Entry], roots: set[PurePosixPath], name: str, selection: Selection
) -> list[Conversation]:
    files = {entry.path: entry for entry in entries}
    lists = {root / "users.json" for root in roots}
    members = _members([entry for entry in entries if entry.path in lists or entry.path.name == "org_users.json"])
    days: dict[PurePosixPath, dict[str, list[Entry]]] = {root: defaultdict(list) for root in sorted(roots)}
    for entry in entries:
        if is_day_file(entry.path.name) and entry.path.parent.parent in roots:
            days[entry.path.parent.parent][entry.path.parent.name].append(entry)
    channels = [channel for root in days for channel in _channels(root, files, days[root], members)]
    public = [channel for channel in channels if not channel.is_private]
    selection.require_among((key for c in channels for key in (c.name, c.id)), name, (c.name for c in public))
    chosen = [channel for channel in channels if selection.admits(channel.name, channel.id, private=channel.is_private)]
    held_back = sum(channel.is_private and bool(channel.days) for channel in channels)
    if held_back and not (selection.channels or selection.private):
        if not any(channel.days for channel in chosen):
            raise WikimemError(f"{name} has no messages in a public channel. Add --private, or --channel with a name.")
        _log.warning("Left out private channels and direct messages in %s (%d). --private reads them.", name, held_back)
    named = (*public, *chosen)  # a mention must not give away a private channel's name
    directory = Directory(members, {channel.id: channel.name for channel in named})
    read = ((channel, read_posts(((day.name, _json(day)) for day in channel.days), directory)) for channel in chosen)
    return [Conversation(channel.origin, "chat", messages) for channel, messages in read if messages]


def _members(lists: list[Entry]) -> dict[str, Member]:
    members = {}
    for entry in lists:
        try:
            members.update({user["id"]: member(user) for user in _json(entry)})
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            raise WikimemError(f"{entry.name} is not Slack's list of members. Export it again.") from None
    return members


def _channels(
    root: PurePosixPath, files: dict[PurePosixPath, Entry], days: dict[str, list[Entry]], members: dict[str, Member]
) -> Iterator[_Channel]:
    unclaimed = dict(days)
    # The private lists go first, so that a channel named in both stays private.
    for entry in (files[root / name] for name in reversed(_CHANNEL_LISTS) if root / name in files):
        try:
            for listed in _json(entry):
                key, name = listed.get("id", ""), one_line(listed.get("name") or listed["id"])
                is_direct = (
                    entry.path.name in ("dms.json", "mpims.json") or listed.get("is_im") or listed.get("is_mpim")
                )
                is_private = bool(is_direct or entry.path.name == "groups.json" or listed.get("is_private"))
                people = (members[user].name for user in listed.get("members") or [] if user in members)
                origin = f"DM: {', '.join(people) or name}" if is_direct else f"#{name}"
                yield _Channel(
                    name, one_line(key), is_private, origin, unclaimed.pop(name, []) or unclaimed.pop(key, [])
                )
        except (AttributeError, KeyError, TypeError):
            raise WikimemError(f"{entry.name} is not Slack's list of channels. Export it again.") from None
    for name, found in unclaimed.items():  # nothing says that these are public
        yield _Channel(name, name, True, f"#{name}", found)


def _json(entry: Entry) -> Any:
    values = json_values(entry.text(), entry.name)
    return values[0][1] if len(values) == 1 else [value for _, value in values]
