"""Proposals in one clone."""

import subprocess

import pytest
import yaml
from reviews import (
    BACKUPS,
    FRIDAY,
    LAPTOPS,
    PAGE,
    THURSDAY,
    TUESDAY,
    commit_edit,
    flaws,
    page,
    pending,
    say,
    served,
    without_line,
)
from support import chat_file, git, snapshot, texts, write
from wikis import said

from wikimem import WikimemError, WikiMemory
from wikimem.wiki.review.proposing import Proposing
from wikimem.wiki.store import Wiki


def test_a_proposal_touches_nothing_and_is_served_only_once_approved(ana):
    write(
        ana.root,
        PAGE,
        page(ana).replace("# Deploys\n", "# Deploys\n\nStaged.\n").replace("# deploys\n", "# deploys\n\nStaged.\n"),
    )
    git(ana.root, "add", ".")
    write(ana.root, PAGE, page(ana).replace("Staged.", "Staged, then edited."))
    before = snapshot(ana.root)
    fact = say(ana, THURSDAY, replaces=TUESDAY)
    assert snapshot(ana.root) == before and served(ana) == [TUESDAY]
    assert THURSDAY not in texts(ana.search("Thursdays"))
    (shown,) = ana.proposal(fact.proposal).facts
    assert (shown.action, texts(shown.old), shown.sources[0].speaker) == ("replace", [TUESDAY], "Ana")
    assert ana.approve(fact.proposal).approved == (fact.id,)
    assert served(ana) == [THURSDAY] and "Thursdays" in ana.ask("when do deploys go out?").text
    assert "Approved-by: Ana" in git(ana.root, "log", "-1") and not ana.proposals()
    assert "+Staged.\n" in git(ana.root, "diff", "--cached") and "+Staged, then edited." in git(ana.root, "diff")
    assert "Thursdays" not in git(ana.root, "diff", "-U0", "HEAD")
    with pytest.raises(WikimemError, match="merged already"):
        ana.approve(fact.proposal)


def test_a_team_has_its_own_mode_and_personal_memory_is_direct(ana):
    commit_edit(ana.root, lambda text: text + '\n[teams."Front Desk"]\nreview = "direct"\n', "wikimem.toml")
    assert ana.remember(BACKUPS, "front desk").proposal is None
    assert ana.remember("I sit by the window.", personal=True).proposal is None
    assert ana.remember(LAPTOPS).proposal and ana.proposals()[0].team is None
    assert served(ana) == [TUESDAY, BACKUPS] and len(ana.facts(personal=True)) == 1


def test_facts_join_until_25_or_a_review(ana):
    def propose(numbers):
        with Proposing(Wiki(ana.root), "ops").writing("chat.jsonl", None) as draft:
            for n in numbers:
                draft.add(f"Room {n} is free.", said(f"Room {n} is free.", f"m{n}"), f"ops/rooms-{n % 2}.md")
        return sorted(len(proposal.facts) for proposal in ana.proposals())

    assert propose(range(20)) == [20]
    assert propose(range(20, 53)) == [3, 25, 25]
    small = min(ana.proposals(), key=lambda proposal: len(proposal.facts))
    assert ana.reject(small.id, only=small.facts[0].id).outcome == "open"
    assert propose([53]) == [1, 2, 25, 25]
    for proposal in ana.proposals():
        ana.approve(proposal.id)
    assert len(ana.facts()) == 54 and flaws(ana) == []


