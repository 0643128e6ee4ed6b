"""Make a person's sentences fit a size by leaving words out, and never by putting any in."""

import re
from collections.abc import Callable, Mapping, Sequence

from ...wiki.text import is_korean
from .constraints import binding_spans, clauses, weight, worth
from .threads import attributed

Line = tuple[str, str]  # who said it, in a channel, and their words

_FILLER = re.compile(
    r"(?i)^(?:(?:hi|hello|oh|ok(?:ay)?|well|also|and|so|actually|by the way|update"
    r"|안녕하세요|아 참|아 맞다|아|참|음|그리고|그럼)[,:!]? )+"
    r"|(?<!\S)(?:저희[는가]?|우리[는가]?|저는|제가|좀|정말|진짜|그냥|혹시|같이|함께"
    r"|really|very|the|an?) |,? please\b"
)
_POLITE_ENDING = re.compile(
    r"(?: ?정도|쯤)?(?:이에요|예요|입니다|이요|이야|이고)$"
    r"|으?로 ?(?:할게요|해 ?주세요|하죠|부탁해요|생각하고 있어요|요)$"
    r"|(?:(?<=려고)|(?<=야)) (?:해요|합니다|돼요)$|(?<=으면) 좋겠\S+$"
    r"|(?<=려고) 하는데$| ?것 같\S+$|(?<=으면) 해요$"
    r"|하고 있\S+$|(?<=고) 있\S+$| ?주세요$|(?<=[어아해게돼가워])요$"
)
_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?<![하되있없가오보리기이니])[은는을를](?= )")
_TOPIC = re.compile(r"[가-힣]{2,}[은는이가]")
_BOUND = re.compile(r"(?i)이[내하상]|까지|미만|최[대소]|\b(?:under|over|most|least|max\w*|min\w*|before|after)\b")
# The words that are kept before and after what binds. Korean puts a subject first, and English an object last.
_KOREAN_REACH, _ENGLISH_REACH = (2, 1), (3, 3)
_POINTERS = ("다음", "이번", "지난", "첫", "둘째", "마지막")  # the word after one means little without it
_OPENING = 2.5  # added to its weight, since it says what the conversation is about
_SHORT = 4  # words


def condensed(scores: Mapping[Line, float], room: int, count: Callable[[str], int]) -> list[Line]:
    """`scores` says how likely each line is to last. They are tightened, then cut to their clauses, then to gists."""

    def fits(lines: Sequence[Line]) -> bool:
        return count(joined(lines)) <= room

    if not (whole := list(scores)) or fits(whole):
        return whole
    if fits(tight := list(dict.fromkeys((who, tightened(words)) for who, words in scores))):
        return tight
    opener, opening = whole[0][0], clauses(whole[0][1])[0]
    parts = {(opener, opening): 0.0} if weight(opening) >= 0 else {}
    parts |= {
        (who, part): weight(part) + score
        for (who, words), score in scores.items()
        for part in [each for each in clauses(words) if weight(each) > 0] or [words]
    }
    parts[next(iter(parts))] += _OPENING
    gists = {(who, part): (who, gist(part)) for who, part in parts}
    ranked = sorted(parts, key=lambda part: -parts[part] / (count(gists[part][1]) + room / 2))
    chosen: dict[Line, Line] = {}

    def in_order(forms: Mapping[Line, Line]) -> list[Line]:
        return list(dict.fromkeys(forms[part] for part in parts if part in forms))

    # First as many as fit at their shortest, and then the fuller form of each while there is room.
    for part in ranked:
        if parts[part] > 0 and fits(in_order(more := {**chosen, part: gists[part]})):
            chosen = more
    for part in ranked:
        if part in chosen and fits(in_order(fuller := {**chosen, part: (part[0], tightened(part[1]))})):
            chosen = fuller
    return in_order(chosen)


def tightened(sentence: str) -> str:
    """Without asides, fillers, articles, particles and polite endings."""
    parts = clauses(sentence)
    if any(worth(clause) > 0 for clause in parts) and any(worth(clause) < 0 for clause in parts):
        sentence = ", ".join(clause for clause in parts if worth(clause) >= 0)
    short = _POLITE_ENDING.sub("", _FILLER.sub("", sentence).rstrip(".!~, "))
    return _PARTICLE.sub("", short).strip() or sentence


def gist(clause: str) -> str:
    """Its amounts and limits with the words around them. What an exclusion rules out may stand anywhere in it."""
    text = tightened(clause)
    words, (amounts, exclusions) = list(re.finditer(r"\S+", text)), binding_spans(text)
    if len(words) <= _SHORT or not amounts:
        return text
    spans = [*amounts, *exclusions, *(found.span() for found in _BOUND.finditer(text))]
    anchors = [at for at, word in enumerate(words) if any(a < word.end() and word.start() < b for a, b in spans)]
    before, after = _KOREAN_REACH if is_korean(text) else _ENGLISH_REACH
    kept = {near for at in anchors for near in range(at - before, at + after + 1)}
    kept |= {at for at, word in enumerate(words) if at + 1 in kept and word[0] in _POINTERS}
    kept |= {0} if _TOPIC.fullmatch(_FILLER.sub("", clause).partition(" ")[0]) else set()
    return " ".join(word[0] for at, word in enumerate(words) if at in kept)


def joined(lines: Sequence[Line]) -> str:
    return "\n".join(attributed(*line) for line in lines)
