"""The routes that put things into the wiki."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from ....wiki.errors import WikimemError, explaining_os_errors
from ....wiki.facts import Fact
from ....wiki.text import tidy
from ...distil.report import Report
from .errors import RefusalError
from .site import Memory, Visiting
from .streaming import Job, respond, streams

router = APIRouter(prefix="/api", tags=["Write"])

_FILE = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class Sentence(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="The fact, which is kept as typed.")
    team: str | None = None
    topic: str | None = Field(None, description="The page. Default: the one that fits best.")
    replaces: str | None = Field(None, description="The id of a fact that this one makes untrue.")
    personal: bool = Field(False, description="Keep it in your personal memory.")


@router.post("/facts")
def remember(memory: Memory, given: Sentence) -> Fact:
    """Keep one sentence as a fact. Under review it is proposed, and `proposal` says where it waits."""
    return memory.remember(given.text, given.team, given.topic, personal=given.personal, replaces=given.replaces)


@router.post(
    "/ingest", response_model=Report, responses=streams("`progress` and `note`"), openapi_extra={"requestBody": _FILE}
)
async def ingest(
    request: Request,
    visitor: Visiting,
    name: Annotated[str, Query(description="The file's name, which the facts' sources show.")],
    team: Annotated[str | None, Query(description="Leave it out for the wiki's root.")] = None,
    private: Annotated[bool, Query(description="Read private channels and direct messages too.")] = False,
    dry_run: Annotated[bool, Query(description="Report the diff, and write nothing.")] = False,
) -> Response:
    """Distil a chat export or a note. The body is the file itself. The work goes on if the client leaves."""
    with ExitStack() as receiving:
        # A folder within the folder, since a reader looks around a file for the export that it is part of.
        file = _place(Path(receiving.enter_context(TemporaryDirectory(prefix="wikimem-"))) / "upload", name)
        await _receive(request, file)
        upload = receiving.pop_all()

    def work(job: Job) -> None:
        with upload, _speaking_of(file, job):
            report = visitor.memory(job.progress).ingest(file, team, private=private, dry_run=dry_run)
        job.done(report)

    return await respond(request, work)


def _place(folder: Path, name: str) -> Path:
    name = tidy(name)
    file = folder / name
    if file.parent != folder or file.name != name or name == ".." or "\\" in name or len(name.encode()) > 255:
        raise RefusalError(400, "`name` is not a file's name. Give one with no folder, like chat.jsonl.", param="name")
    return file


async def _receive(request: Request, file: Path) -> None:
    try:
        with explaining_os_errors("keep the upload"):
            file.parent.mkdir()
            with file.open("xb") as written:
                async for chunk in request.stream():
                    await run_in_threadpool(written.write, chunk)
    except ClientDisconnect:
        raise RefusalError(400, "The upload broke off, and nothing was read. Send it again.") from None


@contextmanager
def _speaking_of(file: Path, job: Job) -> Iterator[None]:
    """Warnings about this file reach its sender. They and errors name it as the sender knows it."""
    folder, log = str(file).removesuffix(file.name), logging.getLogger("wikimem")

    def pass_on(record: logging.LogRecord) -> bool:
        if folder in (text := record.getMessage()):
            job.send("note", {"text": text.replace(folder, "")})
        return True

    log.addFilter(pass_on)
    try:
        yield
    except WikimemError as error:
        raise WikimemError(str(error).replace(folder, "")) from error
    finally:
        log.removeFilter(pass_on)
