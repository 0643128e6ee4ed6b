"""`infer=True`: the wiki's own distilling, over one user's memories in place of a team's facts."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ....indexer.index import Index
from ....indexer.terms import content_words
from ....wiki.cards import Roster
from ....wiki.draft import Draft
from ....wiki.errors import WikimemError
from ....wiki.facts import Fact
from ....wiki.text import sentences, tidy
from ...distil import cues
from ...distil.candidate import Candidate
from ...distil.dates import resolved
from ...distil.extraction import extract_from_chat
from ...distil.proposals import Nearby, propose
from ...distil.reconciling import Reconciler, TeamFacts
from ...distil.topics import Filer, Place
from ...model import ChatModel
from ...prompts import prompt
from ...redaction import REMOVED, redact
from ...sources.message import Conversation, Message
from .arguments import Said
from .errors import LLMError, like_mem0

Memories = Mapping[str, str]  # texts by id

_ORIGIN, _PAGE = "add", "memories.md"
_USER_ROLES = ("user", "human")
_FACTS_SHOWN = 30
_SHORT_ID = 8  # of a UUID, for a model to copy
_LEANS_BACK = re.compile(
    r"(?i)(?:it|its|he|his|she|her|they|their|that|this|these|those)\b|그(?:건|게|래서|는|녀|곳|분)"
)
_REQUEST = re.compile(
    r"(?i)^(?:please )?(?:recommend|suggest|find|show|list|help|translate) |(?:추천해|찾아|보여) ?(?:줘|주세요)"
)
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Outcome:
    text: str
    memory: str | None  # the id of the memory that it restates or corrects; None for a new one


def candidates_from(
    said: Sequence[Said], memories: Memories, index: Index, model: ChatModel | None, policy: str, budget: int
) -> list[Candidate]:
    """The slow half, which needs no lock."""
    if policy and not model:
        _log.warning("Only a chat model can follow `prompt` or `custom_instructions`, and none is configured.")
    messages, own = _messages(said, by_sentence=not model)
    chat = Conversation(_ORIGIN, "chat", tuple(messages))
    if model and own:
        candidates = _proposed(chat, own, memories, index, model, policy, budget)
    else:
        candidates = _extracted(chat, own, index)
    used = {source.message for candidate in candidates for source in candidate.sources}
    unused = sum(messages[at].id not in used and cues.is_telling(messages[at].text) for at in own)
    if not candidates or unused:
        what = f"{unused} of the user's statements" if candidates else "these messages"
        _log.warning("No memory was made of %s. `infer=False` keeps a text as it is.", what)
    return candidates


def settle(candidates: Sequence[Candidate], memories: Memories, index: Index) -> list[Outcome]:
    """What the candidates come to, beside the memories as they stand now."""
    draft = Draft(_facts(memories), _ORIGIN)
    known = TeamFacts(list(draft.facts.values()), "", index)
    reconciler = Reconciler(draft, known, _OnePage(), candidates, is_personal=True)
    vectors = index.vectors_of([candidate.text for candidate in candidates])
    for candidate, vector in zip(candidates, vectors, strict=True):
        reconciler.settle(candidate, vector, None)
    ids = {id_[:_SHORT_ID]: id_ for id_ in memories}
    for id_ in draft.replaced:  # a correction takes over the id of what it corrects
        if id_ in ids and (successor := draft.facts[id_].replaced_by):
            ids[successor] = ids[id_]
    touched = (draft.facts[id_] for id_ in dict.fromkeys([*draft.added, *draft.confirmed]))
    return [Outcome(fact.text, ids.get(fact.id)) for fact in touched if not fact.outdated]


class _OnePage(Filer):
    """Memories have no topics and no cards."""

    def __init__(self) -> None:
        self.cards = Roster([])

    def place(self, *_: object) -> Place:
        return Place(_PAGE)

    def is_general(self, path: str) -> bool:
        return False


def _facts(memories: Memories) -> list[Fact]:
    return [Fact(id_[:_SHORT_ID], text, _PAGE, ()) for id_, text in memories.items()]


def _messages(said: Sequence[Said], *, by_sentence: bool) -> tuple[list[Message], list[int]]:
    """With the positions of the user's own. A sentence each, so that a correction replaces no more than one."""
    messages: list[Message] = []
    own, text, now = [], "", datetime.now().astimezone()
    for each in said:
        text, secrets = redact(tidy(each.text), text)
        if secrets:
            _log.warning("Removed %d secret%s from a message.", secrets, "s" * (secrets > 1))
        is_own = each.role in _USER_ROLES
        speaker = (each.name or ("" if by_sentence else "user")) if is_own else each.role
        for part in filter(None, _thoughts(text) if is_own and by_sentence else [text]):
            own += [len(messages)] * is_own
            messages.append(Message(f"m{len(messages) + 1}", part, speaker, now))
    return messages, own


