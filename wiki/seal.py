"""The last line of wikimem's commit messages, by which `undo` knows them from a person's."""

import re
from collections import Counter

from .repository import Files
from .text import digest

WRITE, UNDO = "Wikimem-Write", "Wikimem-Undoes"
# Indented too, as `git merge --squash` quotes it.
TRAILER = re.compile(rf"^ *({WRITE}|{UNDO}): ([0-9a-f]{{12}})\s*$", re.MULTILINE)


def seal(before: Files, after: Files) -> str:
    """A hash of the lines that a commit adds and removes. A rebase keeps it true; an amendment or a squash does not."""
    parts: list[object] = []
    for path in sorted(after):
        old, new = (Counter(filter(None, (data or b"").splitlines())) for data in (before[path], after[path]))
        parts += [path, sorted((old - new).elements()), sorted((new - old).elements())]
    return digest(*parts)[:12]


def trailer(before: Files, after: Files, undoes: str = "") -> str:
    return f"{UNDO}: {undoes}\n" if undoes else f"{WRITE}: {seal(before, after)}\n"
