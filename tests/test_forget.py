import re
import shutil
import subprocess

import pytest
from support import ROOT, git, write
from wikis import add, changed_lines, commit_all, current, edit, files, is_forgotten, new_wiki, read, said, state

from wikimem import Fact, WikimemError
from wikimem.wiki.forgotten import Markers, marker_names
from wikimem.wiki.store import Wiki
from wikimem.wiki.upkeep.checking import check
from wikimem.wiki.upkeep.commands import forget, undo

SECRET = "Mina is interviewing at Zorblax."


@pytest.fixture
def wiki(root):
    return new_wiki(root)


def test_a_forgotten_fact_leaves_no_word_in_a_file_or_a_new_commit_message(wiki):
    add(wiki, "Deploys go out on Thursdays.")
    before = read(wiki)
    fact = add(wiki, SECRET)
    repair = forget(wiki, fact.id, "민지")

    assert read(wiki) == before
    (marker,) = [path for path in files(wiki) if not path.endswith((".md", ".toml"))]
    assert re.fullmatch(r"\.forgotten/[0-9a-f]{20}-[0-9a-f]{20}", marker)
    assert files(wiki)[marker] == b""
    assert git(wiki.root, "log", "-1", "--format=%H %an") == f"{repair.commit} 민지\n"
    assert "Zorblax" not in git(wiki.root, "log", "-1", "--format=%B") + str(repair)
    assert "history still holds" in repair.notes[0]
    assert git(wiki.root, "status", "--porcelain", "--ignored") == ""


def test_a_clone_knows_what_was_forgotten_and_two_branches_of_forgetting_merge(wiki, tmp_path):
    first, second = add(wiki, SECRET), add(wiki, "The safe's code is 4471.", "ops/office.md")
    again = add(wiki, SECRET, "hr/people.md")
    git(tmp_path, "clone", wiki.root, "clone")
    clone = Wiki(tmp_path / "clone")
    forget(wiki, first.id), forget(wiki, second.id)
    forget(clone, again.id), forget(clone, second.id)
    git(clone.root, "pull", "--no-rebase", "--no-edit")
    assert clone.facts() == []
    assert all(is_forgotten(clone, fact.text) for fact in (first, second))


@pytest.mark.parametrize(
    ("message", "gone", "reworded", "other"),
    [
        (
            "Staging deploys are on Monday. Production deploys are on Thursday.",
            "Staging deploys are on Monday.",
            "Every Monday the team deploys to staging.",
            "Production deploys are on Thursday.",
        ),
        (
            "fyi, mina is interviewing at zorblax and the standup moves to 10:30",
            "Mina is interviewing at Zorblax.",
            "Zorblax is interviewing Mina.",
            "Standup is at 10:30.",
        ),
        (
            "민지 님은 다음 달에 퇴사하고 배포는 목요일로 옮깁니다",
            "민지 님은 다음 달에 퇴사한다",
            "다음 달 민지 퇴사 예정",
            "배포는 목요일이다",
        ),
    ],
)
def test_a_marker_stops_the_sentence_and_its_part_of_the_message_and_no_more(wiki, message, gone, reworded, other):
    forget(wiki, add(wiki, gone, sources=said(message)).id)
    assert is_forgotten(wiki, gone.upper() + "!", said(gone, "m77", speaker="Bo"))
    assert is_forgotten(wiki, f"Notes › {gone}")
    assert is_forgotten(wiki, reworded, said(message))
    assert is_forgotten(wiki, message, said(message))
    assert not is_forgotten(wiki, other, said(message))
    assert not is_forgotten(wiki, reworded, said("another export's first message"))


def test_a_translation_is_stopped_and_another_answer_to_the_same_question_is_not(wiki):
    question = said("how long do we keep backups?", "m1")
    forget(wiki, add(wiki, "How long do we keep backups? — 35 days", sources=said("35 days", "m2") + question).id)
    assert is_forgotten(wiki, "백업은 오 주 동안 보관한다", said("35 days", "m2"))
    assert not is_forgotten(wiki, "How long do we keep backups? — a year", said("a year", "m3") + question)


def test_the_words_leave_the_quotation_of_a_fact_from_the_same_message_and_stay_out(wiki):
    sources = said("Mina is interviewing at Zorblax, and standup moves to 10:30. The *room* is 4B now")
    gone = add(wiki, SECRET, sources=sources)
    kept = add(wiki, "Standup moves to 10:30.", "ops/meetings.md", sources=sources)
    forget(wiki, gone.id)
    assert wiki.facts()[0].sources[0].quote == "[…], and standup moves to 10:30. The *room* is 4B now"

    with wiki.writing("chat.jsonl", None) as draft:  # the message is read again
        draft.confirm(kept.id, sources)
        draft.add("The room is 4B.", sources, kept.path)
    assert not draft.confirmed
    assert b"Zorblax" not in b"".join(files(wiki).values())

    forget(wiki, kept.id)
    assert is_forgotten(wiki, "At 10:30 there is standup", sources)
    assert wiki.facts()[0].sources[0].quote == "[…], and […] The *room* is 4B now"


def test_typing_it_again_lifts_its_markers_alone(wiki):
    fact, other = add(wiki, SECRET), add(wiki, "The safe's code is 4471.")
    forget(wiki, fact.id), forget(wiki, other.id)
    with wiki.writing("remember", None) as draft:
        assert not draft.lift_forgotten("Something else.")
        assert draft.lift_forgotten(SECRET.lower())
        draft.add(SECRET, said(SECRET, "typed"), fact.path)
    assert not is_forgotten(wiki, SECRET, fact.sources)
    assert is_forgotten(wiki, other.text)
    assert git(wiki.root, "status", "--porcelain") == ""
    undo(wiki)
    assert is_forgotten(wiki, SECRET)


