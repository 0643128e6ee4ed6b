"""Bring facts onto a page by changing their lines alone. Every other byte stays."""

import codecs
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count, islice

import yaml

from .errors import WikimemError
from .facts import Fact, Source, marks, write_footnote, write_history_line, write_line
from .inline import escape
from .page import HISTORY, Entry, Page

_BULLET = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)*")


@dataclass(frozen=True)
class Edit:
    """The state that one fact should have. It applies to any version of the page, and twice is as once."""

    fact: Fact
    new_sources: tuple[Source, ...] = ()
    replaced_on: date | None = None
    conflicts_with: str | None = None  # a fact on the same page


def edit_page(path: str, title: str, data: bytes | None, edits: Sequence[Edit]) -> bytes:
    """The page's bytes with the edits made; `data` is None for a page that does not exist yet."""
    data = data or _new_page(title).encode()
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    try:
        page = Page(path, data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise WikimemError(f"{path} is not UTF-8, so wikimem will not edit it. Save it as UTF-8.") from None
    if page.problem:
        raise WikimemError(f"{path}, {page.problem}. Mend that line (quote a value that holds : or *) and try again.")
    text = _Editor(page).apply(edits)
    _check(Page(path, text), edits)
    return bom + text.encode()


def _new_page(title: str) -> str:
    header = yaml.safe_dump({"type": "Topic", "title": title}, allow_unicode=True, sort_keys=False, width=10_000)
    heading = re.sub(r"(?<=\s)#", r"\\#", escape(title))
    return f"---\n{header}---\n# {heading}\n"


def _check(page: Page, edits: Sequence[Edit]) -> None:
    written = {entry.fact.id for entry in page.entries if entry.fact.sources}
    if any(edit.fact.id not in written for edit in edits if edit.new_sources):
        raise WikimemError(
            f"{page.path} would not show the new fact: a code fence or HTML comment seems to be left open "
            f"before line {len(page.lines)}. Close it and try again."
        )


class _Editor:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lines = list(page.lines)
        self.newline = next(iter(re.findall(r"\r\n|\r|\n", page.lines[0] if page.lines else "")), "\n")
        self.entries = {entry.fact.id: entry for entry in page.entries}
        self.inserted: dict[int, list[str]] = defaultdict(list)  # by the line that they follow
        self.added: dict[str, str] = {}
        self.history: list[str] = []
        self.footnotes: list[str] = []

    def apply(self, edits: Sequence[Edit]) -> str:
        retired = [entry for edit in edits if (entry := self._note(edit))]
        successors = {edit.fact.id: edit.fact.replaced_by for edit in edits}
        for entry in retired:
            successor = successors[entry.fact.id]
            while successor and successors.get(successor):
                successor = successors[successor]
            self._put_in_place(entry, self.added.pop(successor or "", None))
        self._insert_facts()
        self._insert_history()
        last_footnote = max((block.last for block in self.page.footnotes.values()), default=0)
        if last_footnote >= self._body_end() and last_footnote:
            self.inserted[last_footnote] += self.footnotes
        elif self.footnotes:
            self._insert_apart(len(self.lines), self.footnotes)
        return self._joined()

    def _note(self, edit: Edit) -> Entry | None:
        """Collect the lines that an edit needs, and return the entry that it retires."""
        fact, entry = edit.fact, self.entries.get(edit.fact.id)
        old_labels = list(entry.labels) if entry else []
        sources = [s for s in edit.new_sources if s not in entry.fact.sources] if entry else list(fact.sources)
        every_label = (fact.id if number == 1 else f"{fact.id}-{number}" for number in count(1))
        free = (label for label in every_label if label not in old_labels and label not in self.page.footnotes)
        new_labels = list(islice(free, len(sources)))
        self.footnotes += map(write_footnote, new_labels, sources)
        labels = old_labels + new_labels
        if edit.replaced_on and not (entry and entry.fact.outdated):
            text = entry.fact.text if entry else fact.text
            self.history.append("- " + write_history_line(text, labels, edit.replaced_on, fact.replaced_by))
            return entry
        if not entry:
            self.added[fact.id] = write_line(fact.text, labels, edit.conflicts_with)
        elif new_labels:
            mark = f"[^{old_labels[-1]}]"
            at = next(n for n in reversed(range(entry.block.first - 1, entry.block.last)) if mark in self.lines[n])
            before, _, after = self.lines[at].rpartition(mark)
            self.lines[at] = before + mark + marks(new_labels) + after
        return None

    def _put_in_place(self, entry: Entry, successor: str | None) -> None:
        """A correction takes the old fact's line, so the diff shows the two side by side."""
        first, last = entry.block.first - 1, entry.block.last
        bullet = _BULLET.match(self.lines[first])
        self.lines[first:last] = [""] * (last - first)
        if successor and bullet:
            self.lines[first] = (bullet[0] or "- ") + successor + self.newline

    def _insert_facts(self) -> None:
        if not self.added:
            return
        current = [entry.block for entry in self.page.entries if not entry.fact.outdated]
        if current:
            bullet = self.page.lines[current[-1].first - 1][:2]
            bullet = bullet if bullet in ("* ", "+ ") else "- "
            self.inserted[current[-1].item_last] += [bullet + line for line in self.added.values()]
            return
        history = next((block for block in self.page.blocks if self.page.in_history(block)), None)
        before = [block for block in self.page.blocks if not history or block.first < history.first]
        # Without a heading of their own, the facts would read as part of the person's last section.
        heading = ["## Facts", ""] if any(block.kind == "heading" and block.depth > 1 for block in before) else []
        after = self._filled_line_before(history.first) if history else self._body_end()
        self._insert_apart(after, heading + [f"- {line}" for line in self.added.values()])

    def _insert_history(self) -> None:
        if not self.history:
            return
        section = [block for block in self.page.blocks if block.kind != "footnote" and self.page.in_history(block)]
        if not section:
            self._insert_apart(self._body_end(), [f"## {HISTORY}", *self.history])
        elif section[-1].item_last:
            self.inserted[section[-1].item_last] += self.history
        else:
            self._insert_apart(section[-1].last, self.history)

    def _body_end(self) -> int:
        """The last line before the footnotes that close the page."""
        start = len(self.lines) + 1
        for block in reversed(self.page.blocks):
            if block.kind != "footnote":
                break
            start = block.first
        return self._filled_line_before(start)

    def _filled_line_before(self, line: int) -> int:
        return next((n for n in range(line - 1, 0, -1) if self.page.lines[n - 1].strip()), 0)

    def _insert_apart(self, after: int, lines: list[str]) -> None:
        """Insert a block of its own, with a blank line on either side."""
        above = self.inserted[after][-1] if self.inserted[after] else self.page.lines[after - 1] if after else ""
        below = self.page.lines[after] if after < len(self.lines) else ""
        self.inserted[after] += [""] * bool(above.strip()) + lines + [""] * bool(below.strip())

    def _joined(self) -> str:
        parts = []
        for number, line in enumerate(["", *self.lines]):
            extra = self.inserted[number]
            unended = extra and line and not line.endswith(("\r", "\n"))
            parts += [line + self.newline if unended else line, *(added + self.newline for added in extra)]
        return "".join(parts)
