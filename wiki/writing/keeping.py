"""A write that makes a person's file tracked puts their uncommitted text within reach of `git restore`.

So the file is first kept as it stands, under a ref that is no branch and that wikimem never pushes.
"""

import logging
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath

from ..files import on_disk
from ..repository import Changes, Repository
from ..text import digest
from .locks import move_ref
from .placing import Version

_KEPT = "refs/wikimem/kept/"
_log = logging.getLogger("wikimem")


@contextmanager
def keeping_untracked(top: Repository, staged: Changes, files: Mapping[str, tuple[Version, Version]]) -> Iterator[None]:
    """Around a landing. The person is told once it stands."""
    copies = {}
    for path, (before, after) in staged.items():
        if after and not before and after[0].startswith("100"):
            own, written = (
                (version.data for version in files[path]) if path in files else [on_disk(top.root / path)] * 2
            )
            if own and written != top.content(path, after):
                copies[path] = _keep(top, path, own)
    yield
    for path, copy in copies.items():
        show = shlex.join(["git", "-C", str(top.root), "show", copy])
        _log.warning(
            "%s is now tracked by git, but your own text in it is in no commit, and `git restore` would discard that. "
            "Commit the file. To get it back as it was before this write: %s > %s",
            *(path, show, shlex.quote(f"{top.root / path}.kept")),
        )


def _keep(top: Repository, path: str, data: bytes) -> str:
    """Gives git's name for the copy. It is in a tree and in no commit, so no log shows it."""
    name, blob = PurePosixPath(path).name, top.git("hash-object", "-w", "--stdin", "--no-filters", stdin=data)
    ref = _KEPT + digest(ascii(path), blob)[:12]
    move_ref(top, ref, top.git("mktree", "-z", stdin=os.fsencode(f"100644 blob {blob}\t{name}\0")))
    return f"{ref}:{name}"
