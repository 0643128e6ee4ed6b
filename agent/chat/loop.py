"""A chat turn: recall, summarise, budget, trim, answer, write back."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from ...indexer.query import EVERYWHERE, Scope
from ...wiki.errors import WikimemError
from ..distil import cues
from ..distil.report import Report, total
from ..reader import Reader, admit, now
from .answer import Answer
from .citing import answer_with_model, without_citations
from .context import Budget, Context
from .intent import fact_to_remember
from .quoting import answer_by_quoting
from .recall import recall
from .summary import summarise_by_choosing, summarise_with_model
from .threads import Destination, Thread, ThreadStore, Turn
from .wording import wording_for
from .writeback import save_now, write_back

_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Options:
    thread: str | None
    budget: Budget
    scope: Scope = EVERYWHERE  # to read from
    rerank: bool = False
    team: str | None = None  # to write to
    writes_wiki: bool = False  # on request
    learns: bool = False  # unasked


class Chat:
    """A conversation with the wiki. Get one from `WikiMemory.chat`."""

    def __init__(self, reader: Reader, options: Options) -> None:
        self._reader, self._options, self._budget = reader, options, options.budget
        folder = reader.shared.wiki.local_dir
        self._store = None if options.thread is None else ThreadStore(folder, reader.thread_owner, options.thread)
        self._learnt = Report()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def say(self, text: str, *, on_text: Callable[[str], None] | None = None) -> Answer:
        """Answer one message. `on_text` gets the answer's text piece by piece, as it comes."""
        said, on_text = admit(text), on_text or (lambda piece: None)
        if not said:
            raise WikimemError("The question is empty. Give one, such as: who approves refunds?")
        thread = self._store.load() if self._store else Thread()
        if (fact := fact_to_remember(said)) is not None:
            return self._remember(said, fact, thread, on_text)
        try:
            passages = recall(self._reader, said, thread, self._options.scope, rerank=self._options.rerank)
            rolled = self._summarise_overflow(thread)
            answer = self._answer(self._budget.fit(passages, rolled, said), on_text)
        except BaseException:
            self._record(said, "")  # the person's words are kept even so
            raise
        self._record(said, answer.text)
        if rolled != thread:
            self._write_back(summarised_only=True)
        return answer

    def close(self) -> Report:
        """Distil what is left of what the person said, and tell what this chat has put in memory unasked."""
        self._write_back(summarised_only=False)
        return self._learnt

    def _summarise_overflow(self, thread: Thread) -> Thread:
        overflow, model = self._budget.overflow(thread), self._reader.model
        if not overflow or not self._store:
            return thread
        try:
            if model:
                summary = summarise_with_model(thread.summary, overflow, model, self._budget)
            else:
                summary = summarise_by_choosing(
                    thread.summary, overflow, self._reader.shared.index.embedder, self._budget
                )
        except WikimemError as error:
            _log.warning("The summary stays as it was, and will be brought up to date later. %s", error)
            return thread
        self._store.put_summary(summary, through=overflow[-1])
        return Thread(summary, thread.turns[len(overflow) :])

    def _answer(self, context: Context, on_text: Callable[[str], None]) -> Answer:
        # With nothing to go on, a model could only make something up.
        if self._reader.model and (context.passages or self._store):
            return answer_with_model(context, self._reader.model, self._budget.total, on_text)
        said, wording = context.question, wording_for(context.question)
        if cues.PLEASANTRY.fullmatch(said):
            answer = Answer(wording.ready, False, [], context.tokens)
        elif self._store and cues.is_telling(said) and not cues.asks(said):
            answer = Answer(wording.noted, False, [], context.tokens)
        else:
            answer = answer_by_quoting(context, self._reader.shared.index.embedder)
        on_text(answer.text)
        return answer

    def _remember(self, said: str, fact: str, thread: Thread, on_text: Callable[[str], None]) -> Answer:
        previous = [turn for turn in thread.turns[-1:] if not fact and turn.destination and cues.is_telling(turn.said)]
        if fact := fact or "".join(turn.said for turn in previous):
            destination: Destination = "wiki" if self._options.writes_wiki else "personal"
            answer = save_now(self._reader, fact, destination, self._options.team, wording_for(said))
        else:
            answer = Answer(wording_for(said).remember_what, False)
        if self._store:
            self._store.mark_distilled(previous)
            self._store.append(Turn(said, without_citations(answer.text), now()))
        on_text(answer.text)
        return answer

    def _record(self, said: str, reply: str) -> None:
        if self._store:
            private: Destination | None = None if self._reader.audience.channel else "personal"
            destination: Destination | None = "wiki" if self._options.learns else private
            team = self._options.team if self._options.learns else None
            self._store.append(Turn(said, without_citations(reply), now(), destination, team))

    def _write_back(self, *, summarised_only: bool) -> None:
        if self._store:
            to_wiki = self._options.writes_wiki
            report = write_back(
                self._reader, self._store, self._budget.total, to_wiki=to_wiki, summarised_only=summarised_only
            )
            self._learnt = total(self._learnt, report)
