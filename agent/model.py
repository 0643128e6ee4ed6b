"""The one place that talks to a chat model: any OpenAI-compatible server."""

import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from ..wiki.errors import WikimemError
from ..wiki.text import shorten
from .counting.tokenizing import counter_for
from .counting.usage import Usage
from .prompts import prompt
from .tokens import ChatMessage, Count, request_tokens

Reply = TypeVar("Reply", bound=BaseModel)

_ATTEMPTS = 3
_CHECK_SECONDS = 5
_REPLY_TOKENS = 4096
_TIMEOUT_SECONDS = 180.0
_LONGEST_PREAMBLE = 200
_PRESENTING = re.compile(
    r"(?i)\b(?:sure|ok(?:ay)?|certainly|here|json|output|result|reply|response|answer|nothing|no|none|small talk)\b"
    r"|결과|다음|없"
)
_DECLINING = re.compile(
    r"(?i)\b(?:can ?not|\w+n['’]t|not able|(?:will|could|do|am) not|unable|sorry|apolog\w+|declin\w+|refus\w+|would"
    r"|example|polic(?:y|ies)|guidelines|quota|error)\b|수(?:는|가)? 없|죄송|못|어렵|불가|거[부절]|예시"
)


class ChatModel:
    def __init__(self, name: str) -> None:
        self.name = name
        # From the environment alone: a cloned wiki must not be able to send a key elsewhere.
        self._address = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        self._key = os.environ.get("OPENAI_API_KEY")
        self._refused: set[str] = set()
        self.usage = Usage(name)
        self._spent = threading.local()  # one model serves many threads, and each reports its own run

    @cached_property
    def count(self) -> Count:
        return counter_for(self.name)

    @property
    def spent(self) -> tuple[int, int]:
        """The tokens sent and received by this thread's structured requests: the server's count, or our estimate."""
        return getattr(self._spent, "tokens", (0, 0))

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def check(self) -> None:
        """Listing a server's models costs no tokens. Not every server can, so nearly any answer will do."""
        import openai

        client = self._client.with_options(timeout=_CHECK_SECONDS, max_retries=0)
        with self._explaining_errors():
            try:
                client.get("/models", cast_to=str)
            except openai.APITimeoutError:
                raise self._failure(
                    f"did not answer in {_CHECK_SECONDS} s", "Check the server and OPENAI_BASE_URL."
                ) from None
            except openai.APIStatusError as error:
                if error.status_code == 401 and "scope" not in str(error):  # a key may be for completions alone
                    raise

    def stream(self, messages: Sequence[ChatMessage], budget: int) -> Iterator[str]:
        """The reply as it comes. One that is cut, refused or empty ends in an error."""
        _check_budget(request_tokens(messages, self.count), budget)
        text, finish, usage = "", None, None
        options = {"stream": True, "stream_options": {"include_usage": True}}
        with self._explaining_errors(), self._request(messages, **options) as chunks:
            for chunk in chunks:
                usage = getattr(chunk, "usage", None) or usage
                for choice in chunk.choices or []:
                    finish = choice.finish_reason or finish
                    if piece := getattr(choice.delta, "content", None):
                        text += piece
                        yield piece
        self.usage.compare(messages, self.count, getattr(usage, "prompt_tokens", None), budget)
        self._check_whole(without_reasoning(text), finish or "unfinished")

    def structured(self, messages: Sequence[ChatMessage], shape: type[Reply], budget: int) -> Reply:
        """A reply in the given shape. Servers may ignore the schema, so it is checked here."""
        _check_budget(structured_tokens(messages, shape, self.count), budget)
        response_format = {"type": "json_schema", "json_schema": {"name": "reply", "schema": _schema(shape)}}
        retried = _retried(messages)
        for _ in range(_ATTEMPTS):
            with self._explaining_errors():
                completion = self._request(messages, response_format=response_format)
            if not getattr(completion, "choices", None) or not completion.choices[0].message:
                raise self._failure(
                    f"sent something that is no completion: {completion}", "Check its address and quota."
                )
            content, usage = completion.choices[0].message.content or "", getattr(completion, "usage", None)
            self.usage.compare(messages, self.count, getattr(usage, "prompt_tokens", None), budget)
            sent = getattr(usage, "prompt_tokens", None) or request_tokens(messages, self.count)
            received = getattr(usage, "completion_tokens", None) or self.count(content)
            self._spent.tokens = self.spent[0] + sent, self.spent[1] + received
            text = without_reasoning(content)
            self._check_whole(text, completion.choices[0].finish_reason)
            if (reply := _parsed(text, shape)) is not None:
                return reply
            messages = retried
        raise self._failure(
            f"did not reply with the JSON asked for in {_ATTEMPTS} tries; it said: {text}",
            "Check its quota, or try another model.",
        )

    def _request(self, messages: Sequence[ChatMessage], **options: Any) -> Any:
        """Servers differ in the options they take, so one that is refused by name is left out from then on."""
        import openai

        plain_messages = [message.as_dict() for message in messages]
        while True:
            limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
            wanted = {limit: _REPLY_TOKENS, "temperature": 0, **options}
            sent = {option: value for option, value in wanted.items() if option not in self._refused}
            try:
                return self._client.chat.completions.create(model=self.name, messages=plain_messages, **sent)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                complaint = str(error).replace("json_schema", "response_format")
                named = [option for option in sent if option != "stream" and option in complaint]
                if not named:
                    raise
                self._refused.add(named[0])

    @cached_property
    def _client(self) -> Any:
        import openai

        if not re.match(r"https?://(?:[^/\s]*@)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/\S*)?$", self._address):
            raise WikimemError("OPENAI_BASE_URL is not a web address. Set it to one like http://localhost:11434/v1.")
        if not self._key and self._host == "api.openai.com":
            raise WikimemError(
                f"The chat model `{self.name}` is named, but not where it runs. Set OPENAI_API_KEY, or OPENAI_BASE_URL "
                "for a server of your own; or name no model, to work by extraction."
            )
        try:
            seconds = float(os.environ.get("WIKIMEM_TIMEOUT") or _TIMEOUT_SECONDS)
        except ValueError:
            raise WikimemError("WIKIMEM_TIMEOUT is not a number. Set it to seconds, such as 300.") from None
        timeout = openai.Timeout(seconds, connect=min(seconds, 10))
        return openai.OpenAI(base_url=self._address, api_key=self._key or "none", timeout=timeout, max_retries=1)

    @property
    def _host(self) -> str:
        return urlsplit(self._address).netloc.rpartition("@")[2] or self._address

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.APITimeoutError as error:
            raise self._failure("did not answer in time", "Raise WIKIMEM_TIMEOUT, or lower the budget.") from error
        except openai.APIConnectionError as error:
            remedy = "Start the server or correct OPENAI_BASE_URL; or name no model, to work by extraction."
            raise self._failure("cannot be reached", remedy) from error
        except openai.APIStatusError as error:
            remedy = {
                400: "If the request is too long for it, lower `budget` in wikimem.toml.",
                401: "Check OPENAI_API_KEY.",
                403: "Check OPENAI_API_KEY.",
                404: "Check the model's name, and that OPENAI_BASE_URL ends in /v1.",
                429: "Wait a while, or check your quota.",
            }.get(error.status_code, "Check the server, and try again.")
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            raise self._failure(f"answered with status {error.status_code}: {said}", remedy) from error
        except (openai.OpenAIError, json.JSONDecodeError) as error:
            raise self._failure(f"sent a broken reply: {error}", "Check the server, and try again.") from error

    def _check_whole(self, text: str, finish: str | None) -> None:
        if finish == "length":
            raise self._failure("was cut off at its length limit", "Lower the budget, or give it a longer context.")
        if finish == "content_filter" or not text:
            raise self._failure("refused, or sent an empty reply", "Check its quota, or try another model.")
        if finish == "unfinished":
            raise self._failure("stopped in the middle of its reply", "Check the server, and try again.")

    def _failure(self, what: str, remedy: str) -> WikimemError:
        what = what.replace(self._key, "[key]") if self._key and len(self._key) > 7 else what
        return WikimemError(f"The chat model `{self.name}` at {self._host} {shorten(what, 300).rstrip('.')}. {remedy}")


