"""Two sentences that are the same up to their last name: "The head of Design is Ana", "The head of Design is Bo"."""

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
