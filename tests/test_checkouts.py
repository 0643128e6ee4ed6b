"""Repositories and surroundings as people have them."""

import os
import shutil
import subprocess

import pytest
from crashing import assert_sound
from reviews import PAGE, THURSDAY, TUESDAY
from support import git, write
from wikis import add, current, files, new_wiki

from wikimem import WikimemError
from wikimem.wiki.review.exchange import exchanging
from wikimem.wiki.store import Wiki
from wikimem.wiki.writing.committing import commit_rewrites


def sync(wiki):
    with exchanging(wiki, whole=True) as exchange:
        exchange.run()
    return exchange.trouble


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "Mine")


@pytest.fixture
def pair(tmp_path):
    """A clone, and the folder of the repository that it comes from."""
    theirs = tmp_path / "theirs"
    add(new_wiki(theirs), TUESDAY)
    for name in ("file", "folder/inner", "run.sh", "gone/last", "Case.md", "code/app.py"):
        write(theirs, name, f"{name}\n")
    (theirs / "link").symlink_to("folder")
    commit(theirs)
    git(tmp_path, "clone", "theirs", "ours")
    return Wiki(tmp_path / "ours"), theirs


def test_a_hooks_variables_do_not_lead_to_its_repository(pair, tmp_path, monkeypatch):
    wiki, theirs = pair
    add(Wiki(theirs), THURSDAY, "ops/theirs.md")
    git(tmp_path, "init", "code")
    hooked = tmp_path / "code/.git"
    before = sorted(hooked.rglob("*"))
    with monkeypatch.context() as patch:
        for name, value in {"DIR": hooked, "WORK_TREE": hooked.parent, "INDEX_FILE": hooked / "index"}.items():
            patch.setenv(f"GIT_{name}", str(value))
        patch.setenv("GIT_ICASE_PATHSPECS", "1")
        assert sync(Wiki(wiki.root)) == ""
        add(Wiki(wiki.root), "Freezes last a week.")
        add(new_wiki(tmp_path / "new"), TUESDAY)
    assert (len(current(wiki)), git(wiki.root, "status", "--porcelain")) == (3, "")
    assert (sorted(hooked.rglob("*")), git(tmp_path / "new", "status", "--porcelain")) == (before, "")


def test_git_never_runs_on_the_working_folder_when_the_wiki_is_gone(pair, monkeypatch):
    wiki, theirs = pair
    monkeypatch.chdir(theirs)
    shutil.rmtree(wiki.root)
    with pytest.raises(WikimemError):
        wiki.repository.git("log")
    with pytest.raises(WikimemError):
        add(wiki, THURSDAY)
    assert not wiki.root.exists()


def test_more_paths_than_a_command_line_holds(root):
    wiki = new_wiki(root)
    folder = "/".join(["f" * 240] * 3)
    paths = [f"{folder}/{n}.md" for n in range(3000)]  # over Linux's usual 2 MiB
    rewrites = dict.fromkeys(paths, lambda data: data) | {paths[-1]: lambda data: (data or b"") + b"More.\n"}
    write(root, paths[-1], "More.\n")
    commit(root)
    with wiki.locked():
        commit_rewrites(wiki.repository, rewrites, "Second\n")
    assert (git(root, "show", f"HEAD:{paths[-1]}"), git(root, "status", "--porcelain")) == ("More.\nMore.\n", "")


def test_sync_checks_out_what_git_would(pair):
    wiki, theirs = pair
    (theirs / "file").unlink()
    (theirs / "link").unlink()
    shutil.rmtree(theirs / "folder")
    shutil.rmtree(theirs / "gone")
    for name in ("file/inner", "folder", "link/inner", os.fsdecode(b"caf\xe9.txt"), "a\nb [c]"):
        write(theirs, name, "New.\n")
    write(theirs, ".gitattributes", "*.bat text eol=crlf\n")
    write(theirs, "go.bat", "one\r\ntwo\r\n")
    (theirs / "run.sh").chmod(0o755)
    (theirs / "Case.md").rename(theirs / "case.md")
    (theirs / "pointer").symlink_to("run.sh")
    (theirs / "module").mkdir()
    git(theirs, "update-index", "--add", "--cacheinfo", f"160000,{git(theirs, 'rev-parse', 'HEAD').strip()},module")
    git(theirs, "add", "-A")
    git(theirs, "commit", "-qm", "Mine")
    assert sync(wiki) == ""
    assert (files(wiki), git(wiki.root, "status", "--porcelain")) == (files(Wiki(theirs)), "")
    assert (os.access(wiki.root / "run.sh", os.X_OK), (wiki.root / "pointer").is_symlink()) == (True, True)
    assert not (wiki.root / "gone").exists()
    assert_sound(wiki.root)


