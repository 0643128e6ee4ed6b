"""The Bolt app. It stores each event and acknowledges it, and does nothing that is slow."""

import logging
import re

from slack_bolt import Ack, App
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from ....wiki.errors import WikimemError
from ...memory import WikiMemory
from .backlog import CONTEXT_SECONDS, Backlog, Json, Task, thread_of
from .choices import Choices
from .web import Identity

_KEPT_OF_A_POST = ("ts", "thread_ts", "user", "text", "subtype", "edited")
_log = logging.getLogger("wikimem")


class Listener:
    def __init__(self, memory: WikiMemory, backlog: Backlog, me: Identity, choices: Choices) -> None:
        self._memory, self._backlog, self._me, self._choices = memory, backlog, me, choices

    def app(self, client: WebClient) -> App:
        me = self._me
        authorized = AuthorizeResult(enterprise_id=me.enterprise, team_id=me.team, bot_user_id=me.user, bot_id=me.bot)
        app = App(
            name="wikimem",
            client=client,
            logger=client.logger,
            authorize=lambda: authorized,
            process_before_response=True,  # so what cannot be stored is not acknowledged, and Slack sends it again
            request_verification_enabled=False,  # signatures are for HTTP, and no port is open
        )
        app.event("message")(self._on_message)
        app.event("app_mention")(self._on_message)
        app.event("reaction_added")(self._on_reaction)
        app.action(re.compile(""))(self._on_click)
        app.error(_on_error)
        return app

    def _on_message(self, event: Json) -> None:
        channel, subtype = event["channel"], event.get("subtype")
        if subtype == "message_deleted":
            self._on_deletion(channel, event["deleted_ts"])
        elif subtype == "message_changed":
            self._on_edit(channel, event["message"])
        elif not self._is_by_a_person(event):
            return
        elif event.get("channel_type") == "im" or self._me.mention.search(event.get("text") or ""):
            # The key is the message, not the event: a mention arrives both as `app_mention` and as `message`.
            key, lane = f"message:{channel}:{event['ts']}", f"{channel}:{thread_of(event)}"
            self._backlog.add(Task(key, "message", lane, {"channel": channel, **_trimmed(event)}))
        elif self._may_have_opted_in(channel):
            self._backlog.hear(channel, _trimmed(event), self._choices.quiet_seconds)

    def _on_edit(self, channel: str, post: Json) -> None:
        # A deleted message that has replies turns into a tombstone.
        if post.get("subtype") == "tombstone" or self._me.mention.search(post.get("text") or ""):
            self._on_deletion(channel, post["ts"])
            return
        is_recent = float(post["ts"]) > self._backlog.clock() - CONTEXT_SECONDS  # or it may have been distilled
        if post.get("edited") and is_recent and self._is_by_a_person(post) and self._may_have_opted_in(channel):
            self._backlog.hear(channel, _trimmed(post), self._choices.quiet_seconds)

    def _on_deletion(self, channel: str, ts: str) -> None:
        if self._may_have_opted_in(channel):
            self._backlog.unhear(channel, ts)

    def _on_reaction(self, event: Json) -> None:
        item, name = event["item"], event["reaction"].partition("::")[0]  # a skin tone follows "::"
        if name == self._choices.reaction and item.get("type") == "message":
            body = {"channel": item["channel"], "ts": item["ts"], "user": event["user"]}
            lane = f"{item['channel']}:{item['ts']}"
            self._backlog.add(Task(f"reaction:{lane}:{event['user']}:{event['event_ts']}", "reaction", lane, body))

    def _on_click(self, ack: Ack, body: Json, action: Json) -> None:
        channel, user, card = body["channel"]["id"], body["user"]["id"], body["message"]
        click = {name: card[name] for name in ("ts", "thread_ts", "text", "blocks") if name in card}
        click |= {"channel": channel, "user": user, "action": action["action_id"], "value": action["value"]}
        key = f"click:{channel}:{user}:{action['action_ts']}"
        self._backlog.add(Task(key, "click", f"{channel}:{thread_of(card)}", click))
        ack()

    def _is_by_a_person(self, post: Json) -> bool:
        return not post.get("bot_id") and post.get("user") not in (None, "", self._me.user, "USLACKBOT")

    def _may_have_opted_in(self, channel: str) -> bool:
        try:
            return any(channel in team.learn_from for team in self._memory.teams())
        except WikimemError:
            return True  # the settings are being edited; the question is asked again before anything is learnt


def _trimmed(post: Json) -> Json:
    return {name: post[name] for name in _KEPT_OF_A_POST if post.get(name)}


def _on_error(error: Exception) -> None:
    _log.warning("An event was not stored, and so not acknowledged. %s", error)
