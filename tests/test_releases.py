"""What each release stored opens whole, and a format from a later one is refused."""

import json
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import asdict

import pytest
from releases.record import mem0_config
from support import ROOT, git, texts, write

from wikimem import WikimemError, WikiMemory
from wikimem.agent.adapters.langchain import ConversationBufferMemory
from wikimem.agent.adapters.langgraph import WikiStore
from wikimem.agent.adapters.mem0 import Memory
from wikimem.agent.apps.web.credentials import Credentials

RECORDINGS = sorted((ROOT / "tests/releases").glob("*.json"))


def unpack(files, place):
    for name, lines in files.items():
        path, text = place / name, "\n".join(lines)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.name == ".git":
            git(path.parent, "init", "--initial-branch=main")
            subprocess.run(["git", "-C", path.parent, "fast-import", "--quiet"], input=text.encode(), check=True)
            git(path.parent, "reset", "--hard")
        elif path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as db:
                db.executescript(text)
        else:
            write(place, name, text)


def holds(now, recorded):
    """Later releases may add fields."""
    if isinstance(recorded, dict):
        return all(holds(now[key], value) for key, value in recorded.items())
    if isinstance(recorded, list):
        return len(now) == len(recorded) and all(map(holds, now, recorded))
    return recorded in (now, str(now))


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_a_wiki_of_an_earlier_release_opens_whole(recording, tmp_path, root):
    recorded = json.loads(recording.read_text(encoding="utf-8"))
    unpack(recorded["files"], tmp_path)
    with WikiMemory(root, "ana") as memory:
        facts = [*memory.facts(outdated=True), *memory.facts(personal=True)]
        assert holds([asdict(fact) for fact in facts], recorded["facts"])
        assert "Thursdays" in memory.ask("When do we release to production?").text
        assert [turn.said for turn in memory.thread("offsite")][::12] == [
            "The offsite is in Busan on 12 May.",
            "Is room 11 free on the day?",
        ]
        assert "Busan" in memory.ask("Where is the offsite?", thread="offsite", budget=600).text
        assert "Visitors" in memory.undo().summary
        assert memory.ingest(ROOT / "examples/platform.jsonl", "platform", again=True).added == 0
        assert memory.resume().added == 1
        (proposal,) = memory.proposals()
        memory.approve(proposal.id)
        assert texts(memory.facts("legal")) == ["Contracts are kept for ten years."]
        assert [finding for finding in memory.check(stale_days=0) if finding.severity == "error"] == []


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")
@pytest.mark.parametrize("recording", RECORDINGS[1:], ids=lambda path: path.stem)  # the first had none of these
def test_its_cards_records_and_tokens_open_too(recording, tmp_path, root):
    recorded = json.loads(recording.read_text(encoding="utf-8"))
    unpack(recorded["files"], tmp_path)
    with WikiMemory(root) as memory, WikiStore(root) as store:
        assert [card.name for card in memory.cards("Ruta")] == ["Ruta Kalnins"]
        assert store.get(("coach", "ana"), "goal").value == {"text": "가을에 10km를 뛴다.", "weeks": 12}
    memories = Memory.from_config(mem0_config(root)).get_all(filters={"user_id": "ana"})["results"]
    assert [each["memory"] for each in memories] == ["I take my tea black."]
    assert ConversationBufferMemory(path=root, user="ana").buffer == "Human: My tyre is flat.\nAI: Which?"
    assert Credentials(root / ".git/wikimem/root").find(recorded["token"]).user == "ana"


def test_a_newer_thread_store_is_refused_and_left_as_it_is(memory, root):
    memory.ask("The offsite is in Busan.", thread="t")
    path = root / ".git/wikimem/root/local.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(WikimemError, match=r"format 99.*Upgrade"):
        memory.ask("Where is the offsite?", thread="t")
    assert path.read_bytes() == before


def test_the_smallest_budgets_that_a_release_took_still_do(with_model, root):
    write(root, "wikimem.toml", "budget = 924\n")
    assert with_model.ingest(ROOT / "examples/platform.jsonl").messages == 17
    assert with_model.ask("When do we release?", thread="t", budget=175).text == "Fine."
