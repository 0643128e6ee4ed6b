"""What the chat says in its own voice, in the language that it was addressed in."""

from dataclasses import dataclass

from ...wiki.text import is_korean


@dataclass(frozen=True)
class Wording:
    not_covered: str
    noted: str
    ready: str
    you_said: str
    they_said: str
    was_said: str
    agreed: str
    so_far: str
    saved: str
    replaces: str
    proposed: str
    would_replace: str
    not_saved: str
    remember_what: str


_ENGLISH = Wording(
    not_covered="The wiki does not cover this.",
    noted="Noted.",
    ready="Ask me about the wiki, or say “remember that…”.",
    you_said="You said earlier: “{}”",
    they_said="{1} said earlier: “{0}”",
    was_said="Said earlier: “{}”",
    agreed="Agreed: {}",
    so_far="So far:",
    saved="Saved to {}: “{}”",
    replaces="It replaces: “{}”",
    proposed="Proposed for {}: “{}” It is not in the wiki until a reviewer approves proposal {}.",
    would_replace="It would replace: “{}”",
    not_saved="That is not saved yet, and is kept as pending input. {}",
    remember_what="What should I remember?",
)
_KOREAN = Wording(
    not_covered="위키에 없는 내용입니다.",
    noted="알겠습니다.",
    ready="위키에 대해 묻거나 “…기억해 줘”라고 말씀해 주세요.",
    you_said="앞서 이렇게 말씀하셨습니다: “{}”",
    they_said="앞서 {1} 님이 이렇게 말했습니다: “{0}”",
    was_said="앞서 나온 말입니다: “{}”",
    agreed="합의: {}",
    so_far="지금까지 나온 내용입니다:",
    saved="{}에 저장했습니다: “{}”",
    replaces="이전 내용을 대체합니다: “{}”",
    proposed="{}에 제안했습니다: “{}” 검토자가 제안 {} 건을 승인해야 위키에 반영됩니다.",
    would_replace="승인되면 이전 내용을 대체합니다: “{}”",
    not_saved="아직 저장하지 못해 대기 중입니다. {}",
    remember_what="무엇을 기억할까요?",
)


def wording_for(said: str) -> Wording:
    return _KOREAN if is_korean(said) else _ENGLISH


def declines(reply: str) -> bool:
    return any(wording.not_covered.rstrip(".").lower() in reply.lower() for wording in (_ENGLISH, _KOREAN))
