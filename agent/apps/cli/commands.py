"""The commands and their options. WikiMemory is imported on use, so that `--help` is quick."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from typer import Argument, Context, Option

from ....wiki.errors import WikimemError
from . import views
from .conversation import converse
from .terminal import ProgressBar, note, show, show_json

if TYPE_CHECKING:
    from ...memory import WikiMemory

T = TypeVar("T")
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Team = Annotated[str | None, Option(help="The team, which is a folder of the wiki. Leave it out for the root.")]
Teams = Annotated[list[str] | None, Option("--team", help="Look only in this team. May be repeated.")]
Model = Annotated[str | None, Option(help="The chat model, at OPENAI_BASE_URL. Default: WIKIMEM_MODEL, or none.")]
Tokens = Annotated[int | None, Option(help="The most tokens in a request. Default: `budget` in wikimem.toml.")]
Personal = Annotated[bool, Option("--personal", help="Use your personal memory, not the wiki.")]

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@dataclass(frozen=True)
class Globals:
    folder: Path
    user: str | None
    model: str | None


def _examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  wikimem {command}" for command in commands)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"wikimem {version('wikimem')}")
        raise typer.Exit


@contextmanager
def _memory(context: Context, model: str | None = None) -> Iterator["WikiMemory"]:
    from ....wiki.store import find_root
    from ...memory import WikiMemory

    given: Globals = context.obj
    model = given.model if model is None else model
    with closing(ProgressBar()) as bar, WikiMemory(find_root(given.folder), given.user, model=model, progress=bar) as m:
        yield m


def _result(value: T, as_json: bool, view: Callable[[T], None]) -> None:
    (show_json if as_json else view)(value)


@app.callback(
    epilog=_examples("init team-wiki", "-C team-wiki ingest chat.jsonl", '-C team-wiki ask "who owns billing?"')
)
def wikimem(
    context: Context,
    folder: Annotated[
        Path, Option("-C", metavar="DIR", help="Look for the wiki here, not in the working folder.")
    ] = Path(),
    user: Annotated[str | None, Option(help="Who reads and speaks. Default: the local owner.")] = None,
    model: Model = None,
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """A team's long-term memory: chats and notes, distilled into a markdown wiki under git."""
    context.obj = Globals(folder, user, model)


@app.command(epilog=_examples("init team-wiki", "init ~/notes --learn"))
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
    _result({"root": str(root)}, as_json, lambda _: show(f"{root} is a wiki. Next: ingest, remember or ask."))


@app.command(epilog=_examples("ingest chat.jsonl --team payments", "ingest minutes/ --team platform", "ingest"))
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
    with _memory(context, model) as memory:
        if discard:
            memory.discard_pending()
        report = memory.ingest(paths, team, again=again) if paths else memory.resume()
        _result(report, as_json, views.report)
        if report.added and not memory.model:
            note(views.NO_MODEL.format("facts are the speakers' own sentences"))


