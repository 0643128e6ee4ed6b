"""Slack's message objects: who is a person, and what the markup stands for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from ...wiki.errors import WikimemError
from ...wiki.text import one_line, tidy
from .message import Message

# Every other subtype is a join, a topic change, a bot's post, or the log of an edit or a deletion.
_SPOKEN = (None, "", "thread_broadcast", "reply_broadcast", "file_share", "me_message")
_MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


@dataclass(frozen=True)
class Member:
    name: str
    is_bot: bool = False
    zone: tzinfo | None = None


@dataclass(frozen=True)
class Directory:
    """What the ids in a workspace stand for."""

    members: Mapping[str, Member] = field(default_factory=dict)
    channels: Mapping[str, str] = field(default_factory=dict)


def member(user: Mapping[str, Any]) -> Member:
    profile = user.get("profile") or user
    names = profile.get("display_name"), profile.get("real_name"), user.get("real_name"), user.get("name")
    name = one_line(next(filter(None, names), user.get("id", "")))
    return Member(name, bool(user.get("is_bot") or user.get("is_workflow_bot")), _zone(user))


def posts_in(values: list[Any]) -> list[Any]:
    """The objects of a lone day file or of an API reply; none for other JSON."""
    posts = values[0].get("messages") if len(values) == 1 and isinstance(values[0], dict) else None
    posts = posts or (values[0] if len(values) == 1 and isinstance(values[0], list) else values)
    is_slack = isinstance(posts, list) and all(
        isinstance(post, dict) and post.get("type") == "message" and "ts" in post and "speaker" not in post
        for post in posts
    )
    return posts if is_slack else []


def read_posts(days: Iterable[tuple[str, Any]], directory: Directory) -> tuple[Message, ...]:
    """One channel's messages, oldest first, from the name and content of each of its files."""
    messages = {}
    for name, posts in days:
        try:
            if not isinstance(posts, list):
                raise TypeError
            read = filter(None, (_message(post, directory) for post in posts))
            messages.update({message.id: message for message in read})  # a reply sent to the channel can come twice
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError, OSError):
            raise WikimemError(f'{name} is not a list of Slack messages, each with a "ts". Export it again.') from None
    return tuple(sorted(messages.values(), key=lambda message: (message.time, message.id)))


def _message(post: Mapping[str, Any], directory: Directory) -> Message | None:
    user = post.get("user") or ""
    if post.get("subtype") not in _SPOKEN or post.get("bot_id") or post.get("hidden") or user == "USLACKBOT":
        return None
    # A guest from another workspace is not among the members.
    speaker = directory.members.get(user) or member({"id": user, **(post.get("user_profile") or {})})
    text = _plain(post.get("text") or "", directory)
    if speaker.is_bot or not text:
        return None
    stamp, thread = str(post["ts"]), str(post.get("thread_ts") or "")
    # In the speaker's own zone, "tomorrow" means the day that they meant.
    time = datetime.fromtimestamp(int(stamp.partition(".")[0]), speaker.zone)
    time = time if speaker.zone else time.astimezone()
    return Message(one_line(stamp), text, speaker.name, time, None if thread in ("", stamp) else one_line(thread))


def _plain(text: str, directory: Directory) -> str:
    def shown(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2] or ""
        sign, key = target[0], target[1:]
        if sign == "@":
            return f"@{directory.members[key].name if key in directory.members else label or key}"
        if sign == "#":
            return f"#{label or directory.channels.get(key, key)}"
        if sign == "!":
            return label or f"@{key.partition('^')[0]}"
        if not re.match(r"[a-zA-Z][\w+.-]*:", target):
            return markup[0]
        address = re.sub(r"^(?:mailto|tel):", "", target)
        is_as_typed = label.rstrip("/") in (address.rstrip("/"), address.partition("://")[2].rstrip("/"))
        return (label if is_as_typed else f"{label} ({address})") if label else address

    return tidy(re.sub("|".join(_ESCAPES), lambda escape: _ESCAPES[escape[0]], _MARKUP.sub(shown, text)))


def _zone(user: Mapping[str, Any]) -> tzinfo | None:
    try:
        return ZoneInfo(user["tz"])
    except (KeyError, TypeError, ValueError, OSError):  # no zone is given, or the system has no list of zones
        offset = user.get("tz_offset")
        return timezone(timedelta(seconds=offset)) if isinstance(offset, int) else None
