"""What a person lays down in a conversation (amounts, wishes, exclusions), read without a model."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...indexer.terms import content_words
from ...wiki.text import sentences
from ..distil import cues
from ..distil.values import split_values

_EXCLUDES = cues.cue(
    r"not|no|never|nothing|none|cannot|[a-z]+n['’]t|without|avoid|skip|except|exclude|leave out|rule out|hate|dislike"
    r"|allerg\w+|intolerant|vegan|vegetarian|instead of|rather than",
    r"(?<![가-힣])[안못](?: |[돼되먹해가타])|않|없이|없어야|금지|불가"
    r"|제외|말고|[지진] ?마|[지진] ?말|빼|싫|피[해하]|사양|알[레러]르?[기지]|채식|비건",
)
_WANTS = cues.cue(
    r"must|needs?|ha(?:ve|s) to|should|wants?|would like|['’]d like|prefers?|only|always|at (?:most|least)|budget"
    r"|deadline|let['’]?s|we['’]ll|i['’]ll|go(?:ing)? with|decided|agreed|planning|going to|booked|help me|keep it|use"
    r"|(?:i|we)(?:['’]m|['’]re| am| are) \w+ing",
    r"꼭|반드시|무조건|필수|[해어아여써돼와가]야|싶|으면|필요|원[해합하]|선호|좋아(?:해|합|하[는고])|위주"
    r"|최[대소]|예산|마감|려고|예정|계획|준비|찾고"
    r"|기로|[할갈쓸낼]게|[할갈] ?[거건]|로 (?:해|하|정|부탁)|로요"
    r"|주세요|확정|합의|(?<![가-힣])(?:가요|갑니다|가는데)|모시고|데리고",
)
_CHATTER = cues.cue(
    r"was|were|had(?! to)|saw|last (?:night|week|year)|thanks?|looks?|sounds?|wow",
    r"(?:네요|군요|더라고요?|었어요|았어요|였어요)\W*$|작년|고마|감사|ㅎㅎ",
)
_CHANGES = cues.cue(
    r"make (?:it|that)|on second thoughts?|is better|after all",
    r"생각해 ?보니|[늘줄]었|됐|되었|[올늘내][릴려]|올리[자죠고]|줄[일여]|낮[출춰]|미[룰루]|당[길기]",
)
_DEMURS = cues.cue(r"but|though|not|no(?! objection)|instead|rather", r"근데|그런데|지만|말고|대신|싫|별로")
_THAT_ONE = cues.cue(r"that|one|please|with", r"거기로|그[걸것거][으]?로")
_ASKS_FOR_HELP = cues.cue(r"(?:can|could|would|will) you|help me", r"주실|줄래|줄 수")
_IN_PLACE_OF = re.compile(
    r"(?i)(?:instead of|rather than) (?:the |an? )?([\w-]+)"
    r"|([^\s,]{1,20}?)[은는을를]? (?:말고|대신)|([^\s,]{1,20}?)[이가] 아니라"
)
# Both conditions ("if it rains, …") and lists ("no nuts, eggs or milk") would lose their sense at any comma.
_CLAUSE_END = re.compile(
    r"(?i);\s|,? (?:so|because|but|which|although|since) |, (?=and |who |ideally |(?:what|where|how|can|could|any)\b)"
    r"|(?:(?<=[는은인한건]데)|(?<=니까)|(?<=[이하가겠었았]고)|(?<=지만)|(?<=[어아해라워]서)),? (?![있싶])"
)

_NUMBER = r"(?:\d[\d,.]{0,14}\d|\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ch|il|ust|ber)|e|y|t)?"
_KOREAN_UNIT = "개월|시간|인분|군데|페이지|퍼센트|[명인개살세분초일주달년평장권회잔대곳자%]"
_AMOUNT = re.compile(
    r"(?i)\[?(?:(?P<stay>\d\d?박(?: ?\d\d?일)?|당일치기)"
    rf"|(?P<date>\d{{4}}-\d\d-\d\d|\d\d?월 ?\d\d?일|\b{_MONTH} \d\d?(?:st|nd|rd|th)?\b|\b\d\d? {_MONTH}\b)"
    r"|(?P<weekday>[월화수목금토일]요일|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day(?=s?\b))"
    r"|(?P<clock>(?:오[전후] )?\d\d?시(?!간)(?: ?반| ?\d\d?분)?|\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d)"
    rf"|(?P<money>[$€£₩]{_NUMBER}k?"
    rf"|(?:{_NUMBER} ?[백천만억]{{1,2}} ?){{0,3}}{_NUMBER} ?(?:[백천만억]* ?원|[백천]?[만억]|달러|엔|유로)"
    rf"|{_NUMBER}k? (?:dollars|euros?|pounds|won)\b)"
    rf"|(?:{_NUMBER}|(?<![가-힣])(?:한|두|세|네|다섯|여섯|일곱|여덟|아홉|열) ) ?(?P<unit>{_KOREAN_UNIT})(?![차째])"
    r"|(?P<heads>(?<![가-힣])(?:둘|셋|넷|다섯|여섯)(?![째러가-기]))"
    rf"|{_NUMBER}[ -]?(?!(?:is|are|and|or|of|to|in|on|at|for|now|instead)\b)(?P<noun>[a-z]+)\b)\]?"
)
_NUMBERED = re.compile(r"(?i)(?:\b(?:room|day|week|step|option|version|plan|floor|phase|chapter) |#)$")
# Words that stand for whatever is being planned, and so name no subject of their own.
_NO_SUBJECT = frozenset(
    content_words(
        "make let plan trip total overall second thought better want sorry oh wait okay ok need well long short "
        "일정 여행 기간 날짜 인원 전체 총 생각 그냥 아 참 아니 그럼 죄송 미안 정도 다시 그거"
    )
)
_KOREAN_PREDICATE = re.compile(r"(?:[요다죠어해돼줘게]|보니|[는은]데|[아어해]서)\W*$")

# How long, how many and how much shape a whole plan, as does what would do harm. A time of day seldom does.
_WEIGHTS = {"stay": 2.5, "night": 1.5, "heads": 2.5, "명": 1.5, "money": 1.0, "clock": -0.6, "살": -0.6}
_HARM = cues.cue(r"allerg\w+|intolerant|wheelchair|pregnant", r"알[레러]르?[기지]|휠체어|임신")
_MUSING = cues.cue(r"wonder\w*|curious|no idea|not sure", r"궁금|막막|모르겠")


@dataclass(frozen=True)
class _Amount:
    kind: str
    text: str
    span: tuple[int, int]


def stated_in(said: str) -> list[str]:
    """Its statements, and what its questions take for granted: "We have two kids, so where should we go?"."""
    stated = []
    for sentence in sentences(said):
        if not cues.is_question(sentence):
            stated += [sentence] * (cues.is_telling(sentence) or worth(sentence) > 0)
            continue
        *given, asked = _CLAUSE_END.split(sentence)
        stated += [clause for clause in given if worth(clause) > 0 and not cues.OPEN_QUESTION.search(clause)]
        stated += [sentence] * bool(not given and _ASKS_FOR_HELP.search(asked) and _amounts(asked))
    return stated


def accepts(said: str) -> bool:
    """Whether it says yes to what was just proposed."""
    return bool(cues.AGREEMENT.match(said)) and not cues.asks(said) and not _DEMURS.search(said)


def only_accepts(sentence: str) -> bool:
    rest = _THAT_ONE.sub("", ", ".join(cues.AGREEMENT.sub("", part, count=1) for part in sentence.split(",")))
    return accepts(sentence) and not _amounts(sentence) and not _subject(rest)


@lru_cache(maxsize=2000)
def worth(sentence: str) -> float:
    """Above zero for what binds the rest of the conversation, and below for chatter."""
    excludes, wants = bool(_EXCLUDES.search(sentence)), bool(_WANTS.search(sentence))
    changes = bool(cues.CHANGE.search(sentence) or _CHANGES.search(sentence))
    is_chatter = cues.LAUGHTER.search(sentence) or (
        not (wants or changes) and (cues.PASSING.search(sentence) or _CHATTER.search(sentence))
    )
    amounts = min(2, len(_amounts(sentence)) or len(split_values(sentence)[0]))
    return amounts + excludes + 0.7 * wants + 0.3 * changes - 2 * bool(is_chatter)


def weight(sentence: str) -> float:
    """Its worth, for choosing between constraints that cannot all be kept."""
    heaviest = max((_WEIGHTS.get(amount.kind, 0) for amount in _amounts(sentence)), default=0)
    is_musing = bool(_MUSING.search(sentence)) and len(clauses(sentence)) == 1
    extra = heaviest + 1.5 * bool(_HARM.search(sentence))
    return min(0.0, worth(sentence)) - 1 if is_musing else worth(sentence) + extra * (worth(sentence) > 0)


def clauses(sentence: str) -> list[str]:
    return _CLAUSE_END.split(sentence)


def binding_spans(sentence: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Where its amounts stand, and the words that rule something out."""
    return [amount.span for amount in _amounts(sentence)], [found.span() for found in _EXCLUDES.finditer(sentence)]


