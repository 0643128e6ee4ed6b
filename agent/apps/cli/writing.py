"""The commands that put things into a wiki."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from ....wiki.errors import WikimemError
from . import views
from .options import Json, Model, Personal, Team
from .root import app, examples, opened, result
from .terminal import note, show


@app.command(epilog=examples("init team-wiki", "init ~/notes --learn"))
def init(
    context: Context,
    folder: Annotated[Path, Argument(help="A new folder, or one that holds markdown.")] = Path(),
    learn: Annotated[bool, Option("--learn", help="For one person's notes: chats go into the wiki.")] = False,
    as_json: Json = False,
) -> None:
    """Make a folder a wiki. No page is altered."""
    from ...memory import WikiMemory

    root = (context.obj.folder / folder.expanduser()).resolve()
    WikiMemory.init(root, learn=learn).close()
    result({"root": str(root)}, as_json, lambda _: show(f"{root} is a wiki. Next: ingest, remember or ask."))


@app.command(epilog=examples("ingest chat.jsonl --team payments", "ingest minutes/ --team platform", "ingest"))
def ingest(
    context: Context,
    files: Annotated[list[Path] | None, Argument(help="Files or folders. With none, pending input is resumed.")] = None,
    team: Team = None,
    again: Annotated[bool, Option("--again", help="Reconsider messages that were skipped before.")] = False,
    discard: Annotated[bool, Option("--discard-pending", help="Drop the pending input first.")] = False,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Distil chat (.jsonl) and notes (.md, .txt) into facts, and commit them."""
    if not files and (team is not None or again):
        raise WikimemError("No file is named. Name the chats or notes to ingest, such as: wikimem ingest chat.jsonl")
    # A path means what the shell completed it to; failing that it is relative to -C, as with git.
    paths = [path if path.exists() else context.obj.folder / path for path in files or []]
    with opened(context, model) as memory:
        if discard:
            memory.discard_pending()
        report = memory.ingest(paths, team, again=again) if paths else memory.resume()
        result(report, as_json, views.report)
        if report.added and not memory.model:
            note(views.NO_MODEL.format("facts are the speakers' own sentences"))


@app.command(epilog=examples("remember 'Refunds over $500 need a lead.' --team payments --topic refunds"))
def remember(
    context: Context,
    text: Annotated[str, Argument(help="The fact, which is kept as typed.")],
    team: Team = None,
    topic: Annotated[str | None, Option(help="The page. Default: the one that fits best.")] = None,
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """Keep one sentence as a fact."""
    with opened(context) as memory:
        fact = memory.remember(text, team, topic, personal=personal)
        replaced = [old for old in memory.facts(outdated=True, personal=personal) if old.replaced_by == fact.id]
        result(fact, as_json, lambda _: views.facts([fact, *replaced]))
