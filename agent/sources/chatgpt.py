"""ChatGPT's export: what the person wrote, on the branch of each chat that was last on screen."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ...wiki.errors import WikimemError
from ...wiki.text import one_line, shorten, tidy
from ..redaction import redact
from .message import Conversation, Message, identified
from .times import Calendar

_TITLE_LENGTH = 80


def chats_in(values: list[Any]) -> list[Any]:
    """The chats of a ChatGPT export; none for other JSON."""
    if len(values) == 1 and isinstance(values[0], dict) and isinstance(values[0].get("conversations"), list):
        values = values[0]["conversations"]
    chats = [chat for value in values for chat in (value if isinstance(value, list) else [value])]
    return (
        chats
        if any(isinstance(c, dict) and isinstance(c.get("mapping"), dict) and "text" not in c for c in chats)
        else []
    )


def read_chatgpt(chats: list[Any], name: str) -> list[Conversation]:
    conversations = []
    for number, chat in enumerate(chats, 1):
        try:
            title = shorten(redact(one_line(chat.get("title") or ""))[0], _TITLE_LENGTH)
            messages = identified(_messages(chat), str(chat.get("conversation_id") or chat.get("id") or ""))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise WikimemError(f"{name}, chat {number}: not as ChatGPT writes it. Export it again.") from None
        if messages:
            conversations.append(Conversation(f"ChatGPT: {title}" if title else "ChatGPT", "chat", messages))
    # The export lists the newest first, and a correction should come after what it corrects.
    return sorted(conversations, key=lambda chat: time.timestamp() if (time := chat.messages[0].time) else 0)


def _messages(chat: dict[str, Any]) -> Iterator[Message]:
    time = _time(chat)
    for key in _live_branch(chat.get("mapping") or {}, chat.get("current_node")):
        message = chat["mapping"][key].get("message") or {}
        author, about = message.get("author") or {}, message.get("metadata") or {}
        time = _time(message) or time
        # Custom instructions are stored as hidden messages from the user.
        is_hidden = about.get("is_visually_hidden_from_conversation") or about.get("is_user_system_message")
        if (
            message
            and author["role"].strip().lower() == "user"
            and not is_hidden
            and (text := _text(message.get("content") or {}))
        ):
            yield Message(one_line(str(message.get("id") or "")), text, one_line(author.get("name") or "User"), time)


def _live_branch(nodes: dict[str, Any], last: str | None) -> list[str]:
    """Editing a message starts a new branch, and the export keeps the abandoned ones."""
    if last not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [key for key in reversed(nodes) if key not in parents]
        last = max(
            leaves, key=lambda key: float((nodes[key].get("message") or {}).get("create_time") or 0), default=None
        )
    branch: dict[str, None] = {}
    while last is not None and last in nodes:
        if last in branch:
            raise ValueError("a message is its own ancestor")
        branch[last], last = None, nodes[last].get("parent")
    return list(reversed(branch))


def _text(content: dict[str, Any]) -> str:
    """Dictated words are in a part of their own, and so are images, which have no text."""
    parts = [part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or []]
    return tidy("\n".join(filter(None, parts)))


def _time(record: dict[str, Any]) -> datetime | None:
    time = Calendar().read(str(record.get("create_time") or ""))
    return time.astimezone() if time else None
