"""A sentence taken apart for comparing: what it is about, and what it says of that."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...indexer.terms import content_words
from ...wiki.text import sentences
from . import cues
from .dates import unmarked
from .labels import labelled
from .values import Value, split_names, split_values

SUBJECT_MARK = " › "  # between a note's heading and its line

_FILLER = frozenset(
    content_words(
        "reminder fyi btw heads note ok okay yes yep hey folks team everyone please still again go going out every "
        "next week month let make like put not new good per anything "
        "참고로 공지 다들 여러분 네 넵 다음 이번 주 달 매주 매월 "
        "매달 오전 오후 그냥 부탁 그렇게"
    )
)
# They tie a subject to its value, and any of them would do.
_LIGHT = frozenset(
    content_words(
        "need get run start keep kept use spend give come leave must want ask each only happen live land last take "
        "long within after before anything everyone max maximum limit cap standing default one own about goes stay "
        "today agreed 오늘 완료 "
        "최대 최소 기준 매일 기간 시간 이상 이내 이하 초과 안 다시 연 쪽 총 건 담당 엔"
    )
)
_KOREAN_VERB = re.compile(
    r"^(?:이?(?:고|라|니까|에요|예요|요)|입니다|부터라?)\W*$|(?:[어아해세돼게]요|니다|시면|으면|[하되]면|[어아해셔]서|[는은]데)\W*$"
)
_NOUN_AS_VERB = re.compile(r"[가-힣]{2,}(?:[합됩입]니다|[해돼]요|이에요|예요)")  # "입금됩니다" is about 입금
_LONGEST_WORD = 20
_ENDS_PHRASE = re.compile(r"(?:\W|[는은인]데|[아어와해]서|니까|[으다하되]면|지만)$")
_CLAUSE_END = re.compile(
    r"[,;:] | (?:so|because|bc|since|but|which|or) |(?<=니까) |(?<=[는은인던]데) |(?<=[라어아해여셔]서) "
    r"|(?<=[이요하]고) |(?<=때문에) |(?<=이라) |(?<=참고로) "
)
_BOUND = re.compile(r"\b(?:from|until|before|after|over|under|min(?:imum)?|max(?:imum)?)\b|부터|까지|이상|이하")


@dataclass(frozen=True)
class Statement:
    heading: str
    words: tuple[str, ...]  # what it is about, in order
    values: frozenset[Value]
    qualifiers: frozenset[tuple[str, str]]  # ("staging", "deploy")
    bounds: frozenset[str]
    is_change: bool
    names_a_change: bool  # with more than a "now"
    substitutes: bool  # puts one thing in another's place
    is_reminder: bool
    is_special_case: bool
    is_negative: bool
    is_aside: bool  # an addition or a one-off, which leaves the standing rule true
    names: frozenset[Value]  # the people, firms, tools and places that it gives as the answer to something
    cores: tuple[tuple[str, ...], ...]  # the subject words of each clause that may be the point, amid chatter


@lru_cache(maxsize=20_000)
def statement(text: str, people: frozenset[str] = frozenset()) -> Statement:
    """Where the text says who owns something, the `people` that it names are its values."""
    heading, _, text = unmarked(text).rpartition(SUBJECT_MARK)
    speaker, colon, said = text.partition(": ")
    if colon and speaker.lower().partition(" ")[0] in people and not cues.OWNERSHIP.search(said):
        text = said  # who said it is not what it is about
    values, rest = split_values(text)
    names = split_names(text, people)[0]
    if cues.OWNERSHIP.search(text):
        known = "|".join([*map(re.escape, sorted(people, key=len, reverse=True)), "[가-힣]{2,3}(?=님)"])
        person = re.compile(rf"(?<!\w)({known})(?![a-z])[가-힣]*")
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
        names_a_change=bool(cues.CHANGE.search(cues.FROM_NOW.sub("", text))),
        substitutes=bool(cues.SUBSTITUTION.search(text)),
        is_reminder=bool(cues.REMINDER.search(text)) and not cues.CHANGE.search(text),
        is_special_case=bool(cues.SPECIAL_CASE.search(text)),
        is_negative=bool(cues.NEGATION.search(text)),
        is_aside=bool(cues.ADDITION.search(text) or cues.EXCEPTION.search(text)),
        names=names,
        cores=_cores(text, people) or (tuple(words),),
    )


def _cores(text: str, people: frozenset[str]) -> tuple[tuple[str, ...], ...]:
    clauses = [clause for sentence in sentences(text.replace("? — ", " ")) for clause in _CLAUSE_END.split(sentence)]
    valued = [clause for clause in clauses if split_values(clause)[0]]
    # A name often stands in the clause next to its subject, so with no value any clause may be the one.
    cores = (_nouns(clause) for clause in valued or (split_names(clause, people)[1] for clause in clauses))
    return tuple(filter(None, cores))


def _nouns(clause: str) -> tuple[str, ...]:
    rest = _without(cues.OWNERSHIP, _without(cues.CHANGE, split_values(clause)[1]))
    words = content_words(
        " ".join(token for token in rest.split() if _NOUN_AS_VERB.match(token) or not _KOREAN_VERB.search(token))
    )
    return tuple(word for word in words if word not in _FILLER and word not in _LIGHT and not word.isdigit())


def shared_words(one: str, other: str) -> set[str]:
    theirs = statement(other).words
    return {word for word in statement(one).words if word not in _LIGHT and among(word, theirs)}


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
    if labelled(new_text).own(labelled(old_text)):
        return False
    remaining = iter(old.words)
    in_order = all(word in remaining for word in new.words) and len(new.words) > len(old.words) / 2
    return in_order and (new.values, new.is_negative, new.bounds) == (old.values, old.is_negative, old.bounds)


def _without(cue: re.Pattern[str], text: str) -> str:
    return re.sub("\0[가-힣]*", " , ", cue.sub("\0", text))


def among(word: str, words: tuple[str, ...]) -> bool:
    """A short form counts: prod is production, and 배포 is 정기배포."""
    return word in _short_forms(words) or not _short_forms((word,)).isdisjoint(words)


@lru_cache(maxsize=50_000)
def _short_forms(words: tuple[str, ...]) -> frozenset[str]:
    starts = (word[:end] for word in words for end in range(4, min(len(word), _LONGEST_WORD)))
    syllabic = (word[:_LONGEST_WORD] for word in words if not word.isascii())
    parts = (word[at:end] for word in syllabic for at in range(len(word)) for end in range(at + 2, len(word) + 1))
    return frozenset([*words, *starts, *(part for part in parts if not part.isascii())])
