"""Record what this release stores, as text, for every later release to open: python tests/releases/record.py NAME

A recording is never changed or made again. Every person and fact in it is invented, and its token opens nothing else.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from wikimem import WikimemError, WikiMemory
from wikimem.agent.adapters.langchain import ConversationBufferMemory
from wikimem.agent.adapters.langgraph import WikiStore
from wikimem.agent.adapters.mem0 import Memory
from wikimem.agent.apps.web.credentials import Credentials

EXAMPLES = Path(__file__).parents[2] / "examples"


def git(folder, *args):
    command = ["git", "-C", folder, "-c", "user.name=Pat", "-c", "user.email=pat@example.com", *args]
    return subprocess.run(command, capture_output=True, check=True).stdout


def use(root):
    WikiMemory.init(root).close()
    with (root / "wikimem.toml").open("a") as settings:
        settings.write('\n[teams.legal]\nreview = "branch"\n')
    git(root, "commit", "-am", "Review what goes to legal")
    with WikiMemory(root, "ana") as memory:
        memory.ingest(EXAMPLES / "platform.jsonl", "platform")
        memory.ingest(EXAMPLES / "결제.jsonl", "결제")
        memory.forget("The pager escalates to the secondary after 15 minutes without an ack.")
        memory.remember("Production releases now go out on Thursdays.", "platform")
        memory.reject(memory.remember("Contracts are signed in pencil.", "legal").proposal)
        memory.remember("Contracts are kept for ten years.", "legal")
        memory.remember("My locker is number 41.", personal=True)
        for said in ("The offsite is in Busan on 12 May.", *(f"Is room {n} free on the day?" for n in range(12))):
            memory.ask(said, thread="offsite", budget=600)
        memory.save_card("Ruta Kalnins", "platform", aliases=["Ruta"])
        memory.remember("Visitors sign in at the desk.", "office")
    with WikiStore(root) as store:
        store.put(("coach", "ana"), "goal", {"text": "가을에 10km를 뛴다.", "weeks": 12})
    Memory.from_config(mem0_config(root)).add("I take my tea black.", user_id="ana", infer=False)
    ConversationBufferMemory(path=root, user="ana").save_context({"input": "My tyre is flat."}, {"output": "Which?"})
    token = Credentials(root / ".git/wikimem/root").create("ana")[1]
    # A model with nowhere to run fails before any request, and leaves its input pending.
    waiting = root.parent / "late.jsonl"
    waiting.write_text('{"speaker": "Bo", "text": "Laptops are replaced every four years."}\n')
    with WikiMemory(root, "ana", model="absent") as memory, suppress(WikimemError):
        memory.ingest(waiting, "it")
    return token


def mem0_config(root):
    return {"vector_store": {"provider": "wikimem", "config": {"path": str(root)}}}


def main(name):
    with tempfile.TemporaryDirectory() as folder:
        place = Path(folder)
        for variable in ("WIKIMEM_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"):
            os.environ.pop(variable, None)
        os.environ |= {"WIKIMEM_HOME": str(place / "home"), "GIT_CONFIG_GLOBAL": os.devnull}
        token = use(place / "wiki")
        with WikiMemory(place / "wiki", "ana") as memory:
            facts = [asdict(fact) for fact in [*memory.facts(outdated=True), *memory.facts(personal=True)]]
        stored = {}
        for repository in sorted(place.rglob(".git")):
            stored[repository] = git(repository.parent, "fast-export", "--all").decode()
            for path in sorted(repository.glob("wikimem/root/*.sqlite")):
                with closing(sqlite3.connect(path)) as db:
                    version = db.execute("PRAGMA user_version").fetchone()[0]
                    stored[path] = "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};"])
            stored |= {path: path.read_text() for path in sorted(repository.glob("wikimem/root/*.json"))}
        files = {path.relative_to(place).as_posix(): text.split("\n") for path, text in stored.items()}
    with Path(__file__).with_name(f"{name}.json").open("x", encoding="utf-8") as out:
        json.dump({"files": files, "facts": facts, "token": token}, out, ensure_ascii=False, indent=0, default=str)


if __name__ == "__main__":
    main(sys.argv[1])
