"""The command's root, and what every command does. WikiMemory is imported on use, so that `--help` is quick."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from typer import Context, Option

from .options import Model
from .terminal import ProgressBar, show, show_json

if TYPE_CHECKING:
    from .... import WikiMemory

T = TypeVar("T")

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


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  wikimem {command}" for command in commands)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"wikimem {version('wikimem')}")
        raise typer.Exit


@contextmanager
def opened(context: Context, model: str | None = None) -> Iterator["WikiMemory"]:
    from ....wiki.store import find_root
    from ...memory import WikiMemory

    given: Globals = context.obj
    model = given.model if model is None else model
    with closing(ProgressBar()) as bar, WikiMemory(find_root(given.folder), given.user, model=model, progress=bar) as m:
        yield m


def result(value: T, as_json: bool, view: Callable[[T], None]) -> None:
    (show_json if as_json else view)(value)


@app.callback(
    epilog=examples("init team-wiki", "-C team-wiki ingest chat.jsonl", '-C team-wiki ask "who owns billing?"')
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
