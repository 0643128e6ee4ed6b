"""Which channels of an export to read."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...wiki.errors import WikimemError
from ...wiki.text import one_line

_CHANNELS_LISTED = 20


@dataclass(frozen=True)
class Selection:
    channels: tuple[str, ...] = ()  # by name or id; naming a private one is asking for it
    private: bool = False

    def admits(self, *names: str, private: bool = False) -> bool:
        if self.channels:
            return any(_key(name) in map(_key, self.channels) for name in names)
        return self.private or not private

    def require_among(self, names: Iterable[str], export: str, offered: Iterable[str]) -> None:
        """A misspelt channel must not look like an empty one."""
        known = set(map(_key, names))
        if missing := [channel for channel in self.channels if _key(channel) not in known]:
            choices = sorted(set(offered))
            listed = ", ".join(choices[:_CHANNELS_LISTED]) + ", …" * (len(choices) > _CHANNELS_LISTED)
            remedy = f"Give --channel one of: {listed}." if choices else "Check the name given to --channel."
            raise WikimemError(f'{export} has no channel "{missing[0]}". {remedy}')


PUBLIC = Selection()


def _key(name: str) -> str:
    return one_line(name).removeprefix("#").casefold()
