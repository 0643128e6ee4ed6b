"""What a fact's line points at: its successor, and what it may conflict with."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .addresses import address, link_text, locate
from .inline import unescape

ID = "[a-z0-9]{6}"
_DAY = r"\d{4}-\d\d-\d\d"
LINK_TEXT = r"(?:\\.|[^\\\[\]])*+"
# Obsidian ends a line with one when a person links to that line.
BLOCK_ID = re.compile(r"(?<!\S)\^[A-Za-z0-9-]++[ \t]*+$", re.MULTILINE)
_ANY = rf"(?:\[\^{ID}\]|\[{LINK_TEXT}\]\([^()\s]*\))"
_ONE = re.compile(rf"\[\^(?P<id>{ID})\]|\[(?:fact (?P<far>{ID})|(?P<title>{LINK_TEXT}))\]\((?P<link>[^()\s]*)\)")
# Only from the start of a run of spaces, or a long run would be read again from each of them.
_GAP = r"(?:(?:(?<!\s)|(?<=\\\s))\s++)?"
_AT_END = r"(?=(?:\s++\^[A-Za-z0-9-]++)?\s*+$)"
# The parts of a line that are not its words. Escapes and code come first, since they hide what stands in them.
PART = re.compile(
    r"\\.|`[^`\n]+`"
    rf"|(?P<conflict>{_GAP}\(may\s+conflict\s+with\s+{_ANY}(?:,\s+{_ANY})*\)"
    rf"|(?<=[a-z0-9]\])\s*+\(may conflict with .{{0,2000}}\){_AT_END})"  # as a person may reword it
    rf"|{_GAP}(?P<ending>Replaced\s+on\s+(?P<day>{_DAY})\s+by\s+(?P<successor>{_ANY})|Retired\s+on\s+{_DAY}){_AT_END}"
    rf"|(?P<gap>{_GAP})(?:\[\^(?P<label>{ID}(?:-\d+)?)\]|\[fact (?P<cited>{ID})\]\([^()\s]*\))"
)


@dataclass(frozen=True)
class Reference:
    """A fact if `fact` is set, or else a page or a section of one. `path` is from the wiki's root."""

    path: str
    fact: str | None = None
    anchor: str = ""
    title: str = ""


def read_references(markdown: str, page: str) -> list[Reference]:
    references = []
    for found in _ONE.finditer(markdown):
        path, anchor = locate(page, found["link"] or "")
        references.append(Reference(path, found["id"] or found["far"], anchor, unescape(found["title"] or "")))
    return references


def write_reference(reference: Reference, page: str) -> str:
    """A footnote mark renders only on the page of its footnote, so a fact on another page gets a link."""
    if reference.fact and reference.path == page:
        return f"[^{reference.fact}]"
    title = f"fact {reference.fact}" if reference.fact else link_text(reference.title)
    return f"[{title}]({address(page, reference.path, reference.anchor)})"


def write_conflicts(references: Iterable[Reference], page: str) -> str:
    listed = ", ".join(write_reference(reference, page) for reference in references)
    return f" (may conflict with {listed})" if listed else ""


def write_ending(day: object, successor: Reference | None, page: str) -> str:
    return f" Replaced on {day} by {write_reference(successor, page)}" if successor else f" Retired on {day}"


def repoint(
    markdown: str, page: str, homes: Mapping[str, str | None], *, is_fact: bool, heir: Reference | None = None
) -> str:
    """Point each mention of a fact in `homes` at the page that it now stands on.

    A fact whose home is None is gone: its mentions go too, and what it replaced passes to `heir`.
    """

    def found_again(reference: Reference) -> Reference | None:
        if reference.fact is None or reference.fact not in homes:
            return reference
        home = homes[reference.fact]
        return Reference(home, reference.fact) if home else None

    def respelt(found: re.Match[str]) -> str:
        if part := found["conflict"] or found["successor"]:
            old = read_references(part, page)
            if not any(reference.fact in homes for reference in old):
                return found[0]
            new = list(filter(None, map(found_again, old)))
            if found["conflict"]:
                return write_conflicts(new, page)
            return write_ending(found["day"], new[0] if new else heir, page)
        fact = found["cited"] or (found["label"] or "")[:6]
        if fact not in homes:
            return found[0]
        if not (home := homes[fact]):
            return ""
        # On a fact's line a mark names a source, and a new one would too.
        if is_fact and (found["label"] or home == page):
            return found[0]
        return (
            found[0] if found["label"] and home == page else found["gap"] + write_reference(Reference(home, fact), page)
        )

    return PART.sub(respelt, markdown)
