import subprocess
import sys

import pytest
from support import chat_file, git, snapshot, texts, write

from wikimem import WikimemError, WikiMemory
from wikimem.agent.apps.cli import views
from wikimem.wiki import repository


def test_init_commits_only_its_own_file_and_can_be_repeated(root):
    write(root, "mine.md", "# Mine\n\nText.\n")
    for _ in range(2):
        with WikiMemory.init(root) as memory:
            memory.refresh()
    assert git(root, "log", "--format=%s", "--name-only").split("\n") == [
        "Start a wikimem wiki",
        "",
        "wikimem.toml",
        "",
    ]
    assert git(root, "status", "--porcelain") == "?? mine.md\n"


def test_staged_and_unsaved_work_is_left_alone_even_on_the_page_written(memory, root):
    page = root / memory.remember("The door code changes monthly.", topic="office").path
    page.write_text(page.read_text().replace("# Office\n", "# office\n").replace("# office\n", "# office\n\nStaged.\n"))
    write(root, "other.md", "Staged too.\n")
    git(root, "add", ".")
    page.write_text(page.read_text().replace("Staged.\n", "Staged.\nUnstaged.\n"))

    memory.remember("Visitors sign in at reception.", topic="office")

    def added(*args):
        return [line[1:] for line in git(root, *args).split("\n") if line[:1] == "+" and line[1:2] not in "+["]

    assert [line[:31] for line in added("show")] == ["- Visitors sign in at reception"]
    assert added("diff", "--cached") == ["Staged.", "Staged too."]
    assert added("diff") == ["Unstaged."]


def test_a_page_that_was_never_committed_is_not_swept_in(memory, root):
    write(root, "office.md", "# Office\n\nMy private draft.\n")
    memory.remember("Visitors sign in at reception.", topic="office")
    assert "private draft" not in git(root, "log", "-p")
    assert (root / "office.md").read_text().startswith("# Office\n\nMy private draft.\n\n- Visitors")


@pytest.mark.parametrize("folder", ["", "docs/위키"])
def test_line_ending_filters_are_respected_at_the_root_and_in_a_subfolder(tmp_path, folder):
    git(tmp_path, "init")
    write(tmp_path / folder, ".gitattributes", "/office.md text eol=crlf\n")
    page = write(tmp_path / folder, "office.md", "# Office\r\n")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Mine")
    with WikiMemory.init(tmp_path / folder) as memory:
        memory.remember("Visitors sign in at reception.", topic="office")
        assert [change.subject[:10] for change in memory.history("office")] == ["Add office", "Mine"]
    assert page.read_bytes().count(b"\n") == page.read_bytes().count(b"\r\n") == 5
    assert "\r" not in git(tmp_path, "show")
    assert git(tmp_path, "status", "--porcelain") == ""


def test_a_folder_that_the_outer_repository_ignores_gets_its_own(tmp_path):
    git(tmp_path, "init")
    write(tmp_path, ".gitignore", "build/\n")
    WikiMemory.init(tmp_path / "build/wiki").close()
    assert (tmp_path / "build/wiki/.git").is_dir()
    assert git(tmp_path, "log", "--all") == ""


def test_the_subject_is_readable_and_cannot_act_on_a_forge(memory, root):
    memory.remember("@kim fixes #12 [skip ci] and closes https://example.com/o/r/issues/3", "ops", "rules")
    message = git(root, "log", "-1", "--format=%B")
    assert message.startswith("Add ops/rules: ＠kim fixes ＃12 ［skip ci]")
    assert not any(live in message for live in ("@kim", "#12", "[skip", "issues/3"))


@pytest.mark.parametrize(
    ("obstacle", "complaint"),
    [
        (lambda root: write(root, ".git/index.lock", ""), "index.lock"),
        (lambda root: write(root, ".git/refs/heads/main.lock", ""), "main.lock"),
        (lambda root: write(root, ".git/MERGE_HEAD", git(root, "rev-parse", "HEAD")), "merge is in progress"),
        (lambda root: git(root, "checkout", "--detach"), "no branch"),
        (lambda root: write(root, "office.md", "---\ntitle: a: b\n---\n"), "office.md, line 2"),
    ],
)
@pytest.mark.parametrize("page_exists", [True, False])
def test_a_write_that_cannot_finish_leaves_nothing(memory, root, obstacle, complaint, page_exists):
    if page_exists:
        memory.remember("The door code changes monthly.", topic="office")
    obstacle(root)
    before = snapshot(root)
    with pytest.raises(WikimemError, match=complaint):
        memory.remember("Visitors sign in at reception.", topic="office")
    assert snapshot(root) == before


