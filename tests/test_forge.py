"""The whole round against a real Gitea. `make test-forge` runs these."""

import base64
import secrets

import pytest
from gitea_server import Gitea
from reviews import BACKUPS, LAPTOPS, PAGE, THURSDAY, TUESDAY, commit_edit, flaws, pending, say, served, without_line
from support import chat_file, git

from wikimem import WikimemError, WikiMemory

pytestmark = pytest.mark.forge


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    running = Gitea(tmp_path_factory.mktemp("gitea"))
    yield running
    running.stop()


class Repository:
    """A private one, as its reviewer works on it."""

    def __init__(self, gitea):
        self.gitea, self.name = gitea, f"reviewer/wiki-{secrets.token_hex(3)}"
        gitea.call("POST", "/user/repos", name=self.name.partition("/")[2], private=True, default_branch="main")
        self.call("PUT", "/collaborators/writer", permission="write")
        self.url = f"{gitea.url}/{self.name}.git"

    def call(self, method, path, **body):
        return self.gitea.call(method, f"/repos/{self.name}{path}", **body)

    def clone(self, clones, name):
        return clones.clone(self.url.replace("://", f"://writer:{self.gitea.tokens['writer']}@"), name, self.url)

    def delete_line(self, branch, sentence):
        file = self.call("GET", f"/contents/{PAGE}?ref={branch}")
        content = base64.b64encode(without_line(base64.b64decode(file["content"]).decode(), sentence).encode())
        self.call("PUT", f"/contents/{PAGE}", branch=branch, sha=file["sha"], content=content.decode())


@pytest.fixture
def forge(gitea, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", gitea.tokens["writer"])
    return Repository(gitea)


def test_propose_review_squash_sync_answer(forge, clones, tmp_path):
    ana = clones.start("pr", forge.url)
    forge.call("POST", "/issues", title="Unrelated")
    loud = "Laptops are replaced every four years, says @reviewer <b>now</b>, which fixes #1."
    ana.ingest(chat_file(tmp_path, f"Cy: {loud}"), "ops")
    bo = forge.clone(clones, "bo")
    fact = say(bo, THURSDAY, replaces=TUESDAY)
    (pull,) = forge.call("GET", "/pulls")
    assert f"| {TUESDAY} | {THURSDAY} | **Bo**" in pull["body"] and "**Cy**, 2026-03-02" in pull["body"]
    assert bo.proposal(fact.proposal).url == pull["html_url"] and served(bo) == [TUESDAY]
    assert forge.gitea.call("GET", "/repos/issues/search?mentioned=true") == []
    forge.call("POST", "/pulls/2/reviews", event="APPROVED")
    assert say(ana, BACKUPS).proposal != fact.proposal
    forge.call("POST", "/pulls/2/merge", Do="squash", MergeMessageField=pull["body"], delete_branch_after_merge=True)
    done = ana.sync()
    assert [(each.outcome, each.by) for each in done.decisions] == [("merged", "reviewer")]
    assert "Thursdays" in ana.ask("when do deploys go out?").text
    assert "Approved-by: reviewer" in git(ana.root, "log", "wikimem/decisions")
    forge.call("POST", "/pulls/3/merge", Do="merge")  # on the same page, and applied afresh by that sync
    assert not bo.sync().proposals and served(bo) == [THURSDAY, loud, BACKUPS] and flaws(bo) == []
    assert forge.call("GET", "/issues/1")["state"] == "open"


def test_closing_refuses_for_every_clone(forge, clones, tmp_path):
    ana, chat = clones.start("pr", forge.url), chat_file(tmp_path, f"Cy: {LAPTOPS}")
    ana.ingest(chat, "결제")
    forge.call("PATCH", "/pulls/1", state="closed")
    forge.call("DELETE", f"/branches/{ana.proposals()[0].branch}")
    newcomer = forge.clone(clones, "bo")
    assert newcomer.ingest(chat, "결제").refused_before == 1
    assert not ana.sync().proposals and forge.call("GET", "/pulls?state=open") == []


def test_a_deleted_line_is_refused_before_or_after_the_merge(forge, clones):
    ana = clones.start("pr", forge.url)
    say(ana, THURSDAY, replaces=TUESDAY)
    say(ana, LAPTOPS)
    forge.delete_line(ana.proposals()[0].branch, THURSDAY)
    ana.sync()
    assert pending(ana) == [LAPTOPS] and "Thursdays" not in forge.call("GET", "/pulls/1")["body"]
    forge.call("POST", "/pulls/1/merge", Do="merge")
    say(ana, THURSDAY, replaces=TUESDAY)
    say(ana, BACKUPS)
    forge.delete_line(ana.proposals()[0].branch, THURSDAY)
    forge.call("POST", "/pulls/2/merge", Do="squash")
    assert not ana.sync().proposals and served(ana) == [TUESDAY, LAPTOPS, BACKUPS] and flaws(ana) == []


def test_the_commands_on_a_protected_branch_with_owners(forge, clones, run, monkeypatch):
    ana = clones.start("pr", forge.url)
    commit_edit(ana.root, lambda text: text + '\n[teams.ops]\nowners = ["@reviewer"]\n', "wikimem.toml")
    WikiMemory.init(ana.root, codeowners=True).close()
    ana.sync()
    forge.call("POST", "/branch_protections", rule_name="main", required_approvals=1)
    taken, refused = say(ana, LAPTOPS), say(ana, BACKUPS)
    assert taken.proposal == refused.proposal  # the request that CODEOWNERS makes is no review
    assert [user["login"] for user in forge.call("GET", "/pulls/1")["requested_reviewers"]] == ["reviewer"]
    others = [ana.remember(f"The {team} team meets on Mondays.", team).proposal for team in ("it", "hr")]
    assert "the proposal is kept" in run("-C", ana.root, "review", "approve", taken.proposal, status=1)
    monkeypatch.setenv("GITEA_TOKEN", forge.gitea.tokens["reviewer"])
    run("-C", ana.root, "--user", "Odile", "review", "approve", taken.proposal, "--except", refused.id)
    assert served(ana) == [TUESDAY, LAPTOPS] and "Approved-by: Odile" in git(ana.root, "log", "-1")
    run("-C", ana.root, "review", "reject", others[0])
    states = [(pull["state"], pull["merged"]) for pull in (forge.call("GET", f"/pulls/{n}") for n in (1, 2, 3))]
    assert states == [("closed", True), ("closed", False), ("open", False)]


def test_a_bad_token_is_told_and_never_kept(forge, clones, monkeypatch, caplog, tmp_path):
    store = tmp_path / "credentials"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    git(tmp_path, "config", "--global", "credential.helper", f"store --file={store}")
    ana, good = clones.start("pr", forge.url), forge.gitea.tokens["writer"]
    monkeypatch.setenv("GITEA_TOKEN", "0" * 40)
    say(ana, LAPTOPS)
    assert "GITEA_TOKEN is wrong" in caplog.text and "0" * 40 not in caplog.text
    with pytest.raises(WikimemError, match="401"):
        ana.sync()
    monkeypatch.setenv("GITEA_TOKEN", good)
    assert ana.sync().proposals[0].url
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and good.encode() in path.read_bytes()]
