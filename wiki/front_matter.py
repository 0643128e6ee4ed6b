"""The YAML at the top of a page, as text values. A header that cannot be read never hides the page."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

import yaml

from . import limits

_KEY = re.compile(r"([\w-]+):(?:\s+(.*))?$")
_TOO_LONG = f"is longer than {limits.FRONT_MATTER:,} characters, aliases included"


@dataclass(frozen=True)
class FrontMatter:
    values: dict[str, str]
    length: int = 0  # in lines
    problem: str | None = None  # as "line N: …"


class _BeyondLimitError(Exception):
    pass


class _Loader(yaml.BaseLoader):
    """Leaves every value a string, so the title `no` is not False."""

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        if self._depth > limits.YAML_DEPTH:
            raise _BeyondLimitError(f"is nested more than {limits.YAML_DEPTH} deep")
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


def read_front_matter(lines: list[str]) -> FrontMatter:
    if not lines or lines[0].rstrip() != "---":
        return FrontMatter({})
    end = next((n for n in range(1, len(lines)) if lines[n].rstrip() in ("---", "...")), None)
    if end is None:
        return _salvaged(lines, "line 1: the front matter is never closed with ---")
    written = "\n".join(line.rstrip() for line in lines[1:end])
    try:
        if len(written) > limits.FRONT_MATTER:
            raise _BeyondLimitError(_TOO_LONG)
        values = yaml.load(written, _Loader)
        if isinstance(values, dict):
            return FrontMatter(_as_texts(values), end + 1)
    except _BeyondLimitError as error:
        return _salvaged(lines, f"line 1: the front matter {error}")
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:  # the last two from "\UFFFFFFFF"
        mark = getattr(error, "problem_mark", None)
        # Not the mark's own line, since YAML also ends one at U+2028.
        line = written.count("\n", 0, mark.index if mark else getattr(error, "position", 0)) + 2
        reason = getattr(error, "problem", None) or getattr(error, "reason", None) or "unreadable"
        return _salvaged(lines, f"line {line}: the front matter is not valid YAML ({reason})")
    return FrontMatter({}, 0 if written.strip() else end + 1)  # anything else is text between two rules


def _salvaged(lines: list[str], problem: str) -> FrontMatter:
    """Only what looks like YAML is hidden, so that a forgotten --- cannot swallow the page."""
    values, length, takes_items = {}, 1, False
    for line in map(str.rstrip, islice(lines, 1, None)):
        if key := _KEY.match(line):
            values[key[1]], takes_items = key[2] or "", not key[2]
        elif not ((line.startswith(" ") and values) or (line.startswith("- ") and takes_items)):
            break
        length += 1
    return FrontMatter(values, length, problem)


def _as_texts(values: dict[str, Any]) -> dict[str, str]:
    """A list, such as the tags, reads as if it had been written with commas."""
    texts, room = {}, limits.FRONT_MATTER
    for key, value in values.items():
        items = value if isinstance(value, list) else [value]
        room -= sum(1 + len(item) if isinstance(item, str) else 1 for item in items)
        if room < 0:
            raise _BeyondLimitError(_TOO_LONG)
        if all(isinstance(item, str) for item in items):
            texts[key] = ", ".join(items)
    return texts
