"""A conversation that the caller holds, as OpenAI-style messages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...wiki.errors import WikimemError
from ...wiki.text import tidy
from ..reader import now
from ..redaction import redact
from ..tokens import ChatMessage, as_json
from .threads import Thread, Turn

Messages = Sequence[Mapping[str, Any]]

_ROLES = ("system", "developer", "user", "assistant", "tool")
_KEYS = ("name", "tool_calls", "tool_call_id")


@dataclass(frozen=True)
class Given:
    system: str
    thread: Thread
    left_out: tuple[str, ...]


def read_messages(messages: Messages, *, for_our_model: bool = True) -> Given:
    """Our model gets no secrets, and no keys that its server may not know. A caller gets theirs back unchanged."""
    if isinstance(messages, str | Mapping) or not isinstance(messages, Sequence):
        raise WikimemError('The messages are not a list. Give one like [{"role": "user", "content": "…"}].')
    read = [_read(message, number) for number, message in enumerate(messages, 1)]
    if for_our_model:
        read = [ChatMessage(m.role, redact(m.content)[0], {k: m.extra[k] for k in _KEYS if k in m.extra}) for m in read]
    spoken = [message for message in read if message.role != "system"]
    groups: list[list[ChatMessage]] = []
    for step in steps(spoken):
        if step[0].role == "user":
            groups.append(step)
        elif groups:
            groups[-1] += step
    turns = tuple(map(_turn, groups))
    stray = len(spoken) - sum(map(len, groups))
    note = f"{stray} of the messages had no question, tool call or tool result to go with."
    system = "\n\n".join(message.content for message in read if message.role == "system" and message.content)
    return Given(system, Thread("", turns, len(turns)), (note,) * bool(stray))


def steps(messages: Sequence[ChatMessage]) -> Iterator[list[ChatMessage]]:
    """Each message with the results of its tool calls. A server refuses either without the other, so those go."""
    for at, message in enumerate(messages):
        if message.role != "tool":
            waiting, step = [call.get("id") for call in message.extra.get("tool_calls", ())], [message]
            while waiting and (at := at + 1) < len(messages) and messages[at].role == "tool":
                if (answered := messages[at].extra.get("tool_call_id")) in waiting:
                    waiting.remove(answered)
                    step.append(messages[at])
            if not waiting:
                yield step


def _turn(messages: list[ChatMessage]) -> Turn:
    reply = " ".join(message.content for message in messages if message.role == "assistant")
    return Turn(tidy(messages[0].content), reply, now(), given=tuple(messages))


def _read(message: Mapping[str, Any], number: int) -> ChatMessage:
    if hasattr(message, "model_dump"):  # the SDK's own reply, appended as it came
        message = message.model_dump(exclude_none=True)
    if not isinstance(message, Mapping) or message.get("role") not in _ROLES:
        raise WikimemError(
            f"Message {number} has no known role. Give a dict whose `role` is one of {', '.join(_ROLES)}."
        )
    extra = {key: value for key, value in message.items() if value and key not in ("role", "content")}
    calls = extra.get("tool_calls", [])
    if not isinstance(calls, list | tuple) or not all(isinstance(call, Mapping) for call in calls):
        raise WikimemError(f"The `tool_calls` of message {number} are not a list of dicts. Give them as the model did.")
    as_json(extra, f"Message {number}")
    text = _text(message.get("content"), number).encode(errors="replace").decode()
    return ChatMessage("system" if message["role"] == "developer" else message["role"], text, extra)


def _text(content: object, number: int) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    texts = []
    parts: Sequence[Any] = content if isinstance(content, list | tuple) else [content]
    for part in parts:
        kind = part.get("type") if isinstance(part, Mapping) else None
        if kind not in ("text", "refusal") or not isinstance(part.get(kind), str):
            what = f"a part of type `{kind}`" if kind and kind != "text" else "content that is not text"
            raise WikimemError(f"Message {number} has {what}, which cannot be counted. Give a string or text parts.")
        texts.append(part[kind])
    return "\n".join(texts)
