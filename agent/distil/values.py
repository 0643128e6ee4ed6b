"""The values in a sentence (days, times, amounts) in one spelling, so that two sentences can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from . import cues

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_NUMBER_WORDS = {
    word: str(number)
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "한 두 세 네 다섯 여섯 일곱 여덟 아홉 열 열한 열두",
    )
    for number, word in enumerate(words.split(), 1)
}
_KOREAN_NUMBER = "|".join(word for word in _NUMBER_WORDS if not word.isascii())
_NUMBER_WORD = re.compile(
    rf"\b(?:[a-z]{{3,6}}\b|(?:{_KOREAN_NUMBER})(?:(?= ?(?:명|번|개|달|시간))| ?(?=시(?:\b|[에로입예요부까반]))))"
)
_N = r"(?<![\d#])\d{1,12}(?:[.,]\d{1,6}){0,4}"
_TH = "(?:st|nd|rd|th)"
_KINDS = {
    "weekday": rf"\b(?:{'|'.join(_DAYS)})s?\b|[월화수목금토일]요일",
    "date": rf"\d{{4}}-\d\d-\d\d|\b{_MONTH}\.? \d\d?{_TH}?\b|\b\d\d?{_TH}? (?:of )?{_MONTH}\b|\d\d?월 ?\d\d?일"
    r"|(?<![\w/.])(?:1[0-2]|0?[1-9])/(?:[12]\d|3[01]|0?[1-9])(?![\d/])",
    # "매월 10일", and "급여일은 25일".
    "monthday": rf"\b\d\d?{_TH}\b|(?<=매[월달] )\d\d?일"
    r"|(?:(?<=[산여급제감]일 )|(?<=[산여급제감]일[은이을] ))\d\d?일(?! ?(?:전|후|뒤|이[내상전후]|간|안))",
    "clock": r"\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d|\d\d?시(?!간)(?: ?반| ?\d\d?분)?|\bnoon\b"
    r"|(?<=\bat )\d\d?\b(?![,.]?\d| ?%| (?!on\b|every\b|now\b|from\b|instead\b|in\b)[a-z])",
    "money": rf"[$€£₩] ?{_N} ?k?\b|(?:{_N} ?[만억] ?)?{_N} ?(?:[백천만억] ?)*원"
    rf"|{_N} ?k? ?(?:dollars|euros?|pounds|won|usd|eur|krw|달러)",
    "percent": rf"{_N} ?(?:%|percent|퍼센트|프로)",
    "hours": rf"{_N}[ -]?(?:(?:sec(?:ond)?|min(?:ute)?|hour)s?\b|m?s(?![a-z])|h\b|초|분(?!기)|시간)",
    "days": rf"{_N}[ -]?(?:(?:business |working )?(?:day|week|month|year)s?\b|영업일|일|주|개월|달|년)",
    # A bare number may be a name, as in "room 2 is free"; these are the places where it is an amount.
    "count": rf"{_N} ?(?:[kmgt]b(?![a-z])|[명개회건번장대곳층줄])"
    rf"|(?:(?<=\b(?:is|to|of) )|(?<=\bnow )|(?<=[은는] )){_N}"
    rf"|(?<= ){_N}(?=으?로 )"
    rf"|(?<=\bfrom ){_N}|{_N}(?= (?!is\b|has\b|was\b|does\b|goes\b)(?:[a-z]+s\b|[a-z]+(?:/| per )))"
    rf"|(?<=\b(?:with|need|only|just) )1(?= [a-z])",
}
_STARTING = re.compile(r"(?:starting|as of|effective)(?: next| on| from)? $")
_VALUE = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))

_NOT_A_NAME = r"(?!(?:I|It|We|They|He|She|That|This|There|The|Our|Every\w*|Any\w*)\b)"
_CAPITALS = rf"{_NOT_A_NAME}[A-Z][a-z][\w-]*(?: (?:[A-Z][\w-]*|\d+\b))*"
_DOES = "owns|runs|handles|leads|approves|manages|looks after|takes|does|supplies|has|is (?:in charge|our|the one)"
_NAME = re.compile(
    rf"\b(?P<doer>{_CAPITALS})(?= (?:{_DOES})\b|['’]s\b)"
    rf"|(?<=[a-z,—] )(?P<name>{_CAPITALS})"
    r"|(?P<capital>\b[A-Z][a-z]+)"
    r"|\b(?:are|is|go(?:es)?|lives?|kept|stored|staged|sits?) (?:all )?(?:in|at|behind|under) (?:the )?"
    r"(?P<place>[a-z]{3,}(?: [a-z\d]+)?)"
    r"|(?<![가-힣])(?P<person>[가-힣]{2,3}) ?(?:님|씨|[대과차부팀실]장|대리|매니저)"
    r"|(?<![가-힣\d])(?P<korean>[가-힣]{3,}?|[A-Za-z][\w-]+)"
    r"(?:이에요|예요|입니다|이요|으?로|에서?만?| 쓰[고세])(?![가-힣])"
)
_NO_NAMES = {"담당자", "기준", "마감일", "참고요", "그쪽으", "앞으로", "오늘부", "그대로", "때문"}
_FORMER_BEFORE = re.compile(
    r"(?i)(?:dropped|left|replaced|instead of|not|no longer use|(?:moved|switched|over) from) $"
)
_FORMER_AFTER = re.compile(r"(?:에서|한테서) .{1,12}(?:로|께) | ?(?:말고|대신|[이가] 아니라)| handed")


@dataclass(frozen=True)
class Value:
    kind: str
    spelling: str


@lru_cache(maxsize=20_000)
def split_values(text: str) -> tuple[frozenset[Value], str]:
    """The values that it asserts, and the lower-case text with a comma where each stood."""
    text = _NUMBER_WORD.sub(lambda word: _NUMBER_WORDS.get(word[0].strip(), word[0]), text.lower())
    values = frozenset(Value(_kind(found), _spelling(found)) for found in _VALUE.finditer(text) if _is_asserted(found))
    return values, _VALUE.sub(" , ", text)


def value_spans(text: str) -> list[tuple[str, int, int]]:
    """The kind, start and end of each value that is written in figures or as a day."""
    lowered = re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), text)  # lower() can change a text's length
    return [(found.lastgroup or "", *found.span()) for found in _VALUE.finditer(lowered)]


def split_names(text: str, people: frozenset[str]) -> tuple[frozenset[Value], str]:
    """The names that it asserts, and the text with a comma where each stood. `people` are first names in lower case."""
    names = set()

    def taken(found: re.Match[str]) -> str:
        name = found[found.lastgroup or 0].lower()
        is_person = name.split()[0] in people or found.lastgroup == "person"
        if (found.lastgroup == "capital" and not is_person) or _VALUE.search(name) or name in _NO_NAMES:
            return found[0]
        before, after = text[: found.start()], text[found.end() :]
        if not (_FORMER_BEFORE.search(before) or _FORMER_AFTER.match(after)):
            names.add(Value("person" if is_person else "name", name))
        return " , "

    rest = _NAME.sub(taken, text)
    return frozenset(names), rest


def _is_asserted(found: re.Match[str]) -> bool:
    """Not so what used to hold ("instead of Monday", "moved from 10 to 11"), nor the day that a rule starts."""
    before, after = found.string[max(0, found.start() - 60) : found.start()], found.string[found.end() :][:30]
    changed_from = before.endswith("from ") and cues.CHANGE.search(before) and " to " in after
    korean = re.match(r" ?(?:[이가] 아니라|말고|대신|에서 .{1,12}로 )", after)
    starts = found.lastgroup in ("weekday", "date") and (after.startswith("부터") or _STARTING.search(before))
    return not (changed_from or korean or starts or before.endswith((", not ", "instead of ", "rather than ")))


def _kind(found: re.Match[str]) -> str:
    """A size and a number of things are not rival answers."""
    return "size" if found.lastgroup == "count" and found[0].endswith("b") else found.lastgroup or ""


def _spelling(found: re.Match[str]) -> str:
    if found.lastgroup == "weekday":
        return found[0][:3] if found[0].isascii() else _DAYS["월화수목금토일".index(found[0][0])][:3]
    return re.sub(r"[ ,-]|:00|(?<=[a-z]{3})s$", "", found[0])
