"""Keep the base branch level with the remote's, in both directions."""

from ..errors import WikimemError
from .checkout import advance, require_on
from .reading import describe
from .remote import Remote
from .shelf import Shelf

_FORGE_FILES = (".github/", ".gitea/", ".forgejo/", "CODEOWNERS")


def take_in(shelf: Shelf) -> tuple[int, list[str]]:
    """Merge what was fetched. Gives the number of commits that came, and the clashes that were marked."""
    trees = shelf.trees
    with shelf.wiki.locked():
        trees.top.check_ready()
        local, fetched = shelf.base_tips()
        if not fetched or trees.holds(local, fetched):
            return 0, []
        require_on(trees, shelf.base)
        commit, marked, subject = fetched, [], f"Merge this clone's work into {shelf.base}"
        if not trees.holds(fetched, local):
            merged = trees.merge(fetched, local)
            if stuck := [clash for clash in merged.clashes if not clash.is_marked] or trees.left_markers(
                trees.fork(local, fetched), local
            ):
                raise WikimemError(
                    f"{shelf.base} cannot be merged with {shelf.remote}'s, and is as it was. "
                    f"{describe(stuck[0], trees.prefix)} Merge the two with `git pull --no-rebase`."
                )
            marked = [f"{describe(clash, trees.prefix)} Both stay, marked as in conflict." for clash in merged.clashes]
            commit = trees.top.loose_commit([fetched, local], merged.blobs, f"{subject}\n")
        advance(trees, local, commit, "wikimem sync")
    return _count(shelf, local, fetched), marked


def send(shelf: Shelf, remote: Remote) -> int:
    """Push what the remote lacks. Gives the number of commits."""
    trees, (local, fetched) = shelf.trees, shelf.base_tips()
    if local == fetched or (fetched and not trees.holds(local, fetched)):
        return 0
    changed = trees.changes(fetched, local) if fetched else trees.top.entries("ls-tree", "-rz", "--name-only", local)
    if outside := [path for path in changed if not path.startswith((trees.prefix, *_FORGE_FILES))]:
        raise WikimemError(
            f"{shelf.base} has unpushed changes outside the wiki, such as {outside[0]}, and those are not wikimem's "
            "to publish. Run `git push` when they are ready."
        )
    remote.push(local, shelf.base)
    return _count(shelf, fetched, local)


def _count(shelf: Shelf, old: str, new: str) -> int:
    return int(shelf.trees.git("rev-list", "--count", "--no-merges", f"{old}..{new}" if old else new, "--"))
