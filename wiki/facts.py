"""Facts and their sources, and how each is spelt on a page."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import count
from urllib.parse import quote, unquote

from .addresses import link_text
from .inline import escape, unescape
from .references import BLOCK_ID, LINK_TEXT, PART, Reference, read_references, write_conflicts, write_ending
from .text import digest

_TIME = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d [+-]\d{4,6})?"
_PERMALINK = re.compile(r"https?://[\w.:/?=&#-]+", re.ASCII)  # one that needs no escaping, and so reads back the same
_FOOTNOTE = re.compile(
    rf"(?:(?P<speaker>.+?), )??(?:(?P<time>{_TIME}), )?"
    rf'\[(?P<origin>{LINK_TEXT})\]\((?P<target>[^()\s]*)\): "(?P<quote>.*)"'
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
    proposal: str | None = None  # where it waits for review, if it is not in the wiki yet


@dataclass(frozen=True)
class FactLine:
    """What a fact's own line says, before its footnotes are looked up."""

    text: str
    labels: tuple[str, ...]
    replaced_by: str | None
    struck: bool
    retired: bool = False  # it ends in "Replaced on …" or "Retired on …"
    conflicts: tuple[Reference, ...] = ()
    written: str = ""  # the text in markdown, with any links that a person has put in it
    block_id: str = ""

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


def read_line(markdown: str, page: str = "") -> FactLine | None:
    """`page` is the path that the line's links start from."""
    markdown = markdown.replace("\n", " ")
    parts = list(PART.finditer(markdown)) if "[^" in markdown else []
    labels = tuple(part["label"] for part in parts if part["label"])
    if not labels:
        return None
    cuts = [edge for part in parts if part["label"] or part["conflict"] or part["ending"] for edge in part.span()]
    if block_id := BLOCK_ID.search(markdown, cuts[-1]):
        cuts += block_id.span()
    text = "".join(markdown[start:end] for start, end in zip([0, *cuts[1::2]], [*cuts[::2], None], strict=True)).strip()
    struck = len(text) > 4 and text.startswith("~~") and text.endswith("~~")
    text = text[2:-2] if struck else text
    successors = read_references(parts[-1]["successor"] or "", page)
    conflicts = [rival for part in parts if part["conflict"] for rival in read_references(part["conflict"], page)]
    return FactLine(
        unescape(text),
        labels,
        successors[0].fact if successors else None,
        struck,
        bool(parts[-1]["ending"]),
        tuple(conflicts),
        text,
        block_id[0].strip() if block_id else "",
    )


def marks(labels: list[str]) -> str:
    return "".join(f" [^{label}]" for label in labels)


def write_line(text: str, labels: list[str], conflicts: Iterable[Reference], page: str) -> str:
    return escape(text) + marks(labels) + write_conflicts(conflicts, page)


def write_history_line(
    text: str, labels: list[str], day: date, successor: Reference | None, page: str, old: FactLine | None = None
) -> str:
    """`old` is the fact's line so far, whose links and block id must go on working."""
    written = old.written if old and "~~" not in old.written and not old.written.endswith("\\") else escape(text)
    block_id = f" {old.block_id}" if old and old.block_id else ""
    return f"~~{written}~~{marks(labels)}{write_ending(day, successor, page)}{block_id}"


def read_footnote(markdown: str) -> Source | None:
    found = _FOOTNOTE.fullmatch(markdown.replace("\n", " ")) if markdown.endswith('"') else None
    if not found:
        return None
    return Source(
        message=unquote(found["target"].removeprefix("message:")),
        speaker=unescape(found["speaker"] or ""),
        time=_read_time(found["time"] or ""),
        quote=unescape(found["quote"]),
        origin=unescape(found["origin"]),
    )


def write_footnote(label: str, source: Source) -> str:
    speaker, origin = link_text(source.speaker), link_text(source.origin)
    speaker = re.sub(r"(\d{4})-", r"\1\\-", speaker)  # a name must not read as the time
    target = re.sub(r"[^\w.:@/-]", lambda found: quote(found[0], safe="").replace("~", "%7E"), source.message)
    target = source.message if _PERMALINK.fullmatch(source.message) else f"message:{target}"
    parts = [speaker, _write_time(source.time), f'[{origin}]({target}): "{escape(source.quote)}"']
    return f"[^{label}]: " + ", ".join(filter(None, parts))


def requoted(footnote: str, quote: str) -> str:
    """A footnote's lines with another quotation, and all else as it was."""
    opening = re.search(r'(?<!\\)\]\([^()\s]*\):\s+"', footnote)
    return footnote[: opening.end()] + escape(quote) + footnote[footnote.rindex('"') :] if opening else footnote


def _read_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-") if " " in text else f"{text} 00:00Z")
    except ValueError:
        return None


def _write_time(time: datetime | None) -> str:
    """Midnight UTC stands for a bare date, which is all that most notes have."""
    return f"{time.date()} {time:%H:%M:%S %z}".removesuffix(" 00:00:00 +0000") if time else ""
