"""Steps for the tests that go through `Wiki` and `Draft`, with real git and no embedder."""

from datetime import UTC, datetime

from support import git

from wikimem import Source
from wikimem.wiki.settings import Settings
from wikimem.wiki.store import Wiki
from wikimem.wiki.upkeep.checking import check


def new_wiki(root):
    return Wiki.init(root, Settings())


def said(quote, message="m1", day=2, speaker="Ana"):
    return (Source(message, speaker, datetime(2026, 3, day, 9, tzinfo=UTC), quote, "chat.jsonl"),)


def add(wiki, text, path="ops/deploys.md", *, sources=None, replaces=None, doubts=None, author=None):
    with wiki.writing("chat.jsonl", author) as draft:
        fact = draft.add(text, sources or said(text, f"m{len(draft.facts)}"), path)
        if replaces:
            draft.retire(replaces.id, by=fact.id)
        if doubts:
            draft.mark_conflict(fact.id, doubts.id)
    return fact


def is_forgotten(wiki, text, sources=()):
    with wiki.writing("chat.jsonl", None) as draft:
        return draft.is_forgotten(text, sources)


def read(wiki, path="ops/deploys.md"):
    return (wiki.root / path).read_bytes().decode()


def edit(wiki, old, new, path="ops/deploys.md"):
    assert old in read(wiki, path)
    (wiki.root / path).write_bytes(read(wiki, path).replace(old, new, 1).encode())


def commit_all(wiki, *options):
    git(wiki.root, "add", ".")
    git(wiki.root, "commit", "-m", "Mine", *options)


def files(wiki):
    """Every file, markers included."""
    paths = (path.relative_to(wiki.root) for path in wiki.root.rglob("*") if path.is_file())
    return {path.as_posix(): (wiki.root / path).read_bytes() for path in paths if path.parts[0] != ".git"}


def state(wiki):
    """All that a refused repair must leave as it was."""
    return files(wiki), git(wiki.root, "rev-parse", "HEAD"), git(wiki.root, "ls-files", "--stage")


def current(wiki):
    return [fact.text for fact in wiki.facts() if not fact.outdated]


def changed_lines(wiki, *command):
    lines = git(wiki.root, *command, "--no-renames").split("\n")
    return [line for line in lines if line[:1] in ("+", "-") and line[1:].strip() and line[:3] not in ("+++", "---")]


def errors(wiki):
    return [finding for finding in check(wiki, stale_days=0) if finding.kind not in ("conflict", "orphan")]