@pytest.mark.parametrize("hiding", ["ignored", "--assume-unchanged", "--skip-worktree", "in a folder"])
def test_sync_overwrites_no_file_that_git_does_not_report(pair, hiding):
    wiki, theirs = pair
    name = "file" if hiding.startswith("--") else "notes.txt"
    own = write(wiki.root, name + "/mine" * (hiding == "in a folder"), "Only here.\n")
    write(wiki.root, ".git/info/exclude", "notes.txt\n")
    if hiding.startswith("--"):
        git(wiki.root, "update-index", hiding, name)
    write(theirs, name, "Theirs.\n")
    write(theirs, "a.md", "Theirs.\n")
    commit(theirs)
    before = files(wiki)
    assert name in sync(wiki)
    assert (own.read_text(), files(wiki), git(wiki.root, "status", "--porcelain")) == ("Only here.\n", before, "")


def test_a_sparse_checkout_stays_sparse(pair):
    wiki, theirs = pair
    git(wiki.root, "sparse-checkout", "set", "ops")
    write(theirs, "code/app.py", "Changed.\n")
    commit(theirs)
    add(Wiki(theirs), THURSDAY)
    assert sync(wiki) == ""
    assert (current(wiki), git(wiki.root, "status", "--porcelain")) == ([TUESDAY, THURSDAY], "")
    assert not (wiki.root / "code").exists()


@pytest.mark.parametrize("folder", ["..", ".git", ".GIT"])
def test_a_commit_whose_paths_leave_the_checkout_is_refused(pair, folder):
    wiki, theirs = pair

    def tree(listing):
        return subprocess.run(["git", "-C", theirs, "mktree"], input=listing, text=True, capture_output=True).stdout

    inner = tree(f"100644 blob {git(theirs, 'rev-parse', 'HEAD:file').strip()}\tplanted\n").strip()
    top = tree(git(theirs, "ls-tree", "HEAD") + f"040000 tree {inner}\t{folder}\n").strip()
    git(theirs, "update-ref", "HEAD", git(theirs, "commit-tree", top, "-p", "HEAD", "-m", "Odd").strip())
    assert f"{folder}/planted" in sync(wiki)
    assert not (wiki.root / folder / "planted").exists()


@pytest.mark.parametrize("kind", ["sha256", "split index", "worktree", "other disk"])
def test_other_kinds_of_repository(tmp_path, root, kind, request):
    if kind == "other disk":
        if not os.access("/dev/shm", os.W_OK):
            pytest.skip("needs a second file system")
        elsewhere = f"/dev/shm/wikimem-test-{os.getpid()}"
        request.addfinalizer(lambda: shutil.rmtree(elsewhere))
        git(tmp_path, "init", f"--separate-git-dir={elsewhere}", root)
    elif kind == "worktree":
        new_wiki(tmp_path / "first")
        git(tmp_path / "first", "worktree", "add", root)
    else:
        git(tmp_path, "init", *["--object-format=sha256"] * (kind == "sha256"), root)
        git(root, "config", "core.splitIndex", str(kind == "split index"))
    wiki = new_wiki(root)
    add(wiki, TUESDAY)
    (root / PAGE).chmod(0o640)
    add(wiki, THURSDAY)
    assert (current(wiki), (root / PAGE).stat().st_mode & 0o777) == ([TUESDAY, THURSDAY], 0o640)
    with wiki.locked():
        commit_rewrites(wiki.repository, {PAGE: lambda _: None}, "Remove\n")
    assert (current(wiki), git(root, "status", "--porcelain")) == ([], "")


@pytest.mark.parametrize("how", ["write", "sync"])
def test_gits_plumbing_finds_the_tree_clean_afterwards(pair, how):
    wiki, theirs = pair
    for path in (PAGE, "ops/[new].md"):
        add(wiki if how == "write" else Wiki(theirs), THURSDAY, path)
    assert how == "write" or sync(wiki) == ""
    assert git(wiki.root, "diff-index", "--name-only", "HEAD") == ""


def test_a_write_keeps_a_pages_extended_attributes(pair):
    wiki, _ = pair
    try:
        os.setxattr(wiki.root / PAGE, "user.xdg.tags", b"work")
    except (OSError, AttributeError):
        pytest.skip("this system has no extended attributes")
    add(wiki, THURSDAY)
    assert os.getxattr(wiki.root / PAGE, "user.xdg.tags") == b"work"
