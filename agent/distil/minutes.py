"""Facts with no chat model, from notes. Their structure says much: what is an outcome, and what it is about."""

import re
from collections.abc import Sequence

from ...indexer.embedder import Embedder
from ...indexer.terms import content_words
from ...wiki.text import shorten
from ..redaction import REMOVED
from ..sources.message import Conversation, Message
from . import cues
from .candidate import Candidate
from .extraction import KEEP, durable_part, with_speaker
from .values import split_values

_OUTCOME = (
    r"(?:(?:meeting|rough|final|our|key) )?(?:consensus|conclusions?|decisions?|decided|agreed|resolved|resolution"
    r"|outcomes?|action items?)|결론|결정(?: ?사항)?|합의(?: ?사항)?|액션 ?아이템|할 ?일"
)
_OUTCOME_HEADING = re.compile(rf"(?i)(?:{_OUTCOME}):?")
_OUTCOME_LINE = re.compile(rf"(?i)(?:{_OUTCOME})\s*(?::|--|—)\s*(?P<said>.+)")
_GENERIC_HEADING = re.compile(
    rf"(?i)(?:{_OUTCOME}|notes?|agenda|discussion|summary|updates?|misc|other|general|next steps|안건|논의(?: ?내용)?|메모|기타"
    r"|요약|공지|[\d\W]+):?"
)
_SUBJECT_LENGTH = 110
_SURE = 0.9


def extract_from_note(note: Conversation, positions: Sequence[int], embedder: Embedder) -> list[Candidate]:
    # Where the note-taker marked the outcomes or recorded who spoke, the rest is the discussion that led there.
    is_minutes = any(map(_outcome, note.messages)) or len({message.speaker for message in note.messages}) > 2
    candidates = []
    for message in (note.messages[at] for at in positions):
        if text := _outcome(message) or _unmarked(message, is_minutes, embedder):
            sections = [heading for heading in message.headings[1:] if not _GENERIC_HEADING.fullmatch(heading)]
            topic = sections[0] if sections and not sections[0].endswith(":") else None
            subjects = sections[bool(topic) :] or [s for s in sections if _needs_subject(text, s)]
            subject = "".join(f"{shorten(s.removesuffix(':'), _SUBJECT_LENGTH)} — " for s in subjects[-2:])
            source = message.source(note.origin, text)
            candidates.append(Candidate(subject + with_speaker(text, message), (source,), topic, topic_is_hint=True))
    return candidates


def _outcome(message: Message) -> str:
    line, label = _OUTCOME_LINE.fullmatch(message.text), message.headings[-1]
    if not (line or _OUTCOME_HEADING.fullmatch(label)) or REMOVED in message.text:
        return ""
    said = line["said"] if line else message.text
    if cues.is_question(said) or len(content_words(said)) < 2:
        return ""
    return shorten(f"{label} {said}" if label.endswith(":") and not line else message.text, 400)


def _unmarked(message: Message, is_minutes: bool, embedder: Embedder) -> str:
    if not is_minutes:
        return durable_part(message, embedder)
    if cues.HEDGE.search(message.text):
        return ""
    if cues.DECISION.search(message.text):
        return durable_part(message, embedder, KEEP / 2)
    has_value = any(value.kind != "count" for value in split_values(message.text)[0])
    return durable_part(message, embedder, _SURE) if has_value else ""


def _needs_subject(text: str, heading: str) -> bool:
    """A line leans on its heading unless it names the same thing."""
    return not set(content_words(heading)) & set(content_words(text))
