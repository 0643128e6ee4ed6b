"""Forgetting, restoring and moving a fact, as changes to the lines of one edition."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

from ..editing import new_page, require_facts_kept, require_sound_front_matter
from ..edition import Edition
from ..errors import WikimemError
from ..facts import read_line, requoted
from ..forgotten import FOLDER, Markers
from ..layout import BULLET, Layout
from ..links import Targets, find_links
from ..names import safe_name
from ..page import FACTS, HISTORY, RELATED, Entry, Page
from ..references import PART, Reference, repoint
from ..text import decode, split_lines
from .relinking import relinked, replace_related

_MARK = re.compile(r"(?<!\\)\[\^([^\[\]\s]+)\]")


def erase(edition: Edition, fact_id: str, marker_names: Collection[str], heir: Reference | None) -> None:
    """Take out the fact, its footnotes, each mention of it, and its words where another fact quotes them."""
    markers, entries = Markers(marker_names), edition.entries()
    labels = {label for entry in entries if entry.fact.id == fact_id for label in entry.labels}
    labels -= {label for entry in entries if entry.fact.id != fact_id for label in entry.labels}
    for page in edition.pages():
        layout = Layout(page)
        for block in [entry.block for entry in page.entries if entry.fact.id == fact_id]:
            layout.take_item(block)
        for block in (block for block in page.blocks if block.kind == "footnote"):
            source = page.sources.get(block.label)
            if block.label in labels or re.fullmatch(rf"{fact_id}(-\d+)?", block.label):
                layout.take(block.first, block.last)
            elif source and (scrubbed := markers.scrub(source)) != source:
                layout.rewrite(block, requoted(layout.raw(block), scrubbed.quote))
        edition.put(page.path, layout.text())
        require_facts_kept(page, edition.page(page.path) or page, but=fact_id)
    repoint_all(edition, {fact_id: None}, heir)
    edition.files |= {FOLDER + name: b"" for name in marker_names}


def reinstate(edition: Edition, fact_id: str) -> None:
    expected = Counter({(id_, outdated and id_ != fact_id) for id_, outdated in edition.census()})
    for page in edition.pages():
        layout = Layout(page)
        for block in [entry.block for entry in page.entries if entry.fact.id == fact_id and entry.fact.outdated]:
            raw = PART.sub(lambda part: "" if part["ending"] else part[0], layout.raw(block))
            if (line := read_line(block.text)) and line.struck:
                raw = "".join(raw.replace("~~", "", 1).rsplit("~~", 1))
            layout.rewrite(block, raw)
            if page.in_history(block):
                layout.facts += _as_item(layout.take(block.first, block.item_last if block.depth == 1 else block.last))
        edition.put(page.path, layout.text())
    if set(edition.census()) != set(expected):
        raise WikimemError(f"Restoring {fact_id} would alter the facts nested around it. Move its line by hand.")


def relocate(edition: Edition, fact_id: str, path: str, title: str, targets: Targets) -> None:
    """Move the fact with what it replaced, its sub-items and its footnotes."""
    census = edition.census()
    home = next((page for page in edition.pages() if any(entry.fact.id == fact_id for entry in page.entries)), None)
    if not home or home.path == path:
        return
    source, target = Layout(home), Layout(destination(edition, path, title))
    rebased = apart_from(target.page, home, relinked(home, targets, path))
    moved = carry(lineage(home, fact_id), source, target, split_lines(rebased))
    staying = set(_MARK.findall("".join(source.raw(block) for block in home.blocks if block.kind != "footnote")))
    labels = {label for entry in moved for label in entry.labels}
    going = set(_MARK.findall("".join(line for entry in moved for line in _lines_of(entry, home))))
    for label, block in home.footnotes.items():
        if label in going and label not in home.sources:  # a person's own
            target.footnotes += without_endings(split_lines(rebased)[block.first - 1 : block.last])
            if label not in staying:
                source.take(block.first, block.last)
    # Footnotes may have stayed behind on a third page, when the line was last moved by hand.
    for layout in [source, *(Layout(page) for page in edition.pages() if page.path not in (home.path, path))]:
        for label, block in layout.page.footnotes.items():
            if label in labels and label not in target.page.footnotes:
                target.footnotes += layout.take(block.first, block.last)
        edition.put(layout.page.path, layout.text())
    edition.put(path, target.text())
    repoint_all(edition, {entry.fact.id: path for entry in moved})
    require_census(edition, census, path)


def lineage(page: Page, fact_id: str) -> list[Entry]:
    """A fact and all on its page that led up to it, in the page's order."""
    predecessors = defaultdict(list)
    for entry in page.entries:
        predecessors[entry.fact.replaced_by].append(entry.fact.id)
    ids, waiting = set(), [fact_id]
    while waiting:
        ids.add(waiting[-1])
        waiting += predecessors.pop(waiting.pop(), [])
    return [entry for entry in page.entries if entry.fact.id in ids]


