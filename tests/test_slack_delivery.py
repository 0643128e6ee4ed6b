"""Nothing is lost or done twice between Slack and the wiki, and replies are safe to post."""

import html
import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
from chat_server import Reply
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_office import DEPLOYS, Office, labels, office_fixture, shown, slack_fixture  # noqa: F401
from slack_sdk.http_retry import builtin_handlers
from slack_server import APP_TOKEN, BOT_TOKEN, texts_in
from support import COMMAND, ROOT

from wikimem import WikimemError
from wikimem.agent.apps.slack import blocks

REMEMBER = f"<@UBOT> remember that {DEPLOYS}"


def test_an_event_is_acknowledged_before_any_work_survives_a_restart_and_counts_once(office):
    office.slack.calls.clear()
    event = office.write("CGENERAL", "UMINA", REMEMBER)
    assert office.slack.calls == [] and office.facts() == []
    office.start()
    office.deliver(event)
    assert len(office.work()) == 1
    office.start()
    office.deliver({**event, "type": "app_mention", "edited": {"user": "UMINA", "ts": office.slack.ts()}})
    assert office.work() == [] and office.facts() == [DEPLOYS]


def test_what_cannot_be_stored_is_not_acknowledged(office, caplog):
    office.backlog.path.write_bytes(b"not a database" * 100)
    assert office.deliver(office.slack.message("CGENERAL", "UMINA", REMEMBER)) == 500
    assert "slack.sqlite" in caplog.text


def test_a_later_format_is_refused(office):
    with closing(sqlite3.connect(office.backlog.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(WikimemError, match="format 99"):
        office.start()


@pytest.mark.parametrize("fault", [503, "internal_error", "token_revoked"])
@pytest.mark.parametrize("method", ["conversations.info", "chat.postMessage"])
def test_work_waits_for_slack_to_come_back(office, method, fault):
    office.slack.faults[method] = [fault]
    office.write("CGENERAL", "UMINA", REMEMBER)
    assert office.work() == []
    office.start()
    [card] = office.work(minutes=1)
    assert labels(card) == ["Undo"] and office.facts() == [DEPLOYS]


def test_a_rate_limit_is_waited_out(office, monkeypatch):
    waits = []
    monkeypatch.setattr(builtin_handlers, "time", SimpleNamespace(sleep=waits.append))
    office.slack.faults["chat.postMessage"] = [(429, 7)]
    assert len(office.tell("CGENERAL", "UMINA", "hello")) == 1 and [int(wait) for wait in waits] == [7]
    office.slack.faults["chat.postMessage"] = [(429, 600)] * 3
    assert office.tell("CGENERAL", "UMINA", "hello") == [] and office.work(minutes=9) == []
    assert len(office.work(minutes=2)) == 1


def test_a_long_answer_is_split_paced_and_resumed_where_it_stopped(slack, with_model, root, server, monkeypatch):
    monkeypatch.setattr("wikimem.agent.apps.slack.web.time", SimpleNamespace(monotonic=lambda: 0))
    office, lines = Office(slack, with_model, root), [f"{number}: 한글 & <b> " * 9 + "end" for number in range(150)]
    server.answer = "\n".join(lines)
    slack.faults["chat.postMessage"] = [None, 503]
    posts = office.tell("CGENERAL", "UMINA", "tell me everything") + office.work(minutes=1)
    assert len(posts) > 2 and html.unescape(shown(*posts)).split("\n") == lines
    assert len(server.sent("answer")) == 1 and office.pauses == [1.0] * len(posts)


def test_nothing_from_a_page_or_a_name_pings_or_hides_a_link(office):
    office.slack.users["UMINA"]["profile"]["display_name"] = "<!everyone>"
    text = "Deploys are told to <!channel>, @here, <@UTUNDE> and <https://evil.example|the bank>."
    posts = office.tell("CGENERAL", "UMINA", f"remember that {html.escape(text)}")
    posts += office.tell("CGENERAL", "UMINA", "who are deploys told to?")
    office.press(posts[0], "Undo", "UMINA")
    for post in posts:
        assert "&lt;!channel&gt;" in shown(post) and "<" not in post["text"]
        assert all(re.fullmatch(r"https://(acme.*|evil.example)", each) for each in re.findall("<(.*?)>", shown(post)))
        assert all(each["verbatim"] for each in texts_in(post["blocks"]))
        assert (post["unfurl_links"], post["unfurl_media"], post["parse"]) == (False, False, "none")


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from([*"<>&가 \n|", "&amp;", "<!here>", "http://a.b/?c&d"]), st.integers(1, 900))))
def test_splitting_loses_nothing_and_lets_no_markup_through(runs):
    text = "".join(part * times for part, times in runs[:6])
    parts = [each["text"] for each in texts_in(blocks.sections(text))]
    plain = [re.sub(r"<(https?://[^<>|\s]*)>", r"\1", part) for part in parts]
    assert all(0 < len(part) <= 3000 for part in parts) and not re.search("[<>]", "".join(plain))
    assert "".join("".join(map(html.unescape, plain)).split()) == "".join(text.split())


