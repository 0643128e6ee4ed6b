"""What the person who starts the assistant chooses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    reaction: str = "brain"
    quiet_seconds: float = 30 * 60
    guests: bool = False  # they count as members of the workspace
    shared_channels: bool = False  # those with other organisations are served
