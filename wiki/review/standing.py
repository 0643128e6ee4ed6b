"""How a fact stands in one version of the pages, and what two people's changes to it add up to."""

from dataclasses import dataclass, field, replace
from itertools import count

from ..edition import Edition
from ..facts import Fact, Source, marks
from ..page import Entry, Page
from ..references import PART, Reference, write_conflicts


@dataclass(frozen=True)
class Note:
    """A source's footnote, which may have stayed behind on another page than its fact."""

    label: str
    path: str
    markdown: str
    source: Source


@dataclass(frozen=True)
class Standing:
    path: str
    line: str  # without its bullet
    in_history: bool
    notes: tuple[Note, ...]
    entry: Entry = field(compare=False)

    @property
    def fact(self) -> Fact:
        return replace(self.entry.fact, path=self.path, sources=tuple(note.source for note in self.notes))

    @property
    def words(self) -> str:
        """The sentence as it is spelt on the page, with a person's own formatting."""
        words = PART.sub(lambda part: "" if part["label"] or part["conflict"] or part["ending"] else part[0], self.line)
        return words.strip()[2:-2] if self._is_struck(words.strip()) else words.strip()

    @property
    def ending(self) -> str:
        return next((part[0] for part in PART.finditer(self.line) if part["ending"]), "")

    def doubting(self, rival: Reference) -> "Standing":
        return replace(self, line=self.line + write_conflicts([rival], self.path))

    def retired(self, ending: str) -> "Standing":
        return replace(self, line=f"~~{self.words}~~{marks(list(self.entry.labels))}{ending}", in_history=True)

    def moved(self, path: str) -> "Standing":
        return replace(self, path=path, notes=tuple(replace(note, path=path) for note in self.notes))

    @staticmethod
    def _is_struck(words: str) -> bool:
        return len(words) > 4 and words.startswith("~~") and words.endswith("~~")


def standings(edition: Edition) -> dict[str, Standing]:
    pages = edition.pages()
    homes = {label: page for page in pages for label in page.sources}

    def note(label: str, page: Page) -> Note:
        home = page if label in page.sources else homes[label]
        return Note(label, home.path, home.footnotes[label].text.replace("\n", " "), home.sources[label])

    return {
        entry.fact.id: Standing(
            page.path,
            entry.block.text.replace("\n", " "),
            page.in_history(entry.block),
            tuple(note(label, page) for label in entry.labels if label in homes),
            entry,
        )
        for page in pages
        for entry in page.entries
    }


def blend(was: Standing | None, ours: Standing, theirs: Standing, *, theirs_win: bool) -> Standing:
    """Each part of a fact that both sides changed comes from the side that changed it. All sources are kept."""

    def pick(old: str | None, mine: str, other: str) -> str:
        return other if mine == old or (theirs_win and other != old) else mine

    path = pick(was.path if was else None, ours.path, theirs.path)
    words = pick(was.words if was else None, ours.words, theirs.words)
    was_outdated = bool(was and was.fact.outdated)
    state = ours if ours.fact.outdated != was_outdated else theirs
    if ours.fact.outdated and theirs.fact.outdated:
        state = ours if ours.fact.replaced_by and not (was and was.ending == ours.ending) else theirs
    notes = _all_notes(was, ours, theirs, path)
    labels = marks(list(dict.fromkeys([*ours.entry.labels, *(note.label for note in notes)])))
    if state.fact.outdated:
        line = f"~~{words}~~{labels}{state.ending}"
    else:
        known = was.entry.conflicts if was else ()
        kept = (rival for rival in ours.entry.conflicts if rival not in known or rival in theirs.entry.conflicts)
        new = (rival for rival in theirs.entry.conflicts if rival not in known)
        line = words + labels + write_conflicts(dict.fromkeys([*kept, *new]), path)
    return Standing(path, line, state.in_history, notes, state.entry)


def _all_notes(was: Standing | None, ours: Standing, theirs: Standing, path: str) -> tuple[Note, ...]:
    old = {note.label: note.markdown for note in was.notes} if was else {}
    edited = {note.label: note for note in theirs.notes if old.get(note.label, note.markdown) != note.markdown}
    notes = [edited.get(note.label, note) for note in ours.notes]
    said = {(note.source.message, note.source.quote) for note in notes}
    every_label = (f"{ours.fact.id}-{number}" for number in count(2))
    free = (label for label in every_label if label not in ours.entry.labels)
    for note in theirs.notes:
        if note.label not in old and (note.source.message, note.source.quote) not in said:
            notes.append(replace(note, label=next(free)))
    return tuple(replace(note, path=path) for note in notes)
