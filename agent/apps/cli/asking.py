"""The commands that get answers out of a wiki."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Context, Option

from . import views
from .conversation import converse
from .options import (
    AsOf,
    Folders,
    History,
    HistoryTokens,
    Json,
    Model,
    Personal,
    Rerank,
    Since,
    Tags,
    Team,
    Teams,
    Tokens,
    Until,
    Window,
)
from .root import app, examples, opened, result
from .terminal import note, show

if TYPE_CHECKING:
    from .... import Hit, WikiMemory


@app.command(epilog=examples('ask "who approves refunds?"', 'ask "배포는 언제 해요?" --thread release --budget 1500'))
def ask(
    context: Context,
    question: str,
    thread: Annotated[str | None, Option(help="Carry on the conversation of this name.")] = None,
    teams: Teams = None,
    folders: Folders = None,
    tags: Tags = None,
    since: Since = None,
    until: Until = None,
    as_of: AsOf = None,
    rerank: Rerank = False,
    budget: Tokens = None,
    history: History = "summary",
    k: Window = None,
    history_tokens: HistoryTokens = None,
    explain: Annotated[bool, Option("--explain", help="Show each part's tokens, and what was left out.")] = False,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Answer a question from the wiki, with citations."""
    with opened(context, model) as memory:
        on_text = None if as_json else lambda piece: show(piece, end="")
        answer = memory.ask(
            question,
            thread,
            budget,
            teams=teams or None,
            folders=folders or None,
            tags=tags or None,
            since=since,
            until=until,
            as_of=as_of,
            rerank=rerank,
            on_text=on_text,
            history=history,
            k=k,
            history_tokens=history_tokens,
        )
        result(answer, as_json, views.sources_of)
        if explain and not as_json:
            views.context(answer)
        _finish_index(memory, answer.citations)


@app.command(epilog=examples("chat --team payments", "chat --thread trip --learn", "chat --history window -k 4"))
def chat(
    context: Context,
    thread: Annotated[str, Option(help="The conversation to start or carry on.")] = "default",
    team: Team = None,
    learn: Annotated[
        bool | None, Option(help="Distil what you say into the wiki, not your personal memory. Default: wikimem.toml.")
    ] = None,
    rerank: Rerank = False,
    budget: Tokens = None,
    history: History = "summary",
    k: Window = None,
    history_tokens: HistoryTokens = None,
    personal: Personal = False,
    model: Model = None,
) -> None:
    """Talk with the wiki. "Remember that…" or "…기억해 줘" saves a fact at once."""
    with opened(context, model) as memory, memory.syncing():
        conversation = memory.chat(
            thread,
            team=team,
            learn=learn,
            personal=personal,
            budget=budget,
            rerank=rerank,
            history=history,
            k=k,
            history_tokens=history_tokens,
        )
        memory.search(thread, 1)  # loads the index, and starts on any vectors that are missing
        if sys.stdin.isatty():
            note(f'Thread "{thread}". Ask, or say "remember that…". /context shows the tokens; /quit or Ctrl-D ends.')
        all_answered = converse(conversation)
        report = conversation.close()
    if report.pages:
        note(f"Kept {views.counted(report.added + report.confirmed, 'fact')} from this chat: {', '.join(report.pages)}")
    views.proposed(report, note)
    for refusal in report.refused:
        note(refusal)
    raise typer.Exit(0 if all_answered else 1)


@app.command(epilog=examples('search "refund approval" --team payments --limit 5'))
def search(
    context: Context,
    question: str,
    limit: Annotated[int, Option(help="The most passages to list.")] = 10,
    teams: Teams = None,
    folders: Folders = None,
    tags: Tags = None,
    since: Since = None,
    until: Until = None,
    as_of: AsOf = None,
    rerank: Rerank = False,
    as_json: Json = False,
) -> None:
    """List the passages that best match, with their lines."""
    with opened(context) as memory:
        hits = memory.search(
            question,
            limit,
            teams or None,
            folders=folders or None,
            tags=tags or None,
            since=since,
            until=until,
            as_of=as_of,
            rerank=rerank,
        )
        result(hits, as_json, views.hits)
        _finish_index(memory, hits)


def _finish_index(memory: "WikiMemory", shown: Sequence["Hit"]) -> None:
    """With the results already on the screen. A script is not kept waiting."""
    if sys.stdout.isatty() and (not shown or shown[0].provisional):
        with suppress(KeyboardInterrupt):
            memory.refresh()
