"""Facts with no chat model, from notes. Their structure says much: what is an outcome, and what it is about."""

import re
from collections.abc import Sequence
from itertools import groupby

from ...indexer.embedder import Embedder
from ...indexer.terms import content_words
from ...wiki.text import shorten
from ..redaction import REMOVED
from ..sources.message import Conversation, Message
from . import cues
from .candidate import Candidate
from .dates import resolved
from .extraction import FACT_LENGTH, KEEP, durable_part, with_speaker
from .statements import SUBJECT_MARK
from .values import split_values

_CONCLUSION = r"(?:(?:meeting|rough|final|our) )?(?:consensus|conclusion|resolution)|결론"
_OUTCOME = (
    rf"{_CONCLUSION}|(?:key )?(?:conclusions|decisions?|decided|agreed|resolved|outcomes?|action items?)"
    r"|결정(?: ?사항)?|합의(?: ?사항)?|액션 ?아이템|할 ?일"
)
_CONCLUSION_LEAD_IN = re.compile(rf"(?i)(?:{_CONCLUSION}):")
_OUTCOME_HEADING = re.compile(rf"(?i)(?:{_OUTCOME}):?")
_OUTCOME_LINE = re.compile(rf"(?i)(?:{_OUTCOME})\s*(?::|--|—)\s*(?P<said>.+)")
_GENERIC_HEADING = re.compile(
    rf"(?i)(?:{_OUTCOME}|notes?|agenda|discussion|summary|updates?|misc|other|general|next steps|.*action items?"
    r"|안건|논의(?: ?내용)?|메모|기타|요약|공지|[\d\W]+):?"
)
_SUBJECT_LENGTH = 110
_SURE = 0.8


def extract_from_note(note: Conversation, positions: Sequence[int], embedder: Embedder) -> list[Candidate]:
    # Where the note-taker marked the outcomes or recorded who spoke, the rest is the discussion that led there.
    is_minutes = any(map(_outcome, note.messages)) or len({message.speaker for message in note.messages}) > 2
    candidates = []
    for headings, group in groupby((note.messages[at] for at in positions), lambda message: message.headings):
        texts = {message: _outcome(message) or _unmarked(message, is_minutes, embedder) for message in group}
        kept = [(with_speaker(text, message), message.source(note.origin)) for message, text in texts.items() if text]
        if kept and _CONCLUSION_LEAD_IN.fullmatch(headings[-1]):
            # The points under one "Conclusion:" lean on each other.
            points = "; ".join(text.rstrip(".") for text, _ in kept)
            facts = [(shorten(f"{headings[-1]} {points}", 2 * FACT_LENGTH), tuple(source for _, source in kept))]
        else:
            facts = [(text, (source,)) for text, source in kept]
        for text, sources in facts:
            topic, subject = _topic_and_subject(headings, text)
            candidates.append(Candidate(subject + resolved(text, sources[0].time), sources, topic, topic_is_hint=True))
    return candidates


def _outcome(message: Message) -> str:
    line = _OUTCOME_LINE.fullmatch(message.text)
    if not (line or _OUTCOME_HEADING.fullmatch(message.headings[-1])) or REMOVED in message.text:
        return ""
    said = line["said"] if line else message.text
    return "" if cues.is_question(said) or len(content_words(said)) < 2 else shorten(message.text, FACT_LENGTH)


def _unmarked(message: Message, is_minutes: bool, embedder: Embedder) -> str:
    if not is_minutes:
        return durable_part(message, embedder)
    if cues.DECISION.search(message.text):
        return durable_part(message, embedder, KEEP / 2)
    # A bare date or number in minutes is mostly a pointer to another meeting or a ticket.
    has_value = any(value.kind not in ("count", "date", "monthday") for value in split_values(message.text)[0])
    return durable_part(message, embedder, _SURE) if has_value and not cues.PASSING.search(message.text) else ""


def _topic_and_subject(headings: tuple[str, ...], text: str) -> tuple[str | None, str]:
    """The outer section names the page. The inner ones go before the line, which seldom stands without them."""
    sections = [heading for heading in headings[1:] if not _GENERIC_HEADING.fullmatch(heading)]
    topic = re.sub(r"^\d+[.)] ", "", sections.pop(0)) if sections and not sections[0].endswith(":") else None
    if topic and not sections and not set(content_words(topic)) & set(content_words(text)):
        sections = [topic]
    return topic, "".join(shorten(name.removesuffix(":"), _SUBJECT_LENGTH) + SUBJECT_MARK for name in sections[-2:])
