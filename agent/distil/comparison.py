"""Without a model: does a statement repeat a fact, overrule it, or perhaps conflict with it?

Retiring a true fact is the worst outcome, so whatever is unclear is at most a conflict, and both facts stay.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...indexer.terms import content_words
from . import cues
from .dates import unmarked
from .values import Value, split_values

SUBJECT_MARK = " › "  # between a note's heading and its line

_FILLER = frozenset(
    content_words(
        "reminder fyi btw heads note ok okay yes yep hey folks team everyone please still again go going out every "
        "next week month let make like put not new good per anything "
        "참고로 공지 다들 여러분 네 넵 다음 이번 주 달 매주 매월 "
        "매달 오전 오후 그냥 부탁 그렇게"
    )
)
_ENDS_PHRASE = re.compile(r"(?:\W|[는은인]데|[아어와해]서|니까|[으다하되]면|지만)$")
_BOUND = re.compile(r"\b(?:from|until|before|after|over|under|min(?:imum)?|max(?:imum)?)\b|부터|까지|이상|이하")


@dataclass(frozen=True)
class Statement:
    heading: str
    words: tuple[str, ...]  # what it is about, in order
    values: frozenset[Value]
    qualifiers: frozenset[tuple[str, str]]  # ("staging", "deploy")
    bounds: frozenset[str]
    is_change: bool
    is_negative: bool
    is_aside: bool  # an addition or a one-off, which leaves the standing rule true


@lru_cache(maxsize=20_000)
def statement(text: str, people: frozenset[str] = frozenset()) -> Statement:
    """Where the text says who owns something, the `people` that it names are its values."""
    heading, _, text = unmarked(text).rpartition(SUBJECT_MARK)
    values, rest = split_values(text)
    if cues.OWNERSHIP.search(text):
        names = "|".join([*map(re.escape, sorted(people, key=len, reverse=True)), "[가-힣]{2,3}(?=님)"])
        person = re.compile(rf"(?<!\w)({names})(?![a-z])[가-힣]*")
        values |= {Value("person", name) for name in person.findall(rest)}
        rest = _without(cues.OWNERSHIP, person.sub(" , ", rest))
    words: list[str] = []
    qualifiers, previous = set(), None
    for token in _without(cues.CHANGE, rest).split():
        stems = [stem for stem in content_words(token) if stem not in _FILLER]
        if previous and stems:
            qualifiers.add((previous, stems[0]))
        # Punctuation, a particle or a verb ending closes a phrase, so only a bare word qualifies the next.
        is_bare = stems and not _ENDS_PHRASE.search(token) and (token.isascii() or token == stems[-1])
        previous = stems[-1] if is_bare else None
        words += stems
    return Statement(
        heading,
        tuple(words),
        values,
        frozenset(qualifiers),
        frozenset(_BOUND.findall(text.lower())),
        is_change=bool(cues.CHANGE.search(text)),
        is_negative=bool(cues.NEGATION.search(text)),
        is_aside=bool(cues.ADDITION.search(text) or cues.EXCEPTION.search(text)),
    )


def first_names(speakers: set[str]) -> frozenset[str]:
    return frozenset(speaker.lower().split()[0] for speaker in speakers if len(speaker.strip()) > 1)


def same_words(one: str, other: str) -> bool:
    return one.casefold().rstrip(".!").split() == other.casefold().rstrip(".!").split()


def repeats(new_text: str, old_text: str) -> bool:
    """Whether the new text says nothing that the old one does not."""
    if same_words(new_text, old_text):
        return True
    new, old = statement(new_text), statement(old_text)
    # With no value to anchor them, small words ("from", "to", "before") may be the whole difference.
    if not new.values or new.is_aside or new.heading != old.heading:
        return False
    remaining = iter(old.words)
    in_order = all(word in remaining for word in new.words) and len(new.words) > len(old.words) / 2
    return in_order and (new.values, new.is_negative, new.bounds) == (old.values, old.is_negative, old.bounds)


class Comparison:
    """A newer statement against an older one. `similarity` is that of their vectors."""

    def __init__(self, new_text: str, old_text: str, similarity: float, people: frozenset[str] = frozenset()) -> None:
        self._new, self._old = new, old = statement(new_text, people), statement(old_text, people)
        self._substitutes = bool(cues.SUBSTITUTION.search(new_text))
        self._is_reminder = bool(cues.REMINDER.search(new_text)) and not new.is_change
        self._names_the_change = bool(cues.CHANGE.search(cues.FROM_NOW.sub("", new_text)))
        self._similarity = similarity
        self.shared = {word for word in new.words if _among(word, old.words)}
        self._overlap = min(1, len(self.shared) / max(1, min(len(set(new.words)), len(set(old.words)))))
        self._changed = {value.kind for value in new.values - old.values} & {value.kind for value in old.values}
        self.closeness = self._overlap + similarity

    @property
    def overrules(self) -> bool:
        new, old, shared = self._new, self._old, len(self.shared)
        # "Staging deploys" may or may not be the "deploys" of the older fact.
        if not self._may_be_one_subject or self._qualifies(new, old):
            return False
        if not new.is_change:
            one_value = len(new.values - old.values) == len(old.values - new.values) == 1
            same_frame = (set(new.words), new.is_negative, new.bounds) == (set(old.words), old.is_negative, old.bounds)
            # "Closed on 25 December" leaves "closed on 1 January" true, and a thing may have two owners.
            return one_value and same_frame and bool(self._changed - {"date", "person"})
        if self._changed and not self._names_the_change:
            # "Now" also introduces a new rule about an old subject, so here one side must add no words.
            return self._overlap == 1
        if self._changed:
            return self._overlap > 0.5 or self._share_a_phrase or (self._similarity >= 0.5 and shared > 1)
        says_more = shared < len(set(new.words)) or new.is_negative != old.is_negative
        is_close = shared > 1 and (self._overlap == 1 or (self._overlap >= 0.5 and self._similarity >= 0.6))
        return self._substitutes and not old.values and says_more and is_close

    @property
    def may_conflict(self) -> bool:
        if not self._may_be_one_subject or self._old.is_aside:
            return False
        if self._changed - {"date"}:
            is_near = len(self.shared) > 1 or self._overlap >= 0.5 or self._similarity >= 0.5
            return is_near or (self._new.is_change and self._similarity >= 0.3)
        return self._substitutes and not self._old.values and self._similarity >= 0.4

    @property
    def contradicts(self) -> bool:
        return self.overrules

    @property
    def reminds(self) -> bool:
        """Whether the newer one is put as a reminder, and gives the same subject the same values."""
        same_values = self._new.values and self._new.values == self._old.values
        return bool(self._is_reminder and same_values and self._share_a_phrase and self._may_be_one_subject)

    @property
    def _may_be_one_subject(self) -> bool:
        """Staging deploys are not prod deploys, and room 2 is not room 1."""
        new, old = self._new, self._old
        if not self.shared or new.is_aside or (new.heading and old.heading and new.heading != old.heading):
            return False
        numbers = [{word for word in side.words if word.isdigit()} for side in (new, old)]
        if all(numbers) and numbers[0] != numbers[1]:
            return False
        return not (self._qualifies(new, old) and self._qualifies(old, new))

    @property
    def _share_a_phrase(self) -> bool:
        return bool(self._new.qualifiers & self._old.qualifiers)

    def _qualifies(self, side: Statement, other: Statement) -> bool:
        """Whether one side narrows the first shared word with a word that the other does not have."""
        subject = next(word for word in self._new.words if word in self.shared)
        return any(word == subject and not _among(before, other.words) for before, word in side.qualifiers)


def _without(cue: re.Pattern[str], text: str) -> str:
    return re.sub("\0[가-힣]*", " , ", cue.sub("\0", text))


def _among(word: str, words: tuple[str, ...]) -> bool:
    """A short form counts: prod is production, and 배포 is 정기배포."""
    for other in words:
        short, long = sorted((word, other), key=len)
        if short == long or (len(short) > 3 and long.startswith(short)):
            return True
        if len(short) > 1 and not short.isascii() and short in long:
            return True
    return False
