"""Several clones, and a remote that is no forge."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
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

from wikimem import WikimemError


@pytest.fixture
def pair(clones, request):
    remote = clones.bare()
    return clones.start(request.param, remote), clones.clone(remote, "bo"), remote


direct, reviewed = (pytest.mark.parametrize("pair", [mode], indirect=True) for mode in ("direct", "pr"))


@direct
def test_clones_that_write_at_once_converge(pair):
    ana, bo, _ = pair
    say(ana, THURSDAY, replaces=TUESDAY)
    say(bo, TUESDAY)
    for memory, own in ((ana, "The wiki lives in git."), (bo, BACKUPS)):
        say(memory, LAPTOPS, "office")
        say(memory, own, "office")
        commit_edit(memory.root, lambda text, who=memory.root.name: text.replace("\n\n- ", f"\n\nBy {who}.\n\n- ", 1))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda memory: memory.sync(), (ana, bo)))
    for memory in (ana, bo):
        memory.sync()
    assert git(ana.root, "rev-parse", "HEAD") == git(bo.root, "rev-parse", "HEAD")
    assert served(bo) == [THURSDAY, LAPTOPS, BACKUPS, "The wiki lives in git."] and flaws(bo) == []
    sources = {fact.text: len(fact.sources) for fact in bo.facts(outdated=True)}
    assert sources[LAPTOPS] == sources[TUESDAY] == 2 and "By ana." in page(bo) and "By bo." in page(bo)
    assert not git(bo.root, "status", "--porcelain") and THURSDAY in texts(bo.search("deploys"))


@direct
def test_two_direct_replacements_are_both_kept_and_marked(pair):
    ana, bo, _ = pair
    say(ana, THURSDAY, replaces=TUESDAY)
    say(bo, FRIDAY, replaces=TUESDAY)
    ana.sync()
    assert "two different replacements" in bo.sync().notes[0]
    assert served(bo) == [FRIDAY, THURSDAY] and [
        finding.kind for finding in bo.check() if finding.kind != "orphan"
    ] == ["conflict"]


@direct
def test_one_line_edited_on_both_sides_changes_nothing(pair):
    ana, bo, _ = pair
    for memory in (ana, bo):
        commit_edit(memory.root, lambda text, who=memory.root.name: text.replace("\n# ", f"\n# {who} "))
    ana.sync()
    before = snapshot(bo.root)
    with pytest.raises(WikimemError, match=f"{PAGE}: The same lines.*git pull"):
        bo.sync()
    assert snapshot(bo.root) == before


@direct
def test_a_fact_that_one_clone_forgets_stays_forgotten(pair):
    ana, bo, _ = pair
    say(ana, LAPTOPS)
    ana.forget(LAPTOPS)
    ana.forget(TUESDAY)
    say(bo, LAPTOPS)
    say(bo, TUESDAY)
    say(bo, BACKUPS)
    ana.sync()
    bo.sync()
    assert served(bo) == [BACKUPS] and flaws(bo) == []


@direct
def test_watch_syncs_on_its_interval(pair):
    ana, bo, _ = pair
    commit_edit(bo.root, lambda text: text + "sync_interval = 1\n", "wikimem.toml")
    updates = bo.watch(stop=(stop := threading.Event()))
    next(updates)
    say(ana, LAPTOPS, "laptops")
    ana.sync()
    assert any("ops/laptops.md" in update.changed for update in updates)
    stop.set()
    updates.close()


@reviewed
def test_any_remote_gets_the_branch_and_the_next_step(pair, caplog):
    ana, bo, remote = pair
    caplog.set_level("INFO")
    first, second = say(ana, LAPTOPS), say(bo, BACKUPS)
    assert first.proposal == second.proposal and f"wikimem review approve {first.proposal}" in caplog.text
    assert say(bo, LAPTOPS).id == first.id and pending(bo) == [LAPTOPS, BACKUPS]
    bo.approve(first.proposal)
    assert [(each.outcome, each.by, len(each.approved)) for each in ana.sync().decisions] == [("merged", "Bo", 2)]
    assert served(ana) == [TUESDAY, LAPTOPS, BACKUPS] and not ana.proposals()
    assert git(remote, "branch", "--format=%(refname:short)").split() == ["main", "wikimem/decisions"]


@reviewed
def test_offline_work_queues_and_joins_what_others_published(pair, caplog, tmp_path):
    ana, bo, remote = pair
    chat = chat_file(tmp_path, f"Cy: {LAPTOPS}")
    git(bo.root, "remote", "set-url", "origin", str(tmp_path / "gone"))
    for memory in (ana, bo):
        memory.ingest(chat, "ops")
    say(bo, BACKUPS)
    assert "Cannot fetch from origin" in caplog.text and bo.proposals()[0].queued
    with pytest.raises(WikimemError, match="Nothing is lost"):
        bo.sync()
    git(bo.root, "remote", "set-url", "origin", str(remote))
    bo.sync()
    (proposal,) = ana.sync().proposals
    assert sorted(texts(proposal.facts)) == [LAPTOPS, BACKUPS] and not bo.proposals()[0].queued


@reviewed
@pytest.mark.parametrize("meanwhile", ["approve", "reject", "edit"])
def test_a_fact_that_joins_a_decided_proposal_offline_gets_a_new_one(pair, tmp_path, meanwhile):
    ana, bo, remote = pair
    first = say(ana, LAPTOPS)
    git(ana.root, "remote", "set-url", "origin", str(tmp_path / "gone"))
    assert say(ana, BACKUPS).proposal == first.proposal
    git(ana.root, "remote", "set-url", "origin", str(remote))
    if meanwhile == "edit":
        commit_edit(bo.root, lambda text: text + "\nLooks right.\n", branch=bo.sync().proposals[0].branch)
        bo.sync()
    else:
        getattr(bo, meanwhile)(first.proposal)
    assert [texts(each.facts) for each in ana.sync().proposals if each.id != first.proposal] == [[BACKUPS]]
    assert pending(ana).count(BACKUPS) == 1 and (LAPTOPS in pending(ana)) == (meanwhile == "edit")


@reviewed
def test_a_reviewer_may_amend_and_force(pair, tmp_path):
    ana, bo, _ = pair
    chat = chat_file(tmp_path, f"Cy: {LAPTOPS}")
    say(ana, BACKUPS, "laptops")
    ana.ingest(chat, "ops")
    (proposal,) = ana.proposals()
    git(bo.root, "fetch")
    git(bo.root, "switch", proposal.branch)
    write(bo.root, "ops/laptops.md", without_line(page(bo, "ops/laptops.md"), LAPTOPS))
    git(bo.root, "commit", "-a", "--amend", "--no-edit")
    git(bo.root, "push", "--force")
    ana.sync()
    assert pending(ana) == [BACKUPS] and ana.ingest(chat, "ops", again=True).refused_before == 1


@reviewed
def test_deleting_the_branch_refuses_it(pair):
    ana, _, remote = pair
    fact = say(ana, LAPTOPS)
    git(remote, "branch", "-D", ana.proposals()[0].branch)
    assert [(each.outcome, each.refused) for each in ana.sync().decisions] == [("refused", (fact.id,))]


@reviewed
def test_two_open_replacements_name_each_other(pair, tmp_path):
    ana, bo, remote = pair
    git(bo.root, "remote", "set-url", "origin", str(tmp_path / "gone"))
    ours, theirs = say(ana, THURSDAY, replaces=TUESDAY), say(bo, FRIDAY, replaces=TUESDAY)
    git(bo.root, "remote", "set-url", "origin", str(remote))
    bo.sync()
    assert ours.proposal in bo.proposal(theirs.proposal).clashes[0]
    ana.approve(ours.proposal)
    assert "two different replacements" in bo.sync().proposals[0].clashes[0]


@reviewed
def test_a_rejected_push_is_told_and_the_proposal_kept(pair, caplog):
    ana, _, remote = pair
    hook = write(remote, "hooks/pre-receive", "#!/bin/sh\necho 'The repository is archived.'\nexit 1\n")
    hook.chmod(0o755)
    say(ana, LAPTOPS)
    assert "rejected the push" in caplog.text and "is archived" in caplog.text
    with pytest.raises(WikimemError, match="rejected the push"):
        ana.sync()
    hook.unlink()
    assert [proposal.queued for proposal in ana.sync().proposals] == [False]


def test_a_missing_remote_is_told_and_the_proposal_kept(clones, caplog):
    ana = clones.start("pr")
    say(ana, LAPTOPS)
    assert "git remote add origin" in caplog.text
    with pytest.raises(WikimemError, match="no remote"):
        ana.sync()
    git(ana.root, "remote", "add", "origin", str(clones.bare()))
    assert [proposal.queued for proposal in ana.sync().proposals] == [False]


@reviewed
def test_nobody_approves_a_fact_that_joined_unseen(pair):
    ana, bo, _ = pair
    fact = say(ana, LAPTOPS)
    say(bo, BACKUPS)
    with pytest.raises(WikimemError, match="has gained facts"):
        ana.approve(fact.proposal)
    assert len(ana.approve(fact.proposal).approved) == 2


@reviewed
def test_proposals_that_two_clones_push_at_once_become_one(pair, tmp_path):
    ana, bo, remote = pair
    git(bo.root, "remote", "set-url", "origin", str(tmp_path / "gone"))
    say(ana, LAPTOPS)
    say(bo, LAPTOPS)
    say(bo, BACKUPS)
    git(bo.root, "push", str(remote), bo.proposals()[0].branch)
    git(bo.root, "remote", "set-url", "origin", str(remote))
    assert "has joined" in ana.sync().notes[0]
    assert bo.sync().proposals == ana.sync().proposals and pending(bo) == [LAPTOPS, BACKUPS]
    assert len(bo.proposals()) == len(git(remote, "branch", "--list", "wikimem/ops*").split()) == 1


@reviewed
def test_a_protected_base_is_mended_by_a_proposal(pair):
    ana, bo, remote = pair
    say(ana, THURSDAY, replaces=TUESDAY)
    say(ana, LAPTOPS)
    branch = bo.sync().proposals[0].branch
    commit_edit(bo.root, lambda text: without_line(text, THURSDAY), branch=branch)
    git(bo.root, "push", "origin", branch, f"{branch}:main")
    hook = write(remote, "hooks/update", '#!/bin/sh\ntest "$1" != refs/heads/main\n')
    hook.chmod(0o755)
    (mending,) = ana.sync().proposals
    assert [(fact.action, fact.text) for fact in mending.facts] == [("restore", TUESDAY)]
    hook.unlink()
    ana.approve(mending.id)
    assert served(ana) == [TUESDAY, LAPTOPS] and flaws(ana) == []
