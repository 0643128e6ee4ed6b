"""What the buttons do, each as the person who pressed it."""

import json
from dataclasses import dataclass

from ....wiki.errors import WikimemError
from ....wiki.text import shorten
from ...memory import WikiMemory
from . import cards
from .assistant import Assistant
from .backlog import Backlog, Json, Task
from .blocks import button, buttons, escape, fits, in_place_of, small_print, whispered, without_buttons
from .wording import WORDINGS, Wording


@dataclass(frozen=True)
class _Click:
    card: Json  # the message that holds the button, with the `user` who pressed it
    value: Json
    name: str
    view: WikiMemory
    wording: Wording

    def settled(self, outcome: str) -> Json:
        return in_place_of(self.card, [*without_buttons(self.card["blocks"]), small_print(escape(outcome))])


def on_click(assistant: Assistant, task: Task) -> list[Json]:
    card, value = task.body, json.loads(task.body["value"])
    rooms, wording = assistant.rooms, WORDINGS[value["language"]]
    room = rooms.room(card["channel"])
    if (refusal := assistant.refusal(card, room, wording)) is not None:
        return refusal
    click = _Click(card, value, rooms.person(card["user"]).member.name, rooms.view(room, card["user"]), wording)
    if card["action"] == "release":
        return [_release(click, assistant.backlog)]
    try:
        with assistant.writing:
            if card["action"] == "undo":
                return _undo(click, personal=room.is_direct)
            return [{"approve": _approve, "refuse": _refuse}[card["action"]](click)]
    except WikimemError as error:
        return [whispered(card, wording.failed.format(error))]  # the buttons stay


def _release(click: _Click, backlog: Backlog) -> Json:
    if not (held := backlog.held(click.value["task"])):
        return whispered(click.card, click.wording.expired)
    if held["user"] != click.card["user"]:
        return whispered(click.card, click.wording.only_the_asker)
    backlog.release(click.value["task"])
    return click.settled(click.wording.released.format(click.name, click.value["label"]))


def _undo(click: _Click, *, personal: bool) -> list[Json]:
    wording, left, waiting = click.wording, list(click.value["commits"]), []
    while left:
        try:
            waiting.append(click.view.undo(personal=personal, commit=left[-1]).proposal)
        except WikimemError as error:
            if not waiting:
                raise
            # A long thread is several commits. The button must not stick at those that are undone.
            again = buttons(button(wording.undo_rest, "undo", wording, commits=left))
            card = in_place_of(click.card, [*without_buttons(click.card["blocks"]), again])
            return [card, whispered(click.card, wording.failed.format(error))]
        left.pop()
    proposals = ", ".join(filter(None, waiting))
    return [click.settled((wording.undo_proposed if proposals else wording.undone).format(click.name, proposals))]


def _approve(click: _Click) -> Json:
    """A proposal merges whole, and `only` would refuse the rest. So a message that lacks some of it first grows."""
    whole, wording = click.view.proposal(click.value["proposal"]), click.wording
    if {cards.mark(fact) for fact in whole.facts} <= set(click.value["shown"]):
        click.view.approve(whole.id, seen=[fact.id for fact in whole.facts])
        return click.settled(wording.approved.format(click.name))
    grown = cards.proposal(whole, whole.facts, wording, wording.whole_proposal)
    return in_place_of(click.card, grown) if fits(grown) else whispered(click.card, wording.too_long.format(whole.id))


def _refuse(click: _Click) -> Json:
    whole, wording = click.view.proposal(click.value["proposal"]), click.wording
    shown = set(click.value["shown"])
    chosen = [fact for fact in whole.facts if cards.mark(fact) in click.value.get("chosen", shown)]
    if not chosen:
        return whispered(click.card, wording.expired)
    decision = click.view.reject(whole.id, only=[fact.id for fact in chosen])
    outcome = wording.refused.format(click.name, shorten(" ".join(f"“{fact.text}”" for fact in chosen), 150))
    if decision.outcome == "open":
        whole = click.view.proposal(whole.id)
        if left := [fact for fact in whole.facts if cards.mark(fact) in shown]:
            return in_place_of(click.card, [*cards.proposal(whole, left, wording), small_print(escape(outcome))])
    return click.settled(outcome)
