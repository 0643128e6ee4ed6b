"""The citation marks in a reply, such as [1]."""

import re
from collections.abc import Sequence

from ...indexer.hit import Hit

_CITATION = re.compile(r"`[^`]*`|(?P<space> ?)(?<![A-Za-z_])\[(?P<numbers>\d{1,2}(?:, ?\d{1,2})*)\]")


def renumber(reply: str, passages: Sequence[Hit | None]) -> tuple[str, list[Hit]]:
    """Number citations in the order of first use, and drop those that point at nothing."""
    known = {number: hit for number, hit in enumerate(passages, 1) if hit}
    cited: list[int] = []

    def renumbered(found: re.Match[str]) -> str:
        if not found["numbers"]:
            return found[0]
        numbers = [number for number in map(int, found["numbers"].split(",")) if number in known]
        cited.extend(number for number in dict.fromkeys(numbers) if number not in cited)
        return found["space"] * bool(numbers) + "".join(f"[{cited.index(number) + 1}]" for number in numbers)

    return _CITATION.sub(renumbered, reply), [known[number] for number in cited]


def without_citations(text: str) -> str:
    return renumber(text, [])[0]
