"""Plain chat: one JSON object a line, of which only `text` is required."""

import json
import re
from datetime import UTC, datetime

from ...wiki.errors import WikimemError
from ...wiki.text import digest, one_line, split_lines, tidy
from .message import Message

_EXAMPLE = '{"time": "2026-03-02T09:30:00+09:00", "speaker": "Mina", "text": "..."}'


def read_chat(text: str, name: str) -> list[Message]:
    if text.lstrip().startswith("["):
        raise WikimemError(f"{name} is a JSON array, not JSON Lines. Put one object on each line (`jq -c '.[]'` does).")
    messages = []
    for number, line in enumerate(split_lines(text), 1):
        try:
            message = _message(line.removeprefix("\ufeff")) if line.strip() else None
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
            raise WikimemError(f"{name}, line {number}: {cause}. Make it one object like {_EXAMPLE}") from None
        if message and message.text:
            messages.append(message)
    if all(message.time for message in messages):
        messages.sort(key=lambda message: message.time or 0)
    return messages


def _message(line: str) -> Message:
    row = json.loads(line, parse_float=str)  # an id such as 1712345678.000200 keeps its zeros
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    row = {key.strip().lower(): value for key, value in row.items()}
    if "text" not in row:
        raise ValueError('there is no "text"')
    fields = {}
    for key in ("id", "time", "speaker", "text", "thread"):
        if isinstance(row.get(key), dict | list | bool):
            raise ValueError(f'"{key}" is not a string')
        fields[key] = "" if row.get(key) is None else tidy(str(row[key]))
    speaker, time = one_line(fields["speaker"]), _time(fields["time"])
    message_id = fields["id"] or digest(time, speaker, fields["text"])[:10]
    return Message(message_id, fields["text"], speaker, time, fields["thread"] or None)


def _time(value: str) -> datetime | None:
    """A time with no zone is local. Day-first and month-first dates look alike, so neither is read."""
    if not value:
        return None
    if epoch := re.fullmatch(r"(\d{9,10})(?:\d{3}|\.\d+)?", value):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    try:
        time = datetime.fromisoformat(re.sub(r"^(\d{4})[./](\d\d)[./]", r"\1-\2-", value)).replace(microsecond=0)
        if len(value) <= len("2026-03-02"):
            return time.replace(tzinfo=UTC)
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError):
        raise ValueError(f'the time "{value}" is neither ISO 8601 nor Unix seconds') from None
