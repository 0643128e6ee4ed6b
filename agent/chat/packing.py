"""Passages, entity cards and the profile as numbered text of a given size."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge

from ...indexer.fit import FITS
from ...indexer.hit import Hit
from ...wiki.text import one_line, shorten
from ..tokens import Count, clip
from .answer import Recall

_PROFILE_SHARE = 0.2
_CARDS_SHARE = 0.25
_MOST_HITS = 33  # in each part, so that a citation has two digits at most
_TAGS = {"passages": "wiki", "cards": "cards", "profile": "profile"}
_NOUNS = {"passages": "passages", "cards": "facts on entity cards", "profile": "facts of the profile"}


@dataclass(frozen=True)
class Found:
    """What memory offers for a question. Each part has its most important hit first."""

    passages: Sequence[Hit] = ()
    profile: Sequence[Hit] = ()
    cards: Sequence[Hit] = ()


@dataclass(frozen=True)
class Packed:
    texts: dict[str, str]  # by part
    numbered: list[Hit]  # [1] is the first
    ranked: list[Hit]  # those that were found for this question, best first
    left_out: tuple[str, ...]


def pack(found: Found, room: int, count: Count, *, with_places: bool = False) -> Packed:
    """The profile and the cards get their shares first, and then whatever the passages leave."""

    def size(part: str, hits: Sequence[Hit]) -> int:
        return count(_listed(part, hits, 10, with_places))

    offered = {"profile": found.profile, "cards": found.cards, "passages": found.passages}
    kept: dict[str, list[Hit]] = {part: [] for part in _TAGS}
    sent: dict[object, Hit] = {}
    clipped, left = [], room
    for part, share in (("profile", _PROFILE_SHARE), ("cards", _CARDS_SHARE), ("passages", 1), ("cards", 1)):
        left += size(part, kept[part])
        most = min(left, int(room * share))
        for hit in offered[part]:
            if _key(hit) in sent or len(kept[part]) == _MOST_HITS:
                continue
            shown = hit
            if part == "passages" and hit is found.passages[0] and size(part, [hit]) > most:
                shown = replace(hit, text=clip(hit.text, most - size(part, [replace(hit, text="")]) - 2, count))
            if shown.text and size(part, [*kept[part], shown]) <= most:
                kept[part].append(shown)
                sent[_key(hit)] = shown
                clipped += ["The best passage was clipped."] * (shown is not hit)
        left -= size(part, kept[part])

    texts: dict[str, str] = {}
    numbered: list[Hit] = []
    for part, hits in kept.items():
        texts[part] = _listed(part, hits, len(numbered) + 1, with_places)
        numbered += hits
    ranked = [replace(hit, text=sent[_key(hit)].text) for hit in _best_first(found) if _key(hit) in sent]
    missing = {part: sum(_key(hit) not in sent for hit in hits) for part, hits in offered.items()}
    notes = [
        f"{number} of {len(offered[part])} {_NOUNS[part]} did not fit." for part, number in missing.items() if number
    ]
    return Packed(texts, numbered, ranked, (*clipped, *notes))


def recalled(found: Found, budget: int, count: Count) -> Recall:
    room = budget
    while True:
        packed = pack(found, room, count, with_places=True)
        text = "".join(packed.texts.values())
        if (size := count(text)) <= budget:
            return Recall(text, packed.numbered, sizes(packed.texts, count), budget, packed.left_out)
        room -= size - budget


def sizes(texts: dict[str, str], count: Count) -> dict[str, int]:
    """What each text adds to those before it. A tokenizer's count of the whole is not the sum of its counts."""
    added, joined = dict.fromkeys(texts, 0), ""
    for part, text in texts.items():
        if text:
            joined += text
            added[part] = count(joined) - sum(added.values())
    return added


def tagged(tag: str, text: str) -> str:
    """Data between tags that it cannot close."""
    return f"<{tag}>\n{re.sub(r'(?i)<(?=/?(?:wiki|summary|cards|profile))', '(', text)}\n</{tag}>\n" if text else ""


def _best_first(found: Found) -> Iterator[Hit]:
    """A passage that answers the question keeps its place though it is on a card too. The profile has no rank."""
    fits = {_key(hit): hit.fit for hit in found.passages}
    cards = {_key(hit): hit for hit in found.cards if fits.get(_key(hit), -1) < min(hit.fit, FITS)}
    passages = (hit for hit in found.passages if _key(hit) not in cards)
    return merge(passages, sorted(cards.values(), key=lambda hit: -hit.score), key=lambda hit: -hit.score)


def _key(hit: Hit) -> object:
    return hit.personal, hit.path, hit.fact or one_line(hit.text)


def _listed(part: str, hits: Sequence[Hit], start: int, with_places: bool) -> str:
    lines = []
    for number, hit in enumerate(hits, start):
        span = hit.first_line if hit.first_line == hit.last_line else f"{hit.first_line}-{hit.last_line}"
        about = [
            f"{'personal memory, ' * hit.personal}{hit.path}:{span}" * with_places,
            shorten(" > ".join(hit.headings), 80) * (part != "profile"),
            shorten(hit.speaker, 30) * (part != "profile"),
            str(hit.time.date()) if hit.time else "",
        ]
        lines.append(f"[{number}] ({', '.join(filter(None, about))}) {hit.text}")
    return tagged(_TAGS[part], "\n".join(lines))
