"""Pour one page into another: its facts, its history, and all that a person wrote on it."""

import re
from itertools import dropwhile, groupby

from ..editing import require_sound_front_matter, write_heading
from ..edition import Edition
from ..errors import WikimemError
from ..inline import plain
from ..layout import Layout
from ..links import Targets
from ..markdown import Block
from ..page import FACTS, HISTORY, RELATED, Page
from ..references import Reference
from .relinking import related_items, relinked, replace_related
from .repairs import apart_from, carry, destination, repoint_all, require_census, without_endings

_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)([^\]\n]+)\]:[ \t]*(\S+)", re.MULTILINE)


def pour(edition: Edition, going: Page, staying: Page, targets: Targets) -> None:
    """`going` and `staying` are the working pages; the edition may hold other versions of them, or none."""
    census, path = edition.census(), staying.path
    replace_related(edition, targets, going.path, Reference(path, title=staying.title))
    for page in edition.pages():
        if page.path != going.path:
            edition.put(page.path, relinked(page, targets, page.path, (going, path)))
    if not (old := edition.page(going.path)):
        return
    require_sound_front_matter(old)
    target = Layout(destination(edition, path, staying.title))
    # From here on its links read as they will on the other page.
    source = Layout(Page(path, apart_from(target.page, old, relinked(old, targets, path, (going, path)))))
    _require_distinct_definitions(source.page, target.page, old.path)
    _hand_over_lists(source, target, targets)
    target.prose += _prose(Page(path, source.text()), old, target)
    edition.put(path, target.text())
    edition.put(old.path, None)
    repoint_all(edition, {entry.fact.id: path for entry in old.entries})
    require_census(edition, census, path)


def _hand_over_lists(source: Layout, target: Layout, targets: Targets) -> None:
    page = source.page
    titles = {block.text for block in page.blocks[:1] if block.kind == "heading" and block.depth == 1}
    # A fact that stands under a person's own heading, or inside their list, stays there.
    listed = (
        entry
        for entry in page.entries
        if page.in_history(entry.block) or (entry.block.depth == 1 and set(entry.block.headings) <= {*titles, FACTS})
    )
    carry(listed, source, target, page.lines)
    for block in (block for block in page.blocks if block.kind == "footnote"):
        lines = source.take(block.first, block.last)
        if block.label not in page.sources or page.sources[block.label] != target.page.sources.get(block.label):
            target.footnotes += lines
    linked = {found for _, found in related_items(target.page, targets)} | {target.page.path}
    for block, found in related_items(page, targets):
        if found and found in linked:
            source.take(block.first, block.last)
        elif target.page.is_topic:
            target.related += source.take(block.first, block.last)


def _prose(rest: Page, old: Page, target: Layout) -> list[str]:
    """What is left of the page, as a section under its title."""
    layout, heading = Layout(rest), write_heading(old.title)
    header = layout.take(1, _front_matter_length(rest))
    blocks: list[Block] = []
    for is_history, group in groupby(rest.blocks, lambda block: rest.is_topic and rest.in_history(block)):
        section = list(group)
        if is_history:
            target.history += ["", *_trimmed(layout.take(section[0].first, section[-1].last)[1:])]
        else:
            blocks += section
    for block in blocks:
        if block is rest.blocks[0] and block.kind == "heading" and block.depth == 1:
            layout.take(block.first, block.last)
            heading = " ".join(block.text.split())
        elif block.kind == "heading":
            layout.rewrite(block, _demoted(block, old.title, target.page) + layout.newline)
    # These keys would change the other page's meaning if they joined its front matter.
    said_already = r"type: Topic$|title:" if plain(heading) == old.title else r"type: Topic$"
    keys = [line for line in header[1:-1] if line.strip() and not re.match(said_already, line)]
    comment = [f"<!-- Front matter of {old.path}:", *(line.replace("-->", "-- >") for line in keys), "-->", ""]
    body = comment * bool(keys) + _trimmed(without_endings(filter(None, layout.lines)))
    # Under either name, the section would be taken for the page's own.
    heading = f"{heading} (merged)" if heading in (HISTORY, RELATED) else heading
    return _trimmed([f"## {heading}", "", *body]) if body or not old.is_topic else []


def _demoted(heading: Block, title: str, target: Page) -> str:
    # A topic's History is not searched, and a person's account of the past was.
    text = f"{HISTORY} of {write_heading(title)}" if heading.text == HISTORY and target.is_topic else heading.text
    return f"{'#' * min(max(heading.depth + 1, 3), 6)} {' '.join(text.split())}"


def _front_matter_length(page: Page) -> int:
    lines = [line.rstrip() for line in page.lines[: page.blocks[0].first - 1 if page.blocks else None]]
    return next((n for n, line in enumerate(lines[1:], 2) if lines[0] == "---" and line in ("---", "...")), 0)


def _trimmed(lines: list[str]) -> list[str]:
    for _ in range(2):
        lines = list(dropwhile(lambda line: not line.strip(), reversed(lines)))
    return lines


def _require_distinct_definitions(source: Page, target: Page, name: str) -> None:
    ours, theirs = ({m[1].casefold(): m[2] for m in _DEFINITION.finditer("".join(p.lines))} for p in (source, target))
    if label := next((label for label, link in ours.items() if theirs.get(label, link) != link), None):
        raise WikimemError(f"{name} and {target.path} define the link [{label}] differently. Rename one and try again.")
