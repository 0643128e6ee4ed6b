"""Facts and their sources, and how each is spelt on a page."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import count
from urllib.parse import quote, unquote

from .inline import escape, unescape
from .text import digest

_ID = "[a-z0-9]{6}"
_TIME = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d [+-]\d{4,6})?"
_TIME_FORMAT = "%Y-%m-%d %H:%M:%S %z"
_LABEL = re.compile(rf"({_ID})(?:-\d+)?")
_MARK = re.compile(rf"\\.|`[^`\n]+`|\[\^(?P<label>{_LABEL.pattern})\]")
_REPLACED = re.compile(rf"\s*Replaced on (\d{{4}}-\d\d-\d\d) by \[\^({_ID})\]\s*$")
_CONFLICT = re.compile(r"\s*\(may conflict with .*\)\s*$")
_FOOTNOTE = re.compile(
    rf"(?:(?P<speaker>.+?), )??(?:(?P<time>{_TIME}), )?"
    r'\[(?P<origin>(?:\\.|[^\\\]])*)\]\((?P<target>[^()\s]*)\): "(?P<quote>.*)"'
)


@dataclass(frozen=True)
class Source:
    """Who said a fact, when, where and in what words."""

    message: str
    speaker: str
    time: datetime | None
    quote: str
    origin: str = ""


@dataclass(frozen=True)
class Fact:
    id: str
    text: str
    path: str
    sources: tuple[Source, ...]
    replaced_by: str | None = None
    outdated: bool = False  # also true of a fact that a person struck out or moved to History


@dataclass(frozen=True)
class FactLine:
    """What a fact's own line says, before its footnotes are looked up."""

    text: str
    labels: tuple[str, ...]
    replaced_by: str | None
    struck: bool

    @property
    def id(self) -> str:
        return self.labels[0][:6]


def last_said(sources: tuple[Source, ...]) -> Source | None:
    """The latest source. Among undated ones, the last written."""
    undated = datetime.min.replace(tzinfo=UTC)
    return max(reversed(sources), key=lambda source: source.time or undated, default=None)


def new_id(text: str, sources: tuple[Source, ...], path: str, taken: Container[str]) -> str:
    """Derived from the content, so two clones that distil one message agree on the id."""
    letters, digits = "abcdefghjkmnpqrstuvwxyz", "23456789"
    for attempt in count():
        seed = bytes.fromhex(digest(path, text, *(source.message for source in sources), attempt))
        alphabets = (letters, digits, *[letters + digits] * 4)
        fact_id = "".join(alphabet[byte % len(alphabet)] for alphabet, byte in zip(alphabets, seed, strict=False))
        if fact_id not in taken:
            return fact_id
    raise AssertionError("unreachable")


def read_line(markdown: str) -> FactLine | None:
    markdown = markdown.replace("\n", " ")
    replaced = _REPLACED.search(markdown)
    markdown = markdown[: replaced.start()] if replaced else markdown
    marks = [mark for mark in _MARK.finditer(markdown) if mark["label"]]
    if not marks:
        return None
    body, tail = markdown[: marks[0].start()], _CONFLICT.sub("", markdown[marks[0].start() :])
    labels = tuple(mark["label"] for mark in _MARK.finditer(markdown[: len(body) + len(tail)]) if mark["label"])
    text = (body.rstrip() + re.sub(rf"\s*\[\^{_LABEL.pattern}\]", "", tail)).strip()
    struck = len(text) > 4 and text.startswith("~~") and text.endswith("~~")
    return FactLine(unescape(text[2:-2] if struck else text), labels, replaced[2] if replaced else None, struck)


def marks(labels: list[str]) -> str:
    return "".join(f" [^{label}]" for label in labels)


def write_line(text: str, labels: list[str], conflicts_with: str | None) -> str:
    return escape(text) + marks(labels) + (f" (may conflict with [^{conflicts_with}])" if conflicts_with else "")


def write_history_line(text: str, labels: list[str], replaced_on: date, replaced_by: str | None) -> str:
    return f"~~{escape(text)}~~{marks(labels)} Replaced on {replaced_on} by [^{replaced_by}]"


def read_footnote(markdown: str) -> Source | None:
    found = _FOOTNOTE.fullmatch(markdown.replace("\n", " "))
    if not found:
        return None
    return Source(
        message=unquote(found["target"].removeprefix("message:")),
        speaker=unescape(found["speaker"] or ""),
        time=_read_time(found["time"]),
        quote=unescape(found["quote"]),
        origin=unescape(found["origin"]),
    )


def write_footnote(label: str, source: Source) -> str:
    # Backticks are escaped here, or one could pair with the quotation's and a code span could hide a "]".
    speaker, origin = ("\\`".join(map(escape, name.split("`"))) for name in (source.speaker, source.origin))
    speaker = re.sub(r"(\d{4})-", r"\1\\-", speaker)  # a name must not read as the time
    target = re.sub(r"[^\w.:@/-]", lambda found: quote(found[0], safe="").replace("~", "%7E"), source.message)
    parts = [speaker, _write_time(source.time), f'[{origin}](message:{target}): "{escape(source.quote)}"']
    return f"[^{label}]: " + ", ".join(filter(None, parts))


def _read_time(text: str | None) -> datetime | None:
    try:
        return datetime.strptime(text if " " in text else f"{text} 00:00:00 +0000", _TIME_FORMAT) if text else None  # noqa: DTZ007
    except ValueError:
        return None


def _write_time(time: datetime | None) -> str:
    """Midnight UTC stands for a bare date, which is all that most notes have."""
    return f"{time.date()} {time:%H:%M:%S %z}".removesuffix(" 00:00:00 +0000") if time else ""
