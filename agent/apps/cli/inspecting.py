"""The commands that show a wiki's state and keep its index."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Argument, Context, Option

from . import status_view, views
from .options import Json, Personal
from .root import app, examples, opened, result
from .terminal import note


@app.command(epilog=examples("facts --team payments", "facts --outdated --json"))
def facts(
    context: Context,
    team: Annotated[str | None, Option(help="List only this team's.")] = None,
    outdated: Annotated[bool, Option("--outdated", help="List the replaced facts too.")] = False,
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """List the facts, with their ids."""
    with opened(context) as memory:
        result(memory.facts(team, outdated, personal=personal), as_json, views.facts)


@app.command(epilog=examples("history payments/refunds.md", "history k3f9q2"))
def history(
    context: Context,
    target: Annotated[str, Argument(metavar="PAGE|FACT", help="A page's path, or a fact's id.")],
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """Show who changed a page or a fact, and when."""
    page = context.obj.folder / target
    with opened(context) as memory:
        target = str(page.resolve()) if page.is_file() and not personal else target
        result(memory.history(target, personal=personal), as_json, views.changes)


@app.command(epilog=examples("index"))
def index(context: Context, as_json: Json = False) -> None:
    """Bring the index up to date now. Searches do so by themselves."""
    with opened(context) as memory:
        result(memory.refresh(), as_json, views.update)


@app.command(epilog=examples("watch", "watch --poll"))
def watch(
    context: Context,
    poll: Annotated[bool, Option("--poll", help="Check every second, for mounts that send no file events.")] = False,
) -> None:
    """Keep the index current as pages change, and sync on an interval, until Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with opened(context) as memory, suppress(KeyboardInterrupt):
        for count, update in enumerate(memory.watch(poll=poll)):
            views.update(update)
            if not count:
                note("Watching for changes. Ctrl-C stops.")


@app.command(epilog=examples("status", "status --json"))
def status(context: Context, as_json: Json = False) -> None:
    """Diagnose git, the models, the index, pending input and unreadable files."""
    with opened(context) as memory:
        result(memory.status(), as_json, status_view.status)
