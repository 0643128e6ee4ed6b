"""Answers with no chat model: quotations, each with its citation."""

import numpy as np

from ...indexer.embedder import Embedder
from ...indexer.fit import FITS, fit
from ...indexer.hit import Hit
from ...indexer.keywords import term_weights
from ...indexer.terms import content_words, index_terms, query_terms
from ..distil import cues
from ..distil.values import split_values
from .answer import Answer
from .condensing import Line
from .constraints import worth
from .context import Context
from .intent import told_in
from .summary import with_changes
from .threads import speaker_and_words
from .wording import wording_for

_MOST_QUOTES = 3
NEARLY_AS_GOOD = 0.9


def answer_by_quoting(context: Context, embedder: Embedder, speaker: str = "") -> Answer:
    """`speaker` is who asks, in a channel."""
    wording = wording_for(context.question)
    (who, earlier), score = _best_said_earlier(context, embedder, in_channel=bool(speaker))
    fitting = [hit for hit in context.passages if hit.fit >= FITS]
    fitting = [hit for hit in fitting if _says_something(hit, context.question)] or fitting[:1]
    best = fitting[0].fit if fitting else 0.0
    quoted = [hit for hit in fitting[:_MOST_QUOTES] if hit.score >= fitting[0].score * NEARLY_AS_GOOD]
    lines = [_quotation(hit, number) for number, hit in enumerate(quoted, 1)]
    if score >= max(FITS, best * NEARLY_AS_GOOD) and not any(earlier in hit.text for hit in quoted):
        if best < score * NEARLY_AS_GOOD**2:
            quoted, lines = [], []
        # Two people in a channel may go by one name, so there nobody is "you".
        lines.insert(
            0, (wording.they_said if who else wording.was_said if speaker else wording.you_said).format(earlier, who)
        )
    return Answer("\n".join(lines) or wording.not_covered, bool(lines), quoted, context.tokens)


def recap(context: Context, *, in_channel: bool) -> Answer | None:
    """What has been laid down in the conversation, if anything has."""
    told = _told(context, in_channel=in_channel)
    binding = [(who, words) for who, words in told if worth(words) > 0 or words in context.summary]
    # The recent turns may repeat in full what the summary has cut short.
    whole = [
        f"- {f'{who}: ' * bool(who)}{words}"
        for at, (who, words) in enumerate(binding)
        if not any(who == other and all(word in later for word in words.split()) for other, later in binding[at + 1 :])
    ]
    lines = [wording_for(context.question).so_far, *whole]
    return Answer("\n".join(lines), True, [], context.tokens) if binding else None


def _says_something(hit: Hit, question: str) -> bool:
    """A navigation link or a rhetorical question can match the question best of all, and answer nothing."""
    stated = " ".join(cues.statements(hit.text))
    new_words = {*content_words(stated)} - {*content_words(question)}
    return bool(hit.fact or cues.is_telling(stated) or split_values(stated)[0] or len(new_words) > 1)


def _quotation(hit: Hit, number: int) -> str:
    said = ", ".join(filter(None, [hit.speaker, str(hit.time.date()) if hit.time else ""]))
    return f"“{hit.text.removeprefix('- ')}”{f' — {said}' if said else ''} [{number}]"


def _told(context: Context, *, in_channel: bool) -> list[Line]:
    """What the summary and the recent turns state, as it now stands."""
    told = [speaker_and_words(line) if in_channel else ("", line) for line in context.summary.split("\n") if line]
    for turn in context.recent:
        for sentence in told_in([turn]):
            told = with_changes(told, (turn.speaker, sentence))
    return told


def _best_said_earlier(context: Context, embedder: Embedder, *, in_channel: bool) -> tuple[Line, float]:
    """The sentence that best answers the question, scored as a passage is."""
    told = _told(context, in_channel=in_channel)
    if not (said := [sentence for _, sentence in told]):
        return ("", ""), 0.0
    terms = [set(index_terms(sentence)) for sentence in said]
    frequencies = {term: sum(term in held for held in terms) for term in query_terms(context.question)}
    weights = term_weights(frequencies, len(said), {})
    coverage = np.array([sum(weights.get(term, 0) for term in held) for held in terms])
    scores = fit(embedder.passages(said) @ embedder.query(context.question), coverage).tolist()
    # Of sentences that fit about equally, the later is what holds now.
    latest = max(at for at, score in enumerate(scores) if score >= min(max(scores), max(scores) * NEARLY_AS_GOOD))
    return told[latest], max(scores)