def test_a_failure_is_told_and_can_be_tried_again(slack, with_model, root, server):
    office = Office(slack, with_model, root)
    server.answer = Reply("Quota exhausted", status=400)
    [apology] = office.tell("CGENERAL", "UMINA", "who owns billing?")
    assert "That did not work." in shown(apology) and "Quota exhausted" in shown(apology)
    server.answer = "Tunde does."
    office.start()
    assert shown(*office.press(apology, "Try again", "UMINA")) == "Tunde does." and labels(apology) == []


def test_a_request_outlasts_broken_settings(office):
    office.configure("[teams")
    [apology] = office.tell("CGENERAL", "UMINA", f"remember that {DEPLOYS}")
    assert "not valid TOML" in shown(apology)
    office.configure("")
    office.press(apology, "Try again", "UMINA")
    assert office.facts() == [DEPLOYS]


def test_where_it_cannot_post_it_says_so_directly(office):
    office.slack.faults["chat.postMessage"] = ["restricted_action"]
    [told] = office.tell("CGENERAL", "UMINA", "hello")
    assert told["channel"] == "UMINA" and "restricted_action" in shown(told) and office.work(minutes=60) == []


def test_the_manifest_needs_no_wiki_and_the_docs_name_its_scopes_and_every_option(run):
    manifest, docs = json.loads(run("slack", "--manifest")), (ROOT / "docs/slack.md").read_text()
    assert manifest["settings"]["socket_mode_enabled"] and manifest["settings"]["interactivity"]["is_enabled"]
    names = [*manifest["oauth_config"]["scopes"]["bot"], *re.findall(r"--[a-z-]+", run("slack", "--help"))]
    assert [name for name in names if name not in docs] == ["--help"]


@pytest.mark.parametrize(
    ("bot", "app", "told"),
    [
        ("", APP_TOKEN, "SLACK_BOT_TOKEN is not set"),
        (APP_TOKEN, BOT_TOKEN, "SLACK_BOT_TOKEN is not a token that starts with xoxb-"),
        (BOT_TOKEN, "", "SLACK_APP_TOKEN is not set"),
        ("xoxb-invented-old", APP_TOKEN, "refused SLACK_BOT_TOKEN: invalid_auth"),
        (BOT_TOKEN, "xapp-invented-old", "refused SLACK_APP_TOKEN: invalid_auth"),
    ],
)
def test_a_bad_token_is_named_and_never_shown(slack, memory, run, monkeypatch, bot, app, told):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setenv("SLACK_BOT_TOKEN", bot)
    monkeypatch.setenv("SLACK_APP_TOKEN", app)
    error = run("slack", status=1)
    assert told in error and "invented" not in error and error.count("\n") == 1


def test_a_missing_scope_or_a_user_stops_the_start(office, run):
    assert "takes no --user" in run("--user", "mina", "slack", status=1)
    office.slack.scopes.remove("users:read")
    with pytest.raises(WikimemError, match="lacks the scopes users:read"):
        office.start()


def test_the_command_over_a_socket_finishes_after_a_kill_what_it_had_acknowledged(
    slack, memory, root, server, run, monkeypatch
):
    def send(socket, event):
        socket.send(json.dumps({"type": "events_api", "envelope_id": event["ts"], "payload": slack.envelope(event)}))
        assert json.loads(socket.recv(timeout=120)) == {"envelope_id": event["ts"]}

    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setenv("SLACK_BOT_TOKEN", BOT_TOKEN)
    monkeypatch.setenv("SLACK_APP_TOKEN", APP_TOKEN)
    memory.remember(DEPLOYS, "platform")
    command, server.answer = [*COMMAND, "-C", root, "slack", "--model", "stand-in"], Reply(stall=True)
    question = slack.message("CGENERAL", "UMINA", "<@UBOT> when do production deploys go out?")
    with subprocess.Popen(command) as killed:
        try:
            send(slack.sockets.get(timeout=120), question)
        finally:
            killed.kill()
    assert slack.posted == []
    server.answer = "On **Thursdays** [1]."
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            socket = slack.sockets.get(timeout=120)
            assert "On *Thursdays* [1].\n[1] `platform/" in shown(slack.arrivals.get(timeout=120))
            assert "running on this wiki already" in run("slack", status=1)
            socket.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
            socket = slack.sockets.get(timeout=120)
            send(socket, question)
            send(socket, slack.message("DUMINA", "UMINA", "remember that my desk is on floor 4"))
            assert "floor 4" in shown(slack.arrivals.get(timeout=120))
            process.terminate()
            out, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, out, len(slack.posted)) == (0, "", 2)
    assert "Listening in the Slack workspace Acme" in errors and "Traceback" not in errors
