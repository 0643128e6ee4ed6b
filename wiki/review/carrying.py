"""Apply what one version did to its facts afresh to another version. Facts are matched by id, never by position."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from ..editing import add_related
from ..edition import Edition
from ..errors import WikimemError
from ..facts import last_said
from ..layout import BULLET, Layout
from ..page import Page
from ..references import Reference, read_references, write_ending
from ..text import decode
from ..upkeep.repairs import destination, repoint_all
from .standing import Standing, blend, standings

Wanted = Mapping[str, Standing | None]  # by id; None takes the fact out


@dataclass(frozen=True)
class Clash:
    """Two changes that cannot both hold."""

    path: str
    message: str
    fact: str = ""  # the incoming fact, if it is about one
    is_marked: bool = False  # both sides are on the page, one with "may conflict with"


def carry(
    before: Edition, after: Edition, onto: Edition, *, only: Collection[str] | None = None, theirs_win: bool = False
) -> list[Clash]:
    """Change `onto` as the facts changed from `before` to `after`."""
    old, new, ours = standings(before), standings(after), standings(onto)
    wanted: dict[str, Standing | None] = {}
    clashes, contested = [], []
    for id_ in {**new, **old}:
        was, theirs, mine = old.get(id_), new.get(id_), ours.get(id_)
        if theirs in (was, mine) or (only is not None and id_ not in only):
            continue
        if not theirs or (was and not mine):
            wanted[id_] = None  # a deletion outlasts any other change
        elif not mine:
            home = _home(theirs.path, before, onto, ours)
            wanted[id_] = theirs if home == theirs.path else theirs.moved(home)
        elif mine == was:
            wanted[id_] = theirs
        else:
            wanted[id_] = blend(was, mine, theirs, theirs_win=theirs_win)
            contested.append((mine, theirs))
            if was and len({was.words, mine.words, theirs.words}) == 3 and not theirs_win:
                message = f'{id_} was reworded twice: as "{mine.fact.text}" and as "{theirs.fact.text}".'
                clashes.append(Clash(mine.path, message, id_))
    for mine, theirs in contested:
        clashes += _two_replacements(mine, theirs, ours, new, wanted, theirs_win)
    place(onto, wanted, after)
    if moved := {id_: want.path for id_, want in wanted.items() if want and want.path != new.get(id_, want).path}:
        repoint_all(onto, moved)
    return clashes


def place(edition: Edition, wanted: Wanted, model: Edition) -> None:
    """Make the facts stand as wanted. A page that has to be made takes its title from `model`."""
    standing, layouts = standings(edition), dict[str, Layout]()

    def layout(path: str) -> Layout:
        if path not in layouts:
            titled = model.page(path)
            title = titled.title if titled else PurePosixPath(path).stem
            layouts[path] = Layout(edition.page(path) or destination(edition, path, title))
        return layouts[path]

    arriving = {id_: want for id_, want in wanted.items() if want and not _stays(standing.get(id_), want)}
    for id_, want in wanted.items():
        now = standing.get(id_)
        if now and not (want and _stays(now, want) and want.line == now.line):
            # A correction takes the old fact's line, so the diff shows the two side by side.
            heir = want if want and _stays(now, want) else _take_successor(want, now.path, wanted, arriving)
            page = layout(now.path)
            bullet = BULLET.match(page.page.lines[now.entry.block.first - 1])
            page.rewrite(now.entry.block, (bullet[0] or "- ") + heir.line + page.newline if heir and bullet else "")
        kept = {(note.label, note.path) for note in want.notes} if want else set()
        for note in (note for note in (now.notes if now else ()) if (note.label, note.path) not in kept):
            block = layout(note.path).page.footnotes[note.label]
            layout(note.path).take(block.first, block.last)
        for note in (note for note in (want.notes if want else ()) if not now or note not in now.notes):
            page, line = layout(note.path), f"[^{note.label}]: {note.markdown}"
            if there := page.page.footnotes.get(note.label):
                page.rewrite(there, line + page.newline)
            else:
                page.footnotes.append(line)
    for want in arriving.values():
        (layout(want.path).history if want.in_history else layout(want.path).facts).append(f"- {want.line}")
    for path, page in layouts.items():
        edition.put(path, page.text())
    shown = {entry.fact.id for entry in edition.entries()}
    if hidden := next((want for id_, want in wanted.items() if want and id_ not in shown), None):
        raise WikimemError(f"{hidden.path} would not show a fact: a code fence or comment is left open. Close it.")


def carry_links(before: Edition, after: Edition, onto: Edition) -> None:
    """The same for the links under a topic's Related."""
    for page in after.pages():
        old, target = _related(before.page(page.path)), onto.page(page.path)
        if target and (new := _related(page)).keys() != old.keys():
            unlink(onto, page.path, old.keys() - new.keys())
            layout = Layout(onto.page(page.path) or target)
            gone = {path for path, data in onto.files.items() if data is None}
            add_related(layout, [link for path, link in new.items() if path not in old and path not in gone])
            onto.put(page.path, layout.text())