def has_several(sentence: str) -> bool:
    """Whether a correction of one thing in it would leave something else standing."""
    return len(_amounts(sentence)) > 1 or sum(worth(clause) > 0 for clause in _CLAUSE_END.split(sentence)) > 1


def revised(earlier: list[str], new: str) -> tuple[list[str], bool]:
    """The earlier sentences after a new one, "" for each that it replaces; and whether it has more to say itself.

    Where an earlier sentence says more, only its amount is replaced, in square brackets as in any altered quotation.
    """
    lines, amounts = list(earlier), _amounts(new)
    if cues.ADDITION.search(new) or cues.EXCEPTION.search(new):
        return lines, True
    former = [amount for amount in amounts if _is_former(amount, new)]
    current, absorbed = [amount for amount in amounts if amount not in former], 0
    for amount in current:
        if sum(other.kind == amount.kind for other in current) == 1 and (
            found := _replaced(lines, new, amount, former)
        ):
            at, old = found
            if not has_several(lines[at]) and _subject(lines[at]) <= _subject(new):
                lines[at] = ""
            else:
                absorbed += _subject(new) <= _subject(lines[at])
                lines[at] = f"{lines[at][: old.span[0]]}[{amount.text}]{lines[at][old.span[1] :]}"
    for match in _IN_PLACE_OF.finditer(new):
        if not former and (given_up := set(content_words(match[match.lastindex or 0]))):
            for at, line in enumerate(lines):
                if given_up <= set(content_words(line)) and not (
                    _amounts(line) or has_several(line) or _EXCLUDES.search(line)
                ):
                    lines[at] = ""
    return lines, not current or absorbed < len(current)


