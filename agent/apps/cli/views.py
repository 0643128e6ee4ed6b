"""Each kind of result as a person reads it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from textwrap import indent
from typing import TYPE_CHECKING

from .terminal import note, show

if TYPE_CHECKING:
    from .... import Answer, Change, Fact, Finding, Hit, Repair, Report, Update

NO_MODEL = "No chat model is named, so {}. Set WIKIMEM_MODEL to use one."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(hit: Hit) -> str:
    lines = str(hit.first_line) if hit.first_line == hit.last_line else f"{hit.first_line}-{hit.last_line}"
    return f"{hit.path}:{lines}{' (personal memory)' * hit.personal}"


def hits(found: Sequence[Hit]) -> None:
    for hit in found:
        show(place(hit), end="  ", fg="cyan")
        show(f"{' > '.join(hit.headings)}  ({hit.score:.2f}{', provisional' * hit.provisional})", dim=True)
        show(indent(hit.text, "  "), end="\n\n")
    if not found:
        note("Nothing was found.")


def citations(answer: Answer) -> None:
    for number, hit in enumerate(answer.citations, 1):
        show(f"[{number}] {place(hit)}", fg="cyan")


def sources_of(answer: Answer) -> None:
    """What follows the text, which has been shown as it came."""
    show()
    citations(answer)
    clipped_question(answer)
    if answer.tokens and answer.citations and not answer.model:
        note(NO_MODEL.format("the answer is a quotation"))


def clipped_question(answer: Answer) -> None:
    """The one omission that a person would not expect."""
    if any(sentence.startswith("The question") for sentence in answer.left_out):
        note(f"Only the start of that fits the budget of {counted(answer.budget, 'token')}. `--budget` raises it.")


def context(answer: Answer | None) -> None:
    if not answer or not answer.tokens:
        note("No request has been put together yet. Ask a question first.")
        return
    show()
    for part, tokens in answer.tokens.items():
        show(f"{part:<13}{tokens:>7,}", dim=not tokens)
    show(f"{'total':<13}{sum(answer.tokens.values()):>7,} of {answer.budget:,}", bold=True)
    for sentence in answer.left_out or ["Nothing was left out."]:
        show(sentence)


def facts(found: Sequence[Fact]) -> None:
    for path, group in groupby(found, lambda fact: fact.path):
        show(path, fg="cyan")
        for fact in group:
            source = fact.sources[0] if fact.sources else None
            said = [source.speaker or source.origin, str(source.time.date()) if source.time else ""] if source else []
            state = f"replaced by {fact.replaced_by}" if fact.replaced_by else "outdated" * fact.outdated
            show(f"  {fact.id}  {indent(fact.text, ' ' * 10).lstrip()}", end="  ")
            show(f"({', '.join(filter(None, [*said, state]))})", dim=True)
    if not found:
        note("There are no facts. Add some with `wikimem ingest` or `wikimem remember`.")


def report(done: Report, say: Callable[[str], None] = show) -> None:
    read = f"Read {counted(done.messages, 'message')} and skipped {done.skipped:,}"
    if done.pages or not (done.proposed or done.proposals or done.refused_before):
        say(f"{read}: {counted(done.added, 'fact')} added, {done.confirmed:,} confirmed, {done.replaced:,} replaced.")
    else:
        say(f"{read}.")
    proposed(done, say)
    for path in done.pages:
        say(f"  {path}")
    if done.retired:
        say(f"Retired {counted(done.retired, 'fact')} that the notes no longer say.")
    if done.conflicts:
        say(f"Marked {counted(done.conflicts, 'possible conflict')}, which `wikimem check` lists.")
    if done.secrets_removed:
        say(f"Removed {counted(done.secrets_removed, 'secret')}.")
    if done.tokens_sent:
        say(f"The model read {counted(done.tokens_sent, 'token')} and wrote {done.tokens_received:,}.")
    for refusal in done.refused:
        say(refusal)


def all_skipped(done: Report) -> None:
    if done.skipped and not (done.facts or done.proposals or done.refused_before):
        note("Messages that this clone has read before, on any branch, are skipped. `--again` reconsiders them.")


def proposed(done: Report, say: Callable[[str], None]) -> None:
    if done.proposed:
        say(f"Proposed {counted(done.proposed, 'fact')}, which will be in the wiki once approved.")
    for proposal in done.proposals:
        say(f"  wikimem review show {proposal}")
    if done.refused_before:
        say(
            f"Left out {counted(done.refused_before, 'fact')} that a reviewer refused. `--refused` proposes them again."
        )


def rehearsal(done: Report) -> None:
    """The diff alone goes to stdout, so that it can be piped."""
    for line in done.diff.split("\n")[:-1]:
        show(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
    report(done, note)
    note("This was a dry run, and nothing was written.")


def repair(done: Repair) -> None:
    show(done.summary)
    for line in done.notes:
        show(line)


def findings(found: Sequence[Finding]) -> None:
    for each in found:
        show(f"{each.path}:{each.line}: ", end="", fg="cyan")
        show(f"{each.severity}: ", end="", fg="red" if each.severity == "error" else "yellow")
        show(f"{each.message} [{each.kind}]")
    errors = sum(each.severity == "error" for each in found)
    note(f"{counted(errors, 'error')}, {counted(len(found) - errors, 'warning')}.")


def update(done: Update) -> None:
    def pages(paths: Sequence[str]) -> str:
        return ", ".join(paths) if 0 < len(paths) <= 3 else counted(len(paths), "page")

    removed = f", removed {pages(done.removed)}" if done.removed else ""
    show(f"The index is current: read {pages(done.changed)}{removed}, embedded {counted(done.embedded, 'passage')}.")


def changes(found: Sequence[Change]) -> None:
    for change in found:
        show(f"{change.commit[:8]}  {change.time:%Y-%m-%d %H:%M %z}  {change.author}", end="  ", fg="yellow")
        show(change.subject)
        for sign, lines, colour in (("-", change.removed, "red"), ("+", change.added, "green")):
            for line in lines:
                show(f"  {sign} {line}", fg=colour)
        show()
    if not found:
        note("That page has never been committed.")