def _thoughts(text: str) -> list[str]:
    """Sentences, of which one that opens on a pronoun stays with the statement before it."""
    thoughts: list[str] = []
    for sentence in sentences(text):
        if thoughts and _LEANS_BACK.match(sentence) and not cues.asks(f"{thoughts[-1]}\n{sentence}"):
            thoughts[-1] += f" {sentence}"
        else:
            thoughts.append(sentence)
    return thoughts


def _extracted(chat: Conversation, own: list[int], index: Index) -> list[Candidate]:
    """Extraction is set for a team's channel, where a person's tastes are chatter. Here any statement is kept."""
    answering = [at for at in own if at and at - 1 not in own and cues.asks(chat.messages[at - 1].text)]
    extracted = extract_from_chat(chat, answering, index.embedder) if answering else []
    exchanges = {each.sources[0].message: each for each in extracted if len(each.sources) > 1}
    candidates = []
    for at in own:
        message = chat.messages[at]
        text = f"{message.speaker}: {message.text}" if message.speaker else message.text
        if message.id in exchanges:
            candidates.append(exchanges[message.id])
        elif _is_statement(message.text):
            candidates.append(Candidate(resolved(text, message.time), (message.source(_ORIGIN),)))
    return candidates


def _is_statement(text: str) -> bool:
    if cues.is_question(text) or REMOVED in text:
        return False
    words = len(content_words(text))
    greets = cues.PLEASANTRY.fullmatch(text.split()[0])
    is_courtesy = greets or cues.AGREEMENT.match(text) or cues.LAUGHTER.search(text)
    if cues.FIRST_PERSON.search(text):
        return words > 0
    if cues.PLEASANTRY.fullmatch(text) or _REQUEST.search(text):
        return False
    return words > (3 if is_courtesy else 1 if text.isascii() else 0)  # one Korean word can be a sentence


def _proposed(
    chat: Conversation, own: list[int], memories: Memories, index: Index, model: ChatModel, policy: str, budget: int
) -> list[Candidate]:
    facts = {fact.id: fact for fact in _facts(memories)}
    known = TeamFacts(list(facts.values()), "", index)

    def nearby(texts: list[str]) -> Nearby:
        nearest = known.nearest(index.embedder.passages(texts), _FACTS_SHOWN) if facts else []
        return Nearby([], [facts[id_] for id_, _ in nearest])

    rules = f"{prompt('one-user')}\n{policy}".strip()
    try:
        batches = list(propose(chat, range(len(chat.messages)), model, budget, rules, nearby))
    except WikimemError as error:
        raise like_mem0(LLMError, f"Nothing was added. {error}", "LLM_001") from error
    own_ids, candidates = {chat.messages[at].id for at in own}, []
    for batch in batches:
        for refusal in batch.refused:
            _log.warning("%s", refusal)
        for candidate in batch.candidates:
            if candidate.sources[0].message in own_ids:
                candidates.append(replace(candidate, topic=None))
            else:
                _log.warning("Refused a memory that quotes the assistant, and not the user.")
    return candidates
