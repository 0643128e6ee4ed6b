"""Records in the shapes that Mem0 returns. A record's value is the text, as `data`, and all its other fields."""

import hashlib
import uuid
from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from ..records.page import Record
from ..records.store import Version
from .filters import IDS

_BESIDE_METADATA = (*IDS, "actor_id", "role", "attributed_to", "expiration_date")


def text_of(record: Record) -> str:
    return str(record.value.get("data", ""))


def fields_of(record: Record) -> dict[str, Any]:
    """What a filter can ask about."""
    created = record.value.get("created_at", record.created.isoformat())
    return record.value | {
        "hash": hashlib.md5(text_of(record).encode(errors="replace"), usedforsecurity=False).hexdigest(),
        "created_at": created,
        "updated_at": created if record.updated == record.created else record.updated.isoformat(),
    }


def has_expired(record: Record) -> bool:
    day = record.value.get("expiration_date")
    return isinstance(day, str) and "0" < day < datetime.now(UTC).date().isoformat()


def memory_of(record: Record, **more: Any) -> dict[str, Any]:
    fields = deepcopy(fields_of(record))
    core = {name: fields.pop(name) for name in ("hash", "created_at", "updated_at")}
    beside = {name: fields.pop(name) for name in _BESIDE_METADATA if name in fields}
    fields.pop("data", None)
    return {"id": record.key, "memory": text_of(record), **core, "metadata": fields or None, **more, **beside}


def history_of(versions: Sequence[Version]) -> list[dict[str, Any]]:
    events = []
    old: Record | None = None
    for version in versions:
        new = version.record
        if record := new or old:
            fields = fields_of(record)
            is_ours = new and not (old and old.updated == new.updated)  # a hand edit leaves `updated` as it was
            events.append(
                {
                    "id": str(uuid.uuid5(uuid.NAMESPACE_OID, version.commit + record.key)),
                    "memory_id": record.key,
                    "old_memory": text_of(old) if old else None,
                    "new_memory": text_of(new) if new else None,
                    "event": "UPDATE" if old and new else "ADD" if new else "DELETE",
                    "created_at": fields["created_at"],
                    "updated_at": fields["updated_at"] if is_ours else max(version.time, record.updated).isoformat(),
                    "is_deleted": new is None,
                    "actor_id": fields.get("actor_id"),
                    "role": fields.get("role"),
                }
            )
        old = new
    return events
