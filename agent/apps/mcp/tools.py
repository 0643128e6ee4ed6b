"""The five tools. Their docstrings and descriptions are what an agent reads."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import BaseModel, Field

from ....wiki.errors import WikimemError
from ....wiki.text import split_lines
from .results import Citation, Found, Lines, Passage, Recalled, Remembered, Revision, Revisions

if TYPE_CHECKING:
    from ....indexer.hit import Hit
    from ...memory import WikiMemory

MOST_CHARACTERS = 16_000
_MOST_OF_A_PART = 2000
_CUT = " […]"
_UNFINISHED = "The index is still being built, so this went mostly by keywords."

Question = Annotated[str, Field(description="A question or a few keywords, in any language", max_length=4000)]
Teams = Annotated[list[str] | None, Field(description="Only these teams. A team is the first folder of a path")]
Personal = Annotated[bool, Field(description="Use the user's personal memory, not the team's wiki")]
R = TypeVar("R", bound=BaseModel)


class Tools:
    def __init__(self, using: Callable[[], AbstractContextManager["WikiMemory"]]) -> None:
        self._using = using

    def recall(
        self,
        question: Question,
        budget: Annotated[int, Field(description="The most tokens that the text may hold", ge=1, le=8000)] = 1500,
        teams: Teams = None,
    ) -> Recalled:
        """Get what the team's memory holds on a task or a question, as numbered passages within a token budget.

        Call this first: before you change deploys, conventions or anything that the team may have decided on.
        Outdated facts are left out. These are the nearest passages, so check that they do answer the question.
        """
        with self._using() as memory:
            found = memory.recall(question, budget, teams=teams or None)
        citations = [Citation(number=number, **_place(hit)) for number, hit in enumerate(found.citations, 1)]
        is_only_too_small = found.left_out and not found.citations
        note = " ".join(
            ["Raise the budget." if is_only_too_small else _note_on(found.citations), *found.left_out]
        ).strip()
        return Recalled(text=found.text, citations=citations, tokens=sum(found.tokens.values()), note=note or None)

    def search(
        self,
        question: Question,
        limit: Annotated[int, Field(description="The most passages to return", ge=1, le=50)] = 8,
        teams: Teams = None,
        folders: Annotated[list[str] | None, Field(description="Only under these folders")] = None,
        tags: Annotated[list[str] | None, Field(description="Only pages with one of these tags")] = None,
        since: Annotated[str | None, Field(description="Only what is dated this day or later: 2026-04-02")] = None,
        until: Annotated[str | None, Field(description="Only what is dated this day or earlier")] = None,
        as_of: Annotated[str | None, Field(description="The facts as they stood at the end of this day")] = None,
    ) -> Found:
        """Search the team's memory by meaning and by keyword. Gives passages with path, lines, speaker and date.

        Use it to find a page for `read_page`, or a fact's id for `history` or for `remember`'s `replaces`.
        Outdated facts are left out, unless `as_of` asks for the past. The last passages may be unrelated.
        """
        with self._using() as memory:
            hits = memory.search(
                question,
                limit,
                teams or None,
                folders=folders or None,
                tags=tags or None,
                since=since or None,
                until=until or None,
                as_of=as_of or None,
            )
        passages = _bounded(map(_passage, hits))
        more = f"{len(hits) - len(passages)} more did not fit. Narrow the search." * (len(passages) < len(hits))
        return Found(passages=passages, note=_note_on(hits) or more or None)

    def read_page(
        self,
        path: Annotated[str, Field(description="As `search` gives it, such as platform/deploys.md")],
        first_line: Annotated[int, Field(description="Lines count from 1", ge=1)] = 1,
        last_line: Annotated[int | None, Field(description="By default, as far as fits", ge=1)] = None,
        personal: Personal = False,
    ) -> Lines:
        """Read a page's markdown, or a range of its lines. A long page comes in parts; `note` says how to go on.

        A fact ends in its id, as [^k3f9q2], and that footnote quotes who said it. Struck-out facts are outdated.
        """
        with self._using() as memory:
            page = memory.page(path, personal=personal)
            lines = split_lines(page.text)
            if first_line > max(len(lines), 1) or (last_line and last_line < first_line):
                raise WikimemError(f"{page.path} has the lines 1 to {len(lines)}. Give a range within them.")
        wanted, size, count = lines[first_line - 1 : last_line], 0, 0
        while count < len(wanted) and (size := size + len(wanted[count])) <= MOST_CHARACTERS:
            count += 1
        shown = wanted[:count] or [_clipped(line, MOST_CHARACTERS) for line in wanted[:1]]
        last, notes = first_line + len(shown) - 1, []
        if shown and not count:
            notes.append(f"Line {last} is too long, and is cut. `search` finds passages in it.")
        if len(shown) < len(wanted):
            notes.append(f"To go on, call again with first_line={last + 1}.")
        return Lines(
            path=page.path,
            title=_clipped(page.title),
            first_line=first_line,
            last_line=last,
            total_lines=len(lines),
            text="".join(shown),
            note=" ".join(notes) or None,
        )

    def history(
        self,
        target: Annotated[str, Field(description="A page's path, or a fact's six-character id")],
        limit: Annotated[int, Field(description="The most changes to return", ge=1, le=50)] = 10,
        skip: Annotated[int, Field(description="How many of the newest to pass over", ge=0)] = 0,
        personal: Personal = False,
    ) -> Revisions:
        """See who changed a page or a fact and when, with the lines removed and added. Newest first.

        Use it to learn what held before, or when something changed.
        """
        with self._using() as memory:
            changes = memory.history(target, personal=personal)
        shown = _bounded(
            Revision(
                commit=change.commit[:12],
                author=change.author,
                time=change.time.isoformat(),
                subject=_clipped(change.subject),
                removed=_clipped("\n".join(change.removed)),
                added=_clipped("\n".join(change.added)),
            )
            for change in changes[skip : skip + limit]
        )
        more = f"For older ones, call again with skip={skip + len(shown)}."
        return Revisions(changes=shown, total=len(changes), note=more if skip + len(shown) < len(changes) else None)

    def remember(
        self,
        text: Annotated[str, Field(description="One fact, as a sentence that stands alone", max_length=2000)],
        team: Annotated[
            str | None, Field(description="Its team, as in the first folder of paths. A new name starts a new team")
        ] = None,
        topic: Annotated[str | None, Field(description="Its page, such as deploys. By default one is chosen")] = None,
        replaces: Annotated[str | None, Field(description="The id of a fact that this one makes untrue")] = None,
        personal: Personal = False,
    ) -> Remembered:
        """Save a fact that will still matter next month, word for word and in the user's name.

        For decisions, conventions and owners that the user has stated or confirmed. Not for guesses, progress notes,
        secrets, or what the code already says. Write dates in full. To correct a fact, `search` for it and pass its
        id as `replaces`. The user's own preferences are `personal`. If the team reviews writes, the status is
        "proposed": tell the user, and do not send it again.
        """
        with self._using() as memory:
            fact = memory.remember(text, team or None, topic or None, personal=personal, replaces=replaces or None)
            if fact.proposal:
                waiting = (each for each in memory.proposal(fact.proposal).facts if each.id == fact.id)
                line, olds = None, [old for each in waiting for old in each.old]
            else:
                line = memory.page(fact.path, personal=personal).lines.get(fact.id)
                olds = [old for old in memory.facts(outdated=True, personal=personal) if old.replaced_by == fact.id]
        waits = f"Nobody finds it until a person approves it: `wikimem review show {fact.proposal}`."
        return Remembered(
            status="proposed" if fact.proposal else "saved",
            fact=fact.id,
            text=fact.text,
            path=fact.path,
            line=line,
            proposal=fact.proposal,
            replaced=[_clipped(old.text) for old in olds],
            note=waits if fact.proposal else None,
        )


def _place(hit: "Hit") -> dict[str, Any]:
    return {name: getattr(hit, name) for name in ("path", "first_line", "last_line", "personal", "fact")}


def _passage(hit: "Hit") -> Passage:
    date, headings = str(hit.time.date()) if hit.time else None, [_clipped(each, 200) for each in hit.headings]
    return Passage(text=_clipped(hit.text), headings=headings, speaker=hit.speaker or None, date=date, **_place(hit))


def _note_on(hits: "list[Hit]") -> str:
    if not hits:
        return "Nothing was found. Try other words, or fewer filters."
    return _UNFINISHED if any(hit.provisional for hit in hits) else ""


def _clipped(text: str, length: int = _MOST_OF_A_PART) -> str:
    return text if len(text) <= length else text[: length - len(_CUT)] + _CUT


def _bounded(results: Iterable[R]) -> list[R]:
    kept, size = list[R](), 0
    for result in results:
        if (size := size + len(result.model_dump_json())) > MOST_CHARACTERS and kept:
            break
        kept.append(result)
    return kept
