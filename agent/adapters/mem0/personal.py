"""Corrections that people make about themselves. The distiller's rules are for a team's dates, numbers and owners."""

import re
from collections.abc import Iterable

from ....indexer.terms import content_words
from ....wiki.facts import Fact
from ...distil import cues
from ...distil.dates import unmarked

_OPENER = re.compile(r"(?i)^(?:(?:actually|btw|by the way|correction|update|oh|사실|아|참고로)[,:]? )+")
_PLACE = r"(?-i:[A-Z])[\w'-]*(?: (?-i:[A-Z])[\w'-]*)*"
_WHEN = r"(?: now| these days| recently| yesterday| last \w+)?"
_ME = r"(?:(?:저는|나는|전|난|저|나) )?(?:(?:이제|지금은?|요즘은?|최근에?|지난 ?[주달]에?) )?"
_FEW_WORDS = r"(?:(?!and |but |or )[\w'-]+ ?){1,4}"
# What a person has only one of. A whole sentence must match, so that nothing else is replaced with it.
_ONE_OF = {
    "home": rf"I(?:'ve|'m| have| am)?(?: now| just| recently| currently)? (?:live in|living in|moved to) {_PLACE}{_WHEN}"
    rf"|{_ME}[가-힣]+(?:에서? (?:살아요?|살고 있[가-힣]+|삽니다)|로 이사 ?[했왔갔][가-힣]+)",
    "name": rf"my name is {_PLACE}{_WHEN}|[제내] 이름은 [가-힣]+",
    "favourite": rf"my favou?rite (\w+(?: \w+)?) is {_FEW_WORDS}"
    rf"|(?:[제내]가 )?{_ME}(?:가장|제일) 좋아하는 ([가-힣]+)[은는] (?:이제 )?[가-힣]+",
}
_DENIAL = re.compile(
    r"(?i)\b(?:no longer|any ?more|not|(?:do|does)n['’]t|now|I(?:['’]m)?|am|do)\b"
    r"|(?<![가-힣])(?:안|이제는?|더 이상|저는|나는)(?![가-힣])|지 않\S*"
)


def corrected(text: str, facts: Iterable[Fact]) -> Fact | None:
    """The one current memory that cannot be true together with the text."""
    new = _bare(text)
    if cues.ADDITION.search(new):
        return None
    rivals = [fact for fact in facts if not fact.outdated and _excludes(new, _bare(fact.text))]
    return rivals[0] if len(rivals) == 1 else None


def _bare(text: str) -> str:
    return _OPENER.sub("", unmarked(text)).rstrip(".!")


def _excludes(new: str, old: str) -> bool:
    if bool(cues.NEGATION.search(new)) != bool(cues.NEGATION.search(old)):
        claim = content_words(_DENIAL.sub(" ", new))
        return bool(claim) and claim == content_words(_DENIAL.sub(" ", old))
    attribute = _attribute(new)
    return bool(attribute) and attribute == _attribute(old) and new.casefold() != old.casefold()


def _attribute(text: str) -> str:
    for name, pattern in _ONE_OF.items():
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return " ".join([name, *filter(None, found.groups())]).casefold()
    return ""
