"""One page: its title, its facts, and which of its blocks are current."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from . import limits, markdown
from .facts import Fact, FactLine, Source, read_footnote, read_line
from .inline import plain, without_pictures
from .markdown import Block
from .references import Reference, read_references
from .text import one_line, tidy

FACTS, RELATED, HISTORY = "Facts", "Related", "History"
_LINK_ALONE = re.compile(r"\[(?:\\.|[^\\\]])*\]\([^()\s:]*\)|\[\[[^\[\]]+\]\]")


@dataclass(frozen=True)
class Entry:
    """A fact where it stands on its page."""

    fact: Fact
    labels: tuple[str, ...]
    block: Block
    conflicts: tuple[Reference, ...] = ()  # what the line says that it may conflict with


class Page:
    def __init__(self, path: str, text: str) -> None:
        limits.check_length(without_pictures(text), path, limits.PAGE_TEXT)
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
            if (line := read_line(block.text, path)) and self._is_fact(line)
        ]

    def current_blocks(self) -> list[Block]:
        """What may be served as true today. A person's own History section, on a company's past say, is."""
        unserved = {entry.block.first for entry in self.entries if entry.fact.outdated}
        unserved |= {block.first for block in self.related_blocks()}
        return [
            block
            for block in self.blocks
            if block.kind != "footnote"
            and block.first not in unserved
            and not (self.in_history(block) and (self.is_topic or block.text.startswith("~~")))
            and not re.fullmatch(r"~~[^~]+~~", block.text)
        ]

    def related_blocks(self) -> list[Block]:
        """The items of a topic's Related section that are a link and no more. They lead somewhere, and say nothing."""
        section = (block for block in self.blocks if self.is_topic and self.in_section(block, RELATED))
        return [block for block in section if block.opens_item and _LINK_ALONE.fullmatch(block.text)]

    def related_paths(self) -> set[str]:
        return {link.path for block in self.related_blocks() for link in read_references(block.text, self.path)}

    def in_history(self, block: Block) -> bool:
        return self.in_section(block, HISTORY)

    def in_section(self, block: Block, heading: str) -> bool:
        # The topic "History" has a title that is not its History section.
        return heading in (block.headings[1:] if self.title == heading else block.headings)

    def _is_fact(self, line: FactLine) -> bool:
        label = line.labels[0]
        # A line that was moved here without its footnote is still that fact; a person's own footnote makes none.
        moved = label not in self.footnotes and any(map(str.isdigit, line.id))
        return bool(line.text) and (label in self.sources or moved)

    def _entry(self, line: FactLine, block: Block) -> Entry:
        sources = tuple(self.sources[label] for label in line.labels if label in self.sources)
        outdated = line.struck or line.retired or self.in_history(block)
        fact = Fact(line.id, tidy(line.text), self.path, sources, line.replaced_by, outdated)
        return Entry(fact, line.labels, block, line.conflicts)