def structured_tokens(messages: Sequence[ChatMessage], shape: type[BaseModel], count: Count) -> int:
    """The most that a structured request may come to, with its schema and on a second try."""
    schema = count(json.dumps(_schema(shape), separators=(",", ":")))
    return schema + request_tokens(_retried(messages), count)


def _parsed(text: str, shape: type[Reply]) -> Reply | None:
    """An empty result lets the input go, so any prose around one must plainly present it: a refusal may quote one."""
    start, end = text.find("{"), text.rfind("}") + 1
    try:
        reply = shape.model_validate_json(text[start:end])
    except ValidationError:
        return None
    prose = re.sub(r"```\w*", "", f"{text[:start]} {text[end:]}").strip()
    if any(reply.model_dump().values()) or not re.search(r"\w", prose):
        return reply
    presents = len(prose) <= _LONGEST_PREAMBLE and _PRESENTING.search(prose) and not _DECLINING.search(prose)
    return reply if presents else None


def _retried(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    *earlier, last = messages
    return [*earlier, ChatMessage(last.role, f"{last.content}\n{prompt('retry')}")]


def without_reasoning(text: str) -> str:
    """Some servers send only the closing tag, having put the opening one in the prompt."""
    return re.sub(r"(?s)^.*</think>|^\s*<think>.*", "", text).strip()


def too_small(budget: int, needed: int, what: str = "the instructions") -> WikimemError:
    return WikimemError(f"A budget of {budget} tokens is too small for {what}. Raise it to {needed} or more.")


def _check_budget(tokens: int, budget: int) -> None:
    if tokens > budget:
        raise too_small(budget, tokens)


def _schema(shape: type[BaseModel]) -> Any:
    """The JSON schema without references or titles: some servers cannot follow the one, and the other costs tokens."""
    schema = shape.model_json_schema()

    def flat(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return flat(schema["$defs"][node["$ref"].rpartition("/")[2]])
        kept = {key: flat(value) for key, value in node.items() if key not in ("$defs", "title", "default")}
        return kept | {"required": list(node["properties"])} if "properties" in node else kept

    return flat(schema)
