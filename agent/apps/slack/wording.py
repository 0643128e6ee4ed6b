"""What the assistant says in its own voice, in the language that it was addressed in."""

from dataclasses import dataclass

from ....wiki.text import is_korean


@dataclass(frozen=True)
class Wording:
    language: str
    help: str
    saved: str
    saved_personally: str
    outdated: str
    known: str
    secrets: str
    conflicts: str
    personal: str
    proposed: str
    replaces: str
    whole_proposal: str
    too_long: str
    private: str
    only_the_asker: str
    expired: str
    nothing_to_save: str
    members_only: str
    outsiders_here: str
    failed: str
    unexpected: str
    cannot_post: str
    # Buttons, and what is left where one was pressed.
    undo: str
    undo_all: str
    undo_rest: str
    undone: str
    undo_proposed: str
    approve: str
    review_all: str
    approved: str
    refuse: str
    refuse_all: str
    refused: str
    publish: str
    retry: str
    released: str


_ENGLISH = Wording(
    language="en",
    help="Ask me about the wiki. To save something, say “remember that…”, or react to a message with :{}:.",
    saved="Saved to the wiki:",
    saved_personally="Saved to your personal memory, which only you can ask about:",
    outdated="Now outdated",
    known="That is known already, so nothing changed.",
    secrets="Passwords and keys were left out.",
    conflicts="This may conflict with something else in the wiki. The page says with what.",
    personal="personal",
    proposed="Proposed. It is not in the wiki until a reviewer approves proposal {}:",
    replaces="Replaces",
    whole_proposal="Proposal {} is approved as a whole, so here is all that it holds now:",
    too_long="The proposal is too long to approve here. Read it with `wikimem review show {}`.",
    private="This conversation is private and belongs to no team. If I save that, everybody who can read the wiki "
    "will see it, with the name of who said it. To keep it to yourself, tell me in a direct message.",
    only_the_asker="Only the person who asked can press this.",
    expired="That was done already, or has expired.",
    nothing_to_save="I save only text that a person wrote.",
    members_only="I work only for this workspace's full members.",
    outsiders_here="Guests or people from another organisation can read this channel, so I do not use the wiki "
    "here. Send me a direct message.",
    failed="That did not work. {}",
    unexpected="The cause is in the log of `wikimem slack`.",
    cannot_post="I could not reply to your message. {}",
    undo="Undo",
    undo_all="Undo all {}",
    undo_rest="Undo the rest",
    undone="Undone by {}.",
    undo_proposed="{} asked to undo this. That waits for review in proposal {}.",
    approve="Approve",
    review_all="Review all {}",
    approved="Approved by {}.",
    refuse="Refuse",
    refuse_all="Refuse these {}",
    refused="Refused by {}: {}",
    publish="Save for everybody",
    retry="Try again",
    released="{} pressed “{}”.",
)
_KOREAN = Wording(
    language="ko",
    help="위키에 대해 물어보세요. 저장하려면 “…기억해 줘”라고 하거나 메시지에 :{}: 반응을 달아 주세요.",
    saved="위키에 저장했습니다:",
    saved_personally="본인만 조회할 수 있는 개인 메모리에 저장했습니다:",
    outdated="이제 지난 내용",
    known="이미 알고 있는 내용이라 바뀐 것은 없습니다.",
    secrets="비밀번호와 키는 제외했습니다.",
    conflicts="위키의 다른 내용과 충돌할 수 있습니다. 페이지에 표시해 두었습니다.",
    personal="개인",
    proposed="제안했습니다. 검토자가 제안 {} 건을 승인해야 위키에 반영됩니다:",
    replaces="대체할 내용",
    whole_proposal="제안 {} 건은 한꺼번에 승인되므로, 지금 담긴 내용을 모두 보여 드립니다:",
    too_long="제안이 너무 길어 여기서는 승인할 수 없습니다. `wikimem review show {}` 명령으로 확인해 주세요.",
    private="이 대화는 비공개이고 어느 팀에도 속해 있지 않습니다. 저장하면 위키를 읽는 모든 사람이 내용과 말한 "
    "사람을 보게 됩니다. 혼자만 보려면 다이렉트 메시지로 알려 주세요.",
    only_the_asker="요청한 분만 누를 수 있습니다.",
    expired="이미 처리했거나 기한이 지났습니다.",
    nothing_to_save="사람이 쓴 글만 저장합니다.",
    members_only="이 워크스페이스의 정식 멤버만 이용할 수 있습니다.",
    outsiders_here="게스트나 외부 조직 사용자가 볼 수 있는 채널이라 여기서는 위키를 쓰지 않습니다. "
    "다이렉트 메시지를 보내 주세요.",
    failed="처리하지 못했습니다. {}",
    unexpected="원인은 `wikimem slack`의 로그에 있습니다.",
    cannot_post="메시지에 답글을 달지 못했습니다. {}",
    undo="되돌리기",
    undo_all="{}건 모두 되돌리기",
    undo_rest="나머지 되돌리기",
    undone="{} 님이 되돌렸습니다.",
    undo_proposed="{} 님이 되돌리기를 요청했습니다. 제안 {} 건으로 검토를 기다립니다.",
    approve="승인",
    review_all="{}건 모두 검토",
    approved="{} 님이 승인했습니다.",
    refuse="거절",
    refuse_all="{}건 모두 거절",
    refused="{} 님이 거절했습니다: {}",
    publish="모두에게 공개하고 저장",
    retry="다시 시도",
    released="{} 님이 “{}” 버튼을 눌렀습니다.",
)
WORDINGS = {wording.language: wording for wording in (_ENGLISH, _KOREAN)}


def wording_for(said: str) -> Wording:
    return _KOREAN if is_korean(said) else _ENGLISH
