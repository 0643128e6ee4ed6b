"""LangChain's own memories over stored threads. Each takes `path`, and optionally `thread` and `user`.

Where LangChain prunes by dropping messages from the thread, these leave the thread whole and show less of it.
"""

import asyncio
from typing import Any, ClassVar, Self

from langchain_classic import memory as classic
from langchain_classic.memory.chat_memory import BaseChatMemory
from langchain_classic.memory.summary import SummarizerMixin
from langchain_core.chat_history import BaseChatMessageHistory
from langchain_core.language_models import BaseLanguageModel
from langchain_core.messages import BaseMessage, get_buffer_string

from ...trimming import last_fitting
from ..errors import InvalidInputError, require_known, unsupported
from ..records.location import StrPath
from .storage import WikiChatMessageHistory, WikiEntityStore


class _Stored(BaseChatMemory):
    def __init__(
        self, path: StrPath | None = None, *, thread: str = "default", user: str | None = None, **fields: Any
    ) -> None:
        require_known(fields, type(self).model_fields)  # LangChain would ignore them
        if path is None:
            if not isinstance(fields.get("chat_memory"), WikiChatMessageHistory) or (thread, user) != ("default", None):
                raise InvalidInputError(f"{type(self).__name__} needs a place to keep the thread. Give path=FOLDER.")
        elif "chat_memory" in fields:
            raise unsupported("chat_memory", "Leave it out, and copy its messages with chat_memory.add_messages.")
        else:
            fields["chat_memory"] = WikiChatMessageHistory(path, thread=thread, user=user)
        if "entity_store" in type(self).model_fields and "entity_store" not in fields:
            if path is None:
                raise InvalidInputError("The entities need a place too. Give path=FOLDER, or an entity_store.")
            fields["entity_store"] = WikiEntityStore(path, thread=thread, user=user)
        super().__init__(**fields)

    # Some of LangChain's async versions skip the summary or the entities.
    async def aload_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return await asyncio.to_thread(self.load_memory_variables, inputs)

    async def asave_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        await asyncio.to_thread(self.save_context, inputs, outputs)

    async def aclear(self) -> None:
        await asyncio.to_thread(self.clear)


class ConversationBufferMemory(_Stored, classic.ConversationBufferMemory):
    """The whole thread."""


class ConversationBufferWindowMemory(_Stored, classic.ConversationBufferWindowMemory):
    """The last `k` turns."""


class ConversationEntityMemory(_Stored, classic.ConversationEntityMemory):
    """The last `k` turns, and what `llm` has noted of each entity that the input names."""


class ConversationTokenBufferMemory(_Stored, classic.ConversationTokenBufferMemory):
    """The last messages that `llm` counts as `max_token_limit` or fewer."""

    @property
    def buffer_as_messages(self) -> list[BaseMessage]:
        return last_fitting(self.chat_memory.messages, self.max_token_limit, self.llm.get_num_tokens_from_messages)

    @property
    def buffer_as_str(self) -> str:
        return get_buffer_string(self.buffer_as_messages, self.human_prefix, self.ai_prefix)

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        BaseChatMemory.save_context(self, inputs, outputs)


class _Summarising(_Stored, SummarizerMixin):
    """The field that LangChain keeps the summary in reads and writes the stored one."""

    summary_field: ClassVar[str]

    def __init__(self, path: StrPath | None = None, **fields: Any) -> None:
        super().__init__(path, **fields)
        if (first := fields.get(self.summary_field)) and not self._history._summary()[0]:
            setattr(self, self.summary_field, first)

    def __getattribute__(self, name: str) -> Any:
        return self._history._summary()[0] if name == type(self).summary_field else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == self.summary_field:
            self._history._keep_summary(value, self._history._summary()[1])
        else:
            super().__setattr__(name, value)

    @property
    def _history(self) -> WikiChatMessageHistory:
        if not isinstance(self.chat_memory, WikiChatMessageHistory):
            raise unsupported("chat_memory", "A stored summary needs a WikiChatMessageHistory.")
        return self.chat_memory

    def _summarise(self, summary: str, messages: list[tuple[int, BaseMessage]]) -> str:
        summary = self.predict_new_summary([message for _, message in messages], summary)
        self._history._keep_summary(summary, messages[-1][0])
        return summary


class ConversationSummaryMemory(_Summarising, classic.ConversationSummaryMemory):
    """A summary that `llm` brings up to date after each turn. A turn that it failed on is taken in with the next."""

    summary_field = "buffer"

    @classmethod
    def from_messages(
        cls, llm: BaseLanguageModel[Any], chat_memory: BaseChatMessageHistory, *, summarize_step: int = 2, **kwargs: Any
    ) -> Self:
        memory = cls(llm=llm, chat_memory=chat_memory, **kwargs)
        memory._catch_up(summarize_step)
        return memory

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        BaseChatMemory.save_context(self, inputs, outputs)
        self._catch_up(2)

    def _catch_up(self, step: int) -> None:
        summary, covered = self._history._summary()
        waiting = list(self._history._after(covered).items())
        for at in range(0, len(waiting), step):
            summary = self._summarise(summary, waiting[at : at + step])


class ConversationSummaryBufferMemory(_Summarising, classic.ConversationSummaryBufferMemory):
    """The last messages within `max_token_limit`, after a summary of all before them."""

    summary_field = "moving_summary_buffer"

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        summary, covered = self._history._summary()
        shown = [self.summary_message_cls(content=summary)] if summary else []
        shown += self._history._after(covered).values()
        text = get_buffer_string(shown, self.human_prefix, self.ai_prefix)
        return {self.memory_key: shown if self.return_messages else text}

    def prune(self) -> None:
        summary, covered = self._history._summary()
        recent = self._history._after(covered)
        kept = last_fitting(list(recent.values()), self.max_token_limit, self.llm.get_num_tokens_from_messages)
        if leaving := list(recent.items())[: len(recent) - len(kept)]:
            self._summarise(summary, leaving)

    async def aprune(self) -> None:
        await asyncio.to_thread(self.prune)
