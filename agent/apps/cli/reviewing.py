"""The commands that review proposals and share the wiki."""

from typing import Annotated

import typer
from typer import Argument, Context, Option

from . import review_views
from .options import Json
from .root import app, examples, opened, result

review = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    review,
    name="review",
    help="List, show, approve and reject the facts that wait for review.",
    epilog=examples("review list", "review show 3fa9c1", "review approve 3fa9c1 --except k3f9q2"),
)

Id = Annotated[str, Argument(metavar="PROPOSAL", help="A proposal's id, or its branch.")]


@review.command("list", epilog=examples("review list", "review list --team payments --json"))
def list_(
    context: Context,
    team: Annotated[str | None, Option(help="List only this team's.")] = None,
    as_json: Json = False,
) -> None:
    """List the open proposals. `wikimem sync` fetches other clones'."""
    with opened(context) as memory:
        result(memory.proposals(team), as_json, review_views.proposals)


@review.command(epilog=examples("review show 3fa9c1"))
def show(context: Context, proposal: Id, as_json: Json = False) -> None:
    """Show each fact with what it replaces, and the words that it came from."""
    with opened(context) as memory:
        result(memory.proposal(proposal), as_json, review_views.proposal)


@review.command(epilog=examples("review approve 3fa9c1", "review approve 3fa9c1 --except k3f9q2"))
def approve(
    context: Context,
    proposal: Id,
    only: Annotated[
        list[str] | None, Option(metavar="FACT", help="Take this fact, and refuse the rest. May be repeated.")
    ] = None,
    refuse: Annotated[
        list[str] | None, Option("--except", metavar="FACT", help="Refuse this fact. May be repeated.")
    ] = None,
    override: Annotated[bool, Option("--override", help="In a clash, let the proposal win.")] = False,
    as_json: Json = False,
) -> None:
    """Merge a proposal into the wiki."""
    with opened(context) as memory:
        decision = memory.approve(proposal, only=only or None, refuse=refuse, override=override)
        result(decision, as_json, review_views.decision)


@review.command(epilog=examples("review reject 3fa9c1", "review reject 3fa9c1 --only k3f9q2"))
def reject(
    context: Context,
    proposal: Id,
    only: Annotated[
        list[str] | None, Option(metavar="FACT", help="Refuse this fact, and leave the rest open. May be repeated.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Refuse a proposal's facts. No clone proposes them again unless asked to."""
    with opened(context) as memory:
        result(memory.reject(proposal, only=only or None), as_json, review_views.decision)


@app.command(epilog=examples("sync", "sync --json"))
def sync(context: Context, as_json: Json = False) -> None:
    """Fetch, merge and push; learn what was approved or refused; refresh the index."""
    with opened(context) as memory:
        result(memory.sync(), as_json, review_views.sync)
