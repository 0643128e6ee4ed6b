"""What an OpenAI client asks for, and which of its options wikimem has to refuse."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ....wiki.errors import WikimemError
from ....wiki.text import tidy
from ...chat.given import read_messages
from .errors import RefusalError

_SOURCES = re.compile(r"\n\n(?:Sources|출처):(?:\n- \[\d+\] .*)+\s*$")

# Each option with the values that wikimem honours. With any other, the reply would not be what was asked for.
_HONOURED: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "tool_choice": ("auto", "none"),
    "function_call": ("auto", "none"),
    "response_format": ({"type": "text"},),
    "modalities": (["text"],),
    "audio": (),
    "logprobs": (False,),
    "top_logprobs": (0,),
    "logit_bias": ({},),
    "web_search_options": (),
}


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class CompletionRequest(BaseModel):
    """As OpenAI's. Options that only tune a model, such as `temperature`, are accepted and have no effect."""

    model_config = ConfigDict(extra="allow")

    model: str = Field("wikimem", description="`wikimem/TEAM` looks in one team, and any other name in all.")
    messages: list[dict[str, Any]] = Field(min_length=1, description="Text only. The last is the user's question.")
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    stop: str | list[str] | None = None
    max_completion_tokens: int | None = Field(None, ge=1, description="Cuts the reply, by an estimate of its size.")
    max_tokens: int | None = Field(None, ge=1, description="The older name of `max_completion_tokens`.")

    @property
    def stops(self) -> list[str]:
        return list(filter(None, [self.stop] if isinstance(self.stop, str) else self.stop or []))

    def require_honoured(self) -> None:
        for name, value in (self.model_extra or {}).items():
            if value is not None and value not in _HONOURED.get(name, (value,)):
                message = f"wikimem cannot honour `{name}`: it gives one answer, in text, from the wiki. Leave it out."
                raise RefusalError(400, message, param=name, code="unsupported_parameter")

    def conversation(self) -> tuple[str, list[dict[str, Any]] | None]:
        """The question, and the other messages. Some clients put a system message after the question."""
        try:
            read_messages(self.messages)
        except WikimemError as error:
            raise RefusalError(400, str(error), param="messages") from error
        spoken = [message for message in self.messages if message["role"] not in ("system", "developer")]
        turns = read_messages(spoken[-1:]).thread.turns
        if not turns or not tidy(turns[0].said):
            raise RefusalError(400, "The last message is not a user's question. End with one.", param="messages")
        others = [_without_sources(message) for message in self.messages if message is not spoken[-1]]
        return turns[0].said, others or None


def _without_sources(message: dict[str, Any]) -> dict[str, Any]:
    """A model that saw the list in its own earlier replies would take to writing one."""
    if message["role"] == "assistant" and isinstance(message.get("content"), str):
        return {**message, "content": _SOURCES.sub("", message["content"])}
    return message
