"""Repairs that a person asks for. Each is one commit under the write lock, or changes nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..draft import commit_message
from ..edition import Edition, revision
from ..errors import WikimemError, explaining_os_errors
from ..facts import Fact
from ..files import is_ignored, is_page
from ..forgotten import FOLDER, Markers, folded, marker_names
from ..inline import unescape
from ..links import FRONT_PAGES, Targets, find_links
from ..names import name_key, team_of
from ..page import Page
from ..references import Reference
from ..store import Wiki
from ..text import split_lines
from .lookup import find_fact, find_page, find_place, folder_of, pages_where
from .merging import pour
from .repairs import drop_if_bare, erase, is_bare, lineage, reinstate, relocate
from .undoing import MENTION, Write, last_write

STILL_IN_HISTORY = (
    "Git's history still holds its words, here and in every clone, and so does the chat or note that it came from. "
    "To purge the history, see docs/upkeep.md."
)


@dataclass(frozen=True)
class Repair:
    """What a repair did. `notes` are for the person who asked: what it left, or what else it changed."""

    summary: str
    commit: str
    pages: tuple[str, ...]
    notes: tuple[str, ...] = ()
    proposal: str | None = None  # where it waits for review, if it is not made yet


def forget(wiki: Wiki, fact: str, author: str | None = None) -> Repair:
    """Remove a fact, and leave markers that keep it from being distilled again."""
    with wiki.locked():
        facts = wiki.facts()
        gone = find_fact(facts, fact)
        others = [other for other in facts if other.id != gone.id]
        names = marker_names(gone, others)
        heir = next((Reference(other.path, other.id) for other in others if other.id == gone.replaced_by), None)
        markers = Markers(names)
        quoting = [
            page.path
            for page in wiki.fact_pages()
            if any(markers.scrub(said) != said for said in page.sources.values())
        ]
        paths = [*_mentioning(wiki, {gone.id}), *quoting, *(FOLDER + name for name in names)]
        work = partial(erase, fact_id=gone.id, marker_names=names, heir=heir)
        repair = _leave(wiki, gone, False, paths, work, f"Forget {gone.id} in {gone.path}", author)
        notes = [
            f"{other.id}, which it replaced, stays outdated. `wikimem restore {other.id}` makes it current again."
            for other in others
            if other.replaced_by == gone.id and not heir
        ]
        return replace(repair, notes=(STILL_IN_HISTORY, *notes, *_echoes(wiki, gone.text), *repair.notes))


def restore(wiki: Wiki, fact: str, author: str | None = None) -> Repair:
    """Make an outdated fact current again. What replaced it stays current too."""
    with wiki.locked():
        facts = wiki.facts()
        found = find_fact(facts, fact)
        if not any(other.outdated for other in facts if other.id == found.id):
            raise WikimemError(f"{found.id} is current already. Only an outdated fact can be restored.")
        work, subject = partial(reinstate, fact_id=found.id), f"Restore {found.id} in {found.path}"
        repair = _commit(wiki, _mentioning(wiki, {found.id}), work, subject, author)
        notes = (
            f"{other.id}, which replaced it, stays current. If that one is wrong: `wikimem forget {other.id}`."
            for other in facts
            if other.id == found.replaced_by and not other.outdated
        )
        return replace(repair, notes=tuple(notes))


def move(wiki: Wiki, fact: str, topic: str, author: str | None = None) -> Repair:
    """Move a fact, with its id, its sources and what it replaced, to a page that is made if need be."""
    with wiki.locked():
        facts = wiki.facts()
        found = find_fact(facts, fact)
        if len(homes := [other.path for other in facts if other.id == found.id]) > 1:
            raise WikimemError(f"{found.id} stands twice, in {homes[0]} and {homes[1]}. Delete one line first.")
        path, title = find_place(wiki, topic, folder_of(found.path))
        if path == found.path:
            raise WikimemError(f"{found.id} is in {path} already. Name another topic.")
        wiki.require_not_ignored(path)
        paths = [path, *_mentioning(wiki, {other.id for other in facts if other.path == found.path})]
        work = partial(relocate, fact_id=found.id, path=path, title=title, targets=_targets(wiki))
        repair = _leave(wiki, found, True, paths, work, f"Move {found.id} from {found.path} to {path}", author)
        return replace(repair, notes=(*_crossing(found.path, path), *repair.notes))


def merge(wiki: Wiki, topic: str, into: str, author: str | None = None) -> Repair:
    """Pour the first page into the second, and point the links to it there."""
    with wiki.locked():
        going = _page(wiki, find_page(wiki, topic))
        staying = _page(wiki, find_page(wiki, into, near=folder_of(going.path)))
        if going.path == staying.path:
            raise WikimemError(f"`{topic}` and `{into}` are both {going.path}. Name two pages.")
        # A page that a dry run has made is on no disk, and a real run would have committed it.
        if (wiki.root / going.path).exists() and not wiki.repository.is_committed(going.path):
            raise WikimemError(f"{going.path} is in no commit, so `undo` could not bring it back. Commit it first.")
        targets, ids = _targets(wiki), {entry.fact.id for entry in going.entries}
        paths = [going.path, staying.path, *_linking(wiki, going.path, targets), *_mentioning(wiki, ids)]
        work = partial(pour, going=going, staying=staying, targets=targets)
        repair = _commit(wiki, paths, work, f"Merge {going.path} into {staying.path}", author)
        return replace(repair, notes=tuple(_crossing(going.path, staying.path)))


def undo(wiki: Wiki, author: str | None = None, wanted: str | None = None) -> Repair:
    """Take back wikimem's last write in a new commit; again, the one before it. A user undoes only their own."""
    with wiki.locked():
        write = last_write(wiki.repository, author, wanted)
        added, subject = write.facts_added(), f"Undo: {write.subject}"
        paths = sorted({*write.after, *_mentioning(wiki, added)})
        message = commit_message(subject, [f"This takes back {write.commit}."], "upkeep")
        commit, changed = wiki.commit(paths, partial(write.take_back, added=added), message, author, undoes=write.seal)
        return Repair(subject, commit, tuple(filter(is_page, changed)), tuple(_left_by_unmerging(wiki, write)))


