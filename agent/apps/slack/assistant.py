"""What the assistant does about a message, a reaction and a quiet thread. Each gives the replies to send."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace

from ....wiki.text import digest
from ...chat.intent import fact_to_remember
from ...distil.report import Report
from ...memory import WikiMemory
from ...sources.message import Message
from . import cards
from .backlog import Backlog, Json, Task, thread_of
from .blocks import button, buttons, in_thread, sections, whispered
from .choices import Choices
from .rooms import Room, Rooms
from .web import Web
from .wording import Wording, wording_for

_CONTEXT_MESSAGES = 8
_log = logging.getLogger("wikimem")


class Assistant:
    def __init__(self, rooms: Rooms, web: Web, backlog: Backlog, choices: Choices) -> None:
        self.rooms, self.backlog, self._web, self._choices = rooms, backlog, web, choices
        self.writing = threading.Lock()  # so that a card shows a proposal as its own write left it

    def on_message(self, task: Task) -> list[Json]:
        post = task.body
        room, said = self.rooms.room(post["channel"]), self.rooms.messages(post["channel"], [post]).get(post["ts"])
        if not said and post.get("subtype") not in (None, "file_share"):
            return []  # Slack's own note of a pin, a topic or the like
        wording = wording_for(said.text if said else "")
        if (refusal := self.refusal(post, room, wording)) is not None:
            return refusal
        if not said or (fact := fact_to_remember(said.text)) == "":
            return in_thread(post, sections(wording.help.format(self._choices.reaction)))
        if fact:
            saved = self._save(task, post, room, replace(said, text=fact), wording)
            return saved or in_thread(post, sections(wording.known))
        view = self.rooms.view(room, post["user"])
        answer = view.ask(said.text, thread=_thread_name(post))
        if room.is_direct:  # a task of its own, so that the answer does not wait for it
            self.backlog.add(Task(f"told:{task.key}", "told", task.lane, post))
        return in_thread(post, cards.answer(answer, view, wording))

    def on_told(self, task: Task) -> list[Json]:
        """What a person states in a direct message goes to their personal memory."""
        post, room = task.body, self.rooms.room(task.body["channel"])
        view = self.rooms.view(room, post["user"])
        report = view.chat(_thread_name(post), learn=False).close()
        return _reported(post, report, view, wording_for(post["text"]), personal=True)

    def on_reaction(self, task: Task) -> list[Json]:
        channel, user = task.body["channel"], task.body["user"]
        reacted_to = self._web.call("reactions.get", channel=channel, timestamp=task.body["ts"])["message"]
        post = {**reacted_to, "channel": channel, "user": user}
        room, said = self.rooms.room(channel), self.rooms.messages(channel, [reacted_to]).get(post["ts"])
        wording = wording_for(said.text if said else "")
        if (refusal := self.refusal(post, room, wording)) is not None:
            return refusal
        if not said:
            return [whispered(post, wording.nothing_to_save)]
        message = replace(said, text=fact_to_remember(said.text) or said.text)
        return self._save(task, post, room, message, wording) or [whispered(post, wording.known)]

    def on_quiet(self, task: Task) -> list[Json]:
        channel, thread = task.body["channel"], task.body["ts"]
        if not (posts := self.backlog.undistilled(channel, thread, quiet_since=task.body["heard"])):
            return []
        room = self.rooms.room(channel)
        if not (team := next((team.name for team in room.teams if channel in team.learn_from), None)):
            for post in posts:  # the channel has opted out since
                self.backlog.unhear(channel, post["ts"])
            return []
        earlier = self.backlog.context(channel, thread, team, _CONTEXT_MESSAGES)
        admitted = self.rooms.admitted(*(post["user"] for post in posts))
        said = self.rooms.messages(channel, [post for post in posts if post["user"] in admitted])
        view = self.rooms.view(room, None)
        with self.writing:
            report = view.learn([*earlier.values(), *said.values()], team, origin=room.origin) if said else Report()
            replies = _reported(task.body, report, view, wording_for(" ".join(fact.text for fact in report.facts)))
        self.backlog.mark_distilled(channel, earlier | {post["ts"]: said.get(post["ts"]) for post in posts}, team)
        if replies and room.has_outsiders:
            _log.info("Learnt from %s without a reply, since outsiders can read it.", room.origin)
            return []
        return replies

    def refusal(self, post: Json, room: Room, wording: Wording) -> list[Json] | None:
        """None if this person may use the wiki in this room."""
        if self.rooms.person(post["user"]).standing == "nobody":
            return []
        if not self.rooms.admitted(post["user"]):
            return [whispered(post, wording.members_only)]
        return [whispered(post, wording.outsiders_here)] if room.has_outsiders else None

    def offer(self, task: Task, label: str, wording: Wording, **changes: bool) -> Json:
        """A button that runs the task again."""
        key = f"again:{digest(task.key)}"
        self.backlog.add(Task(key, task.kind, task.lane, task.body | changes), held=True)
        return buttons(button(label, "release", wording, task=key, label=label))

    def _save(self, task: Task, post: Json, room: Room, message: Message, wording: Wording) -> list[Json]:
        view = self.rooms.view(room, post["user"])
        if room.is_direct:
            report = view.learn([message], origin=room.origin, verbatim=True, personal=True)
            return _reported(post, report, view, wording, personal=True)
        if room.keeps_to_itself and not task.body.get("publish"):
            offered = self.offer(task, wording.publish, wording, publish=True)
            return in_thread(post, [*sections(wording.private), offered])
        with self.writing:
            return _reported(post, view.learn([message], room.team, origin=room.origin, verbatim=True), view, wording)


def _reported(post: Json, report: Report, view: WikiMemory, wording: Wording, *, personal: bool = False) -> list[Json]:
    shown: list[Sequence[Json]] = [cards.saved(report, wording, personal=personal)] if report.commits else []
    ids = {fact.id for fact in report.facts}
    for whole in map(view.proposal, report.proposals):
        shown += cards.proposed(whole, [fact for fact in whole.facts if fact.id in ids], wording)
    return [reply for blocks in shown for reply in in_thread(post, blocks)]


def _thread_name(post: Json) -> str:
    return f"slack:{post['channel']}:{thread_of(post)}"
