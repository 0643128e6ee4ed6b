"""The fact or the page that a person names on the command line."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from ..errors import WikimemError
from ..facts import Fact
from ..files import is_page
from ..forgotten import folded
from ..links import without_suffix
from ..names import name_key, name_keys, safe_name
from ..store import Wiki
from ..text import decode, one_line, shorten

_MOST_LISTED = 5


def find_fact(facts: Sequence[Fact], name: str) -> Fact:
    """By its id or its whole sentence. Part of a sentence is too loose to act on, and gets suggestions."""
    fact_id, words = re.sub(r"^\[?\^|\]$", "", name.strip()).lower(), folded(name)
    same = {fact.id: fact for fact in facts if fact.id == fact_id} or {
        fact.id: fact for fact in facts if words and folded(fact.text) == words
    }
    if len(same) == 1:
        return next(iter(same.values()))
    alike = list(same.values()) or [fact for fact in facts if words and words in folded(fact.text)]
    listed = "; ".join(f"{fact.id} ({fact.path}: {shorten(fact.text, 60)})" for fact in alike[:_MOST_LISTED])
    remedy = f"Give an id: {listed}" if alike else "`wikimem facts` lists the ids."
    raise WikimemError(f"{'Several facts read' if same else 'There is no fact'} `{shorten(name, 60)}`. {remedy}")


def find_page(wiki: Wiki, name: str, near: str | None = None) -> str:
    """By its path, or by its name or title: in the folder `near` first, then anywhere."""
    found = _by_path(wiki, name) if "/" in name or is_page(name) else []
    found = found or _by_name(wiki, name)
    found = [path for path in found if folder_of(path) == near] or found
    if len(found) > 1:
        raise WikimemError(f"`{name}` could be {' or '.join(found[:_MOST_LISTED])}. Give the path.")
    if not found:
        raise WikimemError(f"This wiki has no page `{name}`. Give a topic's name, or a path such as team/topic.md.")
    return found[0]


def find_place(wiki: Wiki, name: str, folder: str) -> tuple[str, str]:
    """The path and title of a page that need not exist yet. A bare name stays in `folder`, and so in its team."""
    name = one_line(name)
    if found := ("/" in name or is_page(name)) and _by_path(wiki, name):
        return found[0], PurePosixPath(found[0]).stem
    if found := [path for path in _by_name(wiki, name) if folder_of(path) == folder]:
        return found[0], name
    parent, slash, last = name.rpartition("/")
    folders = {name_key(folder_of(path)): folder_of(path) for path in wiki.listing().stamps}
    if slash and (known := folders.get(name_key(f"{parent.removeprefix('./').removesuffix('.')}/").lstrip("/"))):
        folder, name = known, last
    elif parent == "." or (slash and not parent):
        folder, name = "", last
    elif slash and is_page(name):  # "CI/CD" is a topic, and "design/tokens.md" a page of a new team
        folder, name = "".join(f"{safe_name(part)}/" for part in parent.split("/")), last
    return wiki.topic_path(folder, without_suffix(name)), without_suffix(name)


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def pages_where(wiki: Wiki, is_concerned: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    """The path and text of each page whose text passes the test. Reading a page costs far less than parsing it."""
    for path in sorted(wiki.listing().stamps):
        try:
            text = decode(wiki.read(path), path)
        except WikimemError:
            continue  # `check` names it
        if is_concerned(text):
            yield path, text


def _by_path(wiki: Wiki, name: str) -> list[str]:
    name = name.removeprefix(f"{wiki.root.as_posix()}/").removeprefix("./").lstrip("/")
    paths = sorted(wiki.listing().stamps)
    alike = [path for path in paths if name_key(name) in (name_key(path), name_key(without_suffix(path)))]
    return [name] if name in paths else alike


def _by_name(wiki: Wiki, name: str) -> list[str]:
    keys = name_keys(without_suffix(name))
    titled = {page.path for page in wiki.fact_pages() if name_key(page.title) == name_key(name)}
    return sorted(titled | {path for path in wiki.listing().stamps if name_key(PurePosixPath(path).stem) in keys})
