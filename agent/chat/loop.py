"""A chat turn: recall, summarise, budget, trim, answer, write back."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ...indexer.query import EVERYWHERE, Scope
from ...wiki.errors import WikimemError
from ..distil import cues
from ..distil.report import Report, total
from ..reader import Reader, admit, now
from .answer import Answer
from .citing import answer_with_model
from .context import Budget, Context
from .given import Given
from .intent import asks_for_a_recap, fact_to_remember
from .quoting import answer_by_quoting, recap
from .recall import gather
from .summary import has_room_for_a_model, summarise_by_choosing, summarise_with_model
from .threads import Destination, Thread, ThreadStore, Turn
from .wording import wording_for
from .writeback import message_of, save_now, write_back

_SUMMARISED_AT_ONCE = 100  # turns; only a thread that went without a summary for long has more waiting
_WRITE_BACK_EVERY = 10  # turns, where no summary sets the pace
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
    earlier: Given | None = None  # in place of a thread


class Chat:
    """A conversation with the wiki. Get one from `WikiMemory.chat`."""

    def __init__(self, reader: Reader, options: Options) -> None:
        if options.thread is not None and options.earlier:
            raise WikimemError("Both `thread` and `earlier` are given, and each is the conversation so far. Drop one.")
        options.budget.require_room_to_answer()
        self._reader, self._options, self._budget = reader, options, options.budget
        folder = reader.shared.wiki.local_dir
        self._store = None if options.thread is None else ThreadStore(folder, reader.thread_owner, options.thread)
        self._is_conversation = bool(self._store or options.earlier)
        self._speaker = reader.name if reader.audience.channel else ""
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
        earlier = self._options.earlier or Given("", Thread(), ())
        thread = self._store.load(self._budget.total) if self._store else earlier.thread
        if (fact := fact_to_remember(said)) is not None:
            return replace(self._remember(said, fact, thread, on_text), budget=self._budget.total)
        try:
            found = gather(self._reader, said, thread, self._options.scope, rerank=self._options.rerank)
            budget = self._budget.less(self._reader.model.usage.excess if self._reader.model else 0)
            rolled = self._summarise_overflow(thread, budget)
            context = budget.to_answer(said, found, rolled, earlier.system, self._speaker)
            answer = self._answer(context, on_text)
        except BaseException:
            self._record(said, Answer("", False))  # the person's words are kept even so
            raise
        self._record(said, answer)
        if rolled != thread:
            self._write_back(rolled.summarised)
        elif self._budget.history.mode != "summary" and thread.turns and thread.length % _WRITE_BACK_EVERY == 0:
            self._write_back(thread.turns[-1].number)
        return replace(answer, budget=self._budget.total, left_out=(*earlier.left_out, *context.left_out))

    def close(self) -> Report:
        """Distil what is left of what the person said, and tell what this chat has put in memory unasked."""
        self._write_back(None)
        return self._learnt

    def _summarise_overflow(self, thread: Thread, budget: Budget) -> Thread:
        if not self._store or not (last := budget.overflow(thread)):
            return thread
        model, embedder = self._reader.model, self._reader.shared.index.embedder
        while turns := self._store.between(thread.summarised, last.number, _SUMMARISED_AT_ONCE):
            try:
                if model and has_room_for_a_model(budget):
                    summary = summarise_with_model(thread.summary, turns, model, budget)
                else:
                    before = "".join(turn.reply for turn in thread.turns if turn.number == thread.summarised)
                    summary = summarise_by_choosing(thread.summary, turns, embedder, budget, before)
            except WikimemError as error:
                _log.warning("The summary stays as it was, and will be brought up to date later. %s", error)
                break
            self._store.put_summary(summary, through=turns[-1])
            thread = replace(thread, summary=summary, summarised=turns[-1].number)
        return thread

    def _answer(self, context: Context, on_text: Callable[[str], None]) -> Answer:
        # With nothing to go on, a model could only make something up.
        if self._reader.model and (context.numbered or self._is_conversation):
            return answer_with_model(context, self._reader.model, self._budget.total, on_text)
        said, wording = context.question, wording_for(context.question)
        if cues.PLEASANTRY.fullmatch(said):
            answer = Answer(wording.ready, False, [], context.tokens)
        elif asks_for_a_recap(said) and (recapped := recap(context, in_channel=bool(self._speaker))):
            answer = recapped
        elif self._is_conversation and cues.is_telling(said) and not cues.asks(said):
            answer = Answer(wording.noted, False, [], context.tokens)
        else:
            answer = answer_by_quoting(context, self._reader.shared.index.embedder, self._speaker)
        on_text(answer.text)
        return answer

    def _remember(self, said: str, fact: str, thread: Thread, on_text: Callable[[str], None]) -> Answer:
        told = Turn(fact, "", now(), speaker=self._speaker)
        last = [turn for turn in thread.turns[-1:] if not fact and fact_to_remember(turn.said) is None]
        if previous := [turn for turn in last if cues.is_telling(turn.said)]:
            told = replace(told, said=admit(previous[0].said), speaker=previous[0].speaker)
        if told.said:
            destination: Destination = "wiki" if self._options.writes_wiki else "personal"
            message = message_of(self._reader, told)
            answer = save_now(self._reader, message, destination, self._options.team, wording_for(said))
        else:
            answer = Answer(wording_for(said).remember_what, False)
        if self._store:
            self._store.mark_distilled(previous)
            self._store.append(Turn(said, answer.text, now(), speaker=self._speaker), answer.citations)
        on_text(answer.text)
        return answer

    def _record(self, said: str, answer: Answer) -> None:
        if self._store:
            private: Destination | None = None if self._reader.audience.channel else "personal"
            destination: Destination | None = "wiki" if self._options.learns else private
            team = self._options.team if self._options.learns else None
            turn = Turn(said, answer.text, now(), destination, team, speaker=self._speaker)
            self._store.append(turn, answer.citations)

    def _write_back(self, through: int | None) -> None:
        if self._store:
            to_wiki = self._options.writes_wiki
            report = write_back(self._reader, self._store, self._budget.total, to_wiki=to_wiki, through=through)
            self._learnt = total(self._learnt, report)
