"""The values in a sentence (days, times, amounts) in one spelling, so that two sentences can be compared."""

import re
from dataclasses import dataclass

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
_NUMBER_WORDS = {
    word: str(number)
    for words in ("one two three four five six seven eight nine ten eleven twelve", "한 두 세 네 다섯")
    for number, word in enumerate(words.split(), 1)
}
_NUMBER_WORD = re.compile(r"\b(?:[a-z]{3,6}\b|(?:한|두|세|네|다섯)(?= ?(?:명|번|개|달|시간)))")
_N = r"\d+(?:[.,]\d+)*"
_VALUE = re.compile(
    rf"(?P<weekday>\b(?:{'|'.join(_DAYS)})s?\b|[월화수목금토일]요일)"
    rf"|(?P<date>\d{{4}}-\d\d-\d\d|\b(?:{_MONTH})\.? \d\d?(?:st|nd|rd|th)?\b|\b\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})\b"
    r"|\d\d?월 ?\d\d?일|\b\d\d?(?:st|nd|rd|th)\b)"
    r"|(?P<clock>\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d|\d\d?시(?!간)(?: ?반| ?\d\d?분)?|\bnoon\b|(?<=\bat )\d\d?\b(?![,.]?\d| ?[%a-z]))"
    rf"|(?P<money>[$€£₩] ?{_N} ?k?\b|{_N} ?(?:[천만억] ?)*원|{_N} ?k? ?(?:dollars|euros?|pounds|won|usd|eur|krw|달러))"
    rf"|(?P<percent>{_N} ?(?:%|percent|퍼센트|프로))"
    rf"|(?P<duration>{_N}[ -]?(?:(?:business |working )?(?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?\b|m?s\b|h\b"
    r"|초|분(?!기)|시간|영업일|일|주|개월|달|년))"
    rf"|(?P<count>{_N} ?(?:[kmgt]b\b|[명개회건번장대곳])|(?:(?<=\bis )|(?<=\bto )|(?<=\bnow )|(?<=[은는] )){_N}"
    rf"|{_N}(?= (?!is\b|has\b|was\b|does\b|goes\b)[a-z]+s\b(?! [a-z]+ing)))"
)


@dataclass(frozen=True)
class Value:
    kind: str
    spelling: str


def split_values(text: str) -> tuple[frozenset[Value], str]:
    """The values, and the lower-case text with a comma where each stood."""
    text = _NUMBER_WORD.sub(lambda word: _NUMBER_WORDS.get(word[0], word[0]), text.lower())
    values = frozenset(Value(found.lastgroup or "", _spelling(found)) for found in _VALUE.finditer(text))
    return values, _VALUE.sub(" , ", text)


def _spelling(found: re.Match[str]) -> str:
    if found.lastgroup == "weekday":
        return found[0][:3] if found[0].isascii() else _DAYS["월화수목금토일".index(found[0][0])][:3]
    return re.sub(r"[ ,-]|:00|(?<=[a-z]{3})s$", "", found[0])
