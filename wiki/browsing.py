"""Teams and pages, for a person or an agent to look through."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from .errors import WikimemError
from .facts import Fact
from .names import name_keys, team_of
from .page import Page
from .store import Wiki
from .text import decode, shorten, tidy

_HEAD_LENGTH = 3000  # characters; a title is at the top, and parsing every page whole would take seconds


@dataclass(frozen=True)
class Team:
    name: str
    pages: int
    review: str
    restricted: bool = False
    members: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    learn_from: tuple[str, ...] = ()


@dataclass(frozen=True)
class PageInfo:
    path: str
    title: str
    team: str | None
    facts: int  # the current ones


@dataclass(frozen=True)
class PageText:
    path: str
    title: str
    text: str  # the whole file, so that a hit's lines count from its start
    facts: tuple[Fact, ...]  # outdated ones too
    lines: dict[str, int]  # where each fact starts, by its id


def teams(wiki: Wiki, hidden: frozenset[str]) -> list[Team]:
    """The folders that hold pages, and the teams that the settings name."""
    settings, paths = wiki.settings, sorted(wiki.listing().stamps)
    counts, folders = Counter(map(team_of, paths)), {team_of(path): _team(path) or "" for path in paths}
    named = {name: name_keys(name) for name in settings.teams if name_keys(name).isdisjoint(hidden)}
    taken = {key for keys in named.values() for key in keys}
    found = [Team(folders[key], count, settings.review) for key, count in counts.items() if key and key not in taken]
    for name, keys in named.items():
        own, count = settings.teams[name], sum(counts[key] for key in keys)
        lists = tuple(own.members), own.all_channels, tuple(own.learn_from)
        found.append(Team(name, count, settings.review_of(name), own.restricted, *lists))
    return sorted(found, key=lambda team: team.name.casefold())


def pages(wiki: Wiki, team: str | None) -> list[PageInfo]:
    keys = None if team is None else name_keys(team)
    facts = Counter(fact.path for fact in wiki.facts() if not fact.outdated)
    return [
        PageInfo(path, (_title if stamp else _title.__wrapped__)(wiki.root, path, stamp), _team(path), facts[path])
        for path, stamp in sorted(wiki.listing().stamps.items())
        if keys is None or team_of(path) in keys
    ]


def page(wiki: Wiki, name: str) -> PageText:
    """Only a listed page is read, so no name leads out of the wiki, to a hidden file or through a link."""
    listed, wanted = wiki.listing().stamps, tidy(name).removeprefix("./")
    path = name if name in listed else next((p for p in listed if tidy(p) in (wanted, f"{wanted}.md")), None)
    if path is None:
        raise no_such_page(name)
    text = decode(wiki.read(path), path)
    parsed = Page(path, text)
    lines = {entry.fact.id: entry.block.first for entry in parsed.entries}
    return PageText(path, parsed.title, text, tuple(entry.fact for entry in parsed.entries), lines)


def no_such_page(name: str) -> WikimemError:
    return WikimemError(f"There is no page `{shorten(name, 100)}`. Give a path as a search shows it.")


def _team(path: str) -> str | None:
    return path.partition("/")[0] if "/" in path else None


@lru_cache(maxsize=1 << 16)
def _title(root: Path, path: str, stamp: str) -> str:
    try:
        return Page(path, decode((root / path).read_bytes(), path)[:_HEAD_LENGTH]).title
    except (OSError, WikimemError):
        return PurePosixPath(path).stem  # `status` names it
