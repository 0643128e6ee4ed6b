"""Which page a fact belongs on: one that exists if it fits, or else a new one with an ordinary name."""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

from ...indexer.embedder import Embedder, Vectors
from ...indexer.terms import content_words
from ...wiki.cards import Roster, identities
from ...wiki.facts import Fact
from ...wiki.names import in_team, team_of
from ...wiki.store import Wiki
from ...wiki.text import is_korean, one_line
from . import policy
from .candidate import Candidate
from .statements import shared_words, statement
from .subjects import Subjects

_SAME_SUBJECT = 0.5
_WORD_BONUS = 0.2
_GENERAL = ("General", "일반")
_CODING_AGENTS_RULES = ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "skill.md")


@dataclass(frozen=True)
class Place:
    path: str
    title: str = ""


@dataclass(frozen=True)
class _Topic:
    english: str
    korean: str
    words: str


class Filer:
    """Files one team's facts for the length of one write."""

    def __init__(self, wiki: Wiki, folder: str, embedder: Embedder, reserved: Collection[str] = ()) -> None:
        """A card, or a `reserved` page, gets only the facts that name it as their topic."""
        self._wiki, self._folder, self._embedder = wiki, folder, embedder
        titles, stamps = {page.path: page.title for page in wiki.fact_pages()}, wiki.listing().stamps
        self.cards = Roster(each for each in identities(wiki.root, stamps) if each.team == team_of(folder))
        # A fact stays with its subject, where its correction will go too; a card only points there.
        self._unfit = {card.path for card in self.cards.identities} | set(reserved)
        self._unfit |= {path for path in stamps if is_instructions(path)}
        # Where there are no teams, a person's other pages may be their diary, and are not ours to add to.
        for path in stamps if folder else []:
            if PurePosixPath(path).parent == PurePosixPath(folder):
                titles.setdefault(path, PurePosixPath(path).stem)
        self._titles = {
            path: title
            for path, title in sorted(titles.items())
            if in_team(path, folder) and PurePosixPath(path).stem.lower() not in ("index", "log", "readme")
            if not path.endswith(policy.FILE_NAME)
        }

    @property
    def titles(self) -> list[str]:
        return list(self._titles.values())

    def place(
        self, candidate: Candidate, vector: Vectors, near: Sequence[tuple[Fact, float]], subjects: Subjects
    ) -> Place:
        """`near` holds the team's most similar facts, with their similarity.

        Words decide, and meaning chooses among what they allow: by vector alone, short sentences (Korean ones
        above all) are so alike that one page would draw everything.
        """
        heading, words = statement(candidate.text).heading, content_words(candidate.text)
        if candidate.topic and (candidate.as_typed or not self._instructs(candidate.topic)):
            kin = (fact for fact, _ in near if heading and statement(fact.text).heading == heading)
            same_subject = (
                next((fact for fact in kin if not is_instructions(fact.path)), None)
                if candidate.topic_is_hint
                else None
            )
            return Place(same_subject.path) if same_subject else self._titled(candidate.topic)
        # General is where a fact goes for want of a better page, so it draws nothing.
        filed = [(fact, score) for fact, score in near if not (self.is_general(fact.path) or fact.path in self._unfit)]
        shared = [(fact, len(shared_words(candidate.text, fact.text)), score) for fact, score in filed]
        same = (Place(fact.path) for fact, count, score in shared if count > 1 and score >= _SAME_SUBJECT)
        related = (Place(fact.path) for fact, count, score in shared if count > 1 or (count and score >= _SAME_SUBJECT))
        if found := self._named_in(words) or next(same, None):
            return found
        if topic := self._common_topic(candidate.text, words, vector):
            return self._in_either_language((topic.english, topic.korean), candidate.text)
        if (subject := subjects.recurring(candidate.text)) and not self._instructs(subject):
            return self._titled(subject)
        return next(related, None) or self._in_either_language(_GENERAL, candidate.text)

    def is_general(self, path: str) -> bool:
        return self._titles.get(path) in _GENERAL

    def _instructs(self, title: str) -> bool:
        """Whether the page of that name is one that a model takes its rules from. Only a person may choose it."""
        known = (path for path, other in self._titles.items() if other == one_line(title))
        return is_instructions(next(known, None) or self._wiki.topic_path(self._folder, title))

    def _in_either_language(self, names: tuple[str, str], text: str) -> Place:
        english, korean = names
        names = (korean, english) if is_korean(text) else names
        return self._titled(next((name for name in names if name in self._titles.values()), names[0]))

    def _titled(self, title: str) -> Place:
        title = one_line(title)
        known = (path for path, other in self._titles.items() if other == title)
        path = next(known, None) or self._wiki.topic_path(self._folder, title)
        self._titles.setdefault(path, title)
        return Place(path, title)

    def _named_in(self, words: list[str]) -> Place | None:
        """The page whose whole title the fact mentions. The earliest mention is the likeliest subject."""
        mentions = [
            (min(map(words.index, title_words)), -len(title_words), path)
            for path, title in self._titles.items()
            if path not in self._unfit and (title_words := content_words(title)) and set(title_words) <= set(words)
        ]
        return Place(min(mentions)[2]) if mentions else None

    def _common_topic(self, text: str, words: list[str], vector: Vectors) -> _Topic | None:
        pointed = {topic: weight for topic in _common_topics() if (weight := _pointing(topic, words, text))}
        if not pointed:
            return None
        meanings = self._embedder.passages([f"{topic.english}, {topic.korean}: {topic.words}" for topic in pointed])
        fits = dict(zip(pointed, meanings @ vector, strict=True))
        return max(pointed, key=lambda topic: fits[topic] + _WORD_BONUS * pointed[topic])


def is_instructions(path: str) -> bool:
    """In any letter case, since on macOS and Windows `claude.md` is `CLAUDE.md`."""
    return PurePosixPath(path).name.casefold() in (policy.FILE_NAME, *_CODING_AGENTS_RULES)


def _pointing(topic: _Topic, words: list[str], text: str) -> float:
    """How strongly the words point to the topic. Early ones count more, since a sentence opens on its subject."""
    english, korean = _pointers(topic)
    places = [at / len(words) for at, word in enumerate(dict.fromkeys(words)) if word in english]
    places += [text.find(pointer) / len(text) for pointer in korean if pointer in text]  # in compounds too
    return sum(2 - place for place in places)


@cache
def _pointers(topic: _Topic) -> tuple[set[str], list[str]]:
    english = [word for word in topic.words.split() if word.isascii()]
    return set(content_words(" ".join(english))), [word for word in topic.words.split() if not word.isascii()]


@cache
def _common_topics() -> list[_Topic]:
    text = (files(__package__) / "data" / "topics.toml").read_text(encoding="utf-8")
    return [_Topic(*row) for row in tomllib.loads(text)["topics"]]
