"""Who may read which team. Every app, and every method of WikiMemory, goes by this one rule."""

from dataclasses import dataclass

from .errors import WikimemError
from .names import name_keys, team_of
from .settings import FILE_NAME, Settings, Team


@dataclass(frozen=True)
class Audience:
    """Those who will see the result: one user, or everybody in a channel. With neither, the local owner."""

    user: str | None = None
    channel: str | None = None
    members: frozenset[str] | None = None  # of the channel; None where anybody may look in

    @property
    def is_owner(self) -> bool:
        return self.user is None and self.channel is None

    def hidden(self, settings: Settings) -> frozenset[str]:
        """The keys of the folders that it may not read."""
        closed = (name for name, team in settings.teams.items() if team.restricted and not self._is_inside(team))
        return frozenset(key for name in closed for key in name_keys(name))

    def require_team(self, settings: Settings, team: str | None) -> None:
        if team and not name_keys(team).isdisjoint(self.hidden(settings)):
            who = "this channel" if self.channel else f"`{self.user}`"
            remedy = (
                "Use a private channel that holds only the team's members, and list it under the team's `channels`"
                if self.channel
                else "Use another team, or ask to be added to its `members`"
            )
            raise WikimemError(f"The team {team} is restricted, and closed to {who}. {remedy} in {FILE_NAME}.")

    def require_reviewer(self, settings: Settings, team: str | None) -> None:
        members = [member for own in settings.teams_named(team) for member in own.members]
        if members and not self.is_owner and self.user not in members:
            raise WikimemError(f"Only the members of {team} decide on its proposals. Ask one; {FILE_NAME} names them.")

    def _is_inside(self, team: Team) -> bool:
        if self.channel is None:
            return self.user is None or self.user in team.members
        # Being listed is not enough, since anybody in a channel can invite anybody else.
        present = None if self.members is None else {*self.members, *filter(None, [self.user])}
        return self.channel in team.all_channels and present is not None and present <= set(team.members)


def hidden_from_readers_of(settings: Settings, team: str | None) -> frozenset[str]:
    """What a team's pages must not link to: a link tells the other page's name and subject."""
    return Audience(channel="").hidden(settings) - (name_keys(team) if team else set())


def is_shown(path: str, hidden: frozenset[str]) -> bool:
    return not hidden or team_of(path) not in hidden
