"""Put the date beside words such as "tomorrow", which mean nothing on a page a month later."""

import re
from datetime import date, datetime, timedelta

_DAYS_AWAY = {
    **dict.fromkeys(["today", "tonight", "오늘", "금일"], 0),
    **dict.fromkeys(["tomorrow", "tmrw", "tmr", "내일", "낼", "명일"], 1),
    **dict.fromkeys(["day after tomorrow", "내일모레", "내일 모레", "낼모레", "낼 모레", "모레"], 2),
    "글피": 3,
    **dict.fromkeys(["yesterday", "어제"], -1),
    **dict.fromkeys(["day before yesterday", "그저께", "그제"], -2),
}
_STEPS = {"this": 0, "next": 1, "last": -1, "이번": 0, "다음": 1, "담": 1, "다다음": 2, "지난": -1, "저번": -1}
_STEPS |= {"금": 0, "차": 1}
_KOREAN_YEARS = {"올해": 0, "금년": 0, "내년": 1, "작년": -1, "내후년": 2}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_WEEKDAY = "|".join(_WEEKDAYS)
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_RELATIVE = re.compile(
    rf"(?i)(?<![a-z가-힣])(?:(?P<word>{'|'.join(sorted(_DAYS_AWAY, key=len, reverse=True))})(?!날|['’]s)"
    rf"|(?:(?P<day_first>{_WEEKDAY}) )?(?<!the )(?P<step>this|next|last) (?P<unit>week|month|quarter|year|{_WEEKDAY})"
    rf"|(?:starting|effective|as of) (?:on )?(?P<coming>{_WEEKDAY})"
    rf"|(?P<count>{_COUNT}) (?P<span>day|week)s? (?P<way>ago|from now|from today)"
    rf"|(?P<ahead>in (?P<a_count>{_COUNT}) (?P<a_span>day|week)s?)(?! (?:of|after|before|from))"
    r"|(?P<k_count>\d{1,3})(?P<k_span>일|주일?) ?(?:뒤|후)"
    r"|(?P<k_step>이번|다다음|다음|담|지난|저번|[금차](?=주(?: ?[월화수목금토일]요일|부터| 중)))"
    r" ?(?P<k_unit>주(?![문소제말가차기의요])|달|분기)"
    r"(?: ?(?P<k_weekday>[월화수목금토일])요일| ?(?P<k_day>\d\d?)일)?"
    r"|(?P<k_coming>[월화수목금토일])요일(?=(?:\([\d-]+\))?부터(?! ?[월화수목금토일]요일))"
    rf"|(?P<k_year>{'|'.join(_KOREAN_YEARS)})도?)(?![a-z'’])"
)
_MARK = re.compile(r" ?\((?:week of )?\d{4}(?:-\d\d(?:-\d\d(?: 주)?)?|-Q\d)?\)")
# "Billed the next month" and "매월 정산은 다음 달 5일" count from an event, not from the message.
_RECURRING = re.compile(r"(?i)\b(?:every|each|monthly|weekly)\b|매[월달주년]|마다")
_WILL = re.compile(r"(?i)\b(?:will|going to)\b|['’]ll\b")
_CONDITION = re.compile(r"(?i)\b(?:if|when|once|after|usually|always|you|they)\b|면 |자동|보통|항상")
_RULE_ENDING = re.compile(r"됩니다|돼요|된다|됨")
_PAYING = re.compile(r"(?! )| (?:수|거|것|때|돈|금액|필요|예정)")
_STARTS = re.compile(r"(?i)(?:starting|effective|as of|from|until|since)(?: on| from)? $")


def resolved(text: str, said: datetime | None) -> str:
    """By the speaker's own calendar, whenever and wherever it is read."""
    if not said:
        return text

    def marked(found: re.Match[str]) -> str:
        before, after = text[: found.start()], text[found.end() :]
        is_anchored = found["word"] or found["coming"] or after.startswith("부") or _STARTS.search(before)
        if _MARK.match(after) or before.count("`") % 2 or (_RECURRING.search(text) and not is_anchored):
            return found[0]
        if not _is_meant_as_a_day(found, before, after):
            return found[0]
        try:
            return f"{found[0]}{' ' * found[0].isascii()}({_meaning(found, said.date())})"
        except (ValueError, OverflowError):  # the 31st of a shorter month
            return found[0]

    return _RELATIVE.sub(marked, text)


def _is_meant_as_a_day(found: re.Match[str], before: str, after: str) -> bool:
    """Both "refunds arrive in 3 days" and "가입 3일 후" count from an event, and "낼 수 있다" is about paying."""
    if found["ahead"]:
        return bool(_WILL.search(before)) and not _CONDITION.search(before + after)
    if found["k_count"]:
        return not before and not _CONDITION.search(after) and not _RULE_ENDING.search(after)
    if found[0] == "낼":
        return after.startswith(("부터", "까지", "은")) or (not before and not _PAYING.match(after))
    return True


def unmarked(text: str) -> str:
    """The text as it was said."""
    return _RELATIVE_WITH_MARK.sub(lambda found: found["said"], text)


_RELATIVE_WITH_MARK = re.compile(rf"(?i)(?P<said>{_RELATIVE.pattern.removeprefix('(?i)')}){_MARK.pattern}")


def _meaning(found: re.Match[str], today: date) -> str:
    part = {name: value.lower() for name, value in found.groupdict().items() if value}
    if "word" in part:
        return str(today + timedelta(_DAYS_AWAY[part["word"]]))
    if "k_year" in part:
        return str(today.year + _KOREAN_YEARS[part["k_year"]])
    if count := part.get("a_count") or part.get("k_count"):
        is_weeks = (part.get("a_span") or part["k_span"])[0] in "w주"
        return str(today + timedelta((_COUNTS.get(count) or int(count)) * (7 if is_weeks else 1)))
    if "count" in part:
        days = (_COUNTS.get(part["count"]) or int(part["count"])) * (7 if part["span"] == "week" else 1)
        return str(today + timedelta(-days if part["way"] == "ago" else days))
    if coming := part.get("coming") or part.get("k_coming"):
        return str(today + timedelta((_weekday(coming) - today.weekday() - 1) % 7 + 1))
    step, unit = _STEPS[part.get("step") or part["k_step"]], part.get("unit") or part["k_unit"]
    monday = today - timedelta(today.weekday()) + timedelta(weeks=step)
    if unit in _WEEKDAYS:
        # "Next Friday" is that of next week; "this" is the coming one, and "last" the latest.
        ahead = (_weekday(unit) - today.weekday()) % 7
        return str(monday + timedelta(_weekday(unit)) if step > 0 else today + timedelta(ahead + 7 * step))
    if unit in ("week", "주"):
        if weekday := part.get("day_first") or part.get("k_weekday"):
            return str(monday + timedelta(_weekday(weekday)))
        return f"week of {monday}" if unit == "week" else f"{monday} 주"
    if unit == "year":
        return str(today.year + step)
    year, month = divmod(today.year * 12 + today.month - 1 + step * (1 if unit in ("month", "달") else 3), 12)
    if unit in ("quarter", "분기"):
        return f"{year}-Q{month // 3 + 1}"
    return str(date(year, month + 1, int(part["k_day"]))) if "k_day" in part else f"{year}-{month + 1:02}"


def _weekday(name: str) -> int:
    return _WEEKDAYS.index(name) if name.isascii() else "월화수목금토일".index(name)
