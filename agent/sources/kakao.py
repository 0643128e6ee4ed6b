"""KakaoTalk's text exports from Windows, Android and iOS, in Korean and English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...wiki.errors import WikimemError
from ...wiki.text import one_line, tidy
from ..redaction import redact
from .message import Conversation, Message, identified
from .speakers import is_bot
from .times import CLOCK, DATE, DATE_AND_CLOCK, Calendar

_SAVED = re.compile(r"(?i)(?:저장한 날짜|date saved)\s?:")
_TITLE = re.compile(
    r"(?i)kakaotalk chats? with (.+)|(.+?) ?(?:님과의? )?카카오톡 대화|(.+?) (?:with )?kakaotalk chats?|talk_\d.+"
)
_DESKTOP_DAY = re.compile(rf"-{{3,}} ?(?P<day>{DATE}) ?-{{3,}}\s*")
_DESKTOP = re.compile(rf"\[(?P<speaker>.{{1,80}}?)\] \[(?P<when>{CLOCK})\](?: (?P<text>.*)|$)")
_PHONE = re.compile(rf"(?P<when>{DATE_AND_CLOCK})(?:, (?P<speaker>.{{1,80}}?) :(?: (?P<text>.*)|$)|[,:] .*)")
_PHONE_DAY = re.compile(rf"(?P<day>{DATE})(?:,?\s(?:at\s)?{CLOCK})?\s*")
_REMOVAL = (
    r"(?:삭제된 메시지입니다|메시지가 삭제되었습니다|채팅방 관리자가 메시지를 가렸습니다"
    r"|(?:This|The) message (?:has been|was) (?:deleted|hidden by .{1,40}))\.?"
)
_WORD_OF_NAME = r"[^\sa-z]\S{0,30}"
_NOTICE = re.compile(
    r".{1,60}님이 (?:들어왔|나갔|부?방장이 되었|부방장에서 해제되었)습니다\.?(?: ?(?:운영정책|타인|불법).*)?"
    r"|.{1,60}님이 .+님을 초대(?:했|하였)습니다\.?|.{1,60}님을 내보냈습니다\.?"
    r"|방장이 .{1,60}님에서 .{1,60}님으로 변경되었습니다\.?"
    r"|운영정책을 위반한 메시지로 신고.*|타인, 기관 등의 사칭에 유의.*|불법촬영물등? ?식별 및 게재제한.*"
    r"|.{1,60} (?:joined|left|has been removed from) (?:this|the) chat ?room\.?"
    rf"|(?:{_WORD_OF_NAME} ){{1,3}}(?:invited(?: {_WORD_OF_NAME}| and){{1,100}}|joined|left)\.|{_REMOVAL}"
)
_PLACEHOLDER = re.compile(
    r"[(<]?(?:사진(?: \d+장)?|동영상|이모티콘|음성 ?메시지|(?:\d+ )?[Pp]hotos|Photo|Videos?|Emoticons?"
    r"|Voice (?:Note|Message))(?: 읽지 않음)?[)>]?|(?:파일|File) ?: .{1,200}\.\w{1,5}|(?:샵검색|Search) ?: #.*"
    r"|(?:그룹 ?콜|보이스톡|페이스톡|Voice Call|Video Call)(?: 해요\.?| 취소| 부재중| 응답없음| [\d:]+)?"
    rf"|[\w-]{{16,}}\.(?:jpe?g|png|gif|mp4|m4a)|{_REMOVAL}"
)
_HEAD = 10


@dataclass
class _Bubble:
    line: int
    when: str
    speaker: str  # empty for a notice
    lines: list[str] = field(default_factory=list)


def is_kakao(text: str) -> bool:
    """By its heading, or by the first line of an excerpt. A note that quotes the chat further down is a note."""
    head = [line.strip() for line in text.lstrip()[:4000].split("\n")[:_HEAD]]
    if any(map(_SAVED.match, head)) and any(map(_TITLE.fullmatch, head)):
        return True
    opening = [line for line in head if line and not any(p.match(line) for p in (_SAVED, _TITLE, _DESKTOP_DAY))]
    first = next((line for line in opening if not (_PHONE_DAY.fullmatch(line) or is_notice(line))), "")
    said = _DESKTOP.fullmatch(first) or _PHONE.fullmatch(first)
    return bool(said and said["speaker"])


def read_kakao(text: str, name: str, origin: str) -> Conversation:
    lines = [line.rstrip() for line in text.split("\n")]
    # One layout a file, so that lines pasted from another device stay inside their message.
    first = next((line for line in lines if any(p.fullmatch(line) for p in (_DESKTOP_DAY, _DESKTOP, _PHONE))), None)
    if first is None and sum(bool(line.strip()) for line in lines) > 3:
        raise WikimemError(
            f"{name} is a KakaoTalk export, but no line in it reads as a message. "
            "Set KakaoTalk to Korean or English, and export the chat again."
        )
    is_phone = bool(_PHONE.fullmatch(first or ""))
    bubbles = list(_phone_bubbles(lines) if is_phone else _desktop_bubbles(lines))
    calendar, messages = Calendar(bubble.when for bubble in bubbles), []
    for bubble in bubbles:
        if bubble.speaker and not is_bot(bubble.speaker) and (words := words_in("\n".join(bubble.lines))):
            try:
                messages.append(Message("", words, one_line(bubble.speaker), calendar.read(bubble.when)))
            except ValueError as error:
                raise WikimemError(f"{name}, line {bubble.line}: {error}.") from None
    room = _room(text, is_phone=is_phone)
    return Conversation(f"KakaoTalk: {room}" if room else origin, "chat", identified(messages, room))


def is_notice(line: str) -> bool:
    return bool(_NOTICE.fullmatch(line))


def words_in(message: str) -> str:
    """Empty for a photo, a sticker, a file or a deleted message."""
    words = re.sub(r"^(?:\((?:이모티콘|Emoticons?)\)\s*|(?:이모티콘|Emoticons?)\n)", "", tidy(message))
    return "" if _PLACEHOLDER.fullmatch(words) else words


def _room(text: str, *, is_phone: bool) -> str:
    titles = (_TITLE.fullmatch(line.strip()) for line in text.lstrip()[:1000].split("\n")[:_HEAD])
    room = next(("".join(title.groups("")) for title in titles if title), "")
    # Android adds the number of members, which changes from one export to the next.
    return redact(one_line(re.sub(r" \(?\d+\)?$", "", room) if is_phone else room))[0]


def _desktop_bubbles(lines: list[str]) -> Iterator[_Bubble]:
    day, bubble = "", _Bubble(0, "", "")
    for number, line in enumerate(lines, 1):
        if said := _DESKTOP.fullmatch(line):
            yield bubble
            bubble = _Bubble(number, f"{day} {said['when']}".strip(), said["speaker"], [said["text"] or ""])
        elif divider := _DESKTOP_DAY.fullmatch(line):
            yield bubble
            day, bubble = divider["day"], _Bubble(number, "", "")
        elif not is_notice(line.strip()):  # here a notice has no time, and looks like a message's next line
            bubble.lines.append(line)
    yield bubble


def _phone_bubbles(lines: list[str]) -> Iterator[_Bubble]:
    bubble = _Bubble(0, "", "")
    for number, line in enumerate(lines, 1):
        if said := _PHONE.fullmatch(line):
            _drop_divider(bubble.lines, said["when"])
            yield bubble
            bubble = _Bubble(number, said["when"], said["speaker"] or "", [said["text"] or ""])
        elif not re.fullmatch(_REMOVAL, line):  # the one notice that has no time here
            bubble.lines.append(line)
    _drop_divider(bubble.lines, "")
    yield bubble


def _drop_divider(lines: list[str], following: str) -> None:
    """A date on a line of its own opens the next day, unless it is another day: then someone typed it."""
    while len(lines) > 1:
        if divider := _PHONE_DAY.fullmatch(lines[-1]):
            if not (_day(divider["day"]) == _day(following) if following else not lines[-2].strip()):
                return
        elif lines[-1].strip():
            return
        lines.pop()


def _day(when: str) -> tuple[int, int, int] | None:
    try:
        time = Calendar().read(when)
    except ValueError:
        return None
    return (time.year, time.month, time.day) if time else None
