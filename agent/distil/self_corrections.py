"""Corrections that people make about themselves. The distiller's rules are for a team's dates, numbers and owners."""

import re
from collections.abc import Iterable
from itertools import takewhile

from ...indexer.terms import content_words
from ...wiki.facts import Fact
from . import cues
from .dates import unmarked
from .values import split_values

_OPENER = re.compile(r"(?i)^(?:(?:actually|btw|by the way|correction|update|oh|사실|아|참고로)[,:]? )+")
_PLACE = r"(?-i:[A-Z])[\w'-]*(?: (?-i:[A-Z])[\w'-]*)*"
_WHEN = r"(?: now| these days| recently| yesterday| last \w+)?"
_ME = r"(?:(?:저는|나는|전|난|저|나) )?(?:(?:이제|지금은?|요즘은?|최근에?|지난 ?[주달]에?) )?"
_FEW_WORDS = r"(?:(?!and |but |or )[\w'-]+ ?){1,4}"
# What a person has only one of. A whole sentence must match, so that nothing else is replaced with it.
_ONE_OF = {
    "home": rf"I(?:'ve|'m| have| am)?(?: now| just| recently| currently)? (?:liv(?:e|ing) in|moved to) {_PLACE}{_WHEN}"
    rf"|{_ME}[가-힣]+(?:에서? (?:살아요?|살고 있[가-힣]+|삽니다)|로 이사 ?[했왔갔][가-힣]+)",
    "name": rf"my name is {_PLACE}{_WHEN}|[제내] 이름은 [가-힣]+",
    "favourite": rf"my favou?rite (\w+(?: \w+)?) is {_FEW_WORDS}"
    rf"|(?:[제내]가 )?{_ME}(?:가장|제일) 좋아하는 ([가-힣]+)[은는] (?:이제 )?[가-힣]+",
}
_DENIAL = re.compile(
    r"(?i)\b(?:no longer|any ?more|not|(?:do|does)n['’]t|now|I(?:['’]m)?|am|do)\b"
    r"|(?<![가-힣])(?:안|이제는?|더 이상|저는|나는)(?![가-힣])|지 않\S*"
)
_NOW = re.compile(r"(?i)\b(?:actually|correction|now|instead|these days)\b[,:]?|(?<![가-힣])(?:이제[는]?|지금은|정정) ")
# What a person may well have several of.
_MANY = re.compile(
    r"(?i)\b(?:like|love|enjoy|hate|have|own|speak|know|play|can|allergic)\b|좋아|싫어|키[워우]|있|알레르기|[가-힣]도 "
)
_GIVEN_UP = re.compile(
    r"(?i)I(?:'ve| have)? (?:(?:quit|gave up|given up|stopped) ([\w ]+)|switched from ([\w ]+) to [\w ]+)"
    rf"|{_ME}([가-힣]+)[을를은는] (?:끊었|그만[뒀두])[가-힣]+"
)
_HABIT = re.compile(r"(?i)I (?!not |never )\w+ [\w ]+|(?:저는 |나는 )?[가-힣]+[을를] [가-힣]+")
_MOST_WORDS_CHANGED = 2


def corrected(text: str, facts: Iterable[Fact]) -> Fact | None:
    """The one current memory that cannot be true together with the text."""
    new = _bare(text)
    if cues.ADDITION.search(new):
        return None
    is_announced = bool(_NOW.search(text)) and not _MANY.search(text)
    current = ((fact, _bare(fact.text)) for fact in facts if not fact.outdated)
    rivals = [
        fact
        for fact, old in current
        if _excludes(new, old) or _gives_up(new, old) or (is_announced and _fills_same_blank(new, old))
    ]
    return rivals[0] if len(rivals) == 1 else None


def only_adds(text: str) -> bool:
    """Between "I speak French" and "I speak Korean" only a name differs, which for a team would be a correction."""
    if cues.SUBSTITUTION.search(text) or cues.NEGATION.search(text) or not cues.FIRST_PERSON.search(text):
        return False
    has_value = bool(split_values(text)[0])
    return not has_value and (bool(_MANY.search(text)) or not cues.CHANGE.search(text))


def _bare(text: str) -> str:
    return _OPENER.sub("", unmarked(text)).rstrip(".!")


def _excludes(new: str, old: str) -> bool:
    if bool(cues.NEGATION.search(new)) != bool(cues.NEGATION.search(old)):
        claim = content_words(_DENIAL.sub(" ", new))
        return bool(claim) and claim == content_words(_DENIAL.sub(" ", old))
    attribute = _attribute(new)
    return bool(attribute) and attribute == _attribute(old) and new.casefold() != old.casefold()


def _gives_up(new: str, old: str) -> bool:
    if not (found := _GIVEN_UP.fullmatch(new)) or not _HABIT.fullmatch(old):
        return False
    thing, habit = set(content_words(" ".join(filter(None, found.groups())))), set(content_words(old))
    return bool(thing) and thing <= habit and len(habit - thing) <= 1  # but for its verb


def _fills_same_blank(new: str, old: str) -> bool:
    """The same sentence with a word or two changed, in one place after its subject."""
    ours, theirs = (_NOW.sub(" ", text).casefold().split() for text in (new, old))
    before = _in_common(ours, theirs)
    after = _in_common(ours[before:][::-1], theirs[before:][::-1])
    changed = [len(words) - before - after for words in (ours, theirs)]
    # "I am …" and "저는 …" fit anything, so the verb must be shared too: it comes second in English, last in Korean.
    if new.isascii():
        shares_verb = before > (2 if ours[:1] == ["my"] else 1) and ours[1] not in ("am", "was") and before + after > 2
    else:
        shares_verb = before > 0 and after > 0 and (ours[0] not in ("저는", "나는") or len(ours[-1]) > len("해요"))
    return shares_verb and min(changed) > 0 and max(changed) <= _MOST_WORDS_CHANGED


def _in_common(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _attribute(text: str) -> str:
    for name, pattern in _ONE_OF.items():
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return " ".join([name, *filter(None, found.groups())]).casefold()
    return ""
