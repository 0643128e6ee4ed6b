"""Without a model: does a statement repeat a fact, or make it untrue? Retiring a true fact is the worst outcome."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...indexer.terms import content_words
from . import cues
from .values import Value, split_values

_FILLER = frozenset(
    content_words(
        "reminder fyi btw heads note ok okay yes yep hey folks team everyone please still again go going out every "
        "next week month let make like 참고로 공지 다들 여러분 네 넵 다음 이번 주 달 매주 매월 오전 오후 그냥"
    )
)


@dataclass(frozen=True)
class Statement:
    words: tuple[str, ...]  # what it is about, in order
    values: frozenset[Value]
    qualifiers: frozenset[tuple[str, str]]  # ("staging", "deploy")
    is_change: bool
    is_negative: bool
    is_aside: bool  # an addition or a one-off, which leaves the standing rule true


@lru_cache(maxsize=20_000)
def statement(text: str) -> Statement:
    values, rest = split_values(text)
    words: list[str] = []
    qualifiers = set()
    previous = None
    for token in re.sub(rf"(?i)(?:{cues.CHANGE.pattern.removeprefix('(?i)')})[가-힣]*", " , ", rest).split():
        stems = [stem for stem in content_words(token) if stem not in _FILLER]
        if previous and stems:
            qualifiers.add((previous, stems[0]))
        # Punctuation or a particle ends a phrase, so only a bare word qualifies the next.
        is_bare = stems and token[-1].isalnum() and (token.isascii() or token == stems[-1])
        previous = stems[-1] if is_bare else None
        words += stems
    is_aside = bool(cues.ADDITION.search(text) or cues.EXCEPTION.search(text))
    is_change, is_negative = bool(cues.CHANGE.search(text)), bool(cues.NEGATION.search(text))
    return Statement(tuple(words), values, frozenset(qualifiers), is_change, is_negative, is_aside)


def repeats(new_text: str, old_text: str) -> bool:
    """Whether the new text says nothing that the old one does not."""
    if _letters(new_text) == _letters(old_text):
        return True
    new, old = statement(new_text), statement(old_text)
    # With no value to anchor them, small words ("from", "to", "before") may be the whole difference.
    if not new.values or new.values != old.values or new.is_negative != old.is_negative or new.is_aside:
        return False
    remaining = iter(old.words)
    in_order = all(word in remaining for word in new.words)
    return in_order and len(new.words) > len(old.words) / 2 and _bounds(new_text) == _bounds(old_text)


def overrules(new_text: str, old_text: str, similarity: float) -> float:
    """How sure it is that the new text replaces the old; 0 where it does not, or where that is unclear."""
    new, old = statement(new_text), statement(old_text)
    shared = {word for word in new.words if _among(word, old.words)}
    if not shared or new.is_aside or _is_about_another(new, old, shared):
        return 0
    gained, lost = new.values - old.values, old.values - new.values
    changed_kinds = {value.kind for value in gained} & {value.kind for value in old.values}
    overlap = min(1, len(shared) / min(len(set(new.words)), len(set(old.words))))
    if not new.is_change:
        # "Closed on 25 December" leaves "closed on 1 January" true, so a date needs a word of change.
        same_frame = set(new.words) == set(old.words) and new.is_negative == old.is_negative
        one_value = len(gained) == len(lost) == 1 and changed_kinds - {"date"}
        return 1 + similarity if same_frame and one_value and _bounds(new_text) == _bounds(old_text) else 0
    if changed_kinds:
        names_old_value = bool(new.values & old.values)
        is_sure = overlap >= 0.5 or (similarity >= 0.5 and (len(shared) > 1 or names_old_value))
    else:
        says_more = len(shared) < len(set(new.words)) or new.is_negative != old.is_negative
        is_sure = not old.values and says_more and len(shared) > 1 and overlap >= 0.5 and similarity >= 0.6
    return overlap + similarity if is_sure else 0


def _is_about_another(new: Statement, old: Statement, shared: set[str]) -> bool:
    """ "Staging deploys" are not "prod deploys", and "room 2" is not "room 1"."""
    subject = next(word for word in new.words if word in shared)
    if any(word == subject and not _among(qualifier, old.words) for qualifier, word in new.qualifiers):
        return True
    numbers = [{word for word in side.words if word.isdigit()} for side in (new, old)]
    return all(numbers) and numbers[0] != numbers[1]


def _among(word: str, words: tuple[str, ...]) -> bool:
    """ "prod" is "production", and "배포" is "정기배포"."""
    for other in words:
        short, long = sorted((word, other), key=len)
        if short == long or (len(short) > 3 and long.startswith(short)):
            return True
        if len(short) > 1 and not short.isascii() and short in long:
            return True
    return False


def _bounds(text: str) -> set[str]:
    return set(re.findall(r"\b(?:from|until|by)\b|부터|까지", text.lower()))


def _letters(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")
