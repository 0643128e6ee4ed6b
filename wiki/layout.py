"""Where lines go on a page. Changes are collected and made at once, so line numbers hold throughout."""

import re
from bisect import bisect_left
from collections import defaultdict

from .markdown import Block
from .page import FACTS, HISTORY, RELATED, Page
from .text import is_blank

BULLET = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)*")
_AS_CODE = 4  # columns of indentation


def newline_of(lines: list[str]) -> str:
    return next(iter(re.findall(r"\r\n|\r|\n", lines[0] if lines else "")), "\n")


class Layout:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lines = list(page.lines)  # one that is taken out becomes empty
        self.newline = newline_of(page.lines)
        # New lines, without their endings, by the part of the page that they go to.
        self.facts: list[str] = []
        self.prose: list[str] = []
        self.related: list[str] = []
        self.history: list[str] = []
        self.footnotes: list[str] = []
        self._inserted: dict[int, list[str]] = defaultdict(list)  # by the line that they follow

    def raw(self, block: Block) -> str:
        return "".join(self.lines[block.first - 1 : block.last])

    def rewrite(self, block: Block, text: str) -> None:
        self.lines[block.first - 1 : block.last] = [text] + [""] * (block.last - block.first)

    def take(self, first: int, last: int) -> list[str]:
        taken = [line.rstrip("\r\n") for line in self.lines[first - 1 : last] if line]
        self.lines[first - 1 : last] = [""] * (last - first + 1)
        return taken

    def take_item(self, block: Block) -> None:
        """Take out an item's own words. What stood under it moves left, if it would otherwise turn into code."""
        own, blocks = _indent(self.lines[block.first - 1]), self.page.blocks
        self.take(block.first, block.last)
        at = end = bisect_left(blocks, block.first, key=lambda each: each.first)
        if at and blocks[at - 1].item_last and blocks[at - 1].depth >= block.depth and self.raw(blocks[at - 1]):
            return  # the item above adopts it
        while end + 1 < len(blocks) and _stands_under(blocks[end + 1], block):
            end += 1
        inner = _indent(self.raw(blocks[at + 1])) if end > at and blocks[at + 1].kind != "code" else own
        if len(inner.expandtabs(4)) - len(own.expandtabs(4)) >= _AS_CODE:
            for number in range(block.last, blocks[end].last):
                if self.lines[number].startswith(inner):
                    self.lines[number] = own + self.lines[number].removeprefix(inner)

    def text(self) -> str:
        for heading, arriving in ((FACTS, self.facts), (RELATED, self.related), (HISTORY, self.history)):
            if not arriving:
                self._drop_if_emptied(self._section(heading))
        self._insert_facts()
        self._insert_apart(self._line_before(RELATED, HISTORY), self.prose)
        self._insert_under(RELATED, self.related, self._line_before(HISTORY))
        self._insert_under(HISTORY, self.history, self._body_end())
        last_footnote = max((block.last for block in self.page.footnotes.values()), default=0)
        if last_footnote >= self._body_end() and last_footnote:
            self._inserted[last_footnote] += self.footnotes
        else:
            self._insert_apart(len(self.lines), self.footnotes)
        return self._joined()

    def _section(self, heading: str) -> list[Block]:
        if heading == RELATED and not self.page.is_topic:
            return []
        return [
            block for block in self.page.blocks if block.kind != "footnote" and self.page.in_section(block, heading)
        ]

    def _drop_if_emptied(self, section: list[Block]) -> None:
        if len(section) > 1 and is_blank("".join(self.lines[section[0].last : section[-1].last])):
            self.take(section[0].first, section[-1].last)

    def _insert_facts(self) -> None:
        if not self.facts:
            return
        current = [entry.block for entry in self.page.entries if not entry.fact.outdated]
        if current:
            bullet = self.page.lines[current[-1].first - 1][:2]
            bullet = bullet if bullet in ("* ", "+ ") else "- "
            self._insert_items(current[-1].item_last, [re.sub("^- ", bullet, line) for line in self.facts])
            return
        after = self._line_before(RELATED, HISTORY)
        sections = [block for block in self.page.blocks if block.kind == "heading" and block.depth > 1]
        last_section = next((block.text for block in reversed(sections) if block.first <= after), FACTS)
        # Without a heading of their own, the facts would read as part of the person's last section.
        self._insert_apart(after, ([] if last_section == FACTS else [f"## {FACTS}", ""]) + self.facts)

    def _insert_under(self, heading: str, lines: list[str], otherwise_after: int) -> None:
        if not lines:
            return
        if not (section := self._section(heading)):
            self._insert_apart(otherwise_after, [f"## {heading}", *lines])
        elif section[-1].item_last:
            self._insert_items(section[-1].item_last, lines)
        else:
            self._insert_apart(section[-1].last, lines)

    def _line_before(self, *headings: str) -> int:
        """The last filled line before the first of these sections, or else of the body."""
        starts = [section[0].first for section in map(self._section, headings) if section]
        return self._filled_line_before(min(starts)) if starts else self._body_end()

    def _body_end(self) -> int:
        """The last line before the footnotes that close the page."""
        start = len(self.lines) + 1
        for block in reversed(self.page.blocks):
            # An indented one would become part of a list that is put above it.
            if block.kind != "footnote" or self.page.lines[block.first - 1].startswith("  "):
                break
            start = block.first
        return self._filled_line_before(start)

    def _filled_line_before(self, line: int) -> int:
        return next((n for n in range(line - 1, 0, -1) if not is_blank(self.page.lines[n - 1])), 0)

    def _insert_items(self, after: int, lines: list[str]) -> None:
        """Text may follow an item's code fence at once, but would run on from a new item's words."""
        below = self.page.lines[after] if after < len(self.lines) else ""
        runs_on = not re.match(r"\s*(?:[-*+]\s|\d+[.)]\s|#+\s|>|\[\^.*\]:)", below) and not is_blank(below)
        self._inserted[after] += lines + [""] * runs_on

    def _insert_apart(self, after: int, lines: list[str]) -> None:
        """Insert a block of its own, with a blank line on either side."""
        if not lines:
            return
        above = self._inserted[after][-1] if self._inserted[after] else self.page.lines[after - 1] if after else ""
        below = self.page.lines[after] if after < len(self.lines) else ""
        self._inserted[after] += [""] * (not is_blank(above)) + lines + [""] * (not is_blank(below))

    def _joined(self) -> str:
        lines = [added + self.newline for added in self._inserted[0]]
        for number, line in enumerate(self.lines, 1):
            lines += [line, *(added + self.newline for added in self._inserted.get(number, ()))]
        return join_lines(lines, self.newline)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t>"))]


def _stands_under(block: Block, item: Block) -> bool:
    is_deeper = block.depth > item.depth or (block.depth == item.depth and not block.opens_item)
    return block.item_last == item.item_last and is_deeper


def join_lines(lines: list[str], newline: str) -> str:
    """An empty string marks a line that was taken out. A block that went whole takes one blank line with it."""
    kept: list[str] = []
    in_gap = False
    for line in lines:
        if line:
            if in_gap and is_blank(line) and kept and is_blank(kept[-1]):
                kept.pop()
            if kept and not kept[-1].endswith(("\r", "\n")):
                kept[-1] += newline
            kept.append(line)
        in_gap = not line
    if in_gap and kept and is_blank(kept[-1]):
        kept.pop()
    return "".join(kept)
