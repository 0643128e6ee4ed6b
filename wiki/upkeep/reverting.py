"""Take one commit's lines back out of a file that may have been edited since.

git's own revert gives up when a person has typed on the very next line, and on a list of facts that is the usual place.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from ..editing import editable_text, encoded_like
from ..errors import WikimemError
from ..layout import newline_of
from ..page import Page
from ..text import shorten, split_lines


def revert(path: str, before: bytes | None, after: bytes | None, current: bytes | None) -> bytes | None:
    """`current` without the change from `before` to `after`. The error says what stands in the way."""
    if current in (after, before):
        return before
    if after is None or current is None:
        raise WikimemError(f"{path} has been {'made again' if after is None else 'deleted or renamed'} since")
    lines = split_lines(editable_text(path, current))
    old, new, now = _bare(path, before or b""), _bare(path, after), _bare(path, current)
    if before is None:
        if now == new:
            return None
        old = new[: next((n for n, line in enumerate(new, 1) if line.startswith("# ")), 0)]  # the header stays
    places, edges = _aligned(new, now)
    removed, inserted = set[int](), defaultdict[int, list[str]](list)
    for tag, start, end, old_start, old_end in _differences(new, old):
        if tag == "equal":
            continue
        if lost := next((new[n] for n in range(start, end) if n not in places and _is_substance(new[n])), None):
            raise WikimemError(f"its line `{shorten(lost, 60)}` in {path} has been changed since")
        removed.update(places[n] for n in range(start, end) if n in places)
        inserted[places[start] if start < end and start in places else edges[start]] += old[old_start:old_end]
    typed = set(range(len(now))) - set(places.values())
    removed -= _needed_by(typed, now, removed, inserted)
    newline, kept = newline_of(lines), list[str]()
    for at, line in enumerate([*lines, ""]):
        if inserted[at] and kept and not kept[-1].endswith(("\r", "\n")):
            kept[-1] += newline
        kept += [added + newline for added in inserted[at]] + [line] * (at not in removed)
    if len(now) - 1 in removed and old and old[-1].strip():
        kept = ["".join(kept).rstrip("\r\n") + newline]
    result = encoded_like(current, "".join(kept))
    if _census(path, result) + _census(path, after) != _census(path, current) + _census(path, before):
        raise WikimemError(f"its facts in {path} have been rearranged since")
    return result


def _bare(path: str, data: bytes) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(editable_text(path, data))]


def _is_substance(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _differences(one: list[str], other: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """difflib's opcodes. It is quadratic in a page's blank lines, so it gets only what lies between fixed points."""
    start = other_start = 0
    for end, other_end in [*_fixed_points(one, other), (len(one), len(other))]:
        if one[start:end] == other[other_start:other_end]:
            yield "equal", start, end, other_start, other_end
        else:
            matcher = SequenceMatcher(None, one[start:end], other[other_start:other_end], autojunk=False)
            for tag, a, b, c, d in matcher.get_opcodes():
                yield tag, start + a, start + b, other_start + c, other_start + d
        start, other_start = end, other_end


def _fixed_points(one: list[str], other: list[str]) -> list[tuple[int, int]]:
    """Lines that stand once on either side, in the same order, and amid the same neighbours."""
    counts, other_counts, places = Counter(one), Counter(other), {line: at for at, line in enumerate(other)}
    pairs = [(at, places[line]) for at, line in enumerate(one) if counts[line] == 1 == other_counts[line]]
    lowest_after = list(accumulate((at for _, at in reversed(pairs)), min))[::-1]
    highest_before = accumulate((at for _, at in pairs), max)
    return [
        (at, other_at)
        for (at, other_at), low, high in zip(pairs, lowest_after, highest_before, strict=True)
        if low == other_at == high and one[at - 1 : at + 2] == other[other_at - 1 : other_at + 2]
    ]


def _aligned(then: list[str], now: list[str]) -> tuple[dict[int, int], dict[int, int]]:
    """Where each line that is still there stands now, and where each gap between lines is."""
    places: dict[int, int] = {}
    edges = {0: 0}
    for tag, start, end, now_start, now_end in _differences(then, now):
        for n in range(start, end):
            edges[n + 1] = now_end if n + 1 == end else min(now_start + n + 1 - start, now_end)
            if tag == "equal":
                places[n] = now_start + n - start
    taken = set(places.values())
    reordered = {line: at for at, line in enumerate(now) if at not in taken and _is_substance(line)}
    places |= {n: reordered.pop(line) for n, line in enumerate(then) if n not in places and line in reordered}
    return places, edges


def _needed_by(typed: set[int], now: list[str], removed: set[int], inserted: dict[int, list[str]]) -> set[int]:
    """The headings over a person's new lines, and the blank lines that keep those apart from their neighbours."""
    theirs, heading = {at for at in typed if now[at].strip()}, None
    for at, line in enumerate(now):
        heading = at if line.startswith("#") else None if line.startswith("[^") else heading
        if at in theirs and heading is not None and heading in removed:
            theirs.add(heading)
    needed, above, above_is_theirs, blank = theirs & removed, "", False, None
    for at, line in enumerate(now):
        if at in removed and at not in needed and not inserted.get(at):
            blank = blank if line.strip() else at
            continue
        arriving = inserted.get(at, []) + [line] * (at not in removed or at in needed)
        if blank is not None and above.strip() and arriving[0].strip() and (above_is_theirs or at in theirs):
            needed.add(blank)
        above, above_is_theirs, blank = arriving[-1], at in theirs, None
    return needed


def _census(path: str, data: bytes | None) -> Counter[tuple[str, bool]]:
    return Counter(
        (entry.fact.id, entry.fact.outdated) for entry in Page(path, editable_text(path, data or b"")).entries
    )
