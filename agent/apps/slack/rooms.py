"""Who is who in the workspace, who is listening in a conversation, and what its messages say as text."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ....wiki.browsing import Team
from ...memory import WikiMemory
from ...sources.message import Message
from ...sources.slack_messages import Directory, Member, member, read_posts
from .backlog import Json, thread_of
from .choices import Choices
from .web import Identity, RefusedError, Web

_FRESH_SECONDS = 300
_MOST_ASKED_ONE_BY_ONE = 25

Standing = Literal["member", "guest", "stranger", "nobody"]  # nobody: a bot, or an account that is deactivated


@dataclass(frozen=True)
class Person:
    member: Member
    standing: Standing


@dataclass(frozen=True)
class Room:
    """A channel, a group message or a direct message, as it is at this moment."""

    id: str
    name: str
    is_direct: bool
    is_private: bool
    members: tuple[str, ...] | None  # None where others may look in
    has_outsiders: bool  # and so nothing from the wiki may be shown here
    teams: tuple[Team, ...]  # those that list it, a restricted one first

    @property
    def team(self) -> str | None:
        return self.teams[0].name if self.teams else None

    @property
    def keeps_to_itself(self) -> bool:
        """Nobody has said who may read what is said here."""
        return self.is_private and not self.teams

    @property
    def origin(self) -> str:
        """A private channel's name can be a secret too."""
        return "Slack" if self.keeps_to_itself or not self.name else f"#{self.name}"


class Rooms:
    def __init__(self, memory: WikiMemory, web: Web, me: Identity, choices: Choices) -> None:
        self._memory, self._web, self._me, self._choices = memory, web, me, choices
        self._people: dict[str, tuple[float, Person]] = {}

    def room(self, channel: str) -> Room:
        """Asked anew each time, since anybody can be invited at any moment. Without an answer, it raises."""
        found, teams = self._web.call("conversations.info", channel=channel)["channel"], self._memory.teams()
        if found.get("is_im"):
            return Room(channel, "", True, True, None, False, ())
        is_external = bool(found.get("is_ext_shared") or found.get("is_pending_ext_shared"))
        is_private = bool(found.get("is_private", True) or found.get("is_mpim"))
        is_closed = is_private and not (is_external or found.get("is_shared"))
        present = self._present(channel) if is_closed or not self._choices.guests else {}
        outsiders = {person.standing for id_, person in present.items() if not self._admits(id_, person, teams)}
        has_outsiders = "guest" in outsiders or ((is_external or bool(outsiders)) and not self._choices.shared_channels)
        own = sorted((team for team in teams if channel in team.channels), key=lambda team: not team.restricted)
        name = "" if found.get("is_mpim") else found.get("name", "")
        return Room(channel, name, False, is_private, tuple(present) if is_closed else None, has_outsiders, tuple(own))

    def view(self, room: Room, user: str | None) -> WikiMemory:
        """The wiki as everybody in the room may read it."""
        name = user and self.person(user).member.name
        if room.is_direct and user:
            return self._memory.as_user(user, name=name)
        return self._memory.as_user(user, name=name, channel=room.id, members=room.members)

    def admitted(self, *users: str) -> set[str]:
        teams = self._memory.teams()
        return {user for user in users if self._admits(user, self.person(user), teams)}

    def person(self, user: str) -> Person:
        if not self._knows(user):
            try:
                self._note(self._web.call("users.info", user=user)["user"])
            except RefusedError as error:
                if error.code not in ("user_not_found", "user_not_visible"):
                    raise
                self._people[user] = time.monotonic(), Person(Member(user), "stranger")
        return self._people[user][1]

    def messages(self, channel: str, posts: Sequence[Json]) -> dict[str, Message]:
        """What people said, by `ts`, each with its permalink as its id. Mentions of the app are left out."""
        posts = [{**post, "text": self._me.mention.sub("", post.get("text") or "")} for post in posts]
        said = " ".join(post["text"] for post in posts)
        users = {*re.findall(r"<@(\w+)", said), *filter(None, (post.get("user") for post in posts))}
        names = {id_: self._public_name(id_) for id_ in set(re.findall(r"<#(\w+)\|?>", said))}
        directory = Directory({user: self.person(user).member for user in users}, names)
        links = {post["ts"]: self._me.permalink(channel, post) for post in posts}
        # A reply's `thread` is the id of the message that it is under.
        links |= {thread_of(post): self._me.permalink(channel, {"ts": thread_of(post)}) for post in posts}
        read = read_posts([("The event", posts)], directory)
        return {each.id: replace(each, id=links[each.id], thread=each.thread and links[each.thread]) for each in read}

    def _admits(self, user: str, person: Person, teams: Sequence[Team]) -> bool:
        if person.standing == "guest":
            return self._choices.guests or any(user in team.members for team in teams)
        return person.standing == "member"

    def _present(self, channel: str) -> dict[str, Person]:
        ids = list(self._web.every("conversations.members", channel=channel))
        if sum(not self._knows(user) for user in ids) > _MOST_ASKED_ONE_BY_ONE:
            for user in self._web.every("users.list"):
                self._note(user)
        return {user: person for user in ids if (person := self.person(user)).standing != "nobody"}

    def _public_name(self, channel: str) -> str:
        try:
            found = self._web.call("conversations.info", channel=channel)["channel"]
        except RefusedError:
            return channel
        return channel if found.get("is_private", True) else str(found["name"])

    def _knows(self, user: str) -> bool:
        return user in self._people and time.monotonic() - self._people[user][0] < _FRESH_SECONDS

    def _note(self, user: Json) -> None:
        known = member(user)
        enterprise = user.get("enterprise_id") or (user.get("enterprise_user") or {}).get("enterprise_id")
        is_ours = user.get("team_id") == self._me.team or (enterprise and enterprise == self._me.enterprise)
        standing: Standing = "member"
        if known.is_bot or user.get("deleted") or user["id"] == "USLACKBOT":
            standing = "nobody"
        elif user.get("is_stranger") or not is_ours:
            standing = "stranger"
        elif user.get("is_restricted") or user.get("is_ultra_restricted"):
            standing = "guest"
        self._people[user["id"]] = time.monotonic(), Person(known, standing)