def destination(edition: Edition, path: str, title: str) -> Page:
    page = Page(path, decode(edition.files[path] or new_page(title).encode(), path))
    require_sound_front_matter(page)
    return page


def carry(entries: Iterable[Entry], source: Layout, target: Layout, lines: list[str]) -> list[Entry]:
    """Hand whole list items over, in the wording of `lines`. Gives the facts that went, nested ones included."""
    taken: set[int] = set()
    for block in (entry.block for entry in entries if entry.block.first not in taken):
        last = block.item_last if block.depth == 1 else block.last
        taken.update(range(block.first, last + 1))
        source.take(block.first, last)
        item = _as_item(without_endings(lines[block.first - 1 : last]))
        (target.history if source.page.in_history(block) else target.facts).extend(item)
    return [entry for entry in source.page.entries if entry.block.first in taken]


def apart_from(target: Page, source: Page, text: str) -> str:
    """The source's text with new labels for those of a person's footnotes, such as [^1], that the target uses too."""
    shared = (source.footnotes.keys() - source.sources.keys()) & target.footnotes.keys()
    suffix = safe_name(PurePosixPath(source.path).stem)
    return _MARK.sub(lambda mark: f"[^{mark[1]}-{suffix}]" if mark[1] in shared else mark[0], text)


def repoint_all(edition: Edition, moved: Mapping[str, str | None], heir: Reference | None = None) -> None:
    # A line that has moved may point at any fact that has not.
    everywhere = {entry.fact.id: entry.fact.path for entry in edition.entries()} | dict(moved)
    for page in edition.pages():
        layout, ids = Layout(page), {entry.block.first: entry.fact.id for entry in page.entries}
        for block in (block for block in page.blocks if block.kind not in ("code", "footnote")):
            homes, raw = everywhere if ids.get(block.first) in moved else moved, layout.raw(block)
            layout.rewrite(block, repoint(raw, page.path, homes, is_fact=block.first in ids, heir=heir))
        edition.put(page.path, "".join(layout.lines))


def require_census(edition: Edition, census: Counter[tuple[str, bool]], path: str) -> None:
    if edition.census() != census:
        raise WikimemError(
            f"{path} would not show the facts as they are: a code fence or HTML comment seems to be left open, "
            "or a fact is nested under an outdated one. Mend that and try again."
        )


def is_bare(page: Page, leaving: Collection[Entry] = ()) -> bool:
    """Whether a topic, once these facts have left, holds nothing but what wikimem set around them."""
    layout, labels = Layout(page), {label for entry in leaving for label in entry.labels}
    frame = [block for block in page.blocks if block.kind == "heading" and block.text in (FACTS, RELATED, HISTORY)]
    footnotes = [block for label, block in page.footnotes.items() if label in labels]
    for block in [*(entry.block for entry in leaving), *footnotes, *page.related_blocks(), *frame]:
        if block.kind != "heading" or block.depth > 1:
            layout.take(block.first, block.last)
    return "".join(layout.lines).split() == new_page(page.title).split()


def drop_if_bare(edition: Edition, path: str, targets: Targets) -> None:
    """An empty topic would go on drawing facts. It stays if a person has linked to it."""
    if not ((emptied := edition.page(path)) and is_bare(emptied)):
        return
    for page in edition.pages():
        related = {block.first for block in page.related_blocks()}
        if any(link.line not in related and targets.resolve(page.path, link) == path for link in find_links(page)):
            return
    edition.put(path, None)
    replace_related(edition, targets, path, None)


def without_endings(lines: Iterable[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def _lines_of(entry: Entry, page: Page) -> list[str]:
    return page.lines[entry.block.first - 1 : entry.block.item_last if entry.block.depth == 1 else entry.block.last]


def _as_item(lines: list[str]) -> list[str]:
    """At the top level of a list, whatever it was numbered, nested or quoted in."""
    first, *others = "\n".join(lines).replace("\r\n", "\n").split("\n")
    width = len(found[0]) if (found := BULLET.match(first)) else 0
    if width != 2:
        others = [re.sub(rf"^[ >]{{0,{width}}}", "  ", line) if line.strip() else "" for line in others]
    return [f"- {first[width:]}", *others]
