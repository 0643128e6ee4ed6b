"""The buttons under review. None may decide on a fact that its message did not show."""

import pytest
from reviews import BACKUPS, LAPTOPS, commit_edit, pending
from slack_office import DEPLOYS, labels, office_fixture, shown, slack_fixture  # noqa: F401
from support import git

from wikimem import Message, WikiMemory


@pytest.fixture(autouse=True)
def under_review(office):
    office.configure('[teams.platform]\nreview = "branch"\nmembers = ["UMINA"]\nlearn_from = ["CPLATFORM"]')
    git(office.root, "commit", "-am", "Review")


def propose(office, text):
    [card] = office.tell("CPLATFORM", "UTUNDE", f"remember that {text}")
    return card


def test_only_a_member_of_the_team_approves(office):
    card = propose(office, DEPLOYS)
    assert "not in the wiki until" in shown(card) and office.facts() == []
    for label in ("Approve", "Refuse"):
        office.press(card, label, "UTUNDE")
        assert "Only the members of platform" in office.whisper() and pending(office.memory) == [DEPLOYS]
    office.press(card, "Approve", "UMINA")
    assert office.facts() == [DEPLOYS] and labels(card) == [] and "Approved by Mina." in shown(card)
    assert "Approved-by: Mina" in git(office.root, "log", "-1")
    assert f"Replaces: “{DEPLOYS}”" in shown(propose(office, "Production deploys now go out on Mondays."))


def test_facts_that_joined_are_shown_before_anything_is_approved(office):
    first, second = propose(office, DEPLOYS), propose(office, BACKUPS)
    assert labels(second) == ["Review all 2", "Refuse"] and BACKUPS not in shown(first)
    office.press(first, "Approve", "UMINA")
    assert office.facts() == [] and pending(office.memory) == [DEPLOYS, BACKUPS] and BACKUPS in shown(first)
    office.press(first, "Approve", "UMINA")
    assert office.facts() == [DEPLOYS, BACKUPS]
    office.press(second, "Refuse", "UMINA")
    assert "merged already" in office.whisper()


def test_a_fact_that_joined_from_another_clone_is_not_approved_unseen(office, clones):
    office.configure('[teams.platform]\nreview = "pr"\nchannels = ["CPLATFORM"]')
    git(office.root, "commit", "-am", "Pull requests")
    git(office.root, "remote", "add", "origin", str(remote := clones.bare()))
    office.memory.sync()
    card = propose(office, DEPLOYS)
    clones.clone(remote, "ben").remember(BACKUPS, "platform")
    office.press(card, "Approve", "UMINA")
    assert "gained facts" in office.whisper() and office.facts() == []
    office.press(card, "Approve", "UMINA")
    assert BACKUPS in shown(card) and office.facts() == []


def test_nor_is_one_that_joins_just_after_the_press(office, monkeypatch):
    def approve_late(view, *args, **options):
        office.memory.remember(BACKUPS, "platform")
        return approve(view, *args, **options)

    card, approve = propose(office, DEPLOYS), WikiMemory.approve
    monkeypatch.setattr(WikiMemory, "approve", approve_late)
    office.press(card, "Approve", "UMINA")
    assert "gained facts" in office.whisper() and pending(office.memory) == [DEPLOYS, BACKUPS]


def test_a_reworded_fact_is_shown_again_before_it_is_approved(office):
    card = propose(office, DEPLOYS)
    [whole] = office.memory.proposals()
    commit_edit(office.root, lambda text: text.replace("Thursdays. [", "Sundays. ["), whole.pages[0], whole.branch)
    office.press(card, "Approve", "UMINA")
    assert office.facts() == [] and "Sundays" in shown(card)


def test_refusing_touches_only_the_facts_on_that_message(office):
    office.write("CPLATFORM", "UMINA", BACKUPS, office.write("CPLATFORM", "UTUNDE", DEPLOYS))
    [both] = office.work(minutes=31)
    other = propose(office, LAPTOPS)
    first = min([DEPLOYS, BACKUPS], key=shown(both).index)
    office.press(both, "Refuse", "UMINA", which=0)
    assert pending(office.memory) == sorted({DEPLOYS, BACKUPS, LAPTOPS} - {first})
    assert LAPTOPS not in shown(both) and f"Refused by Mina: “{first}”" in shown(both)
    office.press(both, "Refuse", "UMINA")
    assert pending(office.memory) == [LAPTOPS] and labels(both) == []
    office.press(other, "Review all 3", "UMINA")
    assert office.facts() == [LAPTOPS]


def test_a_full_proposal_fits_one_message_and_an_overlong_one_is_left_to_the_terminal(office):
    card = propose(office, DEPLOYS)
    trees = """alder birch cedar dogwood elm fir ginkgo hazel ivy juniper kapok larch maple nutmeg oak pine quince
               rowan spruce teak upas vine willow yew"""
    words = trees.split()
    said = [Message(f"https://acme.example/archives/CPLATFORM/p{n:016}", f"Codename {w}") for n, w in enumerate(words)]
    office.memory.learn(said, "platform", verbatim=True)
    office.press(card, "Approve", "UMINA")
    assert labels(card).count("Refuse") == 25
    office.press(card, "Approve", "UMINA")
    assert len(office.facts()) == 25

    card = propose(office, BACKUPS)
    assert labels(propose(office, "the runbook says: " + "restart it and wait. " * 600)) == []
    office.press(card, "Approve", "UMINA")
    assert "wikimem review show" in office.whisper() and len(pending(office.memory)) == 2
