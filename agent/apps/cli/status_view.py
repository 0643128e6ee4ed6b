"""A wiki's state as a person reads it: each part, and under it what is wrong there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .terminal import show
from .views import counted

if TYPE_CHECKING:
    from .... import Status


def status(state: Status) -> None:
    def part(name: str, summary: str) -> None:
        faults, label = state.diagnosis.get(name.lower(), ()), name
        for line, style in [(summary, {})] * bool(summary) + [(fault, {"fg": "yellow"}) for fault in faults]:
            show(f"{label:<10}{line}", **style)
            label = ""

    waiting = f", {state.unembedded:,} with keywords only (`wikimem index` embeds them)" if state.unembedded else ""
    is_reviewed = state.proposals or state.review != "direct"
    part("Wiki", f"{state.root}: {counted(state.pages, 'page')}, {counted(state.facts, 'fact')}")
    part("Git", f"on {state.branch}" if state.branch else "on no branch")
    part("Index", f"{counted(state.passages, 'passage')}{waiting}")
    part("Embedder", state.embedder)
    part("Model", state.model or "none: facts and answers are quotations")
    part("Budget", counted(state.budget, "token"))
    part("Review", f"{state.review}: {counted(len(state.proposals), 'open proposal')}" if is_reviewed else "")
    for pending in state.pending:
        show(f"Pending   {pending} (`wikimem ingest` resumes)", fg="yellow")
    part("Pending", "")
    for problem in state.problems:
        show(f"Problem   {problem}", fg="yellow")
