"""Memory under a budget for a caller who makes the model call."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from ...indexer.query import Scope
from ...wiki.errors import WikimemError
from ..prompts import prompt
from ..reader import Reader, admit
from ..tokens import as_json
from .answer import Prepared, Recall
from .context import Budget, Request
from .given import Messages, read_messages
from .packing import recalled
from .recall import gather
from .threads import Thread

Tools = Sequence[Mapping[str, Any]] | None
ResponseFormat = Mapping[str, Any] | type[BaseModel] | None


def recall_text(reader: Reader, question: str, budget: Budget, scope: Scope, *, rerank: bool) -> Recall:
    if not (question := admit(question)):
        raise WikimemError("The question is empty. Give one, such as: who approves refunds?")
    if budget.total <= 0:
        raise WikimemError(f"The budget is {budget.total}. Give the most tokens that the text may hold, such as 1000.")
    return recalled(gather(reader, question, Thread(), scope, rerank=rerank), budget.total, budget.count)


def prepare(
    reader: Reader, messages: Messages, tools: Tools, response_format: ResponseFormat, budget: Budget, scope: Scope
) -> Prepared:
    given = read_messages(messages, for_our_model=False)
    if not given.thread.turns:
        raise WikimemError("None of the messages is the user's. Add the question, with the role `user`.")
    *earlier, current = given.thread.turns
    thread = Thread("", tuple(earlier), len(earlier))
    found = gather(reader, current.said, thread, scope, rerank=False)
    if isinstance(response_format, type) and issubclass(response_format, BaseModel):
        schema = {"name": response_format.__name__, "schema": response_format.model_json_schema(), "strict": True}
        response_format = {"type": "json_schema", "json_schema": schema}
    schemas = {
        "tools": as_json(tools, "`tools`") if tools else "",
        "schema": as_json(response_format, "`response_format`") if response_format else "",
    }
    # Always there, so that the start of the prompt is the same from call to call and a server can cache it.
    instructions = "\n\n".join(filter(None, [given.system, prompt("prepared")]))
    question, *since = current.given
    context = budget.fit(Request(instructions, question, found, thread, tuple(since), schemas, given.left_out))
    fitted = [message.as_dict() for message in context.messages]
    return Prepared(fitted, context.numbered, context.tokens, budget.total, context.left_out)
