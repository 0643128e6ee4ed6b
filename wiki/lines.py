"""A three-way merge of lines that never writes a conflict marker."""

from difflib import SequenceMatcher

Hunk = tuple[int, int, tuple[bytes, ...]]  # these lines of the common version become those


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
    opcodes = SequenceMatcher(None, lines, new, autojunk=False).get_opcodes()
    return [(start, end, tuple(new[first:last])) for tag, start, end, first, last in opcodes if tag != "equal"]


def _overlap(one: Hunk, other: Hunk, is_page: bool) -> bool:
    if is_page:
        return max(one[0], other[0]) < min(one[1], other[1])
    return one[0] <= other[1] and other[0] <= one[1]  # as careful as git, since it may be a program
