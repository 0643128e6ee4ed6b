"""Check a call's arguments as Mem0 does, and raise what it raises."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ..errors import InvalidInputError, require_known, unsupported
from ..records.page import as_json
from .errors import ValidationError, like_mem0
from .filters import IDS

_SET_ELSEWHERE = (*IDS, "actor_id", "updated_at")
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    name: str | None


def read_ids(given: Mapping[str, object]) -> dict[str, str]:
    ids = {name: str(given[name]).strip() for name in IDS if given.get(name) is not None}
    for name, value in ids.items():
        if len(value.split()) != 1:
            raise InvalidInputError(f"Invalid {name}: {given[name]!r} is empty or has whitespace. Give an id without.")
    return ids


def read_filters(filters: Mapping[str, Any] | None, top_k: object, others: Mapping[str, Any]) -> dict[str, Any]:
    for name in (name for name in IDS if name in others):
        raise unsupported(f"{name}=", f"As in Mem0 2, write filters={{'{name}': ...}}.")
    require_known(others, ())
    if type(top_k) is not int or top_k < 0:
        raise InvalidInputError(f"Invalid top_k: {top_k!r}. Give a whole number, 0 or more.")
    if not isinstance(filters, Mapping) or not (ids := read_ids(filters)):
        raise InvalidInputError("filters must contain at least one of user_id, agent_id and run_id. Add one.")
    return {**filters, **ids}


def read_messages(messages: object) -> list[Said]:
    """System messages are instructions, and make no memory."""
    listed = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    listed = [listed] if isinstance(listed, dict) else listed
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        problem = "messages must be a string, a dict with a role and content, or a list of such dicts. Convert them."
        raise like_mem0(ValidationError, problem, "VALIDATION_003", provided_type=type(messages).__name__)
    said = []
    for number, message in enumerate(listed, 1):
        role, text = message.get("role"), _text(message.get("content"), number)
        if role is None or (text is None and not message.get("tool_calls")):
            _log.warning("Message %d has no role or no text, and is left out.", number)
        elif role != "system" and text is not None:
            said.append(Said(role, text, message.get("name") or None))
    return said


def _text(content: object, number: int) -> str | None:
    if content is None or isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else [content]
    texts = [part["text"] for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)]
    if texts and len(texts) < len(parts):
        _log.warning("Only the text of message %d is read.", number)
    return " ".join(texts) or None


def read_metadata(metadata: object, known: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(metadata, Mapping | None):
        raise InvalidInputError(f"metadata is a {type(metadata).__name__}. Give a dict.")
    fields: dict[str, Any] = as_json(metadata or {}, "metadata")
    for name in fields.keys() & {"data", "hash"}:
        raise unsupported(f"metadata.{name}", "Mem0 overwrites that field; give yours another name.")
    for name in fields.keys() & _SET_ELSEWHERE:
        if fields.pop(name) != known.get(name):
            _log.warning("metadata['%s'] is left out: as in Mem0, metadata cannot set that field.", name)
    return fields


def read_day(value: object) -> str | None:
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    try:
        return None if value is None else date.fromisoformat(value).isoformat()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InvalidInputError(f"expiration_date is {value!r}. Give a date as YYYY-MM-DD.") from None
