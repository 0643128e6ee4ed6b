"""Messages from the rows of a CSV file or the objects of a JSON one, under the usual column names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from ...wiki.errors import WikimemError
from ...wiki.text import one_line, tidy
from .message import Message
from .speakers import is_bot, is_notice
from .times import Calendar, is_clock

# Where a row has several, the first that is filled wins.
_COLUMNS = {
    field: tuple(re.findall(r"\w+", names))
    for field, names in {
        "text": "text message content body msg messagetext messagecontent messagebody contents utterance comment"
        " transcript 메시지 메세지 내용 본문 대화내용 메시지내용 발언내용 대화 발언 발화 텍스트",
        "speaker": "speaker speakername sendername authorname displayname username fromname sender author user from"
        " name nickname nick creator person who participant userid senderid authorid role"
        " 발화자 화자 발언자 보낸사람 보낸이 발신자 작성자 이름 사용자 닉네임 성명",
        "time": "time timestamp datetime ts createdat createtime createddatetime createddate created sentat senttime"
        " sent postedat timestampms 일시 시각 시간 작성일시 작성시간 보낸시간 전송시간",
        "date": "date day 날짜 일자 작성일",
        "id": "id messageid msgid uuid",
        "thread": "thread threadid threadts parentid replyto replytoid inreplyto replytomessageid 스레드",
        "channel": "channel channelname room roomname chatname conversationid 채널 채팅방 대화방",
    }.items()
}
_INSIDE = {
    "speaker": ("nickname", "displayname", "realname", "name", "username", "user", "application", "role", "id"),
    "text": ("text", "content"),
    "thread": ("id", "name"),
    "channel": ("name", "id"),
}
_NOT_A_PERSON = re.compile(
    r"(?i)assistant|ai|model|tool|function|bot(?:_message)?|system\w*|service|tombstone|deleted|message_deleted"
    r"|(?:channel|group)_\w+|\w*(?:join|leave)(?:ed)?|channelpinnedmessage"
)
_ATTACHMENTS = ("attachments", "attachedfiles", "files", "file", "photo", "photos", "videos", "image", "sticker")

Row = Mapping[str, object]


@lru_cache(maxsize=1024)
def column(name: str) -> str:
    """`Created At`, `created_at` and `createdAt` are one column, and so is `Created at (UTC)`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", tidy(name).lower())


def fields_among(names: Sequence[str] | Row) -> set[str]:
    columns = set(map(column, names))
    return {field for field, known in _COLUMNS.items() if columns.intersection(known)}


def read_records(rows: Sequence[tuple[str, object]], name: str) -> dict[str, list[Message]]:
    """Each channel's messages, oldest first. A row comes with its place in the file, such as "line 3"."""
    said = []
    for place, row in rows:
        with _blaming(name, place):
            if fields := _fields(row):
                said.append((place, fields))
    calendar = Calendar(fields["time"] for _, fields in said)
    channels = defaultdict(list)
    for place, fields in said:
        with _blaming(name, place):
            time = calendar.read(fields["time"])
        message = Message(fields["id"], fields["text"], fields["speaker"], time, fields["thread"] or None)
        channels[fields["channel"]].append(replace(message, thread=None) if message.thread == message.id else message)
    return {channel: _oldest_first(messages) for channel, messages in channels.items()}


@contextmanager
def _blaming(name: str, place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise WikimemError(f"{name}, {place}: {error}.") from None


def _fields(given: object) -> dict[str, str] | None:
    if not isinstance(given, dict):
        raise ValueError('not a JSON object. Write a message like {"speaker": "Mina", "text": "..."}')
    row = _by_column(given)
    if _is_automatic(row):
        return None
    if row.keys().isdisjoint(_COLUMNS["text"] + _ATTACHMENTS):
        raise ValueError('there is no "text". Put the words under "text", "message" or "content"')
    fields = {field: _first(row, names, field) for field, names in _COLUMNS.items()}
    speaker, text, time, date = one_line(fields["speaker"]), fields["text"], fields["time"], fields["date"]
    if not text or is_bot(speaker) or (text.startswith((speaker, "<")) and is_notice(text)):
        return None
    if date and is_clock(time):
        time = f"{re.sub(r'[ T]00:00(?::00)?$', '', date)} {time}"
    return fields | {"speaker": speaker, "time": one_line(time or date)}


def _by_column(row: Row) -> dict[str, object]:
    # "id" wins over "_id", whichever comes first.
    return {column(key): row[key] for key in sorted(row, key=str.isalnum)}


def _is_automatic(row: Row) -> bool:
    people = [_by_column(who) for key in ("author", "user", "sender", "from") if isinstance(who := row.get(key), dict)]
    for part in (row, *people):
        if any(str(part.get(flag)).lower() in ("true", "1", "yes") for flag in ("bot", "isbot", "issystem")):
            return True
        kinds = (part.get(key) for key in ("role", "type", "subtype", "messagetype", "sendertype"))
        if part.get("botid") or any(isinstance(kind, str) and _NOT_A_PERSON.fullmatch(kind) for kind in kinds):
            return True
    return any(who.get("application") and not who.get("user") for who in people)


def _first(row: Row, names: tuple[str, ...], field: str, depth: int = 0) -> str:
    for name in names:
        value = row.get(name)
        if isinstance(value, dict) and field in _INSIDE and depth < 2:
            inside = _by_column(value)
            if not inside.keys().isdisjoint(_INSIDE[field]):
                value = _first(inside, _INSIDE[field], field, depth + 1)
        elif isinstance(value, list) and field == "text" and not (value and all(isinstance(v, str) for v in value)):
            value = _joined_parts(value)
        if isinstance(value, dict | list | bool):
            if name == field or field == "text":
                raise ValueError(f'"{name}" is not a string. Write its value in double quotes')
        elif value is not None and (text := tidy(str(value))):
            return text
    return ""


def _joined_parts(parts: list[object]) -> str:
    """Model APIs list blocks of text and images; Telegram lists plain runs with the formatted ones between them."""
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    is_blocks = all(isinstance(part, dict) for part in parts)
    return ("\n" if is_blocks else "").join(text for text in texts if isinstance(text, str))


def _oldest_first(messages: list[Message]) -> list[Message]:
    times = [message.time for message in messages if message.time]
    if len(times) < len(messages):
        return messages
    # In a file that runs newest first, so do the messages of one minute.
    is_reversed = times[0] > times[-1] and times == sorted(times, reverse=True)
    return sorted(messages[::-1] if is_reversed else messages, key=lambda message: message.time or 0)
