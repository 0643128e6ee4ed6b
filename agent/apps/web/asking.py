"""The routes that answer, alone or in a thread."""

from contextlib import AbstractContextManager
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ....wiki.text import tidy
from ...chat.answer import Answer
from ...chat.threads import ThreadInfo, ThreadTurn
from ...memory import WikiMemory
from .errors import failing_with
from .site import Memory
from .streaming import Job, respond, streams

router = APIRouter(prefix="/api", tags=["Ask"])


def _not_empty(text: str) -> str:
    if not tidy(text):
        raise ValueError("it is empty")
    return text


Said = Annotated[str, AfterValidator(_not_empty)]
Name = Annotated[Said, Path(max_length=200, description="Any name. Each user has their own threads.")]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: Said
    teams: list[str] | None = Field(None, description="Look only in these teams.")


class Utterance(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Said
    team: str | None = Field(None, description="Where a request to remember goes. Default: the wiki's root.")
    personal: bool = Field(False, description="Write to your personal memory alone.")


def answering(memory: WikiMemory) -> AbstractContextManager[None]:
    """The question has been checked, so what fails now is not the client's fault."""
    return failing_with(502 if memory.model else 500)


@router.post("/ask", response_model=Answer, responses=streams("`text`"))
async def ask(request: Request, memory: Memory, given: Question) -> Response:
    """Answer one question, with citations. Never writes a team page."""

    def work(job: Job) -> None:
        with answering(memory):
            job.done(memory.ask(given.question, teams=given.teams, on_text=job.text))

    return await respond(request, work)


@router.get("/threads")
def threads(memory: Memory) -> list[ThreadInfo]:
    """Your threads, newest first."""
    return memory.threads()


@router.get("/threads/{name:path}")
def thread(memory: Memory, name: Name) -> list[ThreadTurn]:
    """Every turn of a thread, oldest first. None if it has not been started."""
    return memory.thread(name)


@router.post("/threads/{name:path}", response_model=Answer, responses=streams("`text`"))
async def say(request: Request, memory: Memory, name: Name, given: Utterance) -> Response:
    """Take a turn in a thread, and start it if it is new. "Remember that…" writes to the wiki, or proposes."""

    def work(job: Job) -> None:
        # A thread has no end here, so it is closed after each turn, when the answer is already on its way.
        with memory.chat(name, team=given.team, personal=given.personal) as chat, answering(memory):
            job.done(chat.say(given.text, on_text=job.text))

    return await respond(request, work)


@router.delete("/threads/{name:path}", status_code=204)
def delete_thread(memory: Memory, name: Name) -> None:
    """Remove a thread. Facts that came from it stay."""
    with failing_with(404):
        memory.delete_thread(name)