def _left_by_unmerging(wiki: Wiki, write: Write) -> Iterator[str]:
    """No commit tells which page such a line came from."""
    if not write.subject.startswith("Merge "):
        return
    with explaining_os_errors(f"read {wiki.root}"):
        working = wiki.repository.working_files(write.after)
    committed = wiki.repository.files_at("HEAD", write.after)
    edited = [path for path, data in working.items() if data not in (None, committed[path])]
    for back in (path for path, data in write.after.items() if data is None and edited):
        yield (
            f"{back} comes back as it was last committed. Any uncommitted lines that it had stay where the merge put "
            f"them: look in {' and '.join(edited)}, and move them back by hand."
        )


def _commit(
    wiki: Wiki, paths: Iterable[str], work: Callable[[Edition], None], subject: str, author: str | None
) -> Repair:
    """The message names ids and paths and never a fact's words, which may be the very thing to be rid of."""
    # Where a person has edited a page, the committed version may hold a line that the working one has lost.
    unsettled = (path for path in wiki.repository.unsettled() if _is_ours(wiki, path))
    message = commit_message(subject, [], "upkeep")
    commit, changed = wiki.commit(sorted({*paths, *unsettled}), revision(work), message, author)
    return Repair(subject, commit, tuple(filter(is_page, changed)))


def _leave(
    wiki: Wiki,
    fact: Fact,
    with_lineage: bool,
    paths: Sequence[str],
    work: Callable[[Edition], None],
    subject: str,
    author: str | None,
) -> Repair:
    """Commit a fact's going, and remove its topic if that leaves it empty."""
    page = _page(wiki, fact.path)
    if not is_bare(page, [entry for entry in lineage(page, fact.id) if with_lineage or entry.fact.id == fact.id]):
        return _commit(wiki, paths, work, subject, author)
    targets = _targets(wiki)

    def work_and_drop(edition: Edition) -> None:
        work(edition)
        drop_if_bare(edition, fact.path, targets)

    repair = _commit(wiki, [*paths, *_linking(wiki, fact.path, targets)], work_and_drop, subject, author)
    return repair if wiki.page(fact.path) else replace(repair, notes=(f"{fact.path} held nothing else, and is gone.",))


def _page(wiki: Wiki, path: str) -> Page:
    if page := wiki.page(path):
        return page
    raise WikimemError(f"{path} cannot be read as text. Save it as UTF-8, and check its permissions.")


def _targets(wiki: Wiki) -> Targets:
    return Targets(wiki.root, wiki.repository.prefix)


def _is_ours(wiki: Wiki, path: str) -> bool:
    hidden = any(part[0] == "." or part == "node_modules" for part in path.split("/"))
    followed = (wiki.root / path).resolve() == wiki.root / path
    return is_page(path) and followed and not hidden and not is_ignored(path, wiki.settings.ignore)


def _mentioning(wiki: Wiki, ids: set[str]) -> list[str]:
    return [path for path, _ in pages_where(wiki, lambda text: not ids.isdisjoint(MENTION.findall(text)))]


def _linking(wiki: Wiki, path: str, targets: Targets) -> Iterator[str]:
    # A front page is also reached by its folder's name, or by "../".
    name = "" if PurePosixPath(path).name in FRONT_PAGES else name_key(PurePosixPath(path).stem)
    for other, text in pages_where(wiki, lambda text: name in name_key(unquote(unescape(text)))):
        if any(targets.resolve(other, link) == path for link in find_links(Page(other, text))):
            yield other


def _echoes(wiki: Wiki, sentence: str) -> Iterator[str]:
    words = f" {folded(sentence)} "
    longest = max(words.split(), key=len, default="\0")
    for path, text in pages_where(wiki, lambda text: longest in text.casefold()):
        for number, line in enumerate(split_lines(text), 1):
            if words in f" {folded(unescape(line).replace('~~', ' '))} ":
                yield f"The same words still stand in {path}, line {number}."


def _crossing(old: str, new: str) -> list[str]:
    return [f"{new} is in another team's folder than {old}."] * (team_of(old) != team_of(new))
