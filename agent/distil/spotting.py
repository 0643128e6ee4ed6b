"""Notice people, projects and systems that have no page yet, by how facts speak of them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from ...indexer.hit import Hit
from ...indexer.terms import content_words
from ...wiki.cards import Identity, Kind
from ...wiki.names import team_of

_ROLE = (
    "engineer|developer|designer|manager|lead|analyst|scientist|researcher|recruiter|accountant|lawyer|doctor|nurse"
    "|teacher|writer|intern|founder|director|colleague|coworker|friend|sister|brother|wife|husband|partner|C[ETFO]O"
    "|SRE|PM|DBA|architect|admin|assistant|consultant|contractor|marketer|editor|tester|boss|client|mentor|coach"
)
_KOREAN_ROLE = (
    "개발자|디자이너|엔지니어|기획자|매니저|분석가|연구원|마케터|변호사|회계사|의사|간호사|교사|인턴|창업자|대표|팀장"
    "|동료|친구|동생|아내|남편|리드"
)
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_SOME_WORDS = r"(?:[^\s.,]+ ){0,4}?"
_INTRODUCTIONS = (
    rf"\b({_NAME})(?: is| was| works as| joined as|,) (?:a|an|our|my|the) {_SOME_WORDS}(?:{_ROLE})\b",
    rf"\b(?:[Mm]y|[Oo]ur) (?:{_ROLE}),? (?:is )?({_NAME})",
    rf"(?<!\w)([가-힣]{{2,3}}?)(?:님| ?씨)?[은는] {_SOME_WORDS}(?:{_KOREAN_ROLE})(?:[이입예야로였]|$)",
)
_PATTERNS: dict[Kind, tuple[str, ...]] = {
    "person": (*_INTRODUCTIONS, r"(?<!\w)([가-힣]{2,3}) ?(?:님|씨(?:[는가를의와도에한]|(?!\w)))"),
    "project": (r"\b(?:[Pp]roject|프로젝트) ([A-Z]\w+)", r"\b([A-Z]\w+|[가-힣]{2,}(?= 프)) (?:project\b|프로젝트)"),
    "system": (
        r"(?i)\b([a-z][\w-]+ (?:service|server|cluster|database|pipeline|gateway))\b",
        r"(?<!\w)(\w{2,} (?:서버|시스템|서비스|클러스터))",
    ),
}
_NO_NAME = re.compile(
    "new|old|our|each|every|next|this|that|one|main|same|other|another|everyone|nobody|someone|anyone|who|side"
    "|팀장|과장|부장|차장|대리|실장|이사|대표|사장|선생|고객|회원|부모|어머|아버|교수|기사|리드|매니저|담당자|본부장"
    "|파트장|사용자|우리|저희|그들|그녀|담당|이번|다음|신규|모든|해당|기존|다른|전체"
)
_KOREAN_MODIFIER = re.compile(r"[은는을를의에한된할될인던로고서도과와면]$")
_LEAST_FACTS = {"person": 1, "project": 1, "system": 2}


def introduces(sentence: str) -> bool:
    """Whether it says who somebody is."""
    return any(_is_name(name, "person") for pattern in _INTRODUCTIONS for name in re.findall(pattern, sentence))


def spotted(facts: Iterable[Hit], *, with_speakers: bool) -> list[Identity]:
    """Each belongs to one team: nothing says that two teams' Jihoons are one person."""
    counts = Counter[tuple[str, str, Kind]]()
    for fact in facts:
        speaker: list[tuple[str, Kind]] = [(fact.speaker, "person")] if with_speakers and fact.speaker[1:] else []
        counts.update((team_of(fact.path), name, kind) for name, kind in {*_names_in(fact.text), *speaker})
    found = [
        Identity(name, kind, team, _short_names(name, kind))
        for (team, name, kind), count in sorted(counts.items())
        if count >= _LEAST_FACTS[kind]
    ]
    shortened = {(each.team, alias) for each in found for alias in each.aliases}
    return [each for each in found if (each.team, each.title) not in shortened]


@lru_cache(maxsize=1 << 16)
def _names_in(text: str) -> tuple[tuple[str, Kind], ...]:
    return tuple(
        (name.lower() if kind == "system" and name.isascii() else name, kind)
        for kind, patterns in _PATTERNS.items()
        for pattern in patterns
        for name in re.findall(pattern, text)
        if _is_name(name, kind)
    )


def _is_name(name: str, kind: Kind) -> bool:
    first = name.split()[0].lower()
    if _NO_NAME.fullmatch(first) or (first.isascii() and not content_words(first)):
        return False
    return kind == "person" or not _KOREAN_MODIFIER.search(first)


def _short_names(name: str, kind: Kind) -> tuple[str, ...]:
    if kind == "system":
        return (name.replace(" ", ""),) * (not name.isascii())
    if kind == "person" and re.fullmatch("[가-힣]{3}", name):
        return (name[1:],)
    return (name.split()[0],) if kind == "person" and " " in name else ()
