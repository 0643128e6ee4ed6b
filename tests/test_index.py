import os
import shutil
import threading
import time
from dataclasses import replace
from queue import Queue

import pytest
from support import everything, git, texts, write

from wikimem import Update, WikimemError, WikiMemory


def test_a_search_sees_a_write_at_once_even_one_of_the_same_size_and_time(memory, root):
    page = write(root, "a.md", "The key is under the mat.\n")
    assert texts(memory.search("key")) == ["The key is under the mat."]
    stat = page.stat()
    page.write_text("The key is under the pot.\n")
    os.utime(page, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert texts(memory.search("key")) == ["The key is under the pot."]


def test_only_changed_passages_are_embedded(memory, root):
    page = write(root, "a.md", "# A\n\nOne thing.\n\nAnother thing.\n\nA third thing.\n")
    assert memory.refresh() == Update(("a.md",), (), 3)
    page.touch()
    assert memory.refresh() == Update()
    page.write_text("# A\n\n\n\nOne thing.\n\nSomething else.\n\nA third thing.\n")
    assert memory.refresh() == Update(("a.md",), (), 1)
    page.rename(root / "b.md")
    assert memory.refresh() == Update(("b.md",), ("a.md",), 0)


def test_a_fact_is_one_passage_and_its_history_and_footnotes_are_not_served(memory, root):
    memory.remember("Standup is at 10:00.", topic="meetings")
    fact = memory.remember("Standup is now at 11:00.")
    memory.remember("Retro is on Fridays.", topic="meetings")
    hits = memory.search("standup")
    assert texts(hits) == ["Standup is now at 11:00.", "Retro is on Fridays."]
    assert (hits[0].fact, hits[0].headings) == (fact.id, ("meetings",))
    assert (root / fact.path).read_text().split("\n")[hits[0].first_line - 1] == f"- {fact.text} [^{fact.id}]"


def test_meaning_crosses_languages_and_keywords_find_what_has_no_meaning(memory, root):
    write(root, "a.md", "Staff get twenty days of paid vacation.\n\nBuild XK-4471 is safe.\n\nBuild XK-9083 is safe.\n")
    assert "vacation" in memory.search("휴가는 며칠이에요?")[0].text
    assert "9083" in memory.search("9083")[0].text


@pytest.mark.parametrize(
    "query", ["on-call", "C++", "what?", "it's", "a:b", "AND", '"', "*", "\0", "\ud800", "x " * 9000]
)
def test_no_query_is_a_syntax_error(memory, root, query):
    write(root, "a.md", "On-call staff know C++.\n")
    assert texts(memory.search(query)) == ([] if query in "\0\ud800" else ["On-call staff know C++."])


def test_teams_are_filtered_before_the_top_is_taken(memory, root):
    write(root, "big/a.md", "".join(f"Refund rule number {n}.\n\n" for n in range(150)))
    write(root, "small/a.md", "Lunch is at noon.\n")
    assert texts(memory.search("refund rule", limit=1, teams=["small"])) == ["Lunch is at noon."]
    assert memory.search("refund rule", teams=[]) == []


def test_deleted_pages_do_not_crowd_out_live_ones(memory, root):
    pages = [write(root, f"p{n}.md", f"# Note\n\nThe printer is on floor {n}.\n") for n in range(30)]
    memory.search("printer")
    for page in pages[5:]:
        page.unlink()
    assert sorted(hit.path for hit in memory.search("printer", limit=5)) == [page.name for page in pages[:5]]


def test_odd_pages_are_searchable_or_named(memory, root):
    write(root, "a.md", "---\ntitle: *draft*\n---\nApples.\n")
    write(root, "b.md", "---\ntitle: B\n\nBananas.\n\n---\n\nMore.\n")
    write(root, "c.md", "회의는 별관에서 합니다.".encode("cp949"))
    write(root, "d.md", "Dates.".encode("utf-16"))
    write(root, "e.md", b"\x89PNG\0\xff")
    write(root, "f.md", "Crème brûlée à côté.".encode("latin-1"))
    assert [text for *_, text in everything(memory)] == [
        "Apples.",
        "Bananas.",
        "More.",
        "회의는 별관에서 합니다.",
        "Dates.",
    ]
    assert [problem[:4] for problem in memory.status().problems] == ["a.md", "b.md", "e.md", "f.md"]


def test_ignore_matches_whole_names_and_applies_to_an_open_wiki(memory, root):
    for name in ("log/a", "blog/a", "logistics/a", "x/log/a", ".obsidian/a", "drafts/a", "x/drafts/a"):
        write(root, f"{name}.md", "Text.\n")
    memory.refresh()
    write(root, "wikimem.toml", 'ignore = ["log", "drafts/*.md"]\n')
    assert [path for path, *_ in everything(memory)] == ["blog/a.md", "logistics/a.md", "x/drafts/a.md"]


@pytest.mark.parametrize(
    "harm", [shutil.rmtree, lambda index: [p.write_bytes(b"x" * 9000) for p in index.glob("*ite")]]
)
def test_a_deleted_or_damaged_index_is_rebuilt_the_same(root, harm):
    write(root, "a.md", "# A\n\nOne.\n\nTwo.\n")
    with WikiMemory.init(root) as memory:
        before = everything(memory)
    harm(root / ".wikimem")
    with WikiMemory(root) as memory:
        assert everything(memory) == before
        shutil.rmtree(root / ".wikimem")
        assert everything(memory) == before
    assert git(root, "status", "--porcelain") == "?? a.md\n"


def test_an_interrupted_build_resumes(root):
    write(root, "a.md", "".join(f"Paragraph {n}.\n\n" for n in range(100)))

    def interrupt(doing, done, total):
        if doing == "Embedding passages" and done:
            raise KeyboardInterrupt

    with WikiMemory.init(root, progress=interrupt) as memory, pytest.raises(KeyboardInterrupt):
        memory.refresh()
    with WikiMemory(root) as memory:
        assert 0 < memory.status().unembedded == memory.refresh().embedded < 100


def test_a_first_search_answers_by_keywords_and_the_vectors_follow(memory, root, monkeypatch, caplog):
    monkeypatch.setattr("wikimem.indexer.index._MOST_TEXTS_AT_ONCE", 30)
    write(root, "a.md", "".join(f"# Rack {n}\n\nRack {n} holds servers.\n\n" for n in range(80)))
    write(root, "b.md", "Staff get twenty days of paid vacation.\n")
    assert memory.status().unembedded == 81
    hits = memory.search("vacation days")
    assert [(hit.path, hit.provisional) for hit in hits] == [("b.md", True)]
    assert "80 passages are not embedded yet" in caplog.text
    deadline = time.monotonic() + 120
    while memory.status().unembedded and time.monotonic() < deadline:
        time.sleep(0.1)
    assert memory.status().unembedded == 0
    assert not memory.search("vacation days")[0].provisional


def test_a_half_built_index_never_says_that_the_wiki_has_no_answer(memory, root, monkeypatch):
    monkeypatch.setattr("wikimem.indexer.index._MOST_TEXTS_AT_ONCE", 1)
    write(root, "a.md", "Staff get twenty days of paid vacation.\n\nTea is at four.\n")
    assert "twenty days" in memory.ask("유급 휴가는 며칠이에요?").text


def test_starting_with_nothing_changed_reads_no_page(root, monkeypatch):
    monkeypatch.setattr("wikimem.wiki.files._SETTLED_NS", -(10**9))
    write(root, "a.md", "Tea is at four.\n")
    with WikiMemory.init(root) as memory:
        memory.refresh()
    monkeypatch.delattr("wikimem.wiki.store.Wiki.read")
    with WikiMemory(root) as memory:
        assert texts(memory.search("tea")) == ["Tea is at four."]


def test_another_embedder_of_the_same_size_rebuilds_everything(memory, root):
    write(root, "a.md", "Cats purr.\n\nDeploys are on Monday.\n")
    memory.refresh()
    write(root, "wikimem.toml", 'embedder = "sentence-transformers/all-MiniLM-L6-v2"\n')
    with WikiMemory(root) as reopened:
        assert reopened.refresh().embedded == 2
        assert reopened.search("kitten")[0].text == "Cats purr."
        assert reopened.remember("Deploys are now on Friday.").text in texts(reopened.search("deploys"))


def test_a_folder_that_is_no_model_is_named_and_nothing_is_written(memory, root):
    write(root, "wikimem.toml", 'embedder = "models/empty"\n')
    write(root, "models/empty/config.json", "{")
    with WikiMemory(root) as reopened, pytest.raises(WikimemError, match=r"models/empty.*wikimem\.toml"):
        reopened.remember("Tea is at four.")
    assert memory.facts() == []


def test_many_users_on_many_threads_share_one_index(memory, root):
    write(root, "a.md", "Tea is at four.\n")
    found = Queue()

    def search(user):
        with WikiMemory(root, user) as theirs:
            found.put([replace(hit, score=0) for hit in theirs.search("tea")])

    threads = [threading.Thread(target=search, args=(f"u{n}",)) for n in range(8)]
    for thread in threads:
        thread.start()
    assert [found.get(timeout=120) for _ in threads] == [[replace(memory.search("tea")[0], score=0)]] * 8
