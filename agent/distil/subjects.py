"""Name a page after a subject that keeps coming up, where no common topic fits it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from ...indexer.terms import content_words
from .statements import statement

_WORTH_A_PAGE = 3
_SPEAKER = re.compile(r"^[^:]{1,30}: ")


class Subjects:
    """Counts what some statements are about."""

    def __init__(self, texts: Iterable[str], people: frozenset[str]) -> None:
        self._people = people
        self._counts = Counter(key for text in set(texts) for key in _subjects(text))

    def recurring(self, text: str) -> str | None:
        titles = {key: title for key, title in _subjects(text).items() if key.split()[0] not in self._people}
        key = max(titles, key=lambda key: (self._counts[key], len(key)), default=None)
        return titles[key] if key and self._counts[key] >= _WORTH_A_PAGE else None


@lru_cache(maxsize=20_000)
def _subjects(text: str) -> dict[str, str]:
    """Its opening noun, alone and with the noun that follows it: their stems, and as they were written."""
    said = statement(_SPEAKER.sub("", text))
    written: dict[str, str] = {}
    for word in re.findall(r"[^\W\d_][\w+#]*", text):
        for stem in content_words(word)[:1]:
            written.setdefault(stem, word if word.isascii() else stem)
    opening = said.cores[0][:2]
    phrases = [opening[:1], *([opening] if opening in said.qualifiers else [])]
    titles = {" ".join(p): " ".join(written[stem] for stem in p) for p in phrases if p and {*p} <= written.keys()}
    return {key: title[0].upper() + title[1:] for key, title in titles.items() if len(title) > 1}