def test_pending_and_refused_facts_are_not_proposed_again(ana, clones, tmp_path):
    chat = chat_file(tmp_path, f"Ana: {LAPTOPS}", f"Bo: {BACKUPS}")
    rehearsed = ana.ingest(chat, "ops", dry_run=True)
    assert rehearsed.proposed == 2 and f"+- {LAPTOPS}" in rehearsed.diff and not ana.proposals()
    report = ana.ingest(chat, "ops")
    assert (report.added, report.pages, report.proposed) == (0, (), 2)
    assert ana.ingest(chat, "ops", again=True).proposed == 0
    later = chat_file(tmp_path, f"Cy: {LAPTOPS}", name="later.jsonl", day=9)
    assert ana.ingest(later, "ops").proposed == 0 and pending(ana) == [LAPTOPS, BACKUPS]
    laptops = next(fact.id for fact in ana.proposals()[0].facts if fact.text == LAPTOPS)
    assert ana.approve(report.proposals[0], refuse=[laptops]).refused == (laptops,)
    assert served(ana) == [TUESDAY, BACKUPS] and flaws(ana) == []
    bo = clones.clone(ana.root, "bo")
    for memory in (ana, bo):
        assert memory.ingest([chat, later], "ops", again=True).refused_before == 2 and not memory.proposals()
    assert bo.ingest(chat, "ops", refused=True).proposed == 1
    assert ana.remember(LAPTOPS, "ops").proposal


def test_refusing_a_replacement_restores_the_old_line_exactly(ana):
    before = page(ana)
    refused, taken = say(ana, THURSDAY, replaces=TUESDAY), say(ana, LAPTOPS, "laptops")
    ana.approve(taken.proposal, only=[taken.id])
    assert page(ana) == before and served(ana) == [TUESDAY, LAPTOPS] and refused.proposal == taken.proposal


def test_links_come_and_go_with_their_facts(ana):
    before, wiki = page(ana), Proposing(Wiki(ana.root), "ops")
    with wiki.writing("chat.jsonl", None) as draft:
        for text, path in ((LAPTOPS, "ops/laptops.md"), (BACKUPS, "ops/backups.md")):
            refused = draft.add(text, said(text, text), path)
            assert draft.link(PAGE, path) and draft.link(path, PAGE)
    ana.approve(ana.proposals()[0].id, refuse=refused.id)
    assert page(ana) == before.replace("\n\n[^", "\n\n## Related\n- [laptops](laptops.md)\n\n[^")
    assert "(deploys.md)" in page(ana, "ops/laptops.md") and not (ana.root / "ops/backups.md").exists()


def test_a_reviewers_commits_are_kept_when_the_base_moves(ana):
    say(ana, THURSDAY, replaces=TUESDAY)
    say(ana, LAPTOPS)
    (proposal,) = ana.proposals()

    def review(text):
        return (
            without_line(text, THURSDAY)
            .replace("- Laptops are", "- **Work** laptops are")
            .replace("\n\n- ", "\n\nChecked.\n\n- ", 1)
        )

    theirs = commit_edit(ana.root, review, branch=proposal.branch)
    commit_edit(ana.root, lambda text: text.replace("\n\n[^", "\n- Typed by hand.\n\n[^"))
    assert say(ana, BACKUPS).proposal != proposal.id
    ana.sync()
    git(ana.root, "merge-base", "--is-ancestor", theirs, proposal.branch)
    git(ana.root, "merge", "--no-edit", proposal.branch)  # plain git finds no conflict
    assert [decision.outcome for decision in ana.sync().decisions] == ["merged"]
    ana.approve(ana.proposals()[0].id)
    assert all(
        words in page(ana) for words in ("Checked.", "- Typed by hand.", "- **Work** laptops", f"- {TUESDAY}", BACKUPS)
    )
    assert "Thursdays" not in page(ana) and "History" not in page(ana) and flaws(ana) == []


def test_a_deleted_line_that_is_merged_by_hand_gives_back_what_it_replaced(ana):
    say(ana, THURSDAY, replaces=TUESDAY)
    say(ana, LAPTOPS)
    branch = ana.proposals()[0].branch
    commit_edit(ana.root, lambda text: without_line(text, THURSDAY), branch=branch)
    git(ana.root, "merge", "--no-ff", "--no-edit", branch)
    assert len(ana.sync().decisions[0].refused) == 1
    assert served(ana) == [TUESDAY, LAPTOPS] and flaws(ana) == [] and not ana.proposals()