def unlink(edition: Edition, path: str, targets: Collection[str]) -> None:
    """Take these pages out of one page's Related."""
    if targets and (page := edition.page(path)):
        layout = Layout(page)
        for block in page.related_blocks():
            if any(link.path in targets for link in read_references(block.text, path)):
                layout.take(block.first, block.last)
        edition.put(path, layout.text())


def _related(page: Page | None) -> dict[str, Reference]:
    if not page:
        return {}
    return {link.path: link for block in page.related_blocks() for link in read_references(block.text, page.path)}


def _stays(now: Standing | None, want: Standing) -> bool:
    return bool(now and (now.path, now.in_history) == (want.path, want.in_history))


def _take_successor(
    retired: Standing | None, path: str, wanted: Wanted, arriving: dict[str, Standing]
) -> Standing | None:
    last = _latest(retired, wanted)
    if last and last is not retired and last.path == path and not last.in_history:
        return arriving.pop(last.fact.id, None)
    return None


def _latest(start: Standing | None, among: Wanted) -> Standing | None:
    """The end of a chain of corrections."""
    for _ in among:  # bounded, since a hand edit can make a loop
        if not (successor := start and among.get(start.fact.replaced_by or "")):
            break
        start = successor
    return start


def _home(path: str, before: Edition, onto: Edition, ours: Mapping[str, Standing]) -> str:
    """A new fact for a page that has been renamed or merged away follows that page's facts."""
    if onto.files[path] is not None or (data := before.files[path]) is None:
        return path
    ids = (entry.fact.id for entry in Page(path, decode(data, path)).entries)
    homes = Counter(ours[id_].path for id_ in ids if id_ in ours)
    return homes.most_common(1)[0][0] if homes else path


def _two_replacements(
    mine: Standing,
    theirs: Standing,
    ours: Wanted,
    new: Wanted,
    wanted: dict[str, Standing | None],
    theirs_win: bool,
) -> list[Clash]:
    held, coming = _latest(mine, ours), _latest(theirs, new)
    if not (held and coming) or held.fact.outdated or coming.fact.outdated or held is mine or coming is theirs:
        return []
    # Where one side has seen the other's correction, it is a later one and no rival.
    if coming.fact.id in ours or held.fact.id in new or not (placed := wanted.get(coming.fact.id)):
        return []
    if theirs_win:
        said = last_said(coming.fact.sources)
        day = (said.time if said and said.time else datetime.now().astimezone()).date()
        wanted[held.fact.id] = held.retired(write_ending(day, Reference(placed.path, coming.fact.id), held.path))
        return []
    wanted[coming.fact.id] = placed.doubting(Reference(held.path, held.fact.id))
    message = (
        f'"{mine.fact.text}" has two different replacements: "{held.fact.text}" ({held.fact.id}), which is in the '
        f'wiki, and "{coming.fact.text}" ({coming.fact.id}).'
    )
    return [Clash(mine.path, message, coming.fact.id, is_marked=True)]
