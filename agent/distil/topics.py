"""Which page a fact belongs on: one that exists if it fits, or else a new one with an ordinary name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

from ...indexer.embedder import Embedder, Vectors
from ...indexer.terms import content_words
from ...wiki.facts import Fact
from ...wiki.store import Wiki
from ...wiki.text import is_korean, one_line
from .candidate import Candidate

_SAME_SUBJECT = 0.7
_RELATED = 0.45
_TOPIC_FITS = 0.35
_WORD_BONUS = 0.2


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

    def __init__(self, wiki: Wiki, folder: str, embedder: Embedder) -> None:
        self._wiki, self._folder, self._embedder = wiki, folder, embedder
        titles = {page.path: page.title for page in wiki.fact_pages()}
        # Where there are no teams, the other pages may be a person's diary, and are not ours to add to.
        paths = [path for path in wiki.listing().stamps if path.startswith(folder)] if folder else titles
        self._titles = {
            path: titles.get(path, PurePosixPath(path).stem)
            for path in sorted(paths)
            if path in titles or "/" not in path.removeprefix(folder)
            if path.startswith(folder) and (folder or "/" not in path)
            if PurePosixPath(path).stem.lower() not in ("index", "log", "readme")
        }

    @property
    def titles(self) -> list[str]:
        return list(self._titles.values())

    def place(self, candidate: Candidate, vector: Vectors, nearest: tuple[Fact, float] | None) -> Place:
        """`nearest` is the team's most similar fact, with its similarity."""
        words = content_words(candidate.text)
        similar, similarity = (Place(nearest[0].path), nearest[1]) if nearest else (None, 0.0)
        if candidate.topic and not (candidate.topic_is_hint and similarity >= _SAME_SUBJECT):
            return self._titled(candidate.topic)
        if not candidate.topic and (named := self._named_in(words)):
            return named
        if similar and similarity >= _SAME_SUBJECT:
            return similar
        topic, fit = self._common_topic(words, vector)
        if similar and fit < _TOPIC_FITS and similarity >= _RELATED:
            return similar
        names = (topic.english, topic.korean) if fit >= _TOPIC_FITS else ("General", "일반")
        names = names[::-1] if is_korean(candidate.text) else names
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
            if (title_words := content_words(title)) and set(title_words) <= set(words)
        ]
        return Place(min(mentions)[2]) if mentions else None

    def _common_topic(self, words: list[str], vector: Vectors) -> tuple[_Topic, float]:
        topics = _common_topics()
        meanings = self._embedder.passages([f"{topic.english}, {topic.korean}: {topic.words}" for topic in topics])
        fits = [
            float(meaning @ vector) + _WORD_BONUS * min(2, _pointers(topic, words))
            for topic, meaning in zip(topics, meanings, strict=True)
        ]
        return max(zip(topics, fits, strict=True), key=lambda pair: pair[1])


def _pointers(topic: _Topic, words: list[str]) -> int:
    """How many of the words point to the topic. A Korean noun may be part of a compound."""
    return sum(
        any(word == pointer or (not pointer.isascii() and pointer in word) for pointer in _stems(topic))
        for word in set(words)
    )


@cache
def _stems(topic: _Topic) -> list[str]:
    return content_words(topic.words)


@cache
def _common_topics() -> list[_Topic]:
    text = (files(__package__) / "data" / "topics.toml").read_text(encoding="utf-8")
    return [_Topic(*row) for row in tomllib.loads(text)["topics"]]
