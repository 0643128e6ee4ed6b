"""OpenAI's chat completions and models, answered from the wiki."""

import secrets
import time
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from ....indexer.hit import Hit
from ....wiki.names import name_key
from ....wiki.text import is_korean, one_line
from ...chat.answer import Answer
from ...memory import WikiMemory
from ...tokens import count_tokens, split
from .asking import answering
from .completion_request import CompletionRequest
from .errors import RefusalError
from .site import Memory
from .streaming import EVENTS, Event, Job, data_line, start

router = APIRouter(prefix="/v1", tags=["OpenAI"])

_MODEL = "wikimem"
_STARTED = int(time.time())
_STREAMS: dict[int | str, dict[str, Any]] = {
    200: {"description": "With `stream`: chunks, then `[DONE]`.", "content": {EVENTS: {"schema": {"type": "string"}}}}
}


@router.get("/models")
def models(memory: Memory) -> dict[str, Any]:
    """`wikimem` answers from all that you may read, and `wikimem/TEAM` from one team."""
    names = [_MODEL, *(f"{_MODEL}/{team.name}" for team in memory.teams())]
    return {"object": "list", "data": [_model(name) for name in names]}


@router.get("/models/{name:path}")
def model(memory: Memory, name: str) -> dict[str, Any]:
    """One of those models."""
    if name != _MODEL and not _teams(memory, name):
        raise _no_such_model(name)
    return _model(name)


@router.post("/chat/completions", response_model=dict[str, Any], responses=_STREAMS)
async def chat_completion(request: Request, memory: Memory, given: CompletionRequest) -> Response:
    """A chat completion whose text ends with its sources. `citations` has them as `Hit`s. No thread is stored."""
    given.require_honoured()

    def work(job: Job) -> None:
        (question, earlier), teams = given.conversation(), _teams(memory, given.model)
        reply = _Reply(given, job.text)
        with answering(memory):
            answer = memory.ask(question, teams=teams, earlier=earlier, on_text=reply.add if given.stream else None)
            reply.add(("" if given.stream else answer.text) + _sources(answer.citations, question), is_last=True)
        job.done((reply, answer))

    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": given.model}
    job = start(request, work)
    if given.stream:
        return await job.stream(_chunks(head, bool(given.stream_options and given.stream_options.include_usage)))
    reply, answer = await job.result()
    message = {"role": "assistant", "content": reply.text, "refusal": None}
    choice = {"index": 0, "message": message, "finish_reason": reply.finish, "logprobs": None}
    whole = {"object": "chat.completion", "choices": [choice], "usage": _usage(reply, answer)}
    return Response(to_json({**head, **whole, "citations": answer.citations}), media_type="application/json")


class _Reply:
    """The text as the client gets it: up to a stop sequence, and within `max_tokens`."""

    def __init__(self, given: CompletionRequest, send: Callable[[str], None]) -> None:
        self.text, self.finish = "", "stop"
        self._stops, self._most = given.stops, given.max_completion_tokens or given.max_tokens
        self._send, self._sent, self._is_cut = send, 0, False

    def add(self, piece: str, *, is_last: bool = False) -> None:
        if self._is_cut:
            return
        whole = self.text + piece
        self.text = whole[: min((at for stop in self._stops if (at := whole.find(stop)) >= 0), default=None)]
        if self._most and count_tokens(self.text) > self._most:
            self.text, self.finish = split(self.text, self._most)[0], "length"
        self._is_cut = self.text != whole
        # What may be the start of a stop sequence is held back.
        held = 0 if is_last or self._is_cut else max(map(len, self._stops), default=1) - 1
        if (end := len(self.text) - held) > self._sent:
            self._send(self.text[self._sent : end])
            self._sent = end


def _chunks(head: dict[str, Any], with_usage: bool) -> Callable[[Event], str]:
    opening = {"role": "assistant"}

    def chunk(choices: list[dict[str, Any]], **more: object) -> str:
        return data_line({**head, "object": "chat.completion.chunk", "choices": choices, **more})

    def write(event: Event) -> str:
        nonlocal opening
        if event.name == "error":
            return data_line(event.data)
        delta, opening = opening, {}
        if event.name == "text":
            return chunk([{"index": 0, "delta": {**delta, "content": event.data["text"]}, "finish_reason": None}])
        reply, answer = event.data
        last = chunk([{"index": 0, "delta": delta, "finish_reason": reply.finish}], citations=answer.citations)
        return last + chunk([], usage=_usage(reply, answer)) * with_usage + "data: [DONE]\n\n"

    return write


def _sources(citations: list[Hit], question: str) -> str:
    lines = [
        f"\n- [{number}] {'(personal) ' * hit.personal}{one_line(hit.path)}:{hit.first_line}"
        + f"-{hit.last_line}" * (hit.last_line > hit.first_line)
        for number, hit in enumerate(citations, 1)
    ]
    return f"\n\n{'출처' if is_korean(question) else 'Sources'}:{''.join(lines)}" if lines else ""


def _usage(reply: _Reply, answer: Answer) -> dict[str, int]:
    prompt, completion = sum(answer.tokens.values()), count_tokens(reply.text)
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _teams(memory: WikiMemory, name: str) -> list[str] | None:
    """Many clients have a model's name built in, so any name that is not a team's means the whole wiki."""
    if not name.startswith(f"{_MODEL}/"):
        return None
    if not (found := [team.name for team in memory.teams() if name_key(f"{_MODEL}/{team.name}") == name_key(name)]):
        raise _no_such_model(name)
    return found


def _model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": _STARTED, "owned_by": _MODEL}


def _no_such_model(name: str) -> RefusalError:
    return RefusalError(
        404, f"There is no model `{name}`. /v1/models lists them.", param="model", code="model_not_found"
    )
