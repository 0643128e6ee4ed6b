"""A record as a page: its main text is the body, and the rest is front matter in the JSON subset of YAML."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import yaml

from ....wiki.errors import WikimemError
from ....wiki.names import safe_name
from ....wiki.text import decode, digest, one_line
from ..errors import InvalidInputError

Namespace = tuple[str, ...]
Indexed = bool | tuple[str, ...]  # all of the value, none of it, or some fields

_MOST_FOLDERS, _SLUG_BYTES = 6, 24  # so that no namespace makes a path too long
_TEXT_FIELDS = ("text", "data", "content")
_IN_BODY = "(below)"
# What YAML forbids, or an editor would change without being asked.
_FRAGILE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_PAGE = re.compile(r"(?s)---\n(.*?)\n---(?:\n(.*))?")


@dataclass(frozen=True)
class Record:
    namespace: Namespace
    key: str
    value: dict[str, Any]
    indexed: Indexed
    created: datetime
    updated: datetime

    @property
    def path(self) -> str:
        return path_of(self.namespace, self.key)


def folder_of(namespace: Namespace) -> str:
    """With its slash. It may also hold other namespaces."""
    return "".join(f"{_slug(label)}-{digest(label)[:12]}/" for label in namespace[:_MOST_FOLDERS])


def path_of(namespace: Namespace, key: str) -> str:
    """The hash keeps apart what a file system may not: `u1` and `U1`, or composed and decomposed Hangul."""
    deeper = json.dumps(namespace[_MOST_FOLDERS:])
    return f"{folder_of(namespace)}{_slug(key)}-{digest(deeper, key)[:16]}.md"


def _slug(name: str) -> str:
    slug = safe_name(name[:100]) if one_line(name[:100]) else "blank"
    return slug.encode()[:_SLUG_BYTES].decode(errors="ignore").rstrip("-")


def as_json(value: object, place: str = "value") -> Any:
    """A copy of plain JSON. What JSON would change in silence, such as the key 1 into "1", is refused."""
    if isinstance(value, Mapping):
        if others := [key for key in value if not isinstance(key, str)]:
            raise InvalidInputError(f"{place} has the key {others[0]!r}, and JSON's keys are strings. Make it one.")
        return {key: as_json(each, f"{place}[{key!r}]") for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each, f"{place}[{at}]") for at, each in enumerate(value)]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    kind = value if isinstance(value, float) else f"a {type(value).__name__}"
    raise InvalidInputError(f"{place} is {kind}, which JSON cannot hold. Convert it, to a string for example.")


def write_page(record: Record) -> bytes:
    texts = {name: text for name, text in record.value.items() if isinstance(text, str) and not _FRAGILE.search(text)}
    body = max(texts, key=lambda name: (name in _TEXT_FIELDS, len(texts[name])), default=None)
    about = {
        "namespace": record.namespace,
        "key": record.key,
        "created": record.created.isoformat(),
        "updated": record.updated.isoformat(),
        "index": record.indexed,
        "body": body,
    }
    lines = ["---", "type: Record", *(f"{name}: {_json(each)}" for name, each in about.items()), "value:"]
    lines += [f"  {_json(name)}: {_json(_IN_BODY if name == body else each)}" for name, each in record.value.items()]
    return "\n".join([*lines, "---", "" if body is None else f"{texts[body]}\n"]).encode()


def read_page(data: bytes, name: str) -> Record:
    """`name` is what an error calls the file."""
    try:
        if not (parts := _PAGE.fullmatch(decode(data, name).replace("\r\n", "\n"))):
            raise ValueError("it does not start with front matter")
        about = _front_matter(parts[1])
        value, indexed = dict(about.get("value") or {}), about["index"]
        if about.get("body") is not None:
            value[about["body"]] = (parts[2] or "").removesuffix("\n")
        times = (datetime.fromisoformat(str(about[name])) for name in ("created", "updated"))
        return Record(
            tuple(map(str, about["namespace"])),
            str(about["key"]),
            value,
            tuple(map(str, indexed)) if isinstance(indexed, list) else indexed is True,
            *(time if time.tzinfo else time.astimezone() for time in times),
        )
    except (KeyError, TypeError, ValueError, AttributeError, yaml.YAMLError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else one_line(str(error))
        raise WikimemError(f"{name} cannot be read as a record: {reason}. Mend it, or `git restore` it.") from None


def _front_matter(text: str) -> Any:
    """As JSON where it is as we wrote it, which is exact and quick; as YAML where a person has rewritten it."""
    top, _, fields = text.removeprefix("type: Record\n").partition("\nvalue:")
    try:
        about = {name: json.loads(each) for name, _, each in (line.partition(": ") for line in top.split("\n"))}
        return about | {"value": json.loads("{" + fields.strip("\n").replace("\n", ",") + "}")}
    except ValueError:
        # Through JSON, so that a bare date stays text.
        return json.loads(json.dumps(yaml.safe_load(text), default=str))


def _json(value: object) -> str:
    return _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
