"""Tell a person's name from a bot's, from a label such as "Decision:", and from the chat's own notices."""

import re

from ..redaction import names_a_secret

_ASSISTANT = re.compile(r"(?i:(?:ai )?assistant|chat ?gpt|gpt(?:-[\w.-]+)?|copilot)|AI|어시스턴트|챗 ?(?:GPT|지피티)")
_BOT = re.compile(
    r"(?i)system|시스템|.*(?:봇|\bbot|[\[(](?:bot|app)[\])])|(?!(?:tal|ab|ca|cha|bar)bot$)\S+bot|github(?:-actions)?"
)
_MINUTES_LABEL = re.compile(
    r"(?i)(?:(?:key|final|meeting|next|open) )?(?:decisions?|decided|resolved|resolution|conclusions?|consensus"
    r"|outcomes?|agreed|actions?(?: items?)?|steps|attendees?|attendance|present|absent|participants|agenda|date"
    r"|minutes)|결정(?: ?사항)?|합의(?: ?사항)?|결론|참석(?:자)?|불참(?:자)?|안건|일시|날짜|일자|액션 ?아이템|할 ?일"
)
_LABEL = re.compile(
    r"(?i)(?:q|a|ps|p\.s\.|fyi|nb|re|cc|to|from|eg|e\.g\.|id|url|eta|https?|to-?do|tl;?dr|info|debug|error|warn(?:ing)?"
    r"|note|link|status|question|answer|concern|summary|example|update|context|background|proposal|option|owner|title"
    r"|subject|topic|time|when|where|what|who|why|how|location|place|room|name|phone|e-?mail|address|contact|reminder"
    r"|important|tip|step|goal|reason|result|problem|issue|cause|fix|solution|risk|impact|deadline|due|budget|cost"
    r"|price|total|version|source|task|project|rule|policy|pro|con|description|type|priority|author|username|login"
    r"|wi-?fi|parking|lunch|office|hour|deploy|release|backup|support|billing|refund|expense|vacation|holiday|on-?call"
    r"|standup|meeting|vendor|server|database|staging|production|security|travel|(?:mon|tues|wednes|thurs|fri|satur"
    r"|sun)day|(?:back|front)end|retro|design|marketing|finance|hiring|infra|testing|channel)s?(?: \d+)?"
    r"|담당자?|기한|마감일?|참고|비고|배경|이유|장소|시간|제목|주제|내용|요약|질문|답변?|주의|공지|메모|링크|주소"
    r"|연락처|전화|이름"
    r"|예|예시|예산|비용|가격|금액|원인|결과|목표|상태|일정|대상|방법|조치|문제|작성자|아이디|계정|주차|점심|배포"
    r"|환불|휴가|회의"
    r"|와이파이|[월화수목금토일]요일|.*(?:기준|정책|규칙|사항|한도|주기|기간)"
)
_PARTICLES = {"van", "von", "de", "del", "der", "da", "di", "la", "le", "bin", "al"}
_NOTICE = re.compile(
    r"(?:\*{1,3} |-[-!>]+ |<-- )?[^:\n]{1,80} (?:has )?(?:joined|left|entered) "
    r"(?:(?:the|this) (?:channel|chat ?(?:room)?|room|meeting|conversation|call|group|server)|#\S+)\.?"
    r"|(?:\*{3}|-!-|-->|<--) \S.{0,200}|[^:\n]{1,60}님이 (?:들어왔|나갔|입장했|퇴장했|입장하셨|퇴장하셨"
    r"|나가셨)습니다\.?"
    r"|<Media omitted>|(?:image|video|audio|sticker) omitted|This message was deleted\.?"
)


def is_assistant(speaker: str) -> bool:
    return bool(_ASSISTANT.fullmatch(speaker))


def is_bot(speaker: str) -> bool:
    return is_assistant(speaker) or bool(_BOT.fullmatch(speaker))


def is_minutes_label(words: str) -> bool:
    return bool(_MINUTES_LABEL.fullmatch(words))


def could_be_name(words: str) -> bool:
    """Whether what stands before a colon could be who is speaking."""
    # Cut off from "password:", a secret would no longer be known for one.
    if is_minutes_label(words) or _LABEL.fullmatch(words) or names_a_secret(words):
        return False
    parts = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", words).split()
    if not 0 < len(parts) <= 4 or not re.match(r"@?[^\W\d_]|\+\d", words) or re.search(r'[?!="`{};]', words):
        return False
    is_phrase = len(parts) > 1 and any(part.islower() and part not in _PARTICLES for part in parts)
    is_korean_phrase = len(parts) > 1 and any(re.search("[은는을를에]$", part) for part in parts[1:])
    return is_bot(words) or not (is_phrase or is_korean_phrase)


def is_notice(text: str) -> bool:
    return bool(_NOTICE.fullmatch(text))
