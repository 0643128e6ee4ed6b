"""Mem0's calls, on records. A user's memories share a folder."""

import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from ....indexer.reading import no_progress
from ..errors import InvalidInputError, unsupported
from ..records.page import Namespace, Record, folder_of
from ..records.search import RecordIndex
from ..records.store import Batch, Records
from . import inferring
from .arguments import Said, read_day, read_filters, read_ids, read_messages, read_metadata
from .config import read_config
from .errors import ValidationError, like_mem0
from .filters import compiled
from .results import fields_of, has_expired, history_of, memory_of, text_of

Fields = dict[str, Any]

_UNCHANGED: Any = object()
_THRESHOLD = 0.1


class Memory:
    """`config` is Mem0's, with "vector_store": {"provider": "wikimem", "config": {"path": FOLDER}}."""

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        self._config = read_config({} if config is None else config)
        self._records = Records(self._config.path, f"mem0/{folder_of((self._config.collection,))}".rstrip("/"))
        self._index = RecordIndex(
            self._records, lambda record: [text_of(record)], self._config.embedder, self._config.dimensions
        )

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any]) -> Self:
        return cls(config_dict)

    @property
    def folder(self) -> Path:
        """Where the pages are."""
        return self._records.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._index.close()
        if self._config.model:
            self._config.model.close()

    def add(
        self,
        messages: str | Fields | list[Fields],
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: Fields | None = None,
        timestamp: object = None,
        expiration_date: object = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
    ) -> Fields:
        """With `infer`, what the user said is distilled, and a correction replaces the memory that it corrects."""
        if timestamp is not None:
            raise unsupported("timestamp", "Give metadata={'created_at': ...}.")
        if not (ids := read_ids({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})):
            problem = "At least one of 'user_id', 'agent_id' and 'run_id' must be provided. Say whose memory it is."
            raise like_mem0(ValidationError, problem, "VALIDATION_001")
        if memory_type is not None:
            raise like_mem0(ValidationError, str(unsupported("memory_type")), "VALIDATION_002")
        fields, said = ids | read_metadata(metadata, ids), read_messages(messages)
        if day := read_day(expiration_date):
            fields["expiration_date"] = day
        if infer:
            return {"results": self._infer(said, ids, fields, prompt or self._config.instructions)}
        if prompt:
            raise InvalidInputError("`prompt` has no effect with infer=False. Leave one of them out.")
        results = []
        with self._records.writing() as batch:
            for each in said:
                speaker = {"role": each.role} | ({"actor_id": each.name} if each.name else {})
                results.append(_add(batch, each.text, fields | speaker) | {"actor_id": each.name, "role": each.role})
        return {"results": results}

    def get(self, memory_id: str) -> Fields | None:
        record = self._records.find(str(memory_id))
        return memory_of(record, score=None) if record else None

    def get_all(
        self, /, *, filters: Fields | None = None, top_k: int = 20, show_expired: bool = False, **others: Any
    ) -> Fields:
        """Oldest first."""
        records = self._matching(read_filters(filters, top_k, others), show_expired)
        return {"results": [memory_of(record) for record in records[:top_k]]}

    def search(
        self,
        /,
        query: str,
        *,
        top_k: int = 20,
        filters: Fields | None = None,
        threshold: float | None = _THRESHOLD,
        show_expired: bool = False,
        **others: Any,
    ) -> Fields:
        """`threshold` is the least cosine between the query and a memory, as in Mem0."""
        switched_off = {name for name in ("rerank", "explain", "reference_date") if not others.get(name)}
        filters = read_filters(filters, top_k, {name: others[name] for name in others.keys() - switched_off})
        threshold = _THRESHOLD if threshold is None else threshold
        if not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
            raise InvalidInputError(f"Invalid threshold: {threshold!r}. Give a number from 0 to 1.")
        if not isinstance(query, str) or not query.strip():
            raise InvalidInputError(f"Invalid query: {query!r}. Give some text, or call get_all.")
        ranked = self._index.rank(query, self._matching(filters, show_expired), top_k, threshold)
        return {"results": [memory_of(found.record, score=found.score) for found in ranked]}

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: Fields | None = None,
        expiration_date: object = _UNCHANGED,
        data: str | None = None,
    ) -> Fields:
        """`metadata` is merged into what the memory has. `data` is Mem0's older name for `text`."""
        text = data if text is None else text
        if text is None and metadata is None and expiration_date is _UNCHANGED:
            raise InvalidInputError("At least one of text, metadata and expiration_date must be provided.")
        if not isinstance(text, str | None):
            raise InvalidInputError(f"text is a {type(text).__name__}. Give a string.")
        with self._records.writing() as batch:
            record = self._existing(memory_id)
            changes = read_metadata(metadata, fields_of(record)) | ({} if text is None else {"data": text})
            if expiration_date is not _UNCHANGED:
                changes["expiration_date"] = read_day(expiration_date)
            batch.put(record.namespace, record.key, record.value | changes, record.indexed)
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> Fields:
        with self._records.writing() as batch:
            record = self._existing(memory_id)
            batch.delete(record.namespace, record.key)
        return {"message": "Memory deleted successfully!"}

    def delete_all(self, user_id: str | None = None, agent_id: str | None = None, run_id: str | None = None) -> Fields:
        if not (ids := read_ids({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})):
            raise InvalidInputError("At least one id is required. To delete everyone's memories, call reset().")
        self._delete_matching(ids)
        return {"message": "Memories deleted successfully!"}

    def reset(self) -> None:
        """Delete every memory of the collection. Git's history still has them."""
        self._delete_matching({})

    def history(self, memory_id: str) -> list[Fields]:
        """Oldest first, with edits by hand."""
        return history_of(self._records.versions(str(memory_id)))

    def _infer(self, said: list[Said], ids: Fields, fields: Fields, policy: str) -> list[Fields]:
        if known := _texts(self._correctable(ids, fields)):
            self._index.refresh(no_progress)  # so that each memory is embedded once, and not on every call
        budget = self._records.wiki.settings.budget
        candidates = inferring.candidates_from(said, known, self._index, self._config.model, policy, budget)
        if not candidates:
            return []
        self._index.vectors_of([candidate.text for candidate in candidates])  # what is slow comes before the lock
        results = []
        with self._records.writing() as batch:
            records = self._correctable(ids, fields)
            for outcome in inferring.settle(candidates, _texts(records), self._index):
                if not (old := records.get(outcome.memory or "")):
                    results.append(_add(batch, outcome.text, fields))
                elif (value := old.value | fields | {"data": outcome.text}) != old.value:
                    batch.put(old.namespace, old.key, value, old.indexed)
                    event = {"id": old.key, "memory": outcome.text, "event": "UPDATE"}
                    results.append(event | {"previous_memory": text_of(old)})
        return results

    def _correctable(self, ids: Fields, fields: Fields) -> dict[str, Record]:
        """The same user's own words, whose metadata does not differ: an episode never overwrites a profile."""
        labels = {name: value for name, value in fields.items() if name not in ("created_at", "expiration_date")}
        return {
            record.key: record
            for record in self._matching(ids, show_expired=False)
            if record.namespace == _namespace(ids) and record.value.get("role") != "assistant"
            if text_of(record).strip() and all(record.value.get(name, value) == value for name, value in labels.items())
        }

    def _matching(self, filters: Fields, show_expired: bool) -> list[Record]:
        passes = compiled(filters)
        records = self._records.under(_namespace(filters) if "user_id" in filters else ())
        return [record for record in records if (show_expired or not has_expired(record)) and passes(fields_of(record))]

    def _delete_matching(self, ids: Fields) -> None:
        with self._records.writing() as batch:
            for record in self._matching(ids, show_expired=True):
                batch.delete(record.namespace, record.key)

    def _existing(self, memory_id: str) -> Record:
        if not (record := self._records.find(str(memory_id))):
            raise InvalidInputError(f"Memory with id {memory_id} not found. get_all lists the ids.")
        return record


def _namespace(fields: Fields) -> Namespace:
    return (fields.get("user_id", "no user"),)  # no id has a space


def _texts(records: Mapping[str, Record]) -> dict[str, str]:
    return {id_: text_of(record) for id_, record in records.items()}


def _add(batch: Batch, text: str, fields: Fields) -> Fields:
    id_ = str(uuid.uuid4())
    batch.put(_namespace(fields), id_, {"data": text, **fields}, True)
    return {"id": id_, "memory": text, "event": "ADD"}