def test_marker_names_never_change():
    """Or every wiki's markers would stop working."""
    fact = Fact("k3f9q2", "배포는 Thursday.", "p.md", said("ok so, 배포는 thursday! see you"))
    assert marker_names(fact, []) == ["21b839650347855e6be1-5e9a5f978d77813c406a"]
    assert Markers(marker_names(fact, [])).cover(fact.text, ())


def test_no_mark_is_left_dangling(wiki):
    first = add(wiki, "Deploys go out on Monday.")
    second = add(wiki, "Deploys go out on Tuesday.", replaces=first)
    third = add(wiki, "Deploys go out on Friday.", replaces=second)
    near = add(wiki, "No deploys on Friday.", doubts=third)
    far = add(wiki, "Fridays are for bugs.", "ops/week.md", doubts=third)
    edit(wiki, "# deploys\n", f"# deploys\n\nSee [^{third.id}] and `[^{third.id}]`.\n")
    commit_all(wiki)

    forget(wiki, second.id)
    assert f"Monday.~~ [^{first.id}] Replaced on 2026-03-02 by [^{third.id}]\n" in read(wiki)
    repair = forget(wiki, third.id)
    assert f"Monday.~~ [^{first.id}] Retired on 2026-03-02\n" in read(wiki)
    assert f"`wikimem restore {first.id}`" in repair.notes[1]
    assert f"See and `[^{third.id}]`.\n\n- No deploys on Friday. [^{near.id}]\n" in read(wiki)
    assert f"bugs. [^{far.id}]\n" in read(wiki, far.path)
    assert current(wiki) == [near.text, far.text]
    assert check(wiki, stale_days=0) == []
    forget(wiki, first.id)
    assert "History" not in read(wiki)


def test_an_emptied_topic_goes_unless_a_person_links_to_it_or_wrote_on_it(wiki):
    facts = [add(wiki, f"Fact {name}.", f"ops/{name}.md") for name in ("alone", "linked", "written", "other")]
    with wiki.writing("chat.jsonl", None) as draft:
        draft.link("ops/other.md", "ops/alone.md"), draft.link("ops/alone.md", "ops/other.md")
    write(wiki.root, "index.md", "See [[linked]].\n")
    edit(wiki, "# written\n", "# written\n\nMine.\n", "ops/written.md")
    notes = [forget(wiki, fact.id).notes[1:] for fact in facts[:3]]
    assert notes == [("ops/alone.md held nothing else, and is gone.",), (), ()]
    assert sorted(wiki.listing().stamps) == ["index.md", "ops/linked.md", "ops/other.md", "ops/written.md"]
    assert "Related" not in read(wiki, "ops/other.md")


def test_a_line_that_a_person_has_moved_but_not_committed_goes_from_every_version(wiki):
    add(wiki, "Deploys go out on Thursdays.")
    fact = add(wiki, SECRET)
    edit(wiki, f"- {SECRET} [^{fact.id}]\n", "Staged.\n")
    git(wiki.root, "add", ".")
    write(wiki.root, "mine.md", f"\ufeff# Mine\r\n\r\n- a\r\n- She is leaving. [^{fact.id}]\r\n- b")
    forget(wiki, fact.id)
    assert read(wiki, "mine.md") == "\ufeff# Mine\r\n\r\n- a\r\n- b"
    assert "Zorblax" not in git(wiki.root, "show", "HEAD:ops/deploys.md") + read(wiki)
    assert changed_lines(wiki, "diff", "--cached") == ["+Staged."]
    assert git(wiki.root, "status", "--porcelain") == "M  ops/deploys.md\n?? mine.md\n"


def test_the_same_words_elsewhere_are_pointed_out(wiki):
    fact = add(wiki, SECRET)
    write(wiki.root, "notes.md", "# Notes\n\nHeard that **mina** is interviewing at Zorblax, oh well.\n")
    assert "The same words still stand in notes.md, line 3." in forget(wiki, f"[^{fact.id}]").notes


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("zzz999", "no fact `zzz999`. `wikimem facts`"),
        ("", "no fact"),
        ("zorblax", "Give an id: "),
        (SECRET, "Several"),
    ],
)
def test_a_name_that_is_not_one_fact_is_refused(wiki, name, complaint):
    add(wiki, SECRET), add(wiki, SECRET, "hr/people.md")
    before = state(wiki)
    with pytest.raises(WikimemError, match=complaint):
        forget(wiki, name)
    assert state(wiki) == before


def test_a_fact_can_be_named_by_its_sentence(wiki):
    add(wiki, SECRET), add(wiki, "Deploys go out on Thursdays.")
    forget(wiki, "mina is interviewing at zorblax")
    assert current(wiki) == ["Deploys go out on Thursdays."]


@pytest.mark.skipif(not shutil.which("perl"), reason="the recipe needs perl")
def test_the_documented_purge_leaves_the_words_in_no_git_object(wiki, monkeypatch):
    sources = said("mina is interviewing at zorblax, and standup moves to 10:30")
    fact = add(wiki, SECRET, sources=sources)
    add(wiki, "Standup moves to 10:30.", "회의/일정.md", sources=sources)
    git(wiki.root, "tag", "v1")
    forget(wiki, fact.id)
    before = files(wiki)
    recipe = (ROOT / "docs/upkeep.md").read_text().split("```sh\n")[1].split("```")[0].replace("k3f9q2", fact.id)
    monkeypatch.setenv("FILTER_BRANCH_SQUELCH_WARNING", "1")
    subprocess.run(["sh", "-ec", recipe], cwd=wiki.root, check=True, capture_output=True)
    objects = subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=wiki.root).lower()
    assert (b"zorblax" in objects, b"standup" in objects) == (False, True)
    assert files(wiki) == before
