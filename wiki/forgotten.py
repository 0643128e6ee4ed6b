"""Markers that keep a forgotten fact from coming back, and hold nothing but hashes.

A marker is an empty file, so no two branches can disagree on its content. Its name is the hash of the fact's
sentence and the hash of one clause of a message that the fact rested on. The clause is what knows a fact again when
a model words it differently, and what leaves the message's other facts alone.

Markers outlive versions of wikimem. So the splitting and folding that they depend on is here, shared with nothing.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .facts import Fact, Source
from .text import digest

FOLDER = ".forgotten/"
GAP = "[…]"

_NOT_AMID_SPACES = r"(?!(?<=\s)\s)"  # or a long run of them would be read again from each
_SENTENCE_BREAK = re.compile(rf"{_NOT_AMID_SPACES}(?:(?<=[.!?;])\s+|(?<=[。？！])\s*|\s*\n\s*|\s*\[…\]\s*|\s+›\s+)")
_CLAUSE_BREAK = re.compile(rf"{_NOT_AMID_SPACES}(?:,?\s+(?:and|but|그리고)\s+|,\s+|(?<=[고며])\s+|\s+[-–—]\s+)")
_HANGUL = re.compile("[가-힣]+")
_FILLERS = {"the", "and", "but", "are", "for", "was", "has", "our", "with", "that", "this"}

Span = tuple[int, int]


class Markers:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)  # by the sentence's hash
        self._clauses = Counter[str]()
        for name in names:
            sentence, _, clause = name.partition("-")
            self._names[sentence].append(name)
            self._clauses[clause] += 1

    def cover(self, text: str, sources: Sequence[Source]) -> bool:
        if not self._names:
            return False
        if any(key in self._names for key in _sentence_keys(text)):
            return True
        for source in sources:
            marked = self._marked(source)
            # Where no word is shared, as in a translation, it is the forgotten fact if the message held no other.
            if marked and (set(marked) & set(said) if (said := _said_by(text, source)) else marked == _clauses(source)):
                return True
        return False

    def lift(self, text: str) -> list[str]:
        """Drop the markers of this sentence, and give their paths."""
        names = [name for key in _sentence_keys(text) for name in self._names.pop(key, [])]
        self._clauses.subtract(name.partition("-")[2] for name in names)
        return [FOLDER + name for name in names]

    def scrub(self, source: Source) -> Source:
        """The source without its forgotten clauses, which would otherwise live on in another fact's quotation."""
        quote = source.quote
        for start, end in reversed(self._marked(source) if self._names else []):
            quote = quote[:start] + GAP + quote[end:]
        return replace(source, quote=quote) if quote != source.quote else source

    def _marked(self, source: Source) -> list[Span]:
        return [span for span in _clauses(source) if self._clauses[_clause_key(source, span)] > 0]


def marker_names(fact: Fact, others: Sequence[Fact]) -> list[str]:
    """`others` are the facts that stay."""
    clauses = []
    for source in fact.sources:
        spans = _said_by(fact.text, source)
        if not spans:  # a bare "yes", or another language: whatever no other fact accounts for
            siblings = (other for other in others if source in other.sources)
            spans = sorted(set(_clauses(source)).difference(*(_said_by(other.text, source) for other in siblings)))
        clauses += [(source.quote[slice(*span)], _clause_key(source, span)) for span in spans]
    # A question may have other answers.
    keys = {key for words, key in clauses if not words.endswith(("?", "？"))} or {key for _, key in clauses}
    sentence = _sentence_keys(fact.text)[0]
    return [f"{sentence}-{key}" for key in sorted(keys)] or [sentence]


def folded(text: str) -> str:
    """The words without case, spacing or punctuation. "C#" and "5%" keep theirs."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join("".join(" " if unicodedata.category(c)[0] == "P" and c not in "#%" else c for c in text).split())


def _sentence_keys(text: str) -> list[str]:
    """Of the whole text first, then of each sentence in it."""
    return [digest("sentence", folded(part) or part)[:20] for part in (text, *_SENTENCE_BREAK.split(text))]


def _clause_key(source: Source, span: Span) -> str:
    # Not the origin or the time: clones name one export differently, and read a time with no zone as local.
    return digest("clause", source.message, source.speaker, folded(source.quote[slice(*span)]))[:20]


def _said_by(text: str, source: Source) -> list[Span]:
    """The clauses of a message that a fact retells, judged by the words that tell each from the others."""
    wording, terms = _terms(text), {span: _terms(source.quote[slice(*span)]) for span in _clauses(source)}
    uses = Counter(term for some in terms.values() for term in some)
    telling = {span: {term for term in some if uses[term] == 1} or some for span, some in terms.items() if some}
    shares = {span: len(some & wording) / len(some) for span, some in telling.items()}
    enough = min(0.5, max(shares.values(), default=0))
    return [span for span, share in shares.items() if share and share >= enough]


def _terms(text: str) -> set[str]:
    """Stems of a kind: the first letters of a word, and pairs of Hangul syllables."""
    text = folded(text)
    words = (word for word in _HANGUL.sub(" ", text).split() if word not in _FILLERS)
    pairs = {run[at : at + 2] for run in _HANGUL.findall(text) for at in range(max(1, len(run) - 1))}
    return pairs | {word[:5] if word.isalpha() else word for word in words if len(word) > 2 or not word.isalpha()}


def _clauses(source: Source) -> list[Span]:
    quote, clauses = source.quote, list[Span]()
    # Breaks are sought in the whole text, since a gap takes the spaces that the "and" beside it is known by.
    stops, joints = ([cut.span() for cut in breaks.finditer(quote)] for breaks in (_SENTENCE_BREAK, _CLAUSE_BREAK))
    for sentence in _between(stops, quote, (0, len(quote))):
        first = len(clauses)
        for start, end in _between(joints, quote, sentence):
            joins = len(clauses) > first and _is_fragment(quote[slice(*clauses[-1])])
            clauses.append((clauses.pop()[0] if joins else start, end))
        if len(clauses) > first + 1 and _is_fragment(quote[slice(*clauses[-1])]):
            clauses[-2:] = [(clauses[-2][0], clauses[-1][1])]
    return clauses


def _is_fragment(words: str) -> bool:
    return len(words.split()) < (2 if _HANGUL.search(words) else 3)


def _between(breaks: list[Span], text: str, span: Span) -> list[Span]:
    first = bisect_right(breaks, span[0], key=lambda cut: cut[1])
    cuts = breaks[first : bisect_left(breaks, span[1], key=lambda cut: cut[0])]
    starts, ends = [span[0], *(end for _, end in cuts)], [*(start for start, _ in cuts), span[1]]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if folded(text[start:end])]
