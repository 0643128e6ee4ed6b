"""Dates and times as chat exports and spreadsheets spell them, in Korean and English."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from ...wiki.text import first_date, shorten
from ..redaction import redact

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?|[월화수목금토일]요일|\([월화수목금토일]\))"
_DATE = (
    rf"(?:{_WEEKDAY},?\s)?(?:(?P<year_first>\d{{4}}\s?[-./년]\s?\d\d?\s?[-./월]\s?\d\d?[.일]?)"
    rf"|(?P<worded>{_MONTH}\s\d\d?(?:st|nd|rd|th)?,?\s\d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)?[-\s]{_MONTH}(?:,?\s\d\d|-\d\d|-)\d\d)"
    rf"|(?P<numbers>\d\d?[-./]\s?\d\d?[-./]\s?(?:\d\d){{1,2}}\.?))(?:\s?{_WEEKDAY})?"
)
_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "kst": 9,
    "jst": 9,
    "cet": 1,
    "cest": 2,
    "est": -5,
    "edt": -4,
    "pst": -8,
    "pdt": -7,
}
_HALF_DAY = r"오전|오후|새벽|아침|낮|저녁|밤|[ap]\.?m\b\.?"
_CLOCK = (
    rf"(?:(?P<half_before>{_HALF_DAY})\s?)?(?P<hour>\d\d?)(?::|시\s?)(?P<minute>\d\d?)분?"
    rf"(?:[:\s](?P<second>(?<=:)\d\d|\d\d?(?=초))초?(?:[.,]\d{{1,9}})?)?(?:\s?(?P<half_after>{_HALF_DAY}))?"
    rf"(?:\s?(?P<zone>(?-i:{'|'.join(_ZONES).upper()}))\b)?(?:\s?(?P<offset>[+-]\d\d?(?::?\d\d)?))?"
)
_BETWEEN = r"(?:,?\s{1,3}(?:at\s)?|T)"
_MOMENT = re.compile(rf"{_DATE}(?:{_BETWEEN}{_CLOCK})?", re.I)
_CLOCK_ALONE = re.compile(_CLOCK, re.I)
_EPOCH = re.compile(r"(\d{9,10})(?:(?:\d{3}){0,3}|\.\d+)")

# For use inside the readers' own patterns.
DATE, CLOCK = (f"(?i:{re.sub(r'[?]P<[a-z_]+>', '?:', pattern)})" for pattern in (_DATE, _CLOCK))
DATE_AND_CLOCK = f"{DATE}{_BETWEEN}{CLOCK}"


class Calendar:
    """Reads the times of one file. Whether 03/04 is in March is settled by the file's other dates, or not at all."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._orders = {"dmy", "mdy", "ymd"}
        for value in dict.fromkeys(values):
            if (found := _MOMENT.fullmatch(value)) and found["numbers"] and (fits := _readings(found["numbers"])):
                self._orders &= fits.keys()

    def read(self, value: str) -> datetime | None:
        """A time with no zone is local. A bare date is midnight UTC, and a bare time of day says too little."""
        if not value or is_clock(value):
            return None
        if epoch := _EPOCH.fullmatch(value):
            return datetime.fromtimestamp(int(epoch[1]), UTC)
        found = _MOMENT.fullmatch(value)
        if found and found["numbers"] and _readings(found["numbers"]) and len(self._days(found["numbers"])) != 1:
            raise ValueError(f'the date "{value}" could have the day or the month first. Write it like 2026-03-31')
        try:
            time = self._moment(found) if found else datetime.fromisoformat(value).replace(microsecond=0)
            if not found["hour"] if found else len(value) <= len("2026-03-02"):
                return time.replace(tzinfo=UTC)
            return time if time.tzinfo else time.astimezone()
        except (ValueError, OverflowError, OSError):
            shown = shorten(redact(value[:200])[0], 40)
            raise ValueError(f'"{shown}" is not a time. Write it as ISO 8601, like 2026-03-31 14:05') from None

    def _days(self, numbers: str) -> set[date]:
        return {day for order, day in _readings(numbers).items() if order in self._orders}

    def _moment(self, found: re.Match[str]) -> datetime:
        if found["numbers"]:
            (day,) = self._days(found["numbers"])
        elif words := found["worded"]:
            month = next(number for number, name in enumerate(_MONTHS, 1) if name in words.lower())
            day_number, year = _numbers(words)
            day = date(_full_year(year), month, day_number)
        else:
            day = date(*_numbers(found["year_first"]))
        hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
        if (half := found["half_before"] or found["half_after"]) and hour <= 12:
            hour = hour % 12 + 12 * _is_after_noon(half, hour % 12)
        return datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=_zone(found))


def is_clock(value: str) -> bool:
    return bool(_CLOCK_ALONE.fullmatch(value))


def date_in(*places: str) -> datetime | None:
    """The date in a title or a file's name. It is part of each message's identity, so 20260504 must stay none."""
    day = first_date(*places)
    return datetime(day.year, day.month, day.day, tzinfo=UTC) if day else None


def _readings(numbers: str) -> dict[str, date]:
    parts = _numbers(numbers)
    orders = ["dmy"] if "." in numbers else ["dmy", "mdy"]  # nobody puts the month first with dots
    readings = {}
    for order in orders + ["ymd"] * (parts[2] < 100):
        year, month, day = (parts[order.index(unit)] for unit in "ymd")
        if order != "ymd" or numbers[1].isdigit():
            with suppress(ValueError):
                readings[order] = date(_full_year(year), month, day)
    return readings


def _is_after_noon(half: str, hour: int) -> bool:
    """Some Korean phones name the part of the day: 낮 1시 is 13:00, and 밤 1시 is 01:00."""
    return {"낮": hour < 6, "밤": hour >= 6}.get(half, half in ("오후", "저녁") or half[0] in "pP")


def _zone(found: re.Match[str]) -> tzinfo | None:
    if offset := found["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if offset[0] == "-" else 1))
    return timezone(timedelta(hours=_ZONES[found["zone"].lower()])) if found["zone"] else None


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def _full_year(year: int) -> int:
    return year + 2000 if year < 100 else year
