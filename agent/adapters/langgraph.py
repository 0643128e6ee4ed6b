"""LangGraph's long-term store, kept as markdown in git."""

import asyncio
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

from ...indexer.embedder import Embedder, shared_embedder
from .errors import InvalidInputError, needing_extra, require_known, unsupported
from .records.embedders import OPENAI, GivenEmbedder, ServerEmbeddings
from .records.location import StrPath
from .records.page import Indexed, Namespace, Record
from .records.search import RecordIndex
from .records.store import Records

with needing_extra("langgraph"):
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        IndexConfig,
        Item,
        ListNamespacesOp,
        MatchCondition,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        ensure_embeddings,
        get_text_at_path,
    )

__all__ = ["WikiStore"]

_Test = Callable[[Any], bool]
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}


class WikiStore(BaseStore):
    """`path` is a new folder, a wiki, or a folder in any git repository. `index` is LangGraph's, and optional."""

    def __init__(self, path: StrPath, *, index: IndexConfig | None = None) -> None:
        index = index or {}
        require_known(index, ("embed", "dims", "fields"), "index.")
        self._default = _indexed(index.get("fields") or None, True)
        embedder = _embedder(index["embed"], index.get("dims")) if "embed" in index else None
        self._records = Records(path, "langgraph")
        self._index = RecordIndex(self._records, _texts, embedder, index.get("dims"))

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

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch, as in LangGraph's own stores. The writes are one commit."""
        ops = list(ops)
        results = [self._read(op) for op in ops]
        if puts := [op for op in ops if isinstance(op, PutOp)]:
            with self._records.writing() as batch:
                for put in puts:
                    if put.ttl is not None:
                        raise unsupported("ttl", "Leave it out, and delete what is no longer needed.")
                    if put.value is None:
                        batch.delete(tuple(put.namespace), put.key)
                    else:
                        batch.put(tuple(put.namespace), put.key, put.value, _indexed(put.index, self._default))
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                record = self._records.get(tuple(op.namespace), op.key)
                return Item(**_fields(record)) if record else None
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                held = {record.namespace for record in self._records.under(())}
                fitting = (each for each in held if all(_fits(each, rule) for rule in op.match_conditions or ()))
                return sorted({each[: op.max_depth] for each in fitting})[_page(op)]
            case PutOp():
                if not all(isinstance(name, str) for name in (*op.namespace, op.key)):
                    raise InvalidInputError(f"{op.namespace} or {op.key!r} holds more than strings. Convert it.")
                return None
        raise unsupported(type(op).__name__, "Give a GetOp, PutOp, SearchOp or ListNamespacesOp.")

    def _search(self, op: SearchOp) -> list[SearchItem]:
        page, passes = _page(op), _of_fields(op.filter or {})
        records = [record for record in self._records.under(tuple(op.namespace_prefix)) if passes(record.value)]
        if op.query:
            ranked = self._index.rank(op.query, records, page.stop)
            return [SearchItem(**_fields(found.record), score=found.score) for found in ranked[page]]
        order = {namespace: at for at, namespace in enumerate(dict.fromkeys(each.namespace for each in records))}
        return [SearchItem(**_fields(record)) for record in sorted(records, key=lambda r: order[r.namespace])[page]]


def _fields(record: Record) -> dict[str, Any]:
    times = {"created_at": record.created, "updated_at": record.updated}
    return {"namespace": record.namespace, "key": record.key, "value": deepcopy(record.value), **times}


def _page(op: SearchOp | ListNamespacesOp) -> slice:
    if min(op.limit, op.offset) < 0:
        raise InvalidInputError(f"The limit is {op.limit} and the offset {op.offset}. Give 0 or more for each.")
    return slice(op.offset, op.offset + op.limit)


def _indexed(index: object, default: Indexed) -> Indexed:
    if index is None or index is False:
        return default if index is None else False
    if not isinstance(index, list | tuple) or not all(isinstance(field, str) for field in index):
        raise InvalidInputError(f"`index` is {index!r}. Give False, or a list of fields such as ['text'].")
    return tuple(index)


def _texts(record: Record) -> list[str]:
    if isinstance(record.indexed, tuple) and "$" not in record.indexed:
        return [text for field in record.indexed for text in get_text_at_path(record.value, field)]
    return list(_leaves(record.value))


def _leaves(value: object, name: str = "") -> Iterator[str]:
    """A sentence speaks for itself; a number or a single word means little without its field's name."""
    if isinstance(value, dict):
        yield from (leaf for key, each in value.items() for leaf in _leaves(each, key))
    elif isinstance(value, list):
        yield from (leaf for each in value for leaf in _leaves(each, name))
    elif value is not None and value != "":
        yield str(value) if " " in str(value) else f"{name.replace('_', ' ')}: {value}"


def _embedder(embed: Any, dimensions: int | None) -> Embedder:
    provider, _, model = embed.partition(":") if isinstance(embed, str) else ("", "", "")
    if provider == "huggingface":
        return shared_embedder(model, Path.cwd())
    if provider == "openai":
        address = os.environ.get("OPENAI_BASE_URL") or OPENAI
        return ServerEmbeddings(model, address, os.environ.get("OPENAI_API_KEY"), None).embedder()
    if asyncio.iscoroutinefunction(embed):
        raise unsupported("index.embed", "Give a function that is not async, or an Embeddings object.")
    given = ensure_embeddings(embed)
    names = (getattr(embed, name, None) for name in ("__qualname__", "model", "model_name"))
    name = " ".join([type(embed).__name__, *(each for each in (embed, *names) if isinstance(each, str))])
    return GivenEmbedder(
        f"{name} {dimensions or ''}".strip(),
        lambda texts, role: list(map(given.embed_query, texts)) if role == "query" else given.embed_documents(texts),
    )


def _fits(namespace: Namespace, rule: MatchCondition) -> bool:
    require_known([rule.match_type], ("prefix", "suffix"))
    step = 1 if rule.match_type == "prefix" else -1
    pairs = zip(namespace[::step], rule.path[::step], strict=False)
    return len(namespace) >= len(rule.path) and all(wanted in ("*", label) for label, wanted in pairs)


def _of_fields(wanted: Mapping[str, Any]) -> _Test:
    require_known((name for name in wanted if name in ("$and", "$or", "$not")), ())
    tests = {name: _test(each) for name, each in wanted.items()}
    return lambda held: isinstance(held, dict) and all(test(held.get(name)) for name, test in tests.items())


def _test(wanted: Any) -> _Test:
    """Built before any record is read, so that a bad filter is refused on an empty store too."""
    if isinstance(wanted, Mapping):
        if not any(name.startswith("$") for name in wanted):
            return _of_fields(wanted)
        require_known(wanted, [*_EQUALITIES, *_ORDERS])
        return lambda held: all(_holds(held, name, each) for name, each in wanted.items())
    if isinstance(wanted, list | tuple):
        tests = list(map(_test, wanted))
        return lambda held: isinstance(held, list) and len(held) == len(tests) and all(map(operator.call, tests, held))
    return lambda held: bool(held == wanted)


def _holds(held: Any, name: str, wanted: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](held, wanted))
    try:
        return bool(_ORDERS[name](float(held), float(wanted)))
    except (TypeError, ValueError, OverflowError):
        # ISO dates order as text. A record that lacks the field does not match.
        return isinstance(held, str | int) and type(held) is type(wanted) and bool(_ORDERS[name](held, wanted))
