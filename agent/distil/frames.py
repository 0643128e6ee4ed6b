"""Two sentences that open alike: "The head of Design is Ana", "The head of Design is Bo"."""

import re
from typing import Literal

Relation = Literal["one", "perhaps many"]

_MOST_WORDS = 12
_VERB = re.compile(r"is|are|was|were|has|[a-z]{2,}(?:ed|[^su']s)")
_COPULA = re.compile(r"is|are|was|were")
_LEADS_TO_ANSWER = re.compile(r"is|are|was|were|of|in|at|by|to|for|on|from|with|as|[a-z]{2,}(?:ed|[^su']s)")
# "The" says that there is one such thing. So does an event that happens once, or a place where something stands.
_ONLY_ONE = re.compile(
    r"The .*\b(?:of|for|that|where|in)\b.* (?:is|was)(?: \w+ed in(?: the \w+ of)?)?"
    r"|.+ (?:(?:was (?:born|founded|created|written)|died|is (?:located|based|headquartered)) in(?: the \w+ of)?"
    r"|is married to|reports to)"
)
_SUBJECT = re.compile(
    r"(?i)(?:(?:the|our) )?([a-z]+(?: [a-z]+){0,3}?) "
    r"((?:is|are)(?: set| \w+ed)?|was|were|has|have|must|should|will|can|[a-z]{2,}[^su' ]s(?! (?:is|are|must)\b)) "
    r"|([가-힣]+(?: [가-힣]+){0,3}?)[은는] .*\d(.+)"
)
_ONLY_LINKS = re.compile(r"is|are|was|were|\S*(?:입니다|[이예에]요|임|이니까|이고|이라|인데).*")


def names_a_part(text: str, other: str) -> str | None:
    """The "alarm" of "the freezer alarm goes off…", where the other says something else of "the freezer" itself."""
    ours, theirs = _SUBJECT.match(text), _SUBJECT.match(other)
    if not (ours and theirs):
        return None
    (subject, verb), (whole, other_verb) = (filter(None, found.groups()) for found in (ours, theirs))
    # "The standup time is…" only spells out what "the standup starts at…" tells.
    if verb == other_verb or _ONLY_LINKS.fullmatch(verb) or not subject.lower().startswith(f"{whole.lower()} "):
        return None
    return subject[len(whole) :]


def same_frame(new: str, old: str) -> Relation | None:
    """How many answers the frame has room for; None if the sentences are not one frame with two answers."""
    ours, theirs = (text.rstrip(".!").split() for text in (new, old))
    shared = next((at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), 0)
    while shared and not _LEADS_TO_ANSWER.fullmatch(ours[shared - 1]):
        shared -= 1
    frame, answers = ours[:shared], (ours[shared:], theirs[shared:])
    if not any(map(_VERB.fullmatch, frame[1:])):
        return None
    if any(len(answer) > _MOST_WORDS or any(map(_COPULA.fullmatch, answer)) for answer in answers):
        return None
    are_names = all(any(word[0].isupper() for word in answer[:2]) for answer in answers)
    if _ONLY_ONE.fullmatch(" ".join(frame)):
        return "one" if are_names else "perhaps many"
    # "…has the role of" names the kind of answer, so even common words are rival ones.
    names_the_kind = frame[-3:-2] == ["the"] and frame[-1] == "of"
    return "perhaps many" if are_names or names_the_kind else None
