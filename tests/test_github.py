"""Where GitHub differs from Gitea, against a stand-in."""

import re
import time

import pytest
from github_server import TOKEN, GitHub
from markdown_it import MarkdownIt
from reviews import BACKUPS, LAPTOPS, TUESDAY, pending, say, served
from support import git

from wikimem import WikimemError
from wikimem.wiki.review import hosting
from wikimem.wiki.review.remote import Address


@pytest.fixture
def github(tmp_path, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    running = GitHub(tmp_path)
    yield running
    running.stop()


@pytest.fixture
def ana(github, clones):
    return clones.start("pr", github.url)


def test_an_open_pull_request_is_reused_and_a_squash_is_learnt(github, ana):
    first = say(ana, LAPTOPS)
    for n in range(120):
        github.open(f"feature-{n}")
    github.open(ana.proposals()[0].branch, repository=2)  # a fork's branch of the same name is not ours
    github.reviews[1] = [{"state": "PENDING"}]
    assert say(ana, BACKUPS).proposal == first.proposal and "2 facts" in github.pulls[0]["title"]
    github.unlisted = 1
    assert ana.sync().proposals[0].url.endswith("/pull/1") and len(github.pulls) == 122
    github.squash(github.pulls[0])
    assert [(each.outcome, each.by) for each in ana.sync().decisions] == [("merged", "odile")]
    assert served(ana) == [TUESDAY, LAPTOPS, BACKUPS] and git(ana.root, "branch", "--list", "wikimem/ops*") == ""


def test_approving_merges_in_the_way_that_the_repository_allows(github, ana):
    taken, refused = say(ana, LAPTOPS), say(ana, BACKUPS)
    ana.approve(taken.proposal, refuse=refused.id)
    assert served(ana) == [TUESDAY, LAPTOPS] and "Approved-by: Ana" in git(github.repository, "log", "-1", "main")


def test_a_422_that_is_no_duplicate_is_told(github, ana, caplog):
    no_commits = {"message": "Validation Failed", "errors": [{"message": "No commits between main and it"}]}
    github.interruptions = [("POST", 422, {}, no_commits)]
    say(ana, LAPTOPS)
    assert "No commits between" in caplog.text and ana.sync().proposals[0].url


def test_rate_limits_are_obeyed(github, ana):
    github.interruptions = [
        ("POST", 403, {"Retry-After": "1"}, {"message": "You have exceeded a secondary rate limit"})
    ]
    assert ana.proposal(say(ana, LAPTOPS).proposal).url
    used_up = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3600)}
    github.interruptions = [("GET", 403, used_up, {"message": "API rate limit exceeded"})]
    for expected in (1, 0):
        github.requests.clear()
        with pytest.raises(WikimemError, match=r"rate limit of 127\.0\.0\.1 is used up until"):
            ana.sync()
        assert sum(path.startswith("/api/") for _, path, _ in github.requests) == expected
    assert pending(ana) == [LAPTOPS]


def test_the_token_follows_no_redirect_to_another_server(github, ana, tmp_path):
    (tmp_path / "other").mkdir()
    other = GitHub(tmp_path / "other")
    github.interruptions = [("GET", 301, {"Location": f"{other.site}/api/v3/repos/acme/wiki/pulls"}, {})]
    try:
        with pytest.raises(WikimemError, match="where the token is not sent"):
            ana.sync()
    finally:
        other.stop()
    assert other.requests == []


def test_a_token_for_github_com_goes_to_no_other_host(github, ana, monkeypatch):
    monkeypatch.delenv("GH_ENTERPRISE_TOKEN")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    github.requests.clear()
    with pytest.raises(WikimemError, match=r"need a token\. Set WIKIMEM_FORGE_TOKEN"):
        ana.sync()
    assert {given for _, _, given in github.requests} == {None}


def test_chat_text_stays_text(github, ana):
    loud = "Ask @org/all | <img src=x> <!-- `a` [b](http://c.example) closes #1, fixes GH-2 :tada: $x$ www.d.example \\"
    say(ana, f"{loud}\n# Big", topic="@ops #3")
    (pull,) = github.pulls
    assert not re.search(r"@\w|#\d|GH-\d|://c|www\.|<", pull["title"] + pull["body"])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(pull["body"])
    cells = [tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "td_open"]
    assert len(cells) == 4 and {child.type for child in cells[2]} == {"text"}
    assert "".join(child.content for child in cells[2]).replace("\u2060", "") == f"{loud} # Big"


@pytest.mark.parametrize(
    "url, api",
    [
        ("git@github.com:acme/wiki.git", "https://api.github.com/repos/acme/wiki"),
        ("ssh://git@ssh.github.com:443/acme/wiki", "https://api.github.com/repos/acme/wiki"),
        ("https://ana:secret@acme.ghe.com/acme/wiki.git/", "https://api.acme.ghe.com/repos/acme/wiki"),
        ("https://example.com:8443/git/acme/wiki.git", "https://example.com:8443/git/api/v3/repos/acme/wiki"),
        ("https://github.com@example.com/acme/wiki", "https://example.com/api/v3/repos/acme/wiki"),
        ("/srv/acme/wiki.git", None),
        ("file:///srv/acme/wiki.git", None),
        ("C:/acme/wiki", None),
    ],
)
def test_the_api_is_on_the_remotes_own_host(url, api):
    address = Address.of(url)
    assert (address and hosting.api_of("github", address)) == api
