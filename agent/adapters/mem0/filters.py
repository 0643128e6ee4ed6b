"""Mem0's filters, as a test on a memory's fields."""

import operator
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from ..errors import InvalidInputError, require_known

Test = Callable[[Mapping[str, Any]], bool]

IDS = ("user_id", "agent_id", "run_id")
_JOINS: dict[str, Callable[[list[bool]], bool]] = {"AND": all, "OR": any, "NOT": lambda passed: not any(passed)}
_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_OTHERS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": lambda held, wanted: _same(held, wanted),
    "ne": lambda held, wanted: not _same(held, wanted),
    "in": lambda held, wanted: any(_same(held, each) for each in wanted),
    "nin": lambda held, wanted: not any(_same(held, each) for each in wanted),
    "contains": lambda held, wanted: isinstance(held, str) and wanted in held,
    "icontains": lambda held, wanted: isinstance(held, str) and wanted.casefold() in held.casefold(),
}


def compiled(filters: Mapping[str, Any]) -> Test:
    """Built before any memory is read, so that a bad filter is refused on an empty store too."""
    tests = [_joined(name, each) if name in _JOINS else _of_field(name, each) for name, each in filters.items()]
    return lambda fields: all(test(fields) for test in tests)


def _joined(join: str, parts: object) -> Test:
    if not isinstance(parts, list) or not (parts or join == "AND") or not all(isinstance(p, dict) for p in parts):
        raise InvalidInputError(f"{join} is given {parts!r}. Give a list of filters, such as [{{'topic': 'food'}}].")
    tests = list(map(compiled, parts))
    return lambda fields: _JOINS[join]([test(fields) for test in tests])


def _of_field(name: str, wanted: Any) -> Test:
    if wanted == "*" and name not in IDS:  # an id is always exact
        return lambda _: True
    conditions = wanted if isinstance(wanted, dict) else {"in" if isinstance(wanted, list) else "eq": wanted}
    require_known(conditions or ["{}"], [*_OTHERS, *_ORDERS], f"filters.{name}.")
    for condition, value in conditions.items():
        kind = list if condition in ("in", "nin") else str if "contains" in condition else str | int | float
        if not isinstance(value, kind) or (condition in _ORDERS and _ordinal(value) is None):
            remedy = "`in` and `nin` take a list, ranges a number or an ISO date, and the others a string or a number."
            raise InvalidInputError(f"The filter on `{name}` gives {value!r} to `{condition}`. {remedy}")
    return lambda fields: any(
        all(_holds(held, condition, value) for condition, value in conditions.items()) for held in _values(fields, name)
    )


def _values(held: Any, name: str) -> list[Any]:
    """A dot goes into a nested field, and a list matches if any of its items does."""
    if isinstance(held, list):
        return [value for each in held for value in _values(each, name)]
    if not name or not isinstance(held, Mapping):
        return [] if name or held is None else [held]
    first, _, rest = (name, "", "") if name in held else name.partition(".")
    return _values(held.get(first), rest)


def _holds(held: Any, condition: str, wanted: Any) -> bool:
    if condition in _OTHERS:
        return _OTHERS[condition](held, wanted)
    ours = _ordinal(held) if isinstance(held, str) == isinstance(wanted, str) else None
    return ours is not None and bool(_ORDERS[condition](ours, _ordinal(wanted)))


def _same(held: object, wanted: object) -> bool:
    return held == wanted and isinstance(held, bool) == isinstance(wanted, bool)


def _ordinal(value: object) -> Any:
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    try:
        time = datetime.fromisoformat(value)
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
