"""What a person means by a turn: to have something remembered, to follow up, or to tell."""

import re
from collections.abc import Sequence

from ...indexer.terms import content_words
from ..distil import cues
from .constraints import stated_in
from .threads import Turn

_ENGLISH = re.compile(
    r"(?is)(?:(?:ok(?:ay)?|also|and|oh|hey)[, ]+)?(?:(?P<polite>(?:can|could|would) you )?(?:please,? )?)remember"
    r"(?: (?:that|this)\b|(?=[:,])|(?= (?!(?:when|what|who|how|why|where|if|whether)\b))|$)[\s:,.!]*(?P<fact>.*)"
)
_ENGLISH_AFTER = re.compile(r"(?is)(?P<fact>.+[.!,])\s+(?:please )?remember (?:that|this)(?:,? please)?[.!]*")
_PLEASE = r"(?:꼭 |좀 )*기억\s?(?:해\s?(?:줘요?|주세요|주라|둬요?|두세요|놔|줄래요?\??)|하세요)"
_KOREAN = re.compile(rf"(?s)(?:[이그](?:거|것|걸) )?{_PLEASE}(?![가-힣])[\s:,.!~]*(?P<fact>.*)")
_KOREAN_AFTER = re.compile(rf"(?s)(?P<fact>.+?)[\s,]*(?:(?<![가-힣])(?:이거|이것|이걸|그거) )?{_PLEASE}[\s.!~]*")
# "…목요일이라고", "…한다는 거": the endings that only tie the sentence to the request.
_QUOTING = re.compile(r"(?:이?라(?:고|는 ?(?:거|걸|것을?|점))|(?<=다)(?:고|는 ?(?:거|걸|것을?|점))|인 ?(?:거|걸))$")
_CARRIES_ON = re.compile(r"(?i)^(?:and|but|so|then|also|what about|how about)\b|^(?:그럼|그러면|그리고|그래서)")
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|its|that|this|they|them|their|those|these|he|she|him|his|her|one)\b|(?<!\bis )(?<!\bare )\bthere\b"
    r"|(?<![가-힣])(?:[그이][건거게걸분때쪽]|그것|이것|거기|그 )"
)
_BARE_KOREAN_TOPIC = re.compile(r"(?:\S+ )?\S+[은는도]요?\?")  # "주말에는?"
_MOST_FOLLOWED = 3
_RECAP = re.compile(
    r"(?i)\b(?:recap|summari[sz]e|sum up|so far)\b|(?:정리|요약)\s?(?:좀 )?(?:해|부탁)\S*(?: ?[줘주줄]\S*)?"
)
_THIS_CONVERSATION = frozenset(
    content_words(
        "plan trip conversation chat everything said told decided agreed requirements constraints give quick "
        "지금 지금까지 여태 내가 제가 우리 말한 말씀드린 이야기한 얘기한 정한 것 거 걸 내용 대화 조건 계획 일정 여행 "
        "전체 한번 다시 그럼 마지막으로"
    )
)


def fact_to_remember(said: str) -> str | None:
    """What the person asks to have kept; empty if they do not say what, and None if they do not ask."""
    if found := _ENGLISH.fullmatch(said):
        if not said.endswith("?"):
            return found["fact"]
        return found["fact"].rstrip("? ") if found["polite"] and " remember that " in said.lower() else None
    if found := _KOREAN.fullmatch(said) or _ENGLISH_AFTER.fullmatch(said):
        return found["fact"].rstrip(",")
    if found := _KOREAN_AFTER.fullmatch(said):
        return _QUOTING.sub("", found["fact"]).strip()
    return None


def asks_for_a_recap(said: str) -> bool:
    """Of this conversation, and not of some subject in the wiki."""
    rest, found = _RECAP.subn(" ", said)
    is_request = cues.asks(said) or _RECAP.match(said) or not said.isascii()
    return bool(found and is_request) and _THIS_CONVERSATION.issuperset(content_words(rest))


def followed_up(question: str, turns: Sequence[Turn]) -> str:
    """What was said since the subject was last named; empty where the question stands alone."""
    chain = [question]
    for turn in reversed(turns):
        if not _is_follow_up(chain[0]):
            break
        if not cues.PLEASANTRY.fullmatch(turn.said):
            chain.insert(0, turn.said)
    return " ".join(chain[:-1] if len(chain) <= _MOST_FOLLOWED else [chain[0], chain[-2]])


def _is_follow_up(said: str) -> bool:
    """It points back, and says too little to stand alone; or it says nothing but "why?"."""
    subjects = len(content_words(said))
    if _CARRIES_ON.search(said):
        return subjects <= 4
    return not subjects or bool(_BARE_KOREAN_TOPIC.fullmatch(said) or (subjects <= 3 and _POINTS_BACK.search(said)))


def told_in(turns: Sequence[Turn]) -> list[str]:
    """What the person stated. Requests to remember are left to the wiki, where they may since have been corrected."""
    return [sentence for turn in turns if fact_to_remember(turn.said) is None for sentence in stated_in(turn.said)]
