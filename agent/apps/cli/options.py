"""Options that several commands take."""

from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Team = Annotated[str | None, Option(help="The team, which is a folder of the wiki. Leave it out for the root.")]
Teams = Annotated[list[str] | None, Option("--team", help="Look only in this team. May be repeated.")]
Model = Annotated[str | None, Option(help="The chat model, at OPENAI_BASE_URL. Default: WIKIMEM_MODEL, or none.")]
Tokens = Annotated[int | None, Option(help="The most tokens in a request. Default: `budget` in wikimem.toml.")]
Folders = Annotated[list[str] | None, Option("--folder", help="Look only under this folder. May be repeated.")]
Tags = Annotated[list[str] | None, Option("--tag", help="Look only in pages with this tag. May be repeated.")]
Since = Annotated[str | None, Option(metavar="DATE", help="Only what is dated this day or later, as 2026-04-02.")]
Until = Annotated[str | None, Option(metavar="DATE", help="Only what is dated this day or earlier.")]
AsOf = Annotated[str | None, Option(metavar="DATE", help="Use the facts as they stood at the end of that day.")]
Rerank = Annotated[bool, Option("--rerank", help="Reorder the best passages with a cross-encoder: slower, better.")]
History = Annotated[
    str, Option(metavar="MODE", help="What a request holds of earlier turns: buffer, window, tokens or summary.")
]
Window = Annotated[int | None, Option("-k", metavar="TURNS", help="The size of `--history window`. Default: 5.")]
HistoryTokens = Annotated[
    int | None, Option(help="The most tokens for the summary and recent turns, with `--history tokens` or `summary`.")
]
Personal = Annotated[bool, Option("--personal", help="Use your personal memory, not the wiki.")]