@app.command(epilog=_examples("remember 'Refunds over $500 need a lead.' --team payments --topic refunds"))
def remember(
    context: Context,
    text: Annotated[str, Argument(help="The fact, which is kept as typed.")],
    team: Team = None,
    topic: Annotated[str | None, Option(help="The page. Default: the one that fits best.")] = None,
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """Keep one sentence as a fact."""
    with _memory(context) as memory:
        fact = memory.remember(text, team, topic, personal=personal)
        replaced = [old for old in memory.facts(outdated=True, personal=personal) if old.replaced_by == fact.id]
        _result(fact, as_json, lambda _: views.facts([fact, *replaced]))


@app.command(epilog=_examples('ask "who approves refunds?"', 'ask "배포는 언제 해요?" --thread release --budget 1500'))
def ask(
    context: Context,
    question: str,
    thread: Annotated[str | None, Option(help="Carry on the conversation of this name.")] = None,
    teams: Teams = None,
    budget: Tokens = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Answer a question from the wiki, with citations."""
    with _memory(context, model) as memory:
        on_text = None if as_json else lambda piece: show(piece, end="")
        answer = memory.ask(question, thread, budget, teams=teams or None, on_text=on_text)
    if as_json:
        show_json(answer)
        return
    show()
    views.citations(answer)
    if answer.tokens and answer.citations and not answer.model:
        note(views.NO_MODEL.format("the answer is a quotation"))


@app.command(epilog=_examples("chat --team payments", "chat --thread trip --learn"))
def chat(
    context: Context,
    thread: Annotated[str, Option(help="The conversation to start or carry on.")] = "default",
    team: Team = None,
    learn: Annotated[
        bool | None, Option(help="Distil what you say into the wiki, not your personal memory. Default: wikimem.toml.")
    ] = None,
    budget: Tokens = None,
    model: Model = None,
) -> None:
    """Talk with the wiki. "Remember that…" or "…기억해 줘" saves a fact at once."""
    with _memory(context, model) as memory:
        conversation = memory.chat(thread, team=team, learn=learn, budget=budget)
        memory.refresh()
        if sys.stdin.isatty():
            note(f'Thread "{thread}". Ask, or say "remember that…". /quit or Ctrl-D ends the chat.')
        all_answered = converse(conversation)
        report = conversation.close()
    if report.pages:
        note(f"Kept {views.counted(report.added + report.confirmed, 'fact')} from this chat: {', '.join(report.pages)}")
    for refusal in report.refused:
        note(refusal)
    raise typer.Exit(0 if all_answered else 1)


@app.command(epilog=_examples('search "refund approval" --team payments --limit 5'))
def search(
    context: Context,
    question: str,
    limit: Annotated[int, Option(help="The most passages to list.")] = 10,
    teams: Teams = None,
    as_json: Json = False,
) -> None:
    """List the passages that best match, with their lines."""
    with _memory(context) as memory:
        _result(memory.search(question, limit, teams or None), as_json, views.hits)


@app.command(epilog=_examples("facts --team payments", "facts --outdated --json"))
def facts(
    context: Context,
    team: Annotated[str | None, Option(help="List only this team's.")] = None,
    outdated: Annotated[bool, Option("--outdated", help="List the replaced facts too.")] = False,
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """List the facts, with their ids."""
    with _memory(context) as memory:
        _result(memory.facts(team, outdated, personal=personal), as_json, views.facts)


@app.command(epilog=_examples("history payments/refunds.md", "history k3f9q2"))
def history(
    context: Context,
    target: Annotated[str, Argument(metavar="PAGE|FACT", help="A page's path, or a fact's id.")],
    personal: Personal = False,
    as_json: Json = False,
) -> None:
    """Show who changed a page or a fact, and when."""
    page = context.obj.folder / target
    with _memory(context) as memory:
        target = str(page.resolve()) if page.is_file() and not personal else target
        _result(memory.history(target, personal=personal), as_json, views.changes)


@app.command(epilog=_examples("index"))
def index(context: Context, as_json: Json = False) -> None:
    """Bring the index up to date now. Searches do so by themselves."""
    with _memory(context) as memory:
        _result(memory.refresh(), as_json, views.update)


@app.command(epilog=_examples("watch", "watch --poll"))
def watch(
    context: Context,
    poll: Annotated[bool, Option("--poll", help="Check every second, for mounts that send no file events.")] = False,
) -> None:
    """Keep the index current as pages change, until Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _memory(context) as memory, suppress(KeyboardInterrupt):
        for count, update in enumerate(memory.watch(poll=poll)):
            views.update(update)
            if not count:
                note("Watching for changes. Ctrl-C stops.")


@app.command(epilog=_examples("status", "status --json"))
def status(context: Context, as_json: Json = False) -> None:
    """Show the wiki's size, its models, pending input and unreadable files."""
    with _memory(context) as memory:
        _result(memory.status(), as_json, views.status)