def _replaced(lines: list[str], new: str, amount: _Amount, former: list[_Amount]) -> tuple[int, _Amount] | None:
    """The one earlier amount that a new one takes the place of. Where two might be meant, both stay."""
    rivals = [(at, old) for at, line in enumerate(lines) for old in _amounts(line) if old.kind == amount.kind]
    rivals = [(at, old) for at, old in rivals if not _is_former(old, lines[at]) and worth(lines[at]) > 0]
    named = [(at, old) for at, old in rivals if any(_same(old, gone) for gone in former)]
    is_change, subject = bool(former or cues.CHANGE.search(new) or _CHANGES.search(new)), _subject(new)

    def is_about_it(line: str) -> bool:
        if bool(_EXCLUDES.search(line)) != bool(_EXCLUDES.search(new)) and not named and not has_several(line):
            return False
        theirs = _subject(line)
        if is_change:
            return subject <= theirs or bool(theirs and theirs <= subject)
        is_alone = len(_amounts(line)) == len(_amounts(new)) == 1
        return is_alone and bool(subject) and subject == theirs and amount.kind not in ("date", "weekday")

    about = [(at, old) for at, old in named or rivals if len(named) == 1 or is_about_it(lines[at])]
    if not about and is_change and amount.kind == "stay":  # a plan has one length, whatever is said around it
        about = rivals
    return about[0] if len(about) == 1 and not _same(about[0][1], amount) and worth(new) > 0 else None


@lru_cache(maxsize=2000)
def _amounts(sentence: str) -> tuple[_Amount, ...]:
    return tuple(
        _Amount(
            (found["unit"] or found["noun"] or "").lower().removesuffix("s") or found.lastgroup or "",
            found[0].strip("[]"),
            found.span(),
        )
        for found in _AMOUNT.finditer(sentence)
        if not (found["noun"] and _NUMBERED.search(sentence, max(0, found.start() - 10), found.start()))
    )


def _same(one: _Amount, other: _Amount) -> bool:
    return one.text.lower().replace(" ", "") == other.text.lower().replace(" ", "")


def _is_former(amount: _Amount, sentence: str) -> bool:
    before, after = sentence[: amount.span[0]].lower(), sentence[amount.span[1] :]
    if before.endswith("from ") and after.startswith(" to "):
        return bool(cues.CHANGE.search(sentence))
    return before.endswith((", not ", "instead of ", "rather than ")) or bool(
        re.match(r" ?(?:[이가] 아니라|말고|대신|에서 .{1,12}로 )", after)
    )


@lru_cache(maxsize=2000)
def _subject(sentence: str) -> frozenset[str]:
    for amount in reversed(_amounts(sentence)):
        sentence = f"{sentence[: amount.span[0]]}\0{sentence[amount.span[1] :]}"
    rest = re.sub(r"\0[가-힣]*", " ", _CHANGES.sub("\0", cues.CHANGE.sub("\0", sentence)))
    rest = re.sub(r"(?<=[가-힣]{2})(?:이에요|예요|입니다)", "", rest)
    words = content_words(" ".join(word for word in rest.split() if not _KOREAN_PREDICATE.search(word)))
    return frozenset(words) - _NO_SUBJECT
