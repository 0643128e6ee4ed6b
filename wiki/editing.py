"""Bring facts onto a page by changing their lines alone. Every other byte stays."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count, islice

import yaml

from .errors import WikimemError
from .facts import Fact, Source, marks, read_line, write_footnote, write_history_line, write_line
from .inline import escape
from .layout import BULLET, Layout
from .limits import PAGE_FILE, check_size
from .page import Entry, Page
from .references import Reference, write_conflicts, write_reference
from .text import decode


@dataclass(frozen=True)
class Edit:
    """The state that one fact should have. It applies to any version of the page, and twice is as once."""

    fact: Fact
    new_sources: tuple[Source, ...] = ()
    replaced_on: date | None = None  # or retired on, if nothing replaces it
    conflicts: tuple[Reference, ...] = ()
    successor_path: str = ""  # where the fact that replaces it stands, if not on this page


def edit_page(
    path: str, title: str, data: bytes | None, edits: Sequence[Edit], related: Sequence[Reference] = ()
) -> bytes:
    """The page's bytes with the edits made; `data` is None for a page that does not exist yet."""
    data = data or new_page(title).encode()
    check_size(len(data), path, PAGE_FILE)
    page = Page(path, editable_text(path, data))
    require_sound_front_matter(page)
    editor = _Editor(page)
    add_related(editor.layout, related)
    text = editor.apply(edits)
    check_size(len(text.encode()), path, PAGE_FILE)  # or the fact would stand where nothing reads it
    _check(page, Page(path, text), edits)
    return encoded_like(data, text)


def editable_text(path: str, data: bytes) -> str:
    try:
        data.decode()
    except UnicodeDecodeError:
        raise WikimemError(f"{path} is not UTF-8, so wikimem will not edit it. Save it as UTF-8.") from None
    return decode(data, path)  # what no reader takes is not written to either


def encoded_like(old: bytes, text: str) -> bytes:
    return (codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b"") + text.encode()


def require_sound_front_matter(page: Page) -> None:
    if page.problem:
        raise WikimemError(
            f"{page.path}, {page.problem}. Mend that line (quote a value that holds : or *) and try again."
        )


def new_page(title: str) -> str:
    header = yaml.safe_dump({"type": "Topic", "title": title}, allow_unicode=True, sort_keys=False, width=10_000)
    return f"---\n{header}---\n# {write_heading(title)}\n"


def write_heading(title: str) -> str:
    return re.sub(r"(?<=\s)#", r"\\#", escape(title))


def add_related(layout: Layout, related: Sequence[Reference]) -> None:
    page = layout.page
    if related and page.is_topic:
        linked = page.related_paths() | {page.path}
        links = {link.path: link for link in related if link.path not in linked}
        layout.related += [f"- {write_reference(link, page.path)}" for link in links.values()]


def _check(old: Page, page: Page, edits: Sequence[Edit]) -> None:
    written = {entry.fact.id for entry in page.entries if entry.fact.sources}
    if any(edit.fact.id not in written for edit in edits if edit.new_sources):
        raise WikimemError(
            f"{page.path} would not show the new fact: a code fence or HTML comment seems to be left open "
            f"before line {len(page.lines)}. Close it and try again."
        )
    require_facts_kept(old, page)


def require_facts_kept(old: Page, new: Page, but: str = "") -> None:
    kept = {entry.fact.id for entry in new.entries} | {but}
    if lost := next((entry for entry in old.entries if entry.fact.id not in kept), None):
        raise WikimemError(
            f"{old.path}, line {lost.block.first}: {lost.fact.id} would no longer read as a fact after this change. "
            'Make it a list item of its own, starting with "- ", and try again.'
        )


class _Editor:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.layout = Layout(page)
        self.entries = {entry.fact.id: entry for entry in page.entries}
        self.added: dict[str, str] = {}

    def apply(self, edits: Sequence[Edit]) -> str:
        retired = [entry for edit in edits if (entry := self._note(edit))]
        successors = {edit.fact.id: edit.fact.replaced_by for edit in edits}
        for entry in retired:
            successor = successors.pop(entry.fact.id, None)
            # Popped, so that each step of a chain of corrections is walked once.
            while successor and successors.get(successor) and successor not in self.entries:
                successor = successors.pop(successor)
            self._put_in_place(entry, self.added.pop(successor or "", None))
        self.layout.facts += [f"- {line}" for line in self.added.values()]
        return self.layout.text()

    def _note(self, edit: Edit) -> Entry | None:
        """Collect the lines that an edit needs, and return the entry that it retires."""
        fact, entry, path = edit.fact, self.entries.get(edit.fact.id), self.page.path
        old_labels, old_sources = (entry.labels, set(entry.fact.sources)) if entry else ((), set())
        sources = [source for source in (edit.new_sources if entry else fact.sources) if source not in old_sources]
        taken = set(old_labels)
        every_label = (fact.id if number == 1 else f"{fact.id}-{number}" for number in count(1))
        free = (label for label in every_label if label not in taken and label not in self.page.footnotes)
        new_labels = list(islice(free, len(sources)))
        self.layout.footnotes += map(write_footnote, new_labels, sources)
        labels = [*old_labels, *new_labels]
        if edit.replaced_on and not (entry and entry.fact.outdated):
            text = entry.fact.text if entry else fact.text
            successor = Reference(edit.successor_path or path, fact.replaced_by) if fact.replaced_by else None
            old = read_line(entry.block.text) if entry else None
            self.layout.history.append("- " + write_history_line(text, labels, edit.replaced_on, successor, path, old))
            return entry
        if entry:
            self._extend(entry, new_labels, edit.conflicts)
        else:
            self.added[fact.id] = write_line(fact.text, labels, edit.conflicts, path)
        return None

    def _extend(self, entry: Entry, labels: list[str], conflicts: Sequence[Reference]) -> None:
        known = {rival.fact or (rival.path, rival.anchor) for rival in entry.conflicts}
        new = [rival for rival in conflicts if (rival.fact or (rival.path, rival.anchor)) not in known]
        before, mark, after = self.layout.raw(entry.block).rpartition(f"[^{entry.labels[-1]}]")
        self.layout.rewrite(entry.block, before + mark + marks(labels) + write_conflicts(new, self.page.path) + after)

    def _put_in_place(self, entry: Entry, successor: str | None) -> None:
        """A correction takes the old fact's line, so the diff shows the two side by side."""
        if successor and (bullet := BULLET.match(self.layout.lines[entry.block.first - 1])):
            self.layout.rewrite(entry.block, (bullet[0] or "- ") + successor + self.layout.newline)
        else:
            self.layout.take_item(entry.block)
