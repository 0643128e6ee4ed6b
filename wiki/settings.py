"""wikimem.toml: the settings that a team shares."""

import json
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import WikimemError, explaining_os_errors
from .names import name_keys
from .text import decode

FILE_NAME = "wikimem.toml"
FORMAT = 1

Mode = Literal["direct", "branch", "pr"]
# A user, a team or an address, and nothing that could start another rule in CODEOWNERS.
Owner = Annotated[str, Field(pattern=r"^(@[\w.-]+(/[\w.-]+)?|[\w.+-]+@[\w.-]+)$")]
Id = Annotated[str, Field(pattern=r"^\S(.*\S)?$")]


class Team(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    review: Mode | None = None
    owners: list[Owner] = []
    restricted: bool = False
    members: list[Id] = []
    channels: list[Id] = []
    learn_from: list[Id] = []

    @property
    def all_channels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.channels, *self.learn_from]))


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    format: int = FORMAT
    budget: int = Field(default=3000, gt=0)
    embedder: str = Field(default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1)
    reranker: str = Field(default="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", min_length=1)
    learn: bool = False
    ignore: list[str] = []
    review: Mode = "direct"
    teams: dict[Annotated[str, Field(pattern=r"\S")], Team] = {}
    base: str | None = Field(default=None, pattern=r"^\w[\w./+-]*$")
    sync_interval: int | None = Field(default=None, ge=0)

    def review_of(self, team: str | None) -> Mode:
        return next((own.review for own in self.teams_named(team) if own.review), self.review)

    def teams_named(self, team: str | None) -> list[Team]:
        """`team` is a team's name or its folder's."""
        keys = name_keys(team) if team else set()
        return [own for name, own in self.teams.items() if keys & name_keys(name)]

    @property
    def modes(self) -> set[Mode]:
        return {self.review, *(team.review for team in self.teams.values() if team.review)}


def mode_named(name: str) -> Mode:
    if name not in get_args(Mode):
        raise WikimemError(f"There is no review mode `{name}`. Choose direct, branch or pr.")
    return cast(Mode, name)


def with_review(data: bytes, mode: Mode) -> bytes:
    """The file with the wiki's review mode set, and every other line as it was."""
    text = decode(data, FILE_NAME)
    table = re.search(r"(?m)^[ \t]*\[+[^\n,]*\][ \t]*(#.*)?\r?$", text)
    top, tables = (text[: table.start()], text[table.start() :]) if table else (text, "")
    top, found = re.subn(r"""(?m)^([ \t]*review[ \t]*=[ \t]*)["']\w*["']""", rf'\1"{mode}"', top)
    if not found:
        comment = '# How facts get in: "direct" (committed at once), "branch" (proposals) or "pr" (pull requests).'
        added = f'\n\n{comment}\nreview = "{mode}"\n' + "\n" * bool(tables)
        top = top.rstrip() + (added.replace("\n", "\r\n") if "\r\n" in text else added)
    return (top + tables).encode()


def template(settings: Settings) -> str:
    return f"""\
# Settings for this wikimem wiki. Everyone who clones it shares them.
format = {FORMAT}

# The most tokens that any request to a chat model may hold.
budget = {settings.budget}

# A sentence-transformers model, by name or folder, or "openai:MODEL" on a server. A change rebuilds the index.
embedder = {json.dumps(settings.embedder, ensure_ascii=False)}

# Whether what you say in `wikimem chat` goes into this wiki (true) or your personal memory (false).
learn = {json.dumps(settings.learn)}

# Files and folders to leave out of search, such as ["templates", "drafts/*.md"].
ignore = []
"""


def load(root: Path) -> Settings:
    path = root / FILE_NAME
    with explaining_os_errors(f"read {path}"):
        return _parse(decode(path.read_bytes(), str(path)), path)


@lru_cache(maxsize=64)
def _parse(text: str, path: Path) -> Settings:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise WikimemError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise WikimemError(f"{path} has format {version}, and this wikimem reads up to {FORMAT}. Upgrade wikimem.")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        names = [part for part in first["loc"] if isinstance(part, str)]
        unknown = f"there is no such setting (there are: {', '.join((Team if names[1:] else Settings).model_fields)})"
        reason = unknown if first["type"] == "extra_forbidden" else first["msg"].lower()
        if first["type"] == "string_pattern_mismatch":
            wanted = {"owners": "@user, @org/team or an email address", "base": "a branch"}.get(names[-1], "a name")
            reason = f"{json.dumps(first['input'], ensure_ascii=False)} is not {wanted}"
        raise WikimemError(f"{path}, `{'.'.join(names)}`: {reason}. Mend or remove that line.") from None
