"""Bytes to text and text to lines, the same way for every reader."""

import codecs
import hashlib
import re
import unicodedata
from contextlib import suppress
from datetime import date

from .errors import WikimemError

# Markdown ends a line at these alone; str.splitlines also breaks at U+2028 and form feeds.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
COLOUR_CODE = re.compile("\x1b\\[[0-9;]*[A-Za-z]")
_CONTROL = re.compile(f"{COLOUR_CODE.pattern}|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_HANGUL = re.compile("[가-힣]")
# Korean puts Hanja before a word's Hangul, and never has use for the archaic letters.
_NOT_KOREAN = re.compile("[가-힣][\u3164-\u318e\u4e00-\u9fff\uf900-\ufaff]")
_DATE = re.compile(r"(?<!\d)(\d{4})(?:[-./_]|년) ?(\d\d?)(?:[-./_]|월) ?(\d\d?)(?!\d)")
_DATE_OR_DIGITS = re.compile(rf"{_DATE.pattern}|(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)")
_SENTENCE_END = re.compile(r"""(?<=[.!?。？！])["'”’)\]]*\s+|(?<=[。？！])|(?<=[요다]~)~*\s+""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|etc|approx|incl|dr|mr|mrs|ms|st|no|[a-z])|^\s*\d{1,2})\.$", re.I)


def decode(data: bytes, name: str) -> str:
    """Read UTF-8, UTF-16 or CP949. Anything else is refused, not guessed at."""
    try:
        # UTF-32's mark starts like UTF-16's.
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not data.startswith(codecs.BOM_UTF32_LE):
            return data.decode("utf-16")
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        if text := _as_korean(data):
            return text
    nul = data.find(b"\0")
    cause = f" (byte {nul + 1:,} is NUL)" if nul >= 0 else ""
    raise WikimemError(f"{name} is not text in UTF-8, UTF-16 (with a BOM) or CP949{cause}. Save it as UTF-8.")


def _as_korean(data: bytes) -> str | None:
    try:
        text = data.decode("cp949")
    except UnicodeDecodeError:
        return None
    # Latin-1 often decodes as CP949 too, but into rare syllables, which EUC-KR has no two-byte code for.
    syllables = _HANGUL.findall(text)
    common = sum(len(syllable.encode("euc-kr")) == 2 for syllable in syllables)
    # Chinese and Japanese decode too, into Hangul that is strewn with Hanja.
    is_foreign = len(_NOT_KOREAN.findall(text)) > max(1, 0.1 * len(syllables))
    return text if common > 0.8 * len(syllables) and not is_foreign else None


def split_lines(text: str) -> list[str]:
    """Each line keeps its ending, so joining them gives the text back."""
    return _LINE.findall(text)


def is_blank(line: str) -> bool:
    """To markdown, a line that holds a no-break or ideographic space is not."""
    return not line.strip(" \t\r\n")


def tidy(text: str) -> str:
    """Composed characters, plain newlines and no control or colour codes."""
    return _CONTROL.sub("", unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))).strip()


def one_line(text: str) -> str:
    return " ".join(tidy(text).split())


def shorten(text: str, length: int) -> str:
    text = one_line(text)
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def is_korean(text: str) -> bool:
    # A syllable says as much as several letters, and Korean sentences borrow English names freely.
    return 6 * len(_HANGUL.findall(text)) > len(re.findall("[A-Za-z]", text))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text[max(start, end.start() - 12) : end.start()]):
            spans.append((start, end.end()))
            start = end.end()
    return [(a, b) for a, b in [*spans, (start, len(text))] if text[a:b].strip()]


def sentences(text: str) -> list[str]:
    """The sentences of chat text, where a line break ends one too."""
    return [line[a:b].strip() for line in text.split("\n") for a, b in sentence_spans(line)]


def first_date(*places: str, unseparated: bool = False) -> date | None:
    """The first date, written year first, in a title or a file's name. With `unseparated`, 20260504 is one too."""
    for found in filter(None, map((_DATE_OR_DIGITS if unseparated else _DATE).search, places)):
        with suppress(ValueError):
            return date(*map(int, filter(None, found.groups())))
    return None


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()[:32]
