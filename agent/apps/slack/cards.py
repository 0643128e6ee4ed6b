"""An answer, a saved fact and a proposal, as Slack shows them."""

from collections.abc import Sequence
from contextlib import suppress

from ....indexer.hit import Hit
from ....wiki.errors import WikimemError
from ....wiki.facts import Fact, Source, last_said
from ....wiki.review.proposal import Proposal, ProposedFact
from ....wiki.text import digest, shorten
from ...chat.answer import Answer
from ...distil.report import Report
from ...memory import WikiMemory
from .backlog import Json
from .blocks import button, buttons, escape, fits, link, section, sections, small_print
from .wording import Wording


def answer(found: Answer, view: WikiMemory, wording: Wording) -> list[Json]:
    cited = (f"[{number}] {_citation(hit, view, wording)}" for number, hit in enumerate(found.citations, 1))
    return [*sections(found.text), *map(small_print, cited)]


def saved(report: Report, wording: Wording, *, personal: bool) -> list[Json]:
    blocks = sections(wording.saved_personally if personal else wording.saved)
    for fact in sorted(report.facts, key=lambda fact: fact.outdated):
        blocks += sections(f"{wording.outdated}: “{fact.text}”" if fact.outdated else f"“{fact.text}”")
        blocks.append(small_print(_place(fact.path, fact.sources)))
    blocks += [small_print(wording.secrets)] * bool(report.secrets_removed)
    blocks += [small_print(wording.conflicts)] * bool(report.conflicts)
    count = sum(not fact.outdated for fact in report.facts)
    label = wording.undo_all.format(count) if count > 1 else wording.undo
    return [*blocks, buttons(button(label, "undo", wording, commits=report.commits))]


def proposed(whole: Proposal, facts: Sequence[ProposedFact], wording: Wording) -> list[list[Json]]:
    """Some facts of a proposal, on as many messages as they need. Each one's buttons know only its own facts."""
    groups: list[list[ProposedFact]] = []
    for fact in facts:
        if groups and fits(proposal(whole, [*groups[-1], fact], wording)):
            groups[-1].append(fact)
        else:
            groups.append([fact])
    cards = [proposal(whole, group, wording) for group in groups]
    return [card if fits(card) else sections(wording.too_long.format(whole.id)) for card in cards]


def proposal(whole: Proposal, facts: Sequence[ProposedFact], wording: Wording, heading: str = "") -> list[Json]:
    marks = [mark(fact) for fact in facts]
    blocks = sections((heading or wording.proposed).format(whole.id))
    for fact in facts:
        olds = (f"\n{wording.replaces}: “{old.text}”" for old in fact.old)
        action = "" if fact.action in ("add", "replace") else f"({fact.action}) "
        *start, last = sections(f"{action}“{fact.text}”{''.join(olds)}\n{fact.clash}")
        # One block for each fact, since a proposal holds 25 and a message 50.
        markup, place = last["text"]["text"], _place(fact.path, fact.sources)
        own = [*start, section(f"{markup}\n{place}")] if len(markup) < 2000 else [*start, last, small_print(place)]
        if len(facts) > 1:
            own[0]["accessory"] = button(
                wording.refuse, "refuse", wording, proposal=whole.id, shown=marks, chosen=[mark(fact)]
            )
        blocks += own
    approve = wording.approve if len(facts) == len(whole.facts) else wording.review_all.format(len(whole.facts))
    refuse = wording.refuse_all.format(len(facts)) if len(facts) > 1 else wording.refuse
    deciding = buttons(
        button(approve, "approve", wording, proposal=whole.id, shown=marks) | {"style": "primary"},
        button(refuse, "refuse", wording, proposal=whole.id, shown=marks),
    )
    return [*blocks, deciding]


def mark(fact: ProposedFact) -> str:
    """Stands for a fact as a message showed it. An id alone would stay the same through a rewording."""
    return digest(fact.id, fact.action, fact.text, fact.path, *(old.id for old in fact.old))[:12]


def _citation(hit: Hit, view: WikiMemory, wording: Wording) -> str:
    facts: Sequence[Fact] = ()
    with suppress(WikimemError):  # the page may have gone since the search
        facts = view.page(hit.path, personal=hit.personal).facts if hit.fact else ()
    sources = next((fact.sources for fact in facts if fact.id == hit.fact), ())
    lines = f"{hit.first_line}" if hit.first_line == hit.last_line else f"{hit.first_line}-{hit.last_line}"
    return f"{wording.personal} · " * hit.personal + _place(f"{hit.path}:{lines}", sources)


def _place(path: str, sources: tuple[Source, ...]) -> str:
    parts = [f"`{escape(shorten(path, 200))}`"]
    if source := last_said(sources):
        day = str(source.time.date()) if source.time else ""
        said = ", ".join(filter(None, [source.speaker, source.origin, day]))
        parts += [link(source.message, said)] * bool(said)
    return " · ".join(parts)
