"""The commands that put things into a wiki."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from ....wiki.errors import WikimemError
from . import review_views, views
from .options import Json, Model, Personal, Team
from .root import app, examples, opened, result
from .terminal import note, show


@app.command(epilog=examples("init team-wiki", "init ~/notes --learn", "init --review pr --codeowners --workflow"))
def init(
    context: Context,
    folder: Annotated[Path, Argument(help="A new folder, or one that holds markdown.")] = Path(),
    learn: Annotated[bool, Option("--learn", help="For one person's notes: chats go into the wiki.")] = False,
    review: Annotated[
        str | None, Option(metavar="MODE", help="direct (commit at once), branch (proposals) or pr (pull requests).")
    ] = None,
    codeowners: Annotated[bool, Option("--codeowners", help="Write CODEOWNERS from the teams' owners.")] = False,
    workflow: Annotated[bool, Option("--workflow", help="Write a workflow that checks pull requests.")] = False,
    as_json: Json = False,
) -> None:
    """Make a folder a wiki. No page is altered."""
    from ...memory import WikiMemory

    root = (context.obj.folder / folder.expanduser()).resolve()
    WikiMemory.init(root, learn=learn, review=review, codeowners=codeowners, workflow=workflow).close()
    result({"root": str(root)}, as_json, lambda _: show(f"{root} is a wiki. Next: ingest, remember or ask."))
    if workflow:
        note("For the workflow, set the repository variable WIKIMEM_PACKAGE to where pip finds wikimem.")


@app.command(epilog=examples("ingest chat.jsonl --team payments", "ingest slack.zip --channel ops --dry-run", "ingest"))
def ingest(
    context: Context,
    files: Annotated[
        list[Path] | None, Argument(help="Files or folders, or - for stdin. With none, pending input is resumed.")
    ] = None,
    team: Team = None,
    channels: Annotated[list[str] | None, Option("--channel", help="Read only this channel. May be repeated.")] = None,
    private: Annotated[bool, Option("--private", help="Read private channels and direct messages too.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the diff, and write nothing.")] = False,
    again: Annotated[bool, Option("--again", help="Reconsider messages that were skipped before.")] = False,
    refused: Annotated[bool, Option("--refused", help="Propose again what a reviewer has refused.")] = False,
    discard: Annotated[bool, Option("--discard-pending", help="Drop the pending input first.")] = False,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Distil chat exports, transcripts and notes into facts, and commit or propose them."""
    if not files and (team is not None or again or refused or channels or private or dry_run):
        raise WikimemError("No file is named. Name what to ingest, or - for stdin, as in: wikimem ingest chat.jsonl")
    if discard and dry_run:
        raise WikimemError("--dry-run changes nothing, and --discard-pending does. Run them one at a time.")
    # A path means what the shell completed it to; failing that it is relative to -C, as with git.
    inputs = [sys.stdin.buffer if str(p) == "-" else p if p.exists() else context.obj.folder / p for p in files or []]
    with opened(context, model) as memory:
        if discard:
            memory.discard_pending()
        if inputs:
            report = memory.ingest(
                inputs, team, again=again, channels=channels, private=private, dry_run=dry_run, refused=refused
            )
        else:
            report = memory.resume()
        result(report, as_json, views.rehearsal if dry_run else views.report)
        if inputs and not again:
            views.all_skipped(report)
        if (report.added or report.proposed) and not memory.model:
            note(views.NO_MODEL.format("facts are the speakers' own sentences"))


@app.command(epilog=examples("remember 'Refunds over $500 need a lead.' --team payments --topic refunds"))
def remember(
    context: Context,
    text: Annotated[str, Argument(help="The fact, which is kept as typed.")],
    team: Team = None,
    topic: Annotated[str | None, Option(help="The page. Default: the one that fits best.")] = None,
    replaces: Annotated[str | None, Option(metavar="ID", help="The fact that this one makes untrue.")] = None,
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """Keep one sentence as a fact."""
    with opened(context) as memory:
        fact = memory.remember(text, team, topic, personal=personal, replaces=replaces)
        if fact.proposal:
            result(fact, as_json, lambda _: review_views.proposed(fact, memory.proposals()))
            return
        replaced = [old for old in memory.facts(outdated=True, personal=personal) if old.replaced_by == fact.id]
        result(fact, as_json, lambda _: views.facts([fact, *replaced]))
