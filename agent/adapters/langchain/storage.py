"""A thread's messages, summary and entities, as records."""

from collections.abc import MutableMapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from langchain_classic.memory.entity import BaseEntityStore
from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.messages import BaseMessage, convert_to_messages, messages_from_dict
from pydantic import PrivateAttr

from ....wiki.errors import WikimemError
from ..errors import InvalidInputError
from ..records.location import StrPath
from ..records.page import Namespace, Record, folder_of
from ..records.store import Records

_SECTION = "langchain"


class WikiChatMessageHistory(BaseChatMessageHistory):
    """One thread of one user, a page for each message. `user=None` is the local owner."""

    def __init__(self, path: StrPath, *, thread: str = "default", user: str | None = None) -> None:
        self._thread = _namespace(user, thread)
        self._messages = (*self._thread, "messages")
        self._records = Records(path, _SECTION)

    def __repr__(self) -> str:
        return f"WikiChatMessageHistory({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        """Where the pages are."""
        return self._records.folder / folder_of(self._thread)

    @property
    def messages(self) -> list[BaseMessage]:
        return list(self._after(0).values())

    @messages.setter
    def messages(self, messages: Sequence[BaseMessage]) -> None:
        self._write(messages, replacing=True)

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        self._write(messages, replacing=False)

    def clear(self) -> None:
        self._write([], replacing=True)

    def _write(self, messages: Sequence[BaseMessage], *, replacing: bool) -> None:
        values = [
            {"type": message.type, **message.model_dump(mode="json", exclude_defaults=True)}
            for message in convert_to_messages(messages)
        ]
        with self._records.writing() as batch:
            stored = self._records.under(self._messages)
            if replacing:
                batch.delete(self._thread, "summary")
                for record in stored:
                    batch.delete(record.namespace, record.key)
            number = 0 if replacing else max([self._summary()[1], *(int(record.key) for record in stored)])
            for value in values:
                number += 1
                while not replacing and self._records.has_page(self._messages, f"{number:06}"):  # a damaged one
                    number += 1
                batch.put(self._messages, f"{number:06}", value)

    def _after(self, number: int) -> dict[int, BaseMessage]:
        """The messages by their numbers, in order."""
        records = {int(record.key): record for record in self._records.under(self._messages)}
        return {each: self._message(records[each]) for each in sorted(records) if each > number}

    def _message(self, record: Record) -> BaseMessage:
        try:
            return messages_from_dict([{"type": record.value["type"], "data": deepcopy(record.value)}])[0]
        except (KeyError, TypeError, ValueError) as error:
            page = self._records.folder / record.path
            raise WikimemError(f"{page} is not a LangChain message. Mend it, or `git restore` it.") from error

    def _summary(self) -> tuple[str, int]:
        """The text, and the number of the last message that it covers."""
        record = self._records.get(self._thread, "summary")
        return (record.value.get("text", ""), record.value.get("covers", 0)) if record else ("", 0)

    def _keep_summary(self, text: str, covers: int) -> None:
        with self._records.writing() as batch:
            stored, covered = self._summary()
            # Meanwhile another process may have got further, or cleared the thread.
            is_current = covers == covered or self._records.has_page(self._messages, f"{covers:06}")
            if is_current and covers >= covered and (text, covers) != (stored, covered):
                batch.put(self._thread, "summary", {"text": text, "covers": covers})


class WikiEntityStore(BaseEntityStore):
    """What is known of each entity in one thread of one user, a page for each."""

    _records: Records = PrivateAttr()
    _entities: Namespace = PrivateAttr()

    def __init__(self, path: StrPath, *, thread: str = "default", user: str | None = None) -> None:
        super().__init__()
        self._entities = (*_namespace(user, thread), "entities")
        self._records = Records(path, _SECTION)

    @property
    def store(self) -> dict[str, str | None]:
        """The entities as they are now. A change to this dict is stored."""
        return _Entities(self, {each.key: each.value.get("text") for each in self._records.under(self._entities)})

    def get(self, key: str, default: str | None = None) -> str | None:
        record = self._records.get(self._entities, key)
        return record.value.get("text") if record else default

    def set(self, key: str, value: str | None) -> None:
        with self._records.writing() as batch:
            batch.put(self._entities, key, {"text": value})

    def delete(self, key: str) -> None:
        with self._records.writing() as batch:
            batch.delete(self._entities, key)

    def exists(self, key: str) -> bool:
        return self._records.has_page(self._entities, key)

    def clear(self) -> None:
        with self._records.writing() as batch:
            for record in self._records.under(self._entities):
                batch.delete(record.namespace, record.key)


class _Entities(dict[str, str | None]):
    def __init__(self, store: WikiEntityStore, entities: dict[str, str | None]) -> None:
        super().__init__(entities)
        self._store = store

    def __setitem__(self, key: str, value: str | None) -> None:
        self._store.set(key, value)
        super().__setitem__(key, value)

    def __delitem__(self, key: str) -> None:
        super().__delitem__(key)
        self._store.delete(key)

    def pop(self, key: str, *default: Any) -> Any:
        self._store.delete(key)
        return super().pop(key, *default)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a copy is plain

    # A dict's own versions would not go through the methods above.
    update: Any = MutableMapping.update
    setdefault: Any = MutableMapping.setdefault
    popitem: Any = MutableMapping.popitem
    clear: Any = MutableMapping.clear


def _namespace(user: str | None, thread: str) -> Namespace:
    for name, value in (("user", "owner" if user is None else user), ("thread", thread)):
        if not isinstance(value, str) or not value.strip():
            raise InvalidInputError(f"`{name}` is {value!r}. Give an id as a string, or leave it out.")
    return ("owner" if user is None else f"user {user}", thread)
