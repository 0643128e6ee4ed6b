"""The routes that review proposals."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, ConfigDict, Field

from ....wiki.review.proposal import Decision, Proposal
from ...memory import WikiMemory
from .errors import RefusalError
from .reading import OneTeam
from .site import Memory

router = APIRouter(prefix="/api/proposals", tags=["Review"])


class _Choice(BaseModel):
    # A misspelt `refuse` must not approve everything.
    model_config = ConfigDict(extra="forbid")

    seen: list[str] | None = Field(None, description="The ids of the facts that you read. With others there, 409.")


class Approval(_Choice):
    refuse: list[str] = Field([], description="The ids of facts to refuse. The rest are merged.")
    override: bool = Field(False, description="In a clash, let the proposal win.")


class Rejection(_Choice):
    only: list[str] | None = Field(None, min_length=1, description="Refuse these facts, and leave the rest open.")


@router.get("")
def proposals(memory: Memory, team: OneTeam = None) -> list[Proposal]:
    """What waits for review, oldest first. Each fact has what it replaces, and the words that it came from."""
    return memory.proposals(team)


@router.post("/{proposal}/approve")
def approve(memory: Memory, proposal: str, given: Annotated[Approval, Body(default_factory=Approval)]) -> Decision:
    """Merge a proposal into the wiki."""
    _require_seen(memory, proposal, given)
    return memory.approve(proposal, refuse=given.refuse, override=given.override, seen=given.seen)


@router.post("/{proposal}/reject")
def reject(memory: Memory, proposal: str, given: Annotated[Rejection, Body(default_factory=Rejection)]) -> Decision:
    """Refuse a proposal's facts. No clone proposes them again unless asked to."""
    _require_seen(memory, proposal, given)
    return memory.reject(proposal, only=given.only)


def _require_seen(memory: WikiMemory, proposal: str, given: _Choice) -> None:
    """A proposal goes on gathering facts while its page stands open."""
    if given.seen is not None and {fact.id for fact in memory.proposal(proposal).facts} - {*given.seen}:
        raise RefusalError(409, f"Proposal {proposal} has gained facts since you read it. Read it, and decide again.")
