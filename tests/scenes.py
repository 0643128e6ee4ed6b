"""Commands to interrupt, each on a wiki in which a person has work of their own under way."""

import shutil
from contextlib import suppress

from crashing import assert_sound, own_work
from reviews import BACKUPS, LAPTOPS, PAGE, THURSDAY, TUESDAY, say
from support import chat_file, git, texts, write

from wikimem import WikimemError, WikiMemory

TOLD = "My desk is on the third floor."


class Scene:
    """`start` is copied afresh for each run, always to the same place, since a remote is known by its path."""

    def __init__(self, folder, place=None):
        self.place, self._start = place or folder / "run", folder / "start"
        self.root = self.place / "wiki"
        with WikiMemory.init(self.root) as memory:
            say(memory, TUESDAY)
            memory.ask(TOLD, thread="kept")
            self.prepare(memory)
            page = self.root / PAGE
            page.write_text(page.read_text().replace("# deploys\n", "# deploys\n\nStaged by Pat.\n"))
            write(self.root, "pat.md", "Staged too.\n")
            git(self.root, "add", PAGE, "pat.md")
            page.write_text(page.read_text().replace("by Pat.\n", "by Pat.\nNot staged.\n"))
            write(self.root, "new.md", "Not even added.\n")
            self.own, self.before = own_work(self.root), self.state(memory)
        shutil.copytree(self.place, self._start)
        self._pages = [self.pages()]
        self.run()
        self._pages.append(self.pages())
        with WikiMemory(self.root) as memory:
            self.after = self.state(memory)
            memory.refresh()

    def prepare(self, memory):
        pass

    def reset(self):
        for path in self.place.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self._start, self.place, dirs_exist_ok=True)

    def run(self):
        with WikiMemory(self.root) as memory:
            self.command(memory)

    def again(self, memory):
        self.command(memory)

    def state(self, memory):
        return sorted((fact.text, fact.outdated) for fact in memory.facts(outdated=True))

    def pages(self):
        """Without ids and times, which differ from run to run."""
        return {
            path: [line.partition("[^")[0] for line in path.read_text().split("\n")] for path in self.root.rglob("*.md")
        }

    def check(self, acknowledged):
        pages = self.pages()
        for path in {*pages, *self._pages[0]}:
            assert pages.get(path) in [each.get(path) for each in self._pages], "a page is half written"
        with WikiMemory(self.root) as memory:  # any command does this much
            assert self.state(memory) in ([self.after] if acknowledged else [self.before, self.after])
            assert own_work(self.root) == self.own
            assert_sound(self.root)
            if not acknowledged:
                self.again(memory)
            assert (self.state(memory), own_work(self.root)) == (self.after, self.own)
            self.check_more(memory)
            current = sorted(texts(memory.facts()))
            assert sorted(hit.text for hit in memory.search("anything", 99, teams="ops") if hit.fact) == current
            assert "third floor" in memory.ask("Which floor is my desk on?", thread="kept").text
        assert_sound(self.root)

    def check_more(self, memory):
        pass


class Remember(Scene):
    def command(self, memory):
        memory.remember(THURSDAY, "ops", "deploys")


class Ingest(Scene):
    def prepare(self, memory):
        chat_file(self.place, f"Ana: {THURSDAY}", "Bo: thanks!", f"Bo: {LAPTOPS}", f"Cy: {BACKUPS}")

    def command(self, memory):
        memory.ingest(self.place / "chat.jsonl", "ops")

    def again(self, memory):
        """Once it is queued, the file is not needed."""
        if memory.status().pending or self.state(memory) == self.after:
            memory.resume()
        else:
            self.command(memory)

    def check_more(self, memory):
        assert {len(fact.sources) for fact in memory.facts(outdated=True)} == {1}
        assert memory.status().pending == ()


class Move(Scene):
    def prepare(self, memory):
        self.fact = say(memory, LAPTOPS, "hardware")

    def state(self, memory):
        return sorted((fact.text, fact.path) for fact in memory.facts())

    def command(self, memory):
        memory.move(self.fact.id, "deploys")

    def again(self, memory):
        if self.state(memory) == self.before:
            self.command(memory)


class Propose(Remember):
    def prepare(self, memory):
        WikiMemory.init(self.root, review="branch").close()

    def state(self, memory):
        return super().state(memory), [texts(proposal.facts) for proposal in memory.proposals()]


class Approve(Scene):
    def prepare(self, memory):
        WikiMemory.init(self.root, review="branch").close()
        say(memory, THURSDAY, replaces=TUESDAY)
        say(memory, BACKUPS, "backups")
        self.refused = say(memory, LAPTOPS, "hardware")
        self.chat = chat_file(self.place, f"Bo: {LAPTOPS}")
        memory.ingest(self.chat, "ops", dry_run=True)

    def command(self, memory):
        memory.approve(self.refused.proposal, only=[fact.id for fact in self._wanted(memory)])

    def again(self, memory):
        with suppress(WikimemError):  # it may be merged already
            self.command(memory)

    def check_more(self, memory):
        assert memory.proposals() == []
        assert git(self.root, "show", f"wikimem/decisions:settled/{self.refused.proposal}").startswith("merged")
        assert memory.ingest(self.chat, "ops").refused_before == 1

    def _wanted(self, memory):
        return [fact for proposal in memory.proposals() for fact in proposal.facts if fact.text != LAPTOPS]


class Sync(Scene):
    def prepare(self, memory):
        git(self.place, "init", "--bare", "--initial-branch=main", "remote.git")
        git(self.root, "remote", "add", "origin", self.place / "remote.git")
        memory.sync()
        git(self.place, "clone", "remote.git", "other")
        with WikiMemory(self.place / "other") as other:
            say(other, THURSDAY, replaces=TUESDAY)
            say(other, BACKUPS, "backups")
            other.sync()
        shutil.rmtree(self.place / "other")
        say(memory, LAPTOPS, "hardware")

    def command(self, memory):
        memory.sync()

    def check_more(self, memory):
        assert git(self.place / "remote.git", "rev-parse", "main") == git(self.root, "rev-parse", "main")


class Index(Scene):
    def prepare(self, memory):
        shutil.rmtree(self.root / ".wikimem")

    def command(self, memory):
        memory.refresh()


SCENES = [Remember, Ingest, Move, Propose, Approve, Sync, Index]
