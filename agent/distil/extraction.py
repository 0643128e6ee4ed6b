"""Facts with no chat model: the speakers' own sentences, from a chat."""

import re
from collections.abc import Sequence
from datetime import timedelta

from ...indexer.embedder import Embedder
from ...indexer.terms import content_words
from ...wiki.facts import Source
from ...wiki.text import sentences, shorten
from ..redaction import REMOVED
from ..sources.message import Conversation, Message
from . import cues
from .candidate import Candidate
from .classifier import durability
from .dates import resolved
from .statements import statement
from .values import split_names, split_values

KEEP = 0.6  # above even odds: junk on a page costs more than a remark left in the chat
_KEEP_BESIDE = 0.4  # where something else speaks for it, such as the sentence beside it being kept
_KEEP_AS_CORRECTION = 0.2
FACT_LENGTH = 400
_LOOK_BACK = 4
_BARE_WORDS = 4
_LEANS_ON_QUESTION = re.compile(
    r"(?i)(?:yes|yep|yeah|no|nope|it|it's|that|that's|they|me|only)\b|(?:네|넵|아뇨|아니요|그건|그거|제가) "
)
_OPENER = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|so|oh|and|btw|fyi|psa|heads[ -]up|reminder|quick (?:one|note|reminder)|hey all|folks"
    r"|참고로|아|그리고)[,:!.]?\s+)+"
)


def extract_from_chat(chat: Conversation, positions: Sequence[int], embedder: Embedder) -> list[Candidate]:
    # One large batch is much quicker than a small one a message; the embedder remembers the vectors.
    embedder.passages([sentence for at in positions for sentence in sayable(chat.messages[at])])
    candidates = []
    answered: set[int] = set()
    sources: tuple[Source, ...]
    # A message that an earlier run read may have answered the question already, so it is judged again.
    wanted = {at: _prompt_before(chat.messages, at) for at in positions}
    between = {n for at, asked_at in wanted.items() if asked_at is not None for n in range(asked_at + 1, at)}
    earlier = {at: _prompt_before(chat.messages, at) for at in between - wanted.keys()}
    for at, asked_at in sorted((wanted | earlier).items()):
        message = chat.messages[at]
        prompt = chat.messages[asked_at] if asked_at is not None and asked_at not in answered else None
        if prompt and (text := _exchange(prompt, message)) and durability([text], embedder)[0] >= _bar(text):
            sources, is_slight = (message.source(chat.origin), prompt.source(chat.origin)), False
        else:
            is_slight = not (text := durable_part(message, embedder))
            if not (text := text or durable_part(message, embedder, _KEEP_AS_CORRECTION)):
                continue
            is_slight = is_slight and not _announces_a_change(text)
            sources, text = (message.source(chat.origin, text),), with_speaker(text, message)
        if at in wanted:
            candidates.append(Candidate(resolved(text, message.time), sources, only_as_correction=is_slight))
        answered |= {asked_at} if asked_at is not None and not is_slight else set()
    return candidates


def durable_part(message: Message, embedder: Embedder, threshold: float = KEEP) -> str:
    """The message's sentences that are worth keeping; empty if there are none."""
    parts = sayable(message)
    scores = durability(parts, embedder)
    if not parts or max(scores) < threshold:
        return ""
    kept = [
        part
        for part, score in zip(parts, scores, strict=True)
        if score >= min(threshold, _KEEP_BESIDE) or (split_values(part)[0] and not cues.PASSING.search(part))
    ]
    text = " ".join(part if part[-1] in ".!:;,~" or part is kept[-1] else f"{part};" for part in kept)
    return _presentable(text) if len(content_words(text)) > 1 else ""


def _announces_a_change(text: str) -> bool:
    """It is kept even with nothing to correct, since the export that holds the old value may be read later."""
    said = statement(text)
    return bool(said.substitutes and said.values and not (said.is_aside or cues.PASSING.search(text)))


def with_speaker(text: str, message: Message) -> str:
    """On a page, "I own billing" needs to say who."""
    return f"{message.speaker}: {text}" if message.speaker and cues.FIRST_PERSON.search(text) else text


def sayable(message: Message) -> list[str]:
    """What the speaker asserts and means. "The password is [secret removed]" is no use to anyone."""
    parts = [] if cues.LAUGHTER.search(message.text) else cues.statements(message.text)
    parts = [part for part in parts if not cues.PLEASANTRY.fullmatch(part)]
    return [part for part in parts if not (REMOVED in part or _is_open_proposal(part) or cues.HEDGE.search(part))]


def _is_open_proposal(sentence: str) -> bool:
    return bool(cues.PROPOSAL.search(sentence)) and not (
        cues.AGREEMENT.match(sentence) or cues.DECISION.search(sentence)
    )


def _prompt_before(messages: Sequence[Message], at: int) -> int | None:
    """The question or proposal that a message may be answering: the latest, in its thread, by someone else."""
    reply = messages[at]
    earlier = (
        n
        for n in range(at - 1, max(-1, at - 200), -1)
        if messages[n].thread == reply.thread or messages[n].id == reply.thread
    )
    for n, _ in zip(earlier, range(_LOOK_BACK), strict=False):
        prompt = messages[n]
        # Outside a thread, talk moves on: after other messages, only a prompt reply is an answer.
        patience = timedelta(hours=24) if n == at - 1 else timedelta(minutes=30)
        if not reply.thread and reply.time and prompt.time and reply.time - prompt.time > patience:
            return None
        if _asking(prompt) and (prompt.speaker != reply.speaker or not reply.speaker):
            return n
    return None


def _asking(message: Message) -> list[str]:
    return [part for part in sentences(message.text) if cues.is_question(part) or _is_open_proposal(part)]


def _exchange(prompt: Message, reply: Message) -> str:
    """A bare answer with its question, or an agreement with its proposal; empty for a reply that is neither."""
    asked, answer = " ".join(_asking(prompt)), " ".join(cues.statements(reply.text))
    if not answer or REMOVED in answer + asked or cues.HEDGE.search(answer):
        return ""
    if cues.PROPOSAL.search(asked):
        fits = bool(cues.AGREEMENT.match(answer))
    else:
        words, (values, rest) = set(content_words(asked)), split_values(answer)
        says_its_subject = len(words & set(content_words(answer))) >= min(2, len(words))
        is_bare = len(content_words(rest)) <= _BARE_WORDS or (values and rest.lstrip().startswith(","))
        could_answer = is_bare and (values or cues.OPEN_QUESTION.search(asked))
        fits = not says_its_subject and bool(could_answer or _LEANS_ON_QUESTION.match(answer))
    return f"{_presentable(asked)} — {with_speaker(shorten(answer, FACT_LENGTH), reply)}" if fits else ""


def _bar(exchange: str) -> float:
    """A value or a name that someone had to ask for is likely to be asked for again."""
    has_answer = split_values(exchange)[0] or split_names(exchange, frozenset())[0]
    return _KEEP_BESIDE if has_answer and not cues.PASSING.search(exchange) else KEEP


def _presentable(text: str) -> str:
    opener = _OPENER.match(text)
    text = shorten(text[opener.end() :] if opener else text, FACT_LENGTH)
    return text[0].upper() + text[1:] if re.match(r"[a-z]+(?:'[a-z]+)?[ ,:]", text) else text
