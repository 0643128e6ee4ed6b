"""The routes that search and browse."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from ....indexer.hit import Hit
from ....wiki.browsing import PageInfo, PageText, Team
from ....wiki.facts import Fact
from ....wiki.history import Change
from .errors import failing_with
from .site import Memory

router = APIRouter(prefix="/api", tags=["Read"])

OneTeam = Annotated[str | None, Query(description="Only this team's.")]
Personal = Annotated[bool, Query(description="Your personal memory, not the wiki.")]


@router.get("/search")
def search(
    memory: Memory,
    q: Annotated[str, Query(description="A question or keywords.")],
    team: Annotated[list[str] | None, Query(description="Look only in this team. May be repeated.")] = None,
    limit: Annotated[int, Query(ge=0, le=100)] = 10,
) -> list[Hit]:
    """The best passages first. Outdated facts are left out."""
    return memory.search(q, limit, team)


@router.get("/teams")
def teams(memory: Memory) -> list[Team]:
    """The teams that you may read."""
    return memory.teams()


@router.get("/pages")
def pages(memory: Memory, team: OneTeam = None, personal: Personal = False) -> list[PageInfo]:
    """The pages, by path."""
    return memory.pages(team, personal=personal)


@router.get("/pages/{path:path}")
def page(
    memory: Memory, path: Annotated[str, Path(description="As a search shows it.")], personal: Personal = False
) -> PageText:
    """A page's markdown, with its facts and the lines that they are on."""
    with failing_with(404):
        return memory.page(path, personal=personal)


@router.get("/facts")
def facts(
    memory: Memory,
    team: OneTeam = None,
    outdated: Annotated[bool, Query(description="Add the facts that were replaced.")] = False,
    personal: Personal = False,
) -> list[Fact]:
    """The facts with their sources, in page order."""
    return memory.facts(team, outdated, personal=personal)


@router.get("/history")
def history(
    memory: Memory,
    target: Annotated[str, Query(max_length=1000, pattern=r"^[^\x00]+$", description="A page's path or a fact's id.")],
    personal: Personal = False,
) -> list[Change]:
    """Who changed a page or a fact, and when. Newest first."""
    with failing_with(404):
        return memory.history(target, personal=personal)
