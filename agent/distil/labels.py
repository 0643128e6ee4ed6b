"""Labels tell one thing from another of its kind: server A, P1, the 2nd floor, Q3, 1층, B동.

In the subject, a label says what a fact is about. After the verb, it may be the very thing that changes.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ...indexer.terms import content_words
from . import cues
from .dates import unmarked
from .values import split_values, value_spans

_MOST_LABELS = 40  # they are compared in pairs, and a pasted table has thousands
_ORDINALS = {
    word: str(number)
    for words in (
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "첫 두 세 네 다섯 여섯 일곱 여덟 아홉 열",
        "첫 둘 셋 넷",
        "상반기 하반기",
    )
    for number, word in enumerate(words.split(), 1)
}
_KOREAN_AMOUNT = r"[명개건대곳줄일달년시분초원만천백억배도살세장회주부권잔칸]|퍼센트|프로|영업일|[기메]가"
_KOREAN_SERIES = r"분기|[회주년일]차|세대|[공차]장|부서"  # these only begin like an amount
_PARTICLE = r"(?:[은는이가을를와과의도에]|으?로|입니다|예요)"
_LABEL = re.compile(
    r"(?<![A-Za-z\d.,:/$€£₩&'’-])(?:"
    r"(?P<code>[A-Za-z][A-Za-z-]*\d[A-Za-z\d]*(?:[.-][A-Za-z\d]+)*|\d+[A-FH-J](?![A-Za-z]))"
    r"|(?P<ordinal>\d+(?=(?:st|nd|rd|th) (?!of\b)[a-z])|(?i:first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th)"
    r"(?= [a-z])|(?<![가-힣])(?:(?:첫|두|둘|세|셋|네|넷|다섯|여섯|일곱|여덟|아홉|열)(?= ?번?째)|[상하]반기))"
    r"|(?P<period>(?:19|20)\d\d(?![\d,-]\d|년 ?\d\d?월 ?\d)(?=년|\b)|\d\d?(?=월(?! ?\d)))"
    rf"|(?P<series>\d+(?={_KOREAN_SERIES}|(?!{_KOREAN_AMOUNT}|월|{_PARTICLE})[가-힣]))"
    rf"|(?P<number>(?:(?<=[A-Za-z가-힣] )|(?<=#))\d+(?:\.\d+)*(?={_PARTICLE}|(?![\w%]|[.,:/-]\d)))"
    r"|(?P<letter>(?:(?<=\w )(?:[IVX]{2,4}|[A-HJ-Zb-hx-z]|[aI](?= (?:is|has)\b))|[A-Za-z](?=[가-힣]))[+#]*"
    r"(?![A-Za-z\d&/-]|\.\w))"
    r")"
)
_AUXILIARY = r"is|are|was|were|has|have|had|must|will|can|should|may|does|do|now"
_PREPOSITION = r"in|on|at|to|of|for|from|by|with|per|after|before|within|over|under|until|than"
_VERB_BEFORE = re.compile(
    rf"(?i)\b(?:{_AUXILIARY}|we|they|you|(?-i:I)|need|require|get|take|keep|use|go|allow|(?:need|require|use|run)s)\b"
)
_VERB_AFTER = re.compile(rf"(?i):|\b(?:{_AUXILIARY}|[a-z]{{2,}}(?:ed|[^su'\W]s))\b.*\w")
# A number after one of these, or after "students submit", counts something.
_BEFORE_AN_AMOUNT = re.compile(
    rf"(?i)(?:\b(?:{_AUXILIARY}|{_PREPOSITION}|the|a|and|or|about|only|just|every|all|max\w*|min\w*|least|most|last"
    r"|next|first|top|need|require|get|take|keep|use|allow)|[은는이가을를]) $"
)
_CLAUSE_START = re.compile(r"(?s).*(?:[.!?,:;—›] |(?:니까|는데|인데|[으리하되]면) )|")
_OPENER = re.compile(r"(?i)^(?:(?:now|actually|so|ok|and|but) )+")
_SINCE = re.compile(r"(?i)\b(?:starting|as of|effective|since|beginning|from)(?: in| with| the)? $")
_OWNER = re.compile(r"(?i)\b(?:for|of) (?:the )?(?:\w+ )?#?$")
_DESTINATION = re.compile(r"\b(?:to|from|in|on|at) (?:\S+ ){0,2}$")
_TOPIC = re.compile(r"(?:(?!에서 |로 )[^.,])*?[은는이가] +\S")
_KOREAN_ANSWER = re.compile(r"[가-힣]*?(?:에서?|로|입니다|예요|이에요|이고)(?![가-힣])")

Role = Literal["subject", "object", "answer"]
Verdict = Literal["apart", "unclear", "changed"]


@dataclass(frozen=True)
class Label:
    spelling: str
    shape: str
    role: Role  # the Q2 of "we raised the Q2 budget" is an object, and that of "we moved it to Q2" an answer
    may_be_amount: bool  # "sprint 14 ends" reads like "order 14 boxes"

    def is_among(self, others: "tuple[Label, ...]") -> bool:
        """P1 is also priority 1."""
        return any(
            self.spelling == other.spelling
            or (self.shape != other.shape and _digits(self.spelling) == _digits(other.spelling) != "")
            for other in others
        )


@dataclass(frozen=True)
class Labelled:
    labels: tuple[Label, ...]
    rest: str  # the text without them

    def own(self, other: "Labelled") -> list[Label]:
        return [label for label in self.labels if not label.is_among(other.labels)]


@lru_cache(maxsize=20_000)
def labelled(text: str) -> Labelled:
    text = unmarked(text)
    values, labels = value_spans(text), []

    def taken(found: re.Match[str]) -> str:
        kind, start = found.lastgroup or "", found.start()
        within = next((name for name, begin, end in values if begin <= start < end), None)
        before, after = text[max(0, start - 120) : start], text[found.end() :][:120]
        before = _OPENER.sub("", _CLAUSE_START.sub("", before, count=1))
        if within and kind != "code" and not _is_label_after_all(kind, within, before, after):
            return found[0]
        is_period = kind == "period" or re.fullmatch(r"(?i)[qh]\d|fy\d+", found[0]) or after.startswith("분기")
        if (is_period and _SINCE.search(before)) or re.match(r"[가-힣]{0,2}(?:부터|부로)", after):
            return found[0]  # when a rule starts is not what it is about
        if kind == "number" and _BEFORE_AN_AMOUNT.search(before):
            return found[0]
        spelling = _ORDINALS.get(found[0].lower()) or found[0].lower().replace("-", "")
        shape = "number" if spelling[0].isdigit() else kind
        labels.append(Label(spelling, shape, _role(before, after), kind == "number" and bool(within)))
        return ""

    rest = _LABEL.sub(taken, text, count=_MOST_LABELS)
    return Labelled(tuple(labels), rest)


def by_labels(new_text: str, old_text: str) -> Verdict | None:
    """Whether differing labels make two things of them, may do so, or are the answer that has changed."""
    new, old = labelled(new_text), labelled(old_text)
    ours, theirs = new.own(old), old.own(new)
    if not (ours and theirs):
        return None
    others_differ, is_change = _differ(new.rest, old.rest), bool(cues.CHANGE.search(new_text))
    if is_change and not others_differ and re.search(r"\bis now (?:our|the) ", new_text):
        return None  # "Postgres 16 is now our version" opens on its answer
    alike = [(one, other) for one in ours for other in theirs if one.shape == other.shape]
    for one, other in alike:
        if others_differ and "answer" not in (one.role, other.role):
            return "apart"
        if one.role == other.role == "subject" and not (one.may_be_amount and other.may_be_amount):
            return "apart"
    if all(any(label.role == "subject" for label in side) for side in (ours, theirs)):
        return "unclear"
    if others_differ:
        return "unclear" if alike and not is_change else None
    return "changed" if len(ours) == len(theirs) == len(alike) and ours[0].role != "subject" else None


def _differ(one: str, other: str) -> bool:
    """Whether each has a value, or each a capitalised word, that the other lacks."""
    ours, theirs = split_values(one)[0], split_values(other)[0]
    return bool(ours - theirs and theirs - ours) or all(
        set(content_words(" ".join(re.findall(r"\b[A-Z][a-z]+", text)))) - set(content_words(rival))
        for text, rival in ((one, other), (other, one))
    )


def _is_label_after_all(kind: str, value: str, before: str, after: str) -> bool:
    """Some labels look like values: "the 2nd floor" like a day of the month, and "2층" or "2주차" like an amount."""
    if kind == "ordinal":
        return value == "monthday" and not re.match(rf"\w\w (?:{_PREPOSITION}|{_AUXILIARY}|every|each|and)\b", after)
    if kind == "number":
        return value == "count" and bool(re.match(r" (?!times)[a-z]+s \S|[은는] ", after))
    is_year = after.startswith("년") or (value == "count" and "the " in before.lower())
    return kind == "series" or (kind == "period" and is_year)


def _role(before: str, after: str) -> Role:
    if re.search("[가-힣]", before + after):
        if _KOREAN_ANSWER.match(after):
            return "answer"
        has_topic = bool(re.search("[은는] ", before))
        if _TOPIC.match(after):
            return "object" if has_topic else "subject"
        return "subject" if not has_topic and split_values(after)[0] else "answer"  # chat leaves particles out
    if cues.HOLDING.search(" ".join(before.split()[-2:])):
        return "object"
    if not (_VERB_BEFORE.search(before) or cues.CHANGE.search(before)):
        is_followed = _VERB_AFTER.search(after) or split_values(after)[0]
        return "subject" if is_followed and not re.match(r",? (?:we|I) ", after) else "answer"
    is_changed = re.match(r"(?:\S* ){1,3}to ", after) and not _DESTINATION.search(before)
    return "object" if is_changed or _OWNER.search(before) else "answer"


def _digits(spelling: str) -> str:
    return re.sub(r"[^\d.]", "", spelling)
