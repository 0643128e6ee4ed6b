"""A conversation that the caller holds, as OpenAI-style messages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...wiki.errors import WikimemError
from ..reader import now
from ..redaction import redact
from ..tokens import ChatMessage, as_json
from .threads import Thread, Turn

Messages = Sequence[Mapping[str, Any]]

_ROLES = ("system", "developer", "user", "assistant", "tool")


@dataclass(frozen=True)
class Given:
    system: str
    thread: Thread
    left_out: tuple[str, ...]


def read_messages(messages: Messages) -> Given:
    if isinstance(messages, str | Mapping) or not isinstance(messages, Sequence):
        raise WikimemError('The messages are not a list. Give one like [{"role": "user", "content": "…"}].')
    read = [_read(message, number) for number, message in enumerate(messages, 1)]
    spoken = [message for message in read if message.role != "system"]
    groups: list[list[ChatMessage]] = []
    for step in steps(spoken):
        if step[0].role == "user":
            groups.append(step)
        elif groups:
            groups[-1] += step
    turns = tuple(
        Turn(group[0].content, " ".join(m.content for m in group if m.role == "assistant"), now(), given=tuple(group))
        for group in groups
    )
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


def _read(message: Mapping[str, Any], number: int) -> ChatMessage:
    if hasattr(message, "model_dump"):  # the SDK's own reply, appended as it came
        message = message.model_dump(exclude_none=True)
    if not isinstance(message, Mapping) or message.get("role") not in _ROLES:
        raise WikimemError(
            f"Message {number} has no known role. Give a dict whose `role` is one of {', '.join(_ROLES)}."
        )
    extra = {key: message[key] for key in ("name", "tool_calls", "tool_call_id") if message.get(key)}
    calls = extra.get("tool_calls", [])
    if not isinstance(calls, list | tuple) or not all(isinstance(call, Mapping) for call in calls):
        raise WikimemError(f"The `tool_calls` of message {number} are not a list of dicts. Give them as the model did.")
    as_json(extra, f"Message {number}")
    text = _text(message.get("content"), number).encode(errors="replace").decode()
    return ChatMessage("system" if message["role"] == "developer" else message["role"], redact(text)[0], extra)


def _text(content: object, number: int) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    texts = []
    for part in content if isinstance(content, list | tuple) else [None]:
        kind = part.get("type") if isinstance(part, Mapping) else None
        if kind not in ("text", "refusal") or not isinstance(part.get(kind), str):
            what = f"a part of type `{kind}`" if kind and kind != "text" else "content that is not text"
            raise WikimemError(f"Message {number} has {what}, which cannot be counted. Give a string or text parts.")
        texts.append(part[kind])
    return "\n".join(texts)
