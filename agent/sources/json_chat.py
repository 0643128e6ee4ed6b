"""Chat as JSON: one object a line, an array of messages, or objects that hold such arrays."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...wiki.errors import WikimemError
from ...wiki.limits import JSON_DEPTH
from ...wiki.text import digest
from .message import Message, NotChatError
from .records import column, fields_among, read_records

_EXAMPLE = '{"time": "2026-03-02T09:30:00+09:00", "speaker": "Mina", "text": "..."}'
_LISTS = ("messages", "chatmessages", "conversations", "conversation", "chats", "chat", "channels", "history")
_WRAPPERS = ("data", "items", "value", "results", "records", "rows", "list", "turns", "utterances", "segments")
_DEEPEST = 4
_SPACE = re.compile(r"[\s\ufeff]*")
# An id such as 1712345678.000200 keeps its zeros.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*+(?:\{\s*+"|\[\s*+(?:\{\s*+"|\]\s*+\Z))', text))


def json_values(text: str, name: str) -> list[tuple[int, Any]]:
    """Each top-level value with its line: one for JSON, many for JSON Lines."""
    values, at, start, line = [], 0, 0, 1
    while (at := at + len(space[0]) if (space := _SPACE.match(text, at)) else at) < len(text):
        line, start = line + text.count("\n", start, at), at
        try:
            value, at = _DECODER.raw_decode(text, start)
            if at - start > 2 * JSON_DEPTH:
                _require_shallow(value)
        except json.JSONDecodeError as error:
            # An object that is cut short is only noticed on the next line.
            place = (
                line + text[start : error.pos].rstrip().count("\n") if text.startswith('{"', start) else error.lineno
            )
            raise WikimemError(
                f"{name}, line {place}: not valid JSON ({error.msg.removesuffix(' at')}). "
                f"Export it again, or mend that line; a message looks like {_EXAMPLE}"
            ) from None
        except RecursionError:
            raise WikimemError(f"{name}, line {line}: nested too deeply, over {JSON_DEPTH} levels. Mend it.") from None
        except ValueError:
            raise WikimemError(f"{name}, line {line}: a number is too long. Put it in double quotes.") from None
        values.append((line, value))
    return values


def _require_shallow(value: object) -> None:
    """The decoder's own limit is what is left of the stack, and code that reads a value needs some too."""
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(JSON_DEPTH):
        inside = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in inside if isinstance(item, (list, dict))]):
            return
    raise RecursionError


def read_json_chat(values: list[tuple[int, Any]], name: str, *, is_lines: bool) -> dict[str, list[Message]]:
    """Each channel's messages. `is_lines` says that the file's name promises JSON Lines chat."""
    if not values or (isinstance(values[0][1], dict) and _held(values[0][1]) is None):
        if not is_lines:
            _require_text([value for _, value in values], name)
        channels = read_records([(f"line {line}", value) for line, value in values], name)
        return {channel: list(map(_with_plain_id, messages)) for channel, messages in channels.items()}
    rows = [row for _, value in values for row in _rows(value, "")]
    _require_text(rows, name)
    return read_records([(f"message {number}", row) for number, row in enumerate(rows, 1)], name)


def _with_plain_id(message: Message) -> Message:
    # Pages cite these ids, so their recipe must stay as it is.
    return message if message.id else replace(message, id=digest(message.time, message.speaker, message.text)[:10])


def _require_text(rows: list[Any], name: str) -> None:
    if rows and not any(isinstance(row, dict) and "text" in fields_among(row) for row in rows):
        raise NotChatError(f'{name} is JSON, but not chat: there is no "text" in it. Write a message like {_EXAMPLE}')


def _held(value: object) -> object:
    """What a chat or a wrapper holds; None for a message."""
    if not isinstance(value, dict) or "text" in value:
        return None
    inside = {column(key): held for key, held in value.items() if isinstance(held, list | dict)}
    if inside and "text" not in fields_among(value):
        lists = [held for held in inside.values() if isinstance(held, list) and _starts_with_message(held)]
        return next((inside[key] for key in _LISTS + _WRAPPERS if key in inside), lists[0] if len(lists) == 1 else None)
    return inside.get("messages")


def _starts_with_message(rows: list[object]) -> bool:
    return bool(rows) and isinstance(rows[0], dict) and fields_among(rows[0]) >= {"text", "speaker"}


def _rows(value: object, chat: str, depth: int = 0) -> Iterator[object]:
    if isinstance(value, list) and depth <= _DEEPEST:
        for item in value:
            yield from _rows(item, chat, depth + 1)
    elif isinstance(value, dict) and depth <= _DEEPEST and (held := _held(value)) is not None:
        yield from _rows(held, _chat_name(value) or chat, depth + 1)
    else:
        yield {"channel": chat} | value if chat and isinstance(value, dict) else value


def _chat_name(chat: dict[str, Any]) -> str:
    about = chat["channel"] if isinstance(chat.get("channel"), dict) else chat
    names = (about.get(key) for key in ("channel", "name", "title", "id", "uuid"))
    return next((str(name) for name in names if name and isinstance(name, str | int)), "")
