"""A write that makes a person's file tracked puts their uncommitted text within reach of `git restore`.

So the file is first kept as it stands, under a ref that is no branch and that wikimem never pushes.
"""

import logging
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..files import on_disk
from ..repository import Blob, Changes, Repository
from ..text import digest
from .locks import move_ref
from .placing import Version

_KEPT = "refs/wikimem/kept/"
_log = logging.getLogger("wikimem")


@contextmanager
def keeping_untracked(top: Repository, staged: Changes, files: Mapping[str, tuple[Version, Version]]) -> Iterator[None]:
    """Around a landing. The person is told once it stands."""
    refs = {}
    for path, (before, after) in staged.items():
        if after and not before and after[0].startswith("100"):
            own, written = (
                (version.data for version in files[path]) if path in files else [on_disk(top.root / path)] * 2
            )
            if own and written != top.content(path, after):
                refs[path] = _keep(top, path, own)
    yield
    for path, ref in refs.items():
        show = shlex.join(["git", "-C", str(top.root), "show", f"{ref}:{path}"])
        _log.warning(
            "%s is now tracked by git, but your own text in it is in no commit, and `git restore` would discard that. "
            "Commit the file. To get it back as it was before this write: %s > %s",
            *(path, show, shlex.quote(f"{top.root / path}.kept")),
        )


def _keep(top: Repository, path: str, data: bytes) -> str:
    """As a commit, which a purge of history rewrites like any other. A write that is tried again finds it there."""
    blob: Blob = ("100644", top.git("hash-object", "-w", "--stdin", "--no-filters", stdin=data))
    ref = _KEPT + digest(ascii(path), blob[1])[:12]
    if not top.git("rev-parse", "--verify", "--quiet", ref, may_fail=True):
        move_ref(top, ref, top.loose_commit([""], {path: blob}, "Keep a file as it was before git tracked it\n"))
    return ref
