"""The commands for the cards of people, projects and systems."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from . import views
from .options import Json, Personal, Team
from .root import app, examples, opened, result
from .terminal import note, show

if TYPE_CHECKING:
    from .... import Card


@app.command(epilog=examples("cards", "cards Ruta"))
def cards(
    context: Context,
    name: Annotated[str | None, Argument(help="A name or an alias. Leave it out to list every card.")] = None,
    as_json: Json = False,
) -> None:
    """List the people, projects and systems, or show all that is known of one."""
    with opened(context) as memory:
        result(memory.cards(name), as_json, lambda found: _show(found, in_full=name is not None))


@app.command("save-card", epilog=examples('save-card "Ruta Kalnins" --team platform --alias Ruta --alias 루타'))
def save_card(
    context: Context,
    name: Annotated[str, Argument(help='A namesake gets a qualifier: "Jihoon (design)".')],
    team: Team = None,
    kind: Annotated[
        str | None, Option(help="person, project or system. Default: as it was noticed, or person.")
    ] = None,
    aliases: Annotated[list[str] | None, Option("--alias", help="Another name for it. May be repeated.")] = None,
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """Give a card a page, or add aliases to it."""
    with opened(context) as memory:
        result(memory.save_card(name, team, kind=kind, aliases=aliases, personal=personal), as_json, views.repair)


def _show(found: Sequence[Card], *, in_full: bool) -> None:
    for card in found:
        home = "personal memory" if card.personal else card.team or "every team"
        show(card.name + f" (also {', '.join(card.aliases)})" * bool(card.aliases), end="  ", bold=True)
        show(f"{card.kind}, {home}, {views.counted(len(card.facts), 'fact')}, {card.path or 'no page'}", dim=True)
        for hit in (*card.facts, *card.unsure) if in_full else ():
            show(f"  {hit.text}", end="  ")
            show(views.place(hit) + " (may be about a namesake)" * (hit in card.unsure), fg="cyan")
    if not found:
        note("There is no such card. `wikimem save-card NAME` makes one.")