def test_new_facts_follow_a_page_that_was_renamed(ana):
    fact = say(ana, THURSDAY, replaces=TUESDAY)
    git(ana.root, "mv", PAGE, "ops/releases.md")
    git(ana.root, "commit", "-m", "Rename")
    ana.approve(fact.proposal)
    assert {fact.path for fact in ana.facts(outdated=True)} == {"ops/releases.md"} and served(ana) == [THURSDAY]
    assert not (ana.root / PAGE).exists() and flaws(ana) == []


@pytest.mark.parametrize("override", [False, True])
def test_two_replacements_of_one_fact_are_a_clash(ana, override):
    ours, other = say(ana, THURSDAY, replaces=TUESDAY), say(ana, LAPTOPS)
    WikiMemory.init(ana.root, review="direct").close()
    say(ana, FRIDAY, replaces=TUESDAY)
    (clash,) = ana.proposal(ours.proposal).clashes
    assert all(text in clash for text in (TUESDAY, THURSDAY, FRIDAY))
    with pytest.raises(WikimemError, match=f"--except {ours.id}"):
        ana.approve(ours.proposal)
    ana.approve(other.proposal, override=override, refuse=None if override else [ours.id])
    assert served(ana) == [THURSDAY if override else FRIDAY, LAPTOPS] and flaws(ana) == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_correction_of_a_fact_under_review_wins_in_either_order(ana, order):
    first, spare = say(ana, THURSDAY, replaces=TUESDAY), say(ana, LAPTOPS)
    ana.reject(first.proposal, only=[spare.id])
    second = ana.remember(FRIDAY, replaces=first.id)
    assert second.proposal != first.proposal
    for proposal in [first.proposal, second.proposal][::order]:
        if proposal in [each.id for each in ana.proposals()]:
            ana.approve(proposal)
    assert served(ana) == [FRIDAY] and flaws(ana) == [] and not ana.proposals()


def test_conflict_markers_on_the_branch_are_never_merged(ana):
    fact = say(ana, LAPTOPS)
    commit_edit(
        ana.root, lambda text: text + "\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", branch=ana.proposals()[0].branch
    )
    with pytest.raises(WikimemError, match="conflict markers"):
        ana.approve(fact.proposal, override=True)
    assert "<<<<" not in page(ana)


@pytest.mark.parametrize(
    "state, told", [("detached", "on no branch"), ("merging", "merge is in progress"), ("away", "git switch main")]
)
def test_an_unready_checkout_keeps_the_proposal(ana, state, told):
    if state == "merging":
        write(ana.root, ".git/MERGE_HEAD", git(ana.root, "rev-parse", "HEAD"))
    else:
        git(ana.root, "switch", *(["--detach"] if state == "detached" else ["-c", "mine"]))
    fact = say(ana, LAPTOPS)
    with pytest.raises(WikimemError, match=told):
        ana.approve(fact.proposal)
    assert pending(ana) == [LAPTOPS] and served(ana) == [TUESDAY]


def test_repairs_are_proposals_too(ana):
    old, new = ana.facts()[0], say(ana, LAPTOPS)
    with pytest.raises(WikimemError, match=f"reject {new.proposal} --only {new.id}"):
        ana.forget(LAPTOPS)
    with pytest.raises(WikimemError, match=f"waits in proposal {new.proposal}"):
        ana.undo()
    moved = ana.move(old.id, "releases")
    assert moved.summary.startswith("Proposed: Move") and ana.facts() == [old]
    assert [fact.action for fact in ana.proposal(moved.proposal).facts] == ["move"]
    ana.approve(moved.proposal)
    ana.approve(new.proposal)
    assert {fact.path for fact in ana.facts()} == {"ops/releases.md"}
    forgetting = ana.forget(old.id)
    with pytest.raises(WikimemError, match="proposed already"):
        ana.forget(old.id)
    ana.approve(forgetting.proposal)
    assert served(ana) == [LAPTOPS]
    ana.approve(ana.undo().proposal)
    assert served(ana) == [TUESDAY, LAPTOPS] and flaws(ana) == []


