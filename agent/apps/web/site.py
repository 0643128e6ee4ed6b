"""What one running server is, and who a request comes from."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ....indexer.reading import Progress
from ...memory import WikiMemory
from .credentials import Credentials

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Site:
    memory: WikiMemory  # opened as the local owner
    name: str
    credentials: Credentials
    needs_tokens: bool = False
    user: str | None = None  # who reads where no token is needed
    host: str = "localhost"
    most_upload: int = 100 * MEGABYTE


@dataclass(frozen=True)
class Visitor:
    site: Site
    user: str | None
    name: str | None = None

    def memory(self, progress: Progress | None = None) -> WikiMemory:
        return self.site.memory.as_user(self.user, name=self.name, progress=progress)


async def _visitor(request: Request) -> Visitor:
    """The gate puts it there. A route that the gate takes for public has none, and so cannot read the wiki."""
    visitor: Visitor = request.state.visitor
    return visitor


Visiting = Annotated[Visitor, Depends(_visitor)]


async def _memory(visitor: Visiting) -> WikiMemory:
    return visitor.memory()


Memory = Annotated[WikiMemory, Depends(_memory)]
