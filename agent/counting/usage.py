"""What a server says that it read, against what was sent to it."""

import logging
import re
from collections.abc import Sequence

from ..tokens import ChatMessage, Count, count_tokens, request_tokens

_WORD = re.compile(r"[^\W\d]+")
_WELL_SHORT = 0.7
_WASTEFUL = 2
_TELLING_SIZE = 300  # tokens; a shorter request is mostly instructions, and no server cuts it
_log = logging.getLogger("wikimem")


class Usage:
    """It only ever makes requests smaller. A low count may mean a cut input, so it cannot show that more would fit."""

    def __init__(self, model: str) -> None:
        self.excess = 0  # the most by which the server's count has passed ours
        self._model = model
        self._told: set[str] = set()

    def compare(self, messages: Sequence[ChatMessage], count: Count, theirs: object, budget: int) -> None:
        if not isinstance(theirs, int) or theirs <= 0:
            return
        ours, is_estimate = request_tokens(messages, count), count is count_tokens
        self.excess = max(self.excess, theirs - ours)
        # The estimate runs high, but a word is a token at least.
        least = sum(len(_WORD.findall(m.content)) if is_estimate else count(m.content) for m in messages)
        if theirs > budget:
            advice = "Later requests are made smaller. Set WIKIMEM_TOKENIZER to its tokenizer, or lower the budget."
            self._tell(logging.WARNING, f"counted {theirs} tokens where wikimem counted {ours}", advice)
        elif least > _TELLING_SIZE and theirs < _WELL_SHORT * least:
            advice = "It may be cutting its input. Give it a longer context, or lower the budget."
            self._tell(logging.WARNING, f"read {theirs} tokens of a request of {least} or more", advice)
        elif is_estimate and ours > budget / 2 and ours > _WASTEFUL * theirs:
            advice = "To use the whole budget, set WIKIMEM_TOKENIZER to its tokenizer."
            self._tell(logging.INFO, f"counted {theirs} tokens where wikimem estimated {ours}", advice)

    def _tell(self, level: int, what: str, advice: str) -> None:
        if advice not in self._told:
            self._told.add(advice)
            _log.log(level, "The chat model `%s` %s. %s", self._model, what, advice)
