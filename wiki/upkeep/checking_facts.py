"""The checks on facts: conflicts, duplicates, and marks and footnotes that have lost their other half."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..forgotten import Markers, folded
from ..names import team_of
from ..page import Entry, Page
from ..text import shorten
from .findings import Finding, Kind, Severity


def check_facts(pages: Sequence[Page], markers: Markers) -> Iterator[Finding]:
    entries = [entry for page in pages for entry in page.entries]
    by_id: dict[str, Entry] = {}
    by_words: dict[tuple[str, str], Entry] = {}
    sources = {label for page in pages for label in page.sources}
    for entry in entries:
        fact = entry.fact
        if (first := by_id.setdefault(fact.id, entry)) is not entry:
            yield _at(
                entry, "error", "duplicate", f"The id {fact.id} is also used in {_place(first)}. Delete one line."
            )
        elif not fact.outdated:
            # Two teams may well have the same rule.
            first = by_words.setdefault((team_of(fact.path), folded(fact.text)), entry)
            if first is not entry:
                message = f"{fact.id} says the same as {first.fact.id} in {_place(first)}. Delete one line."
                yield _at(entry, "warning", "duplicate", message)
        if sources.isdisjoint(entry.labels):
            message = f"{fact.id} has lost its source. `wikimem history {fact.id}` shows the footnote."
            yield _at(entry, "warning", "source", message)
        if markers.cover(fact.text, ()):
            message = f"{fact.id} says what was forgotten. Forget it too, or type it again to keep it."
            yield _at(entry, "warning", "forgotten", message)
    for entry in entries:
        yield from _references(entry, by_id)
    used = {label for entry in entries for label in entry.labels}
    for page in pages:
        marks = Counter(re.findall(r"\[\^([^\[\]]+)\]", "".join(page.lines)))
        for label in page.sources.keys() - used:
            if marks[label] == 1:
                message = f"No fact uses the source [^{label}], and its quotation is still here. Delete it."
                yield Finding(page.path, page.footnotes[label].first, "warning", "source", message)


def _references(entry: Entry, by_id: Mapping[str, Entry]) -> Iterator[Finding]:
    fact = entry.fact
    for missing in filter(None, [fact.replaced_by, *(rival.fact for rival in entry.conflicts)]):
        if missing not in by_id:
            yield _at(entry, "warning", "broken-link", f"There is no fact {missing} any more. Delete the mention.")
    for rival in entry.conflicts if not fact.outdated else ():
        other = by_id.get(rival.fact or "")
        if other and not other.fact.outdated:
            what = f'{other.fact.id} in {_place(other)}, "{shorten(other.fact.text, 60)}"'
        elif not rival.fact:
            what = rival.path + (f"#{rival.anchor}" if rival.anchor else "")
        else:
            continue  # settled
        message = f'{fact.id}, "{shorten(fact.text, 60)}", may conflict with {what}. Correct one, or delete the mark.'
        yield _at(entry, "warning", "conflict", message)


def _at(entry: Entry, severity: Severity, kind: Kind, message: str) -> Finding:
    return Finding(entry.fact.path, entry.block.first, severity, kind, message)


def _place(entry: Entry) -> str:
    return f"{entry.fact.path}, line {entry.block.first}"
