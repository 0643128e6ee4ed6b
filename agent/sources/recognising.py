"""Tell by its content what kind of chat or note a text is, and hand it to that reader."""

import re
import unicodedata
from pathlib import PurePath

from ...wiki.errors import WikimemError
from ...wiki.inline import without_pictures
from ...wiki.limits import PAGE_TEXT, check_length
from ...wiki.text import COLOUR_CODE
from .chatgpt import chats_in, read_chatgpt
from .csv_chat import find_header, read_csv_chat
from .json_chat import is_json, json_values, read_json_chat
from .kakao import is_kakao, read_kakao
from .logs import read_log
from .message import Conversation, Message, NotChatError, identified
from .notes import read_note
from .selection import Selection
from .slack_messages import Directory, posts_in, read_posts
from .transcripts import is_transcript, read_transcript

KINDS = (
    "exports from Slack, KakaoTalk and ChatGPT, WebVTT and SRT transcripts, "
    'chat as JSON Lines, JSON, CSV or "Name: text" lines, and notes (.md, .txt)'
)
_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
_NOTES = (".md", ".markdown", ".txt", "")


def read_text(saved: str, name: str, origin: str, selection: Selection) -> list[Conversation]:
    """The file's name only settles what the content leaves open, and which error a damaged file gets."""
    suffix, text = PurePath(name).suffix.lower(), re.sub(r"\r\n?", "\n", saved).lstrip("\ufeff")
    if is_json(text):
        return _read_json(text, name, origin, selection)
    text = unicodedata.normalize("NFC", COLOUR_CODE.sub("", text)).replace("\xa0", " ")
    if is_transcript(text):
        return [Conversation(origin, "chat", read_transcript(text, name))]
    if is_kakao(text):
        return [read_kakao(text, name, origin)]
    if header := find_header(text, is_table=suffix in _TABLES):
        return _by_channel(read_csv_chat(text, header, name), name, origin, selection)
    if suffix in (*_JSON_LINES, ".json"):
        return _read_json(text, name, origin, selection)
    if suffix not in _TABLES and (messages := read_log(text, name)) is not None:
        return [Conversation(origin, "chat", messages)]
    if suffix in _NOTES:
        check_length(without_pictures(saved), f"The note {name}", PAGE_TEXT)
        return [Conversation(origin, "note", tuple(read_note(saved, name)))]
    if not text.strip():
        raise NotChatError(f"{name} is empty. Export it again.")
    if suffix in _TABLES:
        raise NotChatError(f'{name} has no column of messages. Give it a header row such as "time,speaker,text".')
    if suffix in (".vtt", ".srt"):
        if messages := read_transcript(text, name):
            return [Conversation(origin, "chat", messages)]
        raise WikimemError(f"{name} has no cues, which open like 00:01:02.000 --> 00:01:05.000. Export it again.")
    raise unknown_kind(name)


def unknown_kind(name: str) -> NotChatError:
    return NotChatError(f"{name} is not a kind of file that wikimem reads. Convert it to one of these: {KINDS}.")


def _read_json(text: str, name: str, origin: str, selection: Selection) -> list[Conversation]:
    placed = json_values(text, name)
    values = [value for _, value in placed]
    if chats := chats_in(values):
        return read_chatgpt(chats, name)
    if posts := posts_in(values):
        return [Conversation(origin, "chat", read_posts([(name, posts)], Directory()))]
    is_lines = PurePath(name).suffix.lower() in _JSON_LINES
    return _by_channel(read_json_chat(placed, name, is_lines=is_lines), name, origin, selection)


def _by_channel(channels: dict[str, list[Message]], name: str, origin: str, selection: Selection) -> list[Conversation]:
    """Channels are kept apart, or an answer in one could be paired with a question in another."""
    if any(channels):
        selection.require_among(channels, name, filter(None, channels))
        channels = {channel: messages for channel, messages in channels.items() if selection.admits(channel)}
    read = [Conversation(origin, "chat", identified(messages, channel)) for channel, messages in channels.items()]
    return read or [Conversation(origin, "chat", ())]