def test_a_page_saved_during_the_commit_keeps_both_changes(memory, root, monkeypatch):
    page = root / memory.remember("The door code changes monthly.", topic="office").path
    commit_object = repository.Repository.loose_commit

    def save_meanwhile(*args):
        page.write_text(page.read_text().replace("# office\n", "# office\n\nTyped just now.\n"))
        return commit_object(*args)

    monkeypatch.setattr(repository.Repository, "loose_commit", save_meanwhile)
    memory.remember("Visitors sign in at reception.", topic="office")
    assert "Typed just now." in page.read_text()
    assert "Visitors" in page.read_text()


def test_a_link_cannot_lead_a_read_or_a_write_out_of_the_wiki(memory, root, tmp_path):
    outside = write(tmp_path, "outside/pay.md", "Salaries are private.\n")
    (root / "ops").symlink_to(outside.parent)
    with pytest.raises(WikimemError, match="symbolic link"):
        memory.remember("Pay day is the 25th.", "ops", "pay")
    assert outside.read_text() == "Salaries are private.\n"
    assert memory.search("salaries") == []


def test_processes_that_write_at_once_lose_nothing_and_double_nothing(memory, root):
    script = """if True:
        import sys, wikimem
        with wikimem.WikiMemory(sys.argv[1]) as memory:
            memory.remember("Warm-up.", team=sys.argv[2])
            print(flush=True), input()
            for n in range(8):
                memory.remember(f"Locker {n} is shared.", topic="lockers")
                memory.remember(f"Locker {sys.argv[2]}{n} is private.", topic="lockers")
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, root, name], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0, 0]
    lockers = [text for text in texts(memory.facts()) if text.startswith("Locker")]
    assert len(lockers) == len(set(lockers)) == 24
    assert git(root, "status", "--porcelain") == ""


def test_history_follows_a_fact_through_a_rewording_and_a_move(memory, root):
    with WikiMemory(root, user="민지") as hers:
        fact = hers.remember("Standup is at 10:00.", topic="meetings")
    page = root / fact.path
    line = f"- Standup is at 10:00. [^{fact.id}]"
    page.write_text(page.read_text().replace(line + "\n", ""))
    write(root, "daily.md", f"# Daily\n\n- We meet at 10:00. [^{fact.id}]\n")
    git(root, "add", ".")
    git(root, "commit", "-m", "Tidy up")

    (moved,) = memory.facts()
    assert (moved.id, moved.path, moved.sources) == (fact.id, "daily.md", fact.sources)
    tidied, first = memory.history(fact.id)
    assert (tidied.author, tidied.removed, tidied.added) == ("Pat", (line,), (f"- We meet at 10:00. [^{fact.id}]",))
    assert (first.author, first.added[0]) == ("민지", line)
    assert [change.author for change in memory.history("meetings.md")] == ["Pat", "민지"]


@pytest.mark.parametrize("target", ["nothing", "zzz999", "../x", "--all", ""])
def test_history_of_something_unknown_says_so(memory, target):
    with pytest.raises(WikimemError, match=r"^This wiki has no page or fact"):
        memory.history(target)


@pytest.mark.parametrize("page", [b"# Office\n\0\0", "# Office\n".encode("utf-16-le")])
def test_a_page_that_could_not_be_read_back_is_not_written_to(memory, root, page):
    write(root, "office.md", page)
    before = snapshot(root)
    for attempt in (lambda: memory.remember("Visitors sign in.", topic="office"), lambda: memory.save_card("office")):
        with pytest.raises(WikimemError, match=r"office\.md is not text.*NUL"):
            attempt()
    assert snapshot(root) == before


def test_messages_that_were_read_on_a_deleted_branch_get_a_hint(run, root, tmp_path, monkeypatch):
    hints = []
    monkeypatch.setattr(views, "note", hints.append)
    chat = chat_file(tmp_path, "Ana: We decided that refunds over $500 need a lead's approval.")
    run("init")
    git(root, "switch", "-c", "trial")
    assert ("1 fact added" in run("ingest", chat), hints) == (True, [])
    git(root, "switch", "main")
    git(root, "branch", "-D", "trial")
    assert "0 facts added" in run("ingest", chat)
    assert "1 fact added" in run("ingest", chat, "--again")
    assert ["`--again` reconsiders" in hint for hint in hints] == [True]
