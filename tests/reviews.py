"""Steps for the tests of review and sync, which use several clones of one wiki."""

from support import git, texts

from wikimem import WikiMemory

TUESDAY, THURSDAY, FRIDAY = (f"Deploys go out on {day}." for day in ("Tuesdays", "Thursdays", "Fridays"))
LAPTOPS, BACKUPS = "Laptops are replaced every four years.", "Staging backups are kept for 35 days."
PAGE = "ops/deploys.md"


class Clones:
    def __init__(self, folder):
        self.folder, self._open = folder, []

    def close(self):
        for memory in self._open:
            memory.close()

    def start(self, review, remote=None, name="ana"):
        """A wiki that holds one fact, and then goes under review."""
        root = self.folder / name
        with WikiMemory.init(root) as direct:
            say(direct, TUESDAY)
        memory = self._opened(root, review=review)
        if remote:
            git(root, "remote", "add", "origin", str(remote))
            memory.sync()
        return memory

    def bare(self):
        git(self.folder, "init", "--bare", "--initial-branch=main", "remote.git")
        return self.folder / "remote.git"

    def clone(self, url, name, remote=None):
        git(self.folder, "clone", str(url), name)
        git(self.folder / name, "remote", "set-url", "origin", str(remote or url))
        return self._opened(self.folder / name)

    def _opened(self, root, **options):
        self._open.append(memory := WikiMemory.init(root, **options))
        git(root, "config", "user.name", root.name.capitalize())
        memory.root = root
        return memory


def say(memory, text, topic="deploys", replaces=None):
    old = replaces and next(fact.id for fact in memory.facts() if fact.text == replaces)
    return memory.remember(text, "ops", topic, replaces=old)


def served(memory):
    return sorted(texts(memory.facts()))


def pending(memory):
    return sorted(fact.text for proposal in memory.proposals() for fact in proposal.facts)


def page(memory, path=PAGE):
    return (memory.root / path).read_text()


def without_line(text, sentence):
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith(f"- {sentence}"))


def commit_edit(root, change, path=PAGE, branch=None):
    """A person's own commit."""
    if branch:
        git(root, "switch", branch)
    (root / path).write_text(change((root / path).read_text()))
    git(root, "commit", "-am", "By hand")
    commit = git(root, "rev-parse", "HEAD").strip()
    if branch:
        git(root, "switch", "main")
    return commit


def flaws(memory):
    return [finding.message for finding in memory.check(stale_days=0) if finding.kind != "orphan"]
