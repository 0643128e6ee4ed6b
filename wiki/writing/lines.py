"""A three-way merge of lines that never writes a conflict marker."""

from difflib import SequenceMatcher

Hunk = tuple[int, int, tuple[bytes, ...]]  # these lines of the common version become those

_LONG = 200


def merge_lines(common: bytes, ours: bytes, theirs: bytes, *, is_page: bool, theirs_win: bool) -> bytes | None:
    """None if both changed the same lines. On a page, lines that both added in one place are all kept."""
    if theirs in (common, ours):
        return ours
    if ours == common:
        return theirs
    if b"\0" in common + ours + theirs:
        return theirs if theirs_win else None
    lines = common.splitlines(keepends=True)
    mine, other = _hunks(lines, ours), _hunks(lines, theirs)
    other = [hunk for hunk in other if hunk not in mine]
    contested = [hunk for hunk in mine if any(_overlap(hunk, rival, is_page) for rival in other)]
    if contested and not theirs_win:
        return None
    merged, at = list[bytes](), 0
    for start, end, new in sorted([*(hunk for hunk in mine if hunk not in contested), *other], key=lambda h: h[:2]):
        merged += [*lines[at:start], *new]
        at = max(at, end)
    merged += lines[at:]
    return b"".join([*(line if line.endswith((b"\n", b"\r")) else line + b"\n" for line in merged[:-1]), *merged[-1:]])


def carry_change(before: bytes | None, after: bytes | None, own: bytes | None, *, is_page: bool) -> bytes | None:
    """A person's version with a change made to it, unless it has that already. None if the two clash."""
    if after is None or own is None:
        return None
    added = set(filter(bytes.strip, after.splitlines())) - set((before or b"").splitlines())
    if there := added.intersection(own.splitlines()):
        return own if there == added else None
    return None if before is None else merge_lines(before, after, own, is_page=is_page, theirs_win=False)


def _hunks(lines: list[bytes], changed: bytes) -> list[Hunk]:
    new = changed.splitlines(keepends=True)
    # Blank lines make the comparison quadratic, so it is spared the two ends, and in a long stretch they do not lead.
    first = _alike(lines, new) if len(lines) > _LONG else 0
    last = _alike(lines[first:][::-1], new[first:][::-1]) if len(lines) > _LONG else 0
    old, new = lines[first : len(lines) - last], new[first : len(new) - last]
    opcodes = SequenceMatcher(bytes.isspace if len(old) > _LONG else None, old, new, autojunk=False).get_opcodes()
    return [(first + start, first + end, tuple(new[a:b])) for tag, start, end, a, b in opcodes if tag != "equal"]


def _alike(one: list[bytes], other: list[bytes]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _overlap(one: Hunk, other: Hunk, is_page: bool) -> bool:
    if is_page:
        return max(one[0], other[0]) < min(one[1], other[1])
    return one[0] <= other[1] and other[0] <= one[1]  # as careful as git, since it may be a program
