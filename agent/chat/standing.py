"""What is loaded without a search: the user's profile, and the cards of whom and what a question names."""

from dataclasses import replace

from ...indexer.fit import FITS
from ...indexer.hit import Hit
from ...indexer.query import EVERYWHERE, Query, Scope
from ...indexer.terms import content_words
from ...wiki.cards import Identity, Roster, likeliest
from ...wiki.names import name_keys, team_of
from ..distil.personal import PROFILE
from ..entities.gathering import Card, gathered, said_order
from ..reader import Reader

_MOST_CARDS, _MOST_A_CARD, _SEARCHED = 4, 8, 40
# A question of these words and a name asks for the card itself.
_ABOUT = frozenset(
    content_words(
        "who tell know about role job work do project system again 누구 누구야 누구지 누구였지 누구예요 뭐 하는 사람 "
        "사람이야 사람이었지 사람이에요 대해 대해서 알려 줘 알려줘 주세요 어떤 뭐야 역할 프로젝트 님 씨"
    )
)


def profile_of(reader: Reader) -> list[Hit]:
    """What the person wrote there by hand, and then the newest facts first."""
    if not (own := reader.own):
        return []
    hits = own.index.passages_of(own.wiki.topic_path("", PROFILE), reader.progress)
    facts = sorted((hit for hit in hits if hit.fact), key=said_order, reverse=True)
    return [replace(hit, personal=True) for hit in [*(hit for hit in hits if not hit.fact), *facts]]


def cards_for(reader: Reader, question: str, scope: Scope) -> list[Hit]:
    """Each hit's first heading is its card, so that namesakes stay apart. Those that fit best come first."""
    if replace(scope, teams=None) != EVERYWHERE:
        return []  # a card holds what is true now, from any folder
    named = _named(reader, question, scope)[:_MOST_CARDS]
    keys = None if scope.teams is None else {key for team in scope.teams for key in name_keys(team)}
    hits = [
        hit
        for card, said in named
        for hit in _ranked(reader, card, question, said, scope)
        if keys is None or team_of(hit.path) in keys
    ]
    unique = {(hit.personal, hit.path, hit.first_line): hit for hit in sorted(hits, key=lambda hit: hit.fit)}
    return sorted(unique.values(), key=lambda hit: (-hit.fit, -hit.score))


def without_namesakes(reader: Reader, question: str, hits: list[Hit]) -> list[Hit]:
    """A fact about 김지훈 reads much like an answer about 박지훈, and is none."""
    others = set[tuple[bool, str | None]]()
    for gathering, hidden in (gathered(reader, workspace) for workspace in reader.workspaces()):
        roster = gathering.roster
        meant = {each for each, _ in _meant(roster, hidden, question)}
        namesakes = {other for each in meant for name in each.names for other in roster.called(name)} - meant
        theirs, own = (
            {(hit.personal, hit.fact) for each in some if (card := gathering.card(each, hidden)) for hit in card.facts}
            for some in (namesakes, meant)
        )
        others |= theirs - own
    return [hit for hit in hits if (hit.personal, hit.fact) not in others]


def _named(reader: Reader, question: str, scope: Scope) -> list[tuple[Card, slice]]:
    named = []
    for workspace in reader.workspaces() if scope.teams is None else [reader.shared]:
        gathering, hidden = gathered(reader, workspace)
        meant = _meant(gathering.roster, hidden, question)
        named += [(card, said) for each, said in meant if (card := gathering.card(each, hidden))]
    return named


def _meant(roster: Roster, hidden: frozenset[str], question: str) -> list[tuple[Identity, slice]]:
    """Whom the question names, and where. A closed team's cards have no say."""
    return [
        (each, said)
        for said, bearers in roster.mentions(question, any_case=True)
        for each in likeliest([bearer for bearer in bearers if bearer.team not in hidden], question)
    ]


def _ranked(reader: Reader, card: Card, question: str, said: slice, scope: Scope) -> list[Hit]:
    index = reader.workspace(card.personal).index
    prose = [hit for hit in index.passages_of(card.path, reader.progress) if not hit.fact] if card.path else []
    hits = [*(replace(hit, personal=card.personal) for hit in prose), *card.facts]
    # The facts may call it by another name than the question does.
    names = [name for name in (card.name, *card.aliases) if any(name in hit.text for hit in hits)]
    asked = question[: said.start] + (names[0] if names else card.name) + question[said.stop :]
    found = reader.search(Query(asked, _SEARCHED, scope)) if hits else []
    scored = {(hit.personal, hit.path, hit.first_line): hit for hit in found}
    hits = [scored.get((hit.personal, hit.path, hit.first_line), hit) for hit in hits]
    if _ABOUT.issuperset(content_words(question[: said.start] + " " + question[said.stop :].partition(" ")[2])):
        best = max((hit.score for hit in found), default=1.0)
        hits = [replace(hit, score=best, fit=max([FITS, *(hit.fit for hit in found)])) for hit in hits]
    label = f"{card.name} ({card.team})" if card.team else card.name
    best_first = sorted(hits, key=lambda hit: -hit.fit)[:_MOST_A_CARD]
    return [replace(hit, headings=(label, *hit.headings[-1:])) for hit in best_first]