def test_chat_says_proposed_and_never_saved(ana):
    with ana.chat(team="ops", learn=True) as chat:
        english, korean = chat.say(f"Remember that {LAPTOPS}"), chat.say("회의실은 3층이라고 기억해 줘")
        chat.say(BACKUPS)
        report = chat.close()
    assert english.text.startswith("Proposed for ops/") and "제안했습니다" in korean.text and not english.citations
    assert (report.added, report.proposed) == (0, 1) and len(pending(ana)) == 3 and served(ana) == [TUESDAY]


def test_a_wiki_inside_a_larger_repository(tmp_path):
    git(tmp_path, "init", "--initial-branch=trunk")
    with WikiMemory.init(tmp_path / "docs/wiki", review="branch") as memory:
        first = memory.remember("정산은 매주 월요일에 한다.", "결제", "정산")
        memory.approve(first.proposal)
        second = memory.remember("정산은 매주 화요일에 한다.", replaces=first.id)
        assert [(fact.path, texts(fact.old)) for fact in memory.proposals("결제")[0].facts] == [
            ("결제/정산.md", [first.text])
        ]
        memory.approve(second.proposal)
        assert served(memory) == [second.text] and not git(tmp_path, "status", "--porcelain", "docs")


def test_the_commands(run, root, tmp_path):
    assert "no review mode `prs`" in run("init", "--review", "prs", status=1)
    run("init", "--review", "branch")
    told = run("ingest", chat_file(tmp_path, f"Ana: {LAPTOPS}", f"Bo: {BACKUPS}"), "--team", "it")
    (proposal,) = run("review", "list", "--json")
    assert "Proposed 2 facts" in told and "added" not in told and proposal["id"] in told
    assert "not in the wiki until" in run("remember", TUESDAY, "--team", "it")
    assert f"Ana, 2026-03-02, chat.jsonl (m1): “{LAPTOPS}”" in run("review", "show", proposal["id"])
    assert run("status", "--json")["proposals"] == [proposal["id"]]
    assert "has no fact `zzz`" in run("review", "approve", proposal["id"], "--except", "zzz", status=1)
    assert "no proposal `nope`" in run("review", "reject", "nope", status=1)
    assert "2 facts approved, 1 fact refused" in run(
        "--user", "Odile", "review", "approve", proposal["id"], "--except", proposal["facts"][0]["id"]
    )
    assert "Approved-by: Odile" in git(root, "log", "-1") and len(run("facts", "--json")) == 2
    assert run("sync", "--json")["remote"] is None


@pytest.mark.parametrize(
    "forge, path, rule", [("github", ".github/CODEOWNERS", "/결제-팀/"), ("gitea", "CODEOWNERS", "결제-팀/.*")]
)
def test_init_writes_codeowners_and_a_workflow(run, root, monkeypatch, forge, path, rule):
    monkeypatch.setenv("WIKIMEM_FORGE", forge)
    run("init")
    assert "No team has owners" in run("init", "--codeowners", status=1)
    settings = (root / "wikimem.toml").read_text()
    write(root, "wikimem.toml", settings + '[teams."결제 팀"]\nowners = ["@a\\n* @b"]\n')
    assert "is not @user" in run("init", "--codeowners", status=1)
    write(root, "wikimem.toml", settings + '[teams."결제 팀"]\nowners = ["@org/pay", "@ana"]\n')
    write(root, path, "* @everyone\n")
    for _ in range(2):
        run("init", "--review", "pr", "--codeowners", "--workflow")
    assert [line for line in (root / path).read_text().split("\n") if "@" in line] == [
        "* @everyone",
        f"{rule} @org/pay @ana",
    ]
    steps = yaml.safe_load(git(root, "show", "HEAD:.github/workflows/wikimem.yml"))["jobs"]["check"]["steps"]
    assert steps[-1]["run"] == "wikimem check" and Wiki(root).settings.review_of("결제 팀") == "pr"
    unset = subprocess.run(["sh", "-c", steps[-2]["run"]], env={}, capture_output=True, text=True)
    assert unset.returncode and "Set this repository variable" in unset.stderr
