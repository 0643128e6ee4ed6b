"""wikimem's trimming, with the arguments of LangChain's `trim_messages`."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, overload

from langchain_core.messages import BaseMessage, MessageLikeRepresentation, SystemMessage, convert_to_messages
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableLambda

from ...trimming import Count, first_fitting, last_fitting
from ..errors import InvalidInputError, require_known

Messages = Iterable[MessageLikeRepresentation] | PromptValue
Kinds = str | type[BaseMessage] | Sequence[str | type[BaseMessage]] | None


@overload
def trim_messages(messages: Messages, **options: Any) -> list[BaseMessage]: ...
@overload
def trim_messages(messages: None = None, **options: Any) -> Runnable[Messages, list[BaseMessage]]: ...


def trim_messages(
    messages: Messages | None = None, **options: Any
) -> list[BaseMessage] | Runnable[Messages, list[BaseMessage]]:
    """Takes max_tokens, token_counter, strategy, include_system, start_on and end_on. With no messages, a Runnable."""
    options = {
        name: value for name, value in options.items() if value or name not in ("allow_partial", "text_splitter")
    }
    require_known(options, ("max_tokens", "token_counter", "strategy", "include_system", "start_on", "end_on"))
    trim: Callable[[Messages], list[BaseMessage]] = partial(_trim, **options)
    return RunnableLambda(trim, name="trim_messages") if messages is None else trim(messages)


def _trim(
    messages: Messages,
    *,
    max_tokens: int,
    token_counter: Any,
    strategy: str = "last",
    include_system: bool = False,
    start_on: Kinds = None,
    end_on: Kinds = None,
) -> list[BaseMessage]:
    require_known([strategy], ("last", "first"), "strategy: ")
    history, count = convert_to_messages(messages), _counter(token_counter)
    if strategy == "first":
        if start_on or include_system:
            raise InvalidInputError("`start_on` and `include_system` are for strategy='last'. Leave them out.")
        return _ending_on(first_fitting(history, max_tokens, count), end_on)
    return last_fitting(
        _ending_on(history, end_on),
        max_tokens,
        count,
        pinned=lambda message: include_system and isinstance(message, SystemMessage),
        may_start=_is_one_of(start_on),
    )


def _ending_on(messages: list[BaseMessage], kinds: Kinds) -> list[BaseMessage]:
    may_end = _is_one_of(kinds)
    return messages[: next((size for size in range(len(messages), 0, -1) if may_end(messages[size - 1])), 0)]


def _is_one_of(kinds: Kinds) -> Callable[[BaseMessage], bool]:
    listed = [kinds] if isinstance(kinds, str | type) else kinds or [BaseMessage]
    return lambda message: any(
        message.type == kind if isinstance(kind, str) else isinstance(message, kind) for kind in listed
    )


def _counter(given: Any) -> Count[BaseMessage]:
    counter = count_tokens_approximately if given == "approximate" else given
    counter = getattr(counter, "get_num_tokens_from_messages", counter)
    if not callable(counter):
        raise InvalidInputError(f"`token_counter` is {given!r}. Give a function, a model, or 'approximate'.")
    first = next(iter(inspect.signature(counter).parameters.values()))
    counts_one = first.annotation in (BaseMessage, "BaseMessage")
    return lambda messages: int(sum(map(counter, messages)) if counts_one else counter(messages))
