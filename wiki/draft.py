"""The changes of one commit: facts added, confirmed and replaced, and the message that tells of them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from .editing import Edit
from .facts import Fact, Source, last_said, new_id
from .text import shorten

_SUBJECT_LENGTH = 72


class Draft:
    def __init__(self, facts: Iterable[Fact], origin: str) -> None:
        self.facts = {fact.id: fact for fact in facts}
        self.origin = origin
        self.edits: dict[str, Edit] = {}
        self.titles: dict[str, str] = {}  # for pages that do not exist yet
        self.added: list[str] = []
        self.confirmed: list[str] = []
        self.replaced: list[str] = []

    def add(self, text: str, sources: tuple[Source, ...], path: str, title: str = "") -> Fact:
        fact = Fact(new_id(text, sources, path, self.facts), text, path, sources)
        self.titles.setdefault(path, title or PurePosixPath(path).stem)
        self.added.append(fact.id)
        return self._put(Edit(fact, sources))

    def confirm(self, fact_id: str, sources: tuple[Source, ...]) -> Fact:
        fact = self.facts[fact_id]
        new = tuple(source for source in sources if source not in fact.sources)
        if not new:
            return fact
        edit = self.edits.get(fact_id, Edit(fact))
        self.confirmed.append(fact_id)
        fact = replace(fact, sources=fact.sources + new)
        return self._put(replace(edit, fact=fact, new_sources=edit.new_sources + new))

    def mark_conflict(self, added_id: str, other_id: str) -> None:
        self._put(replace(self.edits[added_id], conflicts_with=other_id))

    def retire(self, fact_id: str, by: str) -> Fact:
        said = last_said(self.facts[by].sources)
        day = (said.time if said and said.time else datetime.now().astimezone()).date()
        fact = replace(self.facts[fact_id], replaced_by=by, outdated=True)
        self.replaced.append(fact_id)
        return self._put(Edit(fact, self.edits.get(fact_id, Edit(fact)).new_sources, day))

    def edits_by_page(self) -> dict[str, list[Edit]]:
        pages: dict[str, list[Edit]] = {}
        for edit in self.edits.values():
            pages.setdefault(edit.fact.path, []).append(edit)
        return pages

    def message(self) -> str:
        changes = {"Add": self.added, "Replace": self.replaced, "Confirm": self.confirmed}
        body = [
            f"{verb} {fact.id} in {fact.path}: {shorten(fact.text, 200)}"
            for verb, ids in changes.items()
            for fact in map(self.facts.__getitem__, ids)
        ]
        return _defuse(
            "\n".join([shorten(self._subject(), _SUBJECT_LENGTH), "", *body, "", f"Source: {self.origin}\n"])
        )

    def _subject(self) -> str:
        said = self.added + self.confirmed
        if len(said) == 1:
            fact = self.facts[said[0]]
            verb = "Confirm" if self.confirmed else "Record" if fact.outdated else "Update" if self.replaced else "Add"
            return f"{verb} {fact.path.removesuffix('.md')}: {fact.text}"
        changes = {"add": self.added, "replace": self.replaced, "confirm": self.confirmed}
        first, *others = [f"{verb} {len(ids)}" for verb, ids in changes.items() if ids]
        counts = ", ".join([first.capitalize() + (" fact" if first.endswith(" 1") else " facts"), *others])
        places = {path.removesuffix(".md") for path in self.edits_by_page()}
        place = places.pop() if len(places) == 1 else str(PurePosixPath(places.pop()).parent).partition("/")[0]
        return f"{counts}{'' if place == '.' else ' in ' + place} from {self.origin}"

    def _put(self, edit: Edit) -> Fact:
        self.facts[edit.fact.id], self.edits[edit.fact.id] = edit.fact, edit
        return edit.fact


def _defuse(message: str) -> str:
    """A forge acts on commit messages: it closes "fixes #12", pings "@name" and obeys "[skip ci]"."""
    message = re.sub(r"https?://([^/\s]*)\S*", r"\1/…", message)
    message = re.sub(r"(?i)\b(gh)-(?=\d)", r"\1 ", message)
    return re.sub(r"(?i)#(?=\d)|(?<!\w)@|\[(?=skip |ci skip|no ci|actions skip)", _full_width, message)


def _full_width(found: re.Match[str]) -> str:
    return chr(ord(found[0]) + 0xFEE0)
