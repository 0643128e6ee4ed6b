"""One page: its title, its facts, and which of its blocks are current."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from . import markdown
from .facts import Fact, FactLine, Source, read_footnote, read_line
from .inline import plain
from .markdown import Block
from .text import one_line, tidy

HISTORY = "History"


@dataclass(frozen=True)
class Entry:
    """A fact where it stands on its page."""

    fact: Fact
    labels: tuple[str, ...]
    block: Block


class Page:
    def __init__(self, path: str, text: str) -> None:
        document = markdown.parse(text)
        self.path = path
        self.lines = document.lines
        self.blocks = document.blocks
        self.front_matter = document.front_matter
        self.problem = document.problem
        self.is_topic = document.front_matter.get("type") == "Topic"
        headings = (plain(block.text) for block in self.blocks if block.kind == "heading" and block.depth == 1)
        self.title = one_line(document.front_matter.get("title") or next(headings, "") or PurePosixPath(path).stem)
        self.footnotes = {block.label: block for block in self.blocks if block.kind == "footnote"}
        self.sources: dict[str, Source] = {
            label: source for label, block in self.footnotes.items() if (source := read_footnote(block.text))
        }
        self.entries = [
            self._entry(line, block)
            for block in self.blocks
            if block.kind == "paragraph" and block.opens_item
            if (line := read_line(block.text)) and self._is_fact(line)
        ]

    def current_blocks(self) -> list[Block]:
        """What may be served as true today. A person's own History section, on a company's past say, is."""
        outdated = {entry.block.first for entry in self.entries if entry.fact.outdated}
        return [
            block
            for block in self.blocks
            if block.kind != "footnote"
            and block.first not in outdated
            and not (self.in_history(block) and (self.is_topic or block.text.startswith("~~")))
            and not re.fullmatch(r"~~[^~]+~~", block.text)
        ]

    def in_history(self, block: Block) -> bool:
        # The topic "History" has a title that is not its History section.
        return HISTORY in (block.headings[1:] if self.title == HISTORY else block.headings)

    def _is_fact(self, line: FactLine) -> bool:
        label = line.labels[0]
        # A line that was moved here without its footnote is still that fact; a person's own footnote makes none.
        moved = label not in self.footnotes and any(map(str.isdigit, line.id))
        return bool(line.text) and (label in self.sources or moved)

    def _entry(self, line: FactLine, block: Block) -> Entry:
        sources = tuple(self.sources[label] for label in line.labels if label in self.sources)
        outdated = line.struck or bool(line.replaced_by) or self.in_history(block)
        return Entry(Fact(line.id, tidy(line.text), self.path, sources, line.replaced_by, outdated), line.labels, block)
