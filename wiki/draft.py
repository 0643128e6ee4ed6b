"""The changes of one commit: facts added, confirmed, replaced and retired, and the message that tells of them."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from functools import cache, partial
from pathlib import PurePosixPath

from .addresses import anchor_of
from .editing import Edit, edit_page
from .facts import Fact, Source, last_said, new_id
from .forgotten import Markers
from .page import Page
from .references import Reference
from .repository import Rewrite
from .text import one_line, shorten

_SUBJECT_LENGTH = 72


class Draft:
    """No operation looks at more than the facts that it names, so a batch costs the same on a wiki of any size."""

    def __init__(
        self,
        facts: Iterable[Fact],
        origin: str,
        markers: Markers | None = None,
        read_page: Callable[[str], Page | None] = lambda _: None,
        refusals: Markers | None = None,
    ) -> None:
        self.facts = {fact.id: fact for fact in facts}
        self.origin = origin
        self.edits: dict[str, Edit] = {}
        self.titles: dict[str, str] = {}  # for pages that do not exist yet
        self.links: dict[str, list[Reference]] = {}
        self.added: list[str] = []
        self.confirmed: list[str] = []
        self.replaced: list[str] = []
        self.retired: list[str] = []  # with nothing in their place
        self.doubtful: set[str] = set()  # marked as possibly conflicting
        self.refused_before = 0  # candidates that were left out, since a reviewer has refused them
        self.proposals: dict[str, str] = {}  # under review: the proposal that holds each edit, by the fact's id
        self.commit = ""  # once it is made; none under review
        self._markers = markers or Markers()
        self._refusals = refusals or Markers()
        self._lifted: list[str] = []
        self._page = cache(read_page)
        self._related: dict[str, set[str]] = {}

    def is_forgotten(self, text: str, sources: Sequence[Source] = ()) -> bool:
        """Whether this is a forgotten or refused sentence, or retells the part of a message that one came from."""
        is_refused = self._refusals.cover(text, sources)
        self.refused_before += is_refused
        return is_refused or self._markers.cover(text, sources)

    def lift_forgotten(self, text: str) -> bool:
        """For a sentence that a person has typed again on purpose. True if it had been forgotten."""
        lifted = self._markers.lift(text)
        self._lifted += lifted
        return bool(lifted)

    def add(self, text: str, sources: tuple[Source, ...], path: str, title: str = "") -> Fact:
        sources = tuple(map(self._markers.scrub, sources))
        fact = Fact(new_id(text, sources, path, self.facts), text, path, sources)
        self.titles.setdefault(path, title or PurePosixPath(path).stem)
        self.added.append(fact.id)
        return self._put(Edit(fact, sources))

    def confirm(self, fact_id: str, sources: tuple[Source, ...]) -> Fact:
        fact, edit = self.facts[fact_id], self._edit(fact_id)
        new = tuple(source for source in map(self._markers.scrub, sources) if source not in fact.sources)
        if not new:
            return fact
        self.confirmed.append(fact_id)
        fact = replace(fact, sources=fact.sources + new)
        return self._put(replace(edit, fact=fact, new_sources=edit.new_sources + new))

    def mark_conflict(self, added_id: str, other_id: str) -> None:
        self._mark(added_id, Reference(self.facts[other_id].path, other_id))

    def mark_passage_conflict(self, fact_id: str, path: str, headings: Sequence[str], title: str) -> None:
        """Link a fact to the hand-written passage that it may conflict with. That page is not edited."""
        section = one_line(headings[-1]) if headings else ""
        anchor = "" if section == one_line(title) else anchor_of(section)
        self._mark(fact_id, Reference(path, None, anchor, one_line(title) or PurePosixPath(path).stem))

    def retire(self, fact_id: str, by: str | None = None, on: date | None = None) -> Fact:
        """Move a fact to History. The date is `on`, or else when its successor was said, or else today."""
        successor = self.facts[by] if by else None
        if not successor and self.facts[fact_id].outdated:
            return self.facts[fact_id]
        said = last_said(successor.sources) if successor else None
        day = on or (said.time if said and said.time else datetime.now().astimezone()).date()
        fact = replace(self.facts[fact_id], replaced_by=by, outdated=True)
        (self.replaced if successor else self.retired).append(fact_id)
        return self._put(Edit(fact, self._edit(fact_id).new_sources, day, (), successor.path if successor else ""))

    def link(self, path: str, other_path: str) -> bool:
        """List another page under a topic's Related. False if it is there already, or the page is a person's own."""
        page, other = self._page(path), self._page(other_path)
        title = other.title if other else self.titles.get(other_path)
        if not title or not (page.is_topic if page else path in self.titles):
            return False
        if path not in self._related:
            self._related[path] = {path} | (page.related_paths() if page else set())
        if other_path in self._related[path]:
            return False
        self._related[path].add(other_path)
        self.links.setdefault(path, []).append(Reference(other_path, title=title))
        return True

    def part(self, ids: Collection[str]) -> "Draft":
        """The changes to these facts, as a commit of their own."""
        part = copy(self)
        part.edits = {id_: edit for id_, edit in self.edits.items() if id_ in ids}
        part.added, part.replaced, part.confirmed, part.retired = (
            [id_ for id_ in changed if id_ in ids] for changed in self._changes().values()
        )
        return part

    def keep_links(self, existing: Collection[str]) -> None:
        """Only those of a page that is edited, and only between pages that exist or are made."""
        edited = self.edits_by_page().keys()
        there = edited | set(existing)
        kept = {
            path: [link for link in links if {path, link.path} <= there and {path, link.path} & edited]
            for path, links in self.links.items()
        }
        self.links = {path: links for path, links in kept.items() if links}

    def edits_by_page(self) -> dict[str, list[Edit]]:
        pages: dict[str, list[Edit]] = {}
        for edit in self.edits.values():
            pages.setdefault(edit.fact.path, []).append(edit)
        return pages

    def rewrites(self) -> dict[str, Rewrite]:
        edits = self.edits_by_page()
        pages = {path: partial(self._rewrite, path, edits.get(path, [])) for path in [*edits, *self.links]}
        return {**pages, **dict.fromkeys(self._lifted, lambda _: None)}

    def message(self) -> str:
        body = [
            f"{verb} {fact.id} in {fact.path}: {shorten(fact.text, 200)}"
            for verb, ids in self._changes().items()
            for fact in map(self.facts.__getitem__, ids)
        ]
        body += [f"Link {path} to {link.path}" for path, links in self.links.items() for link in links]
        body += ["Lift the marker of a forgotten fact that was typed again"] * bool(self._lifted)
        return commit_message(self._subject() or next(iter(body), "Mark possible conflicts"), body, self.origin)

    def _changes(self) -> dict[str, list[str]]:
        return {"Add": self.added, "Replace": self.replaced, "Confirm": self.confirmed, "Retire": self.retired}

    def _subject(self) -> str:
        said = self.added + self.confirmed + self.retired
        if len(said) == 1:
            fact = self.facts[said[0]]
            adding = "Record" if fact.outdated else "Update" if self.replaced else "Add"
            verb = "Confirm" if self.confirmed else "Retire" if self.retired else adding
            return f"{verb} {fact.path.removesuffix('.md')}: {fact.text}"
        counted = [f"{verb.lower()} {len(ids)}" for verb, ids in self._changes().items() if ids]
        if not counted:
            return ""
        first, *others = counted
        counts = ", ".join([first.capitalize() + (" fact" if first.endswith(" 1") else " facts"), *others])
        places = {path.removesuffix(".md") for path in self.edits_by_page()}
        place = places.pop() if len(places) == 1 else str(PurePosixPath(places.pop()).parent).partition("/")[0]
        return f"{counts}{'' if place == '.' else ' in ' + place} from {self.origin}"

    def _rewrite(self, path: str, edits: list[Edit], data: bytes | None) -> bytes | None:
        if data is None and not edits:
            return None  # a page that was never committed is not made for the sake of a link
        return edit_page(path, self.titles.get(path, PurePosixPath(path).stem), data, edits, self.links.get(path, []))

    def _mark(self, fact_id: str, rival: Reference) -> None:
        edit = self._edit(fact_id)
        if rival not in edit.conflicts:
            self.doubtful.add(fact_id)
            self._put(replace(edit, conflicts=(*edit.conflicts, rival)))

    def _edit(self, fact_id: str) -> Edit:
        return self.edits.get(fact_id) or Edit(self.facts[fact_id])

    def _put(self, edit: Edit) -> Fact:
        self.facts[edit.fact.id], self.edits[edit.fact.id] = edit.fact, edit
        return edit.fact


def commit_message(subject: str, body: Sequence[str], origin: str, trailers: Sequence[tuple[str, str]] = ()) -> str:
    ending = "".join(f"{key}: {one_line(value)}\n" for key, value in [("Source", origin), *trailers])
    paragraphs = [shorten(subject, _SUBJECT_LENGTH), "\n".join(map(one_line, body)), ending]
    return _defuse("\n\n".join(filter(None, paragraphs)))


def _defuse(message: str) -> str:
    """A forge acts on commit messages: it closes "fixes #12", pings "@name" and obeys "[skip ci]"."""
    message = re.sub(r"https?://([^/\s]*)\S*", r"\1/…", message)
    message = re.sub(r"(?i)\b(gh)-(?=\d)", r"\1 ", message)
    return re.sub(r"(?i)#(?=\d)|(?<!\w)@|\[(?=skip |ci skip|no ci|actions skip)", _full_width, message)


def _full_width(found: re.Match[str]) -> str:
    return chr(ord(found[0]) + 0xFEE0)
