"""A card's page: the name, kind and aliases of a person, project or system, and finding those names in text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, cast, get_args

import yaml

from .editing import add_related, editable_text, encoded_like, new_page, require_sound_front_matter
from .errors import WikimemError
from .layout import Layout
from .names import team_of
from .page import Page
from .references import Reference
from .text import decode, one_line

Kind = Literal["person", "project", "system"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_HEAD_BYTES = 4096
_MAY_BE_CARD = re.compile(rf"""(?im)^(?:card|type):\s*["']?(?:{"|".join(KINDS)})""".encode())
_QUALIFIED = re.compile(r"(?P<name>.+?) ?\((?P<qualifier>[^()]+)\)")
# What may follow a name in Korean without making it another word: a title, and then particles.
_KOREAN_ENDING = re.compile(
    r"(?:님|씨|이)?(?:은|는|이|가|을|를|의|도|만|와|과|랑|하고|에게|한테|께서?|에서?|으?로|부터|까지|보다|처럼|라고|란"
    r"|입니다|이?에요|예요|야|였\w*|인데|이고|이며){0,3}(?!\w)"
)
_LONGER_NAME = re.compile(r" [A-Z][a-z]+\b")


@dataclass(frozen=True)
class Identity:
    title: str  # may end in what tells it from a namesake: "Jihoon (design)"
    kind: Kind
    team: str  # its key; at the root it is empty, and the card is for every team
    aliases: tuple[str, ...] = ()
    path: str | None = None  # of its page, if it has one

    @cached_property
    def name(self) -> str:
        return found["name"] if (found := _QUALIFIED.fullmatch(self.title)) else self.title

    @cached_property
    def qualifier(self) -> str:
        return found["qualifier"] if (found := _QUALIFIED.fullmatch(self.title)) else ""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.title, self.name, *self.aliases]))


class Roster:
    """Finds who and what a text names. The longest name wins, so "Alex Kim" is not also "Alex"."""

    def __init__(self, identities: Iterable[Identity]) -> None:
        self.identities = list(identities)
        self._bearers: dict[str, list[Identity]] = {}
        for identity in self.identities:
            for name in {name.lower() for name in identity.names}:
                self._bearers.setdefault(name, []).append(identity)
        self._lengths = sorted({len(name) for name in self._bearers}, reverse=True)

    def called(self, name: str) -> list[Identity]:
        return self._bearers.get(one_line(name).lower(), [])

    def mentions(self, text: str, *, any_case: bool = False) -> list[tuple[slice, list[Identity]]]:
        """Each name in the text, with all who bear it. Without `any_case`, "will" is not Will."""
        found, end = [], 0
        for start in (word.start() for word in re.finditer(r"(?<!\w)\S", text)):
            for length in self._lengths if start >= end else []:
                said, rest = text[start : start + length], text[start + length : start + length + 24]
                bearers = self._bearers.get(said.lower(), []) if len(said) == length else []
                if bearers := [each for each in bearers if _is_meant(each, said, rest, any_case)]:
                    end = start + length
                    found.append((slice(start, end), bearers))
                    break
        return found

    def named_by(self, text: str, path: str) -> tuple[set[Identity], set[Identity]]:
        """Whom a fact on this page surely names, and the namesakes between whom it leaves a doubt."""
        sure, unsure, team = set[Identity](), set[Identity](), team_of(path)
        for _, bearers in self.mentions(text):
            near = [each for each in bearers if each.team == team] or [each for each in bearers if not each.team]
            meant = [each for each in near if each.path == path] or likeliest(near, f"{text} {path}")
            (sure if len(meant) == 1 else unsure).update(meant)
        return sure, unsure - sure


def likeliest(namesakes: Sequence[Identity], text: str) -> list[Identity]:
    """Those whose qualifier the text holds, or else all."""
    told = (each for each in namesakes if each.qualifier)
    return [each for each in told if re.search(rf"(?i)(?<!\w){re.escape(each.qualifier)}", text)] or list(namesakes)


def kind_named(name: str) -> Kind:
    if name.lower() not in KINDS:
        raise WikimemError(f"There is no kind of card `{name}`. Choose person, project or system.")
    return cast(Kind, name.lower())


def identity_of(page: Page) -> Identity | None:
    """A vault's own notes with `type: person` count too."""
    kind = (page.front_matter.get("card") or page.front_matter.get("type") or "").lower()
    aliases = tuple(filter(None, map(one_line, page.front_matter.get("aliases", "").split(","))))
    return Identity(page.title, kind_named(kind), team_of(page.path), aliases, page.path) if kind in KINDS else None


def identities(root: Path, stamps: dict[str, str]) -> list[Identity]:
    found = ((_read if stamp else _read.__wrapped__)(root, path, stamp) for path, stamp in sorted(stamps.items()))
    return list(filter(None, found))


def as_card(path: str, data: bytes | None, identity: Identity, related: Sequence[Reference]) -> bytes:
    """The page with its kind and aliases set, and links to where its facts stand. Every other line stays."""
    data = data or new_page(identity.title).encode()
    page = Page(path, editable_text(path, data))
    require_sound_front_matter(page)
    layout = Layout(page)
    add_related(layout, related)
    text, old = layout.text(), identity_of(page)
    if not old or old.kind != identity.kind:
        text = _with_key(text, "card", identity.kind, has_header=bool(page.front_matter))
    if identity.aliases != (old.aliases if old else ()):
        text = _with_key(text, "aliases", list(identity.aliases), has_header=True)
    return encoded_like(data, text)


def _with_key(text: str, key: str, value: object, *, has_header: bool) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    entry = yaml.safe_dump({key: value}, allow_unicode=True, width=10_000).replace("\n", newline)
    if not has_header:
        return f"---{newline}{entry}---{newline}{text}"
    end = next(re.finditer(r"(?m)(?<=\n)(?:---|\.\.\.)[ \t]*\r?$", text)).start()
    header, count = re.subn(rf"(?m)^{key}:.*\n(?:[ \t-].*\n)*", lambda _: entry, text[:end])
    return header + entry * (not count) + text[end:]


def _is_meant(identity: Identity, said: str, rest: str, any_case: bool) -> bool:
    if not _KOREAN_ENDING.match(rest):
        return False
    if identity.kind != "person":
        return True
    is_part_of_another = " " not in said and said.isascii() and _LONGER_NAME.match(rest)
    return not is_part_of_another and (any_case or said in identity.names or not said[0].islower())


@lru_cache(maxsize=1 << 16)
def _read(root: Path, path: str, stamp: str) -> Identity | None:
    try:
        with (root / path).open("rb") as file:
            if not _MAY_BE_CARD.search(head := file.read(_HEAD_BYTES)):
                return None
            return identity_of(Page(path, decode(head + file.read(), path)))
    except (OSError, WikimemError):
        return None  # `status` names it
