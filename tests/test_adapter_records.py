"""The store under the adapters: exact pages, where they live, and writers at once. All data is invented."""

import re
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from langgraph.store.base import PutOp
from support import git, snapshot, write

from wikimem import WikimemError, WikiMemory
from wikimem.agent.adapters.langchain import ConversationBufferMemory
from wikimem.agent.adapters.langgraph import WikiStore
from wikimem.agent.adapters.mem0 import Memory
from wikimem.agent.adapters.records.page import Record, path_of, read_page, write_page

AWKWARD = [
    *("u1", "U1", "u10", "u_0", "회의", unicodedata.normalize("NFD", "회의"), "🚀", "???", " ", "*", "a/b", "a\\b"),
    *("CON", "index", "-rf", "[공지]", "가" * 400, "가" * 401, "line\nbreak", "---", "no", "010", "\ud800", "\u2028"),
]
texts = st.text() | st.sampled_from([*AWKWARD, "", "a\r\nb", "\n", " x \n\n", "\n---\n", "\ufeffx", "(below)", "\0"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
NOW = datetime(2026, 3, 2, tzinfo=UTC)
HERE = ("notes", "mina")


@pytest.fixture
def store(root):
    with WikiStore(root) as opened:
        yield opened


def page_of(store):
    (page,) = store.folder.rglob("*.md")
    return page


@given(st.lists(texts, min_size=1, max_size=9), texts, st.dictionaries(texts, values, max_size=4))
@example(["a"], "k", {"n": 1e100, "big": 10**30, "zero": -0.0, "one": 1.0, "text": "trailing \n"})
def test_any_record_reads_back_exactly_from_a_legal_file_with_valid_yaml(namespace, key, value):
    record = Record(tuple(namespace), key, value, ("a.b",), NOW, NOW)
    page = write_page(record)
    assert repr(read_page(page, "page")) == repr(record)
    if max(map(len, value), default=0) < 100:
        assert yaml.safe_load(page.decode().split("\n---\n")[0])["type"] == "Record"
    assert len(record.path.encode()) < 300
    for name in record.path.split("/"):
        assert not re.search(r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]$', name)


def test_names_stay_apart_where_a_file_system_folds_case_and_unicode_form():
    deep = [("a",) * 7 + (label,) for label in AWKWARD]
    paths = [path_of(namespace, key) for namespace in [*zip(AWKWARD), *deep] for key in [*AWKWARD, "", "..", "../x"]]
    assert len({unicodedata.normalize("NFD", path).casefold() for path in paths}) == len(paths)


def test_awkward_names_round_trip_through_git(store, root):
    wanted = {((label,), key): {"text": f"{label}|{key}"} for label in AWKWARD for key in (label, "../x.md", "")}
    wanted[("deep",) * 200, "k"] = {}
    store.batch([PutOp(*place, value) for place, value in wanted.items()])
    git(root.parent, "clone", "--quiet", root, "copy")
    with WikiStore(root.parent / "copy") as copy:
        assert {(item.namespace, item.key): item.value for item in copy.search((), limit=999)} == wanted
    assert git(root, "status", "--porcelain") == ""


@pytest.mark.parametrize("value", [{"day": date(2026, 3, 2)}, {"a": {1: "x"}}, {"n": float("nan")}, {"s": {1}}, "text"])
def test_what_json_cannot_hold_is_refused_and_nothing_is_written(store, root, value):
    before = snapshot(root)
    with pytest.raises(WikimemError, match=r"JSON|Give a dict"):
        store.put(HERE, "k", value)
    assert snapshot(root) == before


def test_a_hand_edit_is_the_truth_and_is_kept_in_git_when_overwritten(store, root):
    store.put(HERE, "drink", {"kind": "taste", "text": "Mina drinks barley tea."})
    assert store.search(HERE, query="tea")[0].value["text"] == "Mina drinks barley tea."
    page = page_of(store)
    assert page.read_text().endswith("---\nMina drinks barley tea.\n")
    page.write_bytes(page.read_bytes().replace(b"barley tea", b"espresso").replace(b"\n", b"\r\n"))
    assert store.get(HERE, "drink").value == {"kind": "taste", "text": "Mina drinks espresso."}
    store.put(HERE, "other", {"text": "Mina drinks tea at the office."})
    assert store.search(HERE, query="espresso")[0].key == "drink"
    store.put(HERE, "drink", {"text": "Water."})
    assert "+Mina drinks espresso." in git(root, "log", "--patch")


def test_front_matter_that_an_editor_has_rewritten_still_reads(store):
    store.put(HERE, "k", {"text": "Hello.", "tags": ["a", "b"], "n": 3})
    before, page = store.get(HERE, "k"), page_of(store)
    about = yaml.safe_load(page.read_text().split("\n---\n")[0])
    page.write_text(f"---\n{yaml.safe_dump(about)}---\nHello.")
    assert store.get(HERE, "k") == before


def test_a_damaged_page_is_named_and_hides_no_other(store, caplog):
    store.put(HERE, "bad", {"text": "One."})
    page = page_of(store)
    store.put(HERE, "good", {"text": "Two."})
    shutil.copy(page, page.with_name("copy.md"))
    page.write_text("---\nkey: [\n---\nOne.\n")
    with pytest.raises(WikimemError, match=page.name):
        store.get(HERE, "bad")
    assert [item.key for item in store.search(HERE, query="one")] == ["good"]
    assert page.name in caplog.text
    assert "copy.md" in caplog.text


def test_a_batch_too_large_for_one_commit_is_written_whole(store, root, monkeypatch):
    monkeypatch.setattr("wikimem.agent.adapters.records.store._MOST_PAGES_A_COMMIT", 2)
    store.batch([PutOp(HERE, key, {}) for key in "abcde"])
    assert [item.key for item in store.search(HERE)] == list("abcde")
    assert (git(root, "rev-list", "--count", "HEAD"), git(root, "status", "--porcelain")) == ("4\n", "")


def test_a_newer_format_is_refused(store, root):
    write(root, "wikimem-records.toml", "format = 2\n")
    for attempt in (lambda: WikiStore(root), lambda: store.put(HERE, "k", {})):
        with pytest.raises(WikimemError, match=r"format 2.*Upgrade"):
            attempt()


def fill(path):
    with WikiStore(path) as store, Memory({"vector_store": {"config": {"path": path}}}) as mem0:
        store.put(HERE, "k", {"text": "The zeppelin leaves at noon."})
        mem0.add("The zeppelin is blue.", user_id="mina", infer=False)
        assert store.search(HERE, query="zeppelin")
    ConversationBufferMemory(path).save_context({"input": "A zeppelin?"}, {"output": "Yes."})


def assert_still_there(path):
    with WikiStore(path) as store, Memory({"vector_store": {"config": {"path": path}}}) as mem0:
        assert store.get(HERE, "k").value == {"text": "The zeppelin leaves at noon."}
        assert len(mem0.get_all(filters={"user_id": "mina"})["results"]) == 1
    assert ConversationBufferMemory(path).buffer == "Human: A zeppelin?\nAI: Yes."


@pytest.mark.parametrize("review", ["direct", "branch", "pr"])
def test_in_a_team_wiki_records_are_out_of_its_search_status_and_pushes(root, review):
    with WikiMemory.init(root, review=review) as team:
        write(root, "office.md", "The office opens at nine.\n")
        before = snapshot(root)[1:], git(root, "for-each-ref"), git(root, "count-objects")
        fill(root)
        assert (snapshot(root)[1:], git(root, "for-each-ref"), git(root, "count-objects")) == before
        assert [hit.path for hit in team.search("zeppelin")] == ["office.md"]
        assert team.facts() == team.proposals() == []
    git(root, "clean", "-ffdx")
    assert_still_there(root)


def test_in_a_code_repository_records_leave_no_trace_and_each_folder_has_its_own(tmp_path):
    code = write(tmp_path, "code/app.py", "").parent
    git(code, "init", "--quiet")
    fill(code / "data" / "memory")
    assert git(code, "status", "--porcelain", "--ignored") == "?? app.py\n"
    git(code, "clean", "-ffdx")
    assert_still_there(code / "data" / "memory")
    with WikiStore(code / "memory") as other:
        assert other.search(()) == []


def test_a_folder_with_other_files_does_not_become_a_repository(tmp_path):
    folder = write(tmp_path, "project/app.py", "").parent
    fill(folder)
    assert sorted(path.name for path in folder.iterdir()) == ["app.py", "wikimem-records"]
    git(folder, "init", "--quiet")
    git(folder, "clean", "-fdx")
    assert_still_there(folder)


def test_a_store_opened_as_a_wiki_shows_no_record_and_a_copy_without_git_still_opens(root):
    fill(root)
    with WikiMemory(root) as opened:
        assert opened.search("zeppelin") == []
    shutil.rmtree(root / ".git")
    assert_still_there(root)


def test_a_file_is_refused_as_a_path(tmp_path):
    with pytest.raises(WikimemError, match="is a file"):
        WikiStore(write(tmp_path, "store.db", ""))


WRITER = """
import sys
from wikimem.agent.adapters.records.store import Records
records = Records(sys.argv[1], "langgraph")
for n in range(4):
    with records.writing() as batch:
        count = records.get(("all",), "count")
        batch.put(("all",), "count", {"n": count.value["n"] + 1 if count else 1})
        batch.put(("own", sys.argv[2]), str(n), {})
"""


def test_processes_and_threads_that_start_a_store_at_once_lose_nothing(root):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, root, name]) for name in "abc"]
    with WikiStore(root) as store, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.put(("own", "threads"), str(n), {}), range(8)))
        assert [writer.wait(120) for writer in writers] == [0, 0, 0]
        assert store.get(("all",), "count").value == {"n": 12}
        assert len(store.search(("own",), limit=99)) == 20
    assert git(root, "status", "--porcelain") == ""


WITHOUT = """
import importlib, sys
sys.modules.update(dict.fromkeys(["mem0", "langgraph", "langchain_core", "langchain_classic"]))
from wikimem.agent.adapters.mem0 import Memory
print(Memory().add("Likes tea.", user_id="u", infer=False)["results"][0]["event"])
for name in ("langgraph", "langchain"):
    try:
        importlib.import_module(f"wikimem.agent.adapters.{name}")
    except ImportError as error:
        print(error)
"""


def test_mem0_needs_no_extra_and_the_others_say_what_to_install():
    printed = subprocess.run([sys.executable, "-c", WITHOUT], capture_output=True, text=True, check=True).stdout
    assert re.fullmatch(r"ADD\n.*pip install '\.\[langgraph\]'\n.*pip install '\.\[langchain\]'\n", printed)


def test_a_folder_of_records_cannot_become_a_teams_wiki(tmp_path):
    WikiStore(tmp_path / "memories").close()
    with pytest.raises(WikimemError, match="what an adapter stored"):
        WikiMemory.init(tmp_path / "memories")
