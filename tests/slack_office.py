"""A workspace with the assistant in it: the real Bolt app and workers, on a clock that the test moves."""

import time

import pytest
from slack_bolt import BoltRequest
from slack_server import BOT_TOKEN, SlackServer, buttons_in, texts_in

from wikimem.agent.apps.slack.backlog import Backlog
from wikimem.agent.apps.slack.choices import Choices
from wikimem.agent.apps.slack.service import assemble
from wikimem.agent.apps.slack.web import Web, web_client

TEAMS = """
[teams.platform]
learn_from = ["CPLATFORM"]

[teams.people]
restricted = true
members = ["UMINA", "UODILE"]
channels = ["CPEOPLE"]
"""
DEPLOYS, SALARIES = "Production deploys go out on Thursdays.", "Salaries are reviewed every March."


class Office:
    def __init__(self, slack, memory, root):
        self.slack, self.memory, self.root = slack, memory, root
        self.now, self.pauses, self._settings = time.time(), [], (root / "wikimem.toml").read_text()
        self.configure(TEAMS)
        self.start()

    def configure(self, text):
        (self.root / "wikimem.toml").write_text(self._settings + text)

    def start(self, **choices):
        self.backlog = Backlog(self.root / ".git/wikimem/root", lambda: self.now)
        web = Web(web_client(self.slack.url, BOT_TOKEN), self.pauses.append)
        self.app, self.workers = assemble(
            self.memory, self.backlog, web, web.identify(), self.slack.url, Choices(**choices)
        )

    def deliver(self, event):
        return self.app.dispatch(BoltRequest(body=self.slack.envelope(event), mode="socket_mode")).status

    def work(self, minutes=0):
        """Gives what was posted."""
        self.now, before = self.now + 60 * minutes, len(self.slack.posted)
        while self.workers.step():
            pass
        return self.slack.posted[before:]

    def write(self, channel, user, text, thread=None, **more):
        event = self.slack.message(channel, user, text, thread, **more)
        assert self.deliver(event) == 200
        if "<@UBOT>" in text and not channel.startswith("D"):
            mention = {key: value for key, value in event.items() if key != "channel_type"}
            assert self.deliver({**mention, "type": "app_mention"}) == 200
        return event

    def tell(self, channel, user, text, thread=None):
        self.write(channel, user, text if channel.startswith("D") else f"<@UBOT> {text}", thread)
        return self.work()

    def ask(self, channel, user, text, thread=None):
        return shown(*self.tell(channel, user, text, thread))

    def change(self, event, **post):
        post = {**self.slack.messages[event["channel"], event["ts"]], **post}
        self._hidden(event, subtype="message_changed", message=post)

    def edit(self, event, text):
        self.change(event, text=text, edited={"user": event["user"], "ts": self.slack.ts()})

    def delete(self, event):
        self._hidden(event, subtype="message_deleted", deleted_ts=event["ts"])

    def react(self, post, user, name="brain"):
        item = {"type": "message", "channel": post["channel"], "ts": post["ts"]}
        event = {"type": "reaction_added", "user": user, "reaction": name, "item": item, "event_ts": self.slack.ts()}
        assert [self.deliver(event), self.deliver(event)] == [200, 200]
        return self.work()

    def press(self, post, label, user, which=0):
        pressed = [each for each in buttons_in(post["blocks"]) if each["text"]["text"] == label][which]
        body = {
            "type": "block_actions",
            "team": {"id": "T1"},
            "user": {"id": user, "team_id": "T1"},
            "channel": {"id": post["channel"]},
            "message": post,
            "actions": [{**pressed, "block_id": "b1", "action_ts": self.slack.ts()}],
        }
        assert self.app.dispatch(BoltRequest(body=body, mode="socket_mode")).status == 200
        return self.work()

    def whisper(self):
        return shown(self.slack.whispers.pop())

    def facts(self):
        return sorted(fact.text for fact in self.memory.facts())

    def _hidden(self, event, **more):
        about = {key: event[key] for key in ("type", "channel", "channel_type")}
        assert self.deliver({**about, "hidden": True, "ts": self.slack.ts(), **more}) == 200


def shown(*posts):
    return "\n".join(text["text"] for post in posts for text in texts_in(post["blocks"]))


def labels(post):
    return [each["text"]["text"] for each in buttons_in(post["blocks"])]


@pytest.fixture(name="slack")
def slack_fixture(monkeypatch):
    """Whatever the developer has set, nothing goes to Slack or through a proxy."""
    running = SlackServer()
    for name in ("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("BOT_TOKEN", "APP_TOKEN", "CLIENT_ID", "CLIENT_SECRET"):
        monkeypatch.delenv(f"SLACK_{name}", raising=False)
    monkeypatch.setenv("SLACK_API_URL", running.url)
    yield running
    running.stop()


@pytest.fixture(name="office")
def office_fixture(slack, memory, root):
    return Office(slack, memory, root)
