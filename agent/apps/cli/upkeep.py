"""The commands that find and repair mistakes."""

from typing import Annotated

import typer
from typer import Argument, Context, Option

from . import views
from .options import Json, Personal
from .root import app, examples, opened, result

Fact = Annotated[str, Argument(help="A fact's id, or its whole sentence.")]
Topic = Annotated[str, Argument(help="A topic's name, or its page's path.")]


@app.command(epilog=examples("check", "check --strict --json"))
def check(
    context: Context,
    stale_days: Annotated[int, Option(min=1, help="Call a page stale after this many days with no news.")] = 365,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    as_json: Json = False,
) -> None:
    """List conflicts, duplicates, broken links, orphans, stale pages and bad front matter."""
    with opened(context) as memory:
        findings = memory.check(stale_days=stale_days)
    result(findings, as_json, views.findings)
    raise typer.Exit(int(any(strict or finding.severity == "error" for finding in findings)))


@app.command(epilog=examples("forget k3f9q2"))
def forget(context: Context, fact: Fact, personal: Personal = False, as_json: Json = False) -> None:
    """Remove a fact, so that no ingest brings it back. Git's history still has it."""
    with opened(context) as memory:
        result(memory.forget(fact, personal=personal), as_json, views.repair)


@app.command(epilog=examples("restore a81c7d"))
def restore(context: Context, fact: Fact, personal: Personal = False, as_json: Json = False) -> None:
    """Make a fact in History current again."""
    with opened(context) as memory:
        result(memory.restore(fact, personal=personal), as_json, views.repair)


@app.command(epilog=examples("move k3f9q2 releases"))
def move(context: Context, fact: Fact, topic: Topic, personal: Personal = False, as_json: Json = False) -> None:
    """Move a fact to another topic, with its id and sources."""
    with opened(context) as memory:
        result(memory.move(fact, topic, personal=personal), as_json, views.repair)


@app.command(epilog=examples("merge releases deploys"))
def merge(context: Context, topic: Topic, into: Topic, personal: Personal = False, as_json: Json = False) -> None:
    """Merge the first topic into the second, and point its links there."""
    with opened(context) as memory:
        result(memory.merge(topic, into, personal=personal), as_json, views.repair)


@app.command(epilog=examples("undo"))
def undo(context: Context, personal: Personal = False, as_json: Json = False) -> None:
    """Take back wikimem's last write. Repeat it to go further back."""
    with opened(context) as memory:
        result(memory.undo(personal=personal), as_json, views.repair)
