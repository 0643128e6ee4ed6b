"""A three-way merge of pages: facts by their ids, and what people wrote around them by its lines."""

import re
from collections.abc import Collection

from ..editing import new_page
from ..edition import Edition
from ..forgotten import folded
from ..page import FACTS, HISTORY, RELATED, Page
from ..references import Reference
from ..repository import Files
from ..upkeep.lookup import folder_of
from ..upkeep.repairs import erase, is_bare, reinstate
from ..writing.lines import merge_lines
from .carrying import Clash, carry, carry_links, place, unlink
from .standing import Standing, standings


def combine(common: Files, ours: Files, theirs: Files, *, theirs_win: bool = False) -> tuple[Files, list[Clash]]:
    """All three have the same paths. Where there is a clash that is not marked, our side stands."""
    before, mine, merged = Edition(common), Edition(ours), Edition(ours)
    after = _with_our_ids(before, mine, Edition(theirs))
    clashes = carry(before, after, merged, theirs_win=theirs_win)
    carry_links(before, after, merged)
    if not (retyped := [path for path in common if ours[path] == common[path] or _is_retyped(path, before, after)]):
        return merged.files, clashes
    # Given their facts, the common version differs from theirs only in what a person wrote.
    level, other = _with_facts_of(after, before), _with_facts_of(merged, after)
    files = dict(merged.files)
    for path in retyped:
        page = merged.page(path)
        if ours[path] == common[path]:
            files[path] = other.files[path]
        elif theirs[path] is None and not _is_retyped(path, before, mine):
            files[path] = merged.files[path] if page and page.entries else None
        elif (text := _merged_text(level.files[path], files[path], after.files[path], theirs_win)) is not None:
            files[path] = text
        elif theirs_win:
            files[path] = other.files[path]
        elif files[path] != other.files[path]:
            clashes.append(Clash(path, "The same lines were edited by hand on both sides."))
    if Edition(files).census() != merged.census():
        return merged.files, [*clashes, Clash(retyped[0], "Its facts were rearranged by hand on both sides.")]
    return files, clashes


def withdraw(common: Files, proposed: Files, ids: Collection[str]) -> Files:
    """The proposed pages without the changes to these facts. What one of them replaced is current again."""
    before, edition = Edition(common), Edition(proposed)
    old = standings(before)
    carry(Edition(proposed), before, edition, only=old.keys() & ids)
    take_out(edition, [id_ for id_ in ids if id_ not in old])
    now = standings(edition)
    touched = {path for path, data in edition.files.items() if data != proposed[path]}
    changed = {
        s.path for id_ in {*old, *now} if old.get(id_) != now.get(id_) for s in (old.get(id_), now.get(id_)) if s
    }
    for page in edition.pages():  # links that came with these facts go with them
        known = older.related_paths() if (older := before.page(page.path)) else set()
        new = page.related_paths() - known
        unlink(edition, page.path, [path for path in new if {path, page.path} & (touched - changed)])
    drop_bare(edition, [path for path in touched if common[path] is None])
    # Laid out afresh, a restored fact is back on its own line, and the diff shows nothing of it.
    afresh = _with_facts_of(edition, before)
    return {
        path: data if data in (None, proposed[path]) or _is_retyped(path, before, edition) else afresh.files[path]
        for path, data in edition.files.items()
    }


def drop_bare(edition: Edition, paths: Collection[str]) -> None:
    """Remove those of these pages that hold nothing, and the links to them."""
    bare = [path for path in paths if (page := edition.page(path)) and is_bare(page)]
    for path in edition.files:
        unlink(edition, path, bare)
    for path in bare:
        edition.put(path, None)


def take_out(edition: Edition, ids: Collection[str]) -> None:
    """Leave no trace of these facts, whether or not their lines are still there."""
    for id_ in ids:
        now = standings(edition)
        heir = now.get(now[id_].fact.replaced_by or "") if id_ in now else None
        erase(edition, id_, [], Reference(heir.path, heir.fact.id) if heir else None)
        for replaced in (other for other, standing in now.items() if standing.fact.replaced_by == id_ and not heir):
            reinstate(edition, replaced)


def _merged_text(common: bytes | None, ours: bytes | None, theirs: bytes | None, theirs_win: bool) -> bytes | None:
    if common is None or ours is None or theirs is None:
        return None
    return merge_lines(common, ours, theirs, is_page=True, theirs_win=theirs_win)


def _with_facts_of(model: Edition, edition: Edition) -> Edition:
    wanted, now, result = standings(model), standings(edition), Edition(edition.files)
    place(result, {id_: wanted.get(id_) for id_ in {**wanted, **now} if wanted.get(id_) != now.get(id_)}, model)
    carry_links(edition, model, result)
    return result


def _with_our_ids(before: Edition, ours: Edition, theirs: Edition) -> Edition:
    """A sentence that both sides added is one fact with two sources."""
    old, mine, other = standings(before), standings(ours), standings(theirs)

    def saying(standing: Standing) -> tuple[str, str]:
        return folder_of(standing.path), folded(standing.fact.text)

    added = {saying(s): id_ for id_, s in mine.items() if not (id_ in old or id_ in other or s.fact.outdated)}
    twins = {
        id_: added.pop(saying(s)) for id_, s in other.items() if not (id_ in old or id_ in mine) and saying(s) in added
    }
    if not twins:
        return theirs
    mention = re.compile(rf"(?<!\\)(\[\^|\[fact )({'|'.join(twins)})\b".encode())

    def renamed(data: bytes | None) -> bytes | None:
        return data and mention.sub(lambda found: found[1] + twins[found[2].decode()].encode(), data)

    return Edition({path: renamed(data) for path, data in theirs.files.items()})


def _is_retyped(path: str, before: Edition, after: Edition) -> bool:
    """Whether more has changed on a page than its facts."""
    old, new = before.page(path), after.page(path)
    if not new:
        return old is not None
    return _own_words(old or Page(path, new_page(new.title))) != _own_words(new)


def _own_words(page: Page) -> list[str]:
    frame = (block for block in page.blocks if block.kind == "heading" and block.text in (FACTS, RELATED, HISTORY))
    notes = (page.footnotes[label] for label in page.sources)
    blocks = [*(entry.block for entry in page.entries), *notes, *page.related_blocks(), *frame]
    ours = {number for block in blocks for number in range(block.first, block.last + 1)}
    return [line.rstrip() for number, line in enumerate(page.lines, 1) if line.strip() and number not in ours]
