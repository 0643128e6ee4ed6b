"""What a person says in a chat goes back into memory. The assistant's words never do."""

import logging
from dataclasses import replace
from itertools import groupby

from ...indexer.query import Query, Scope
from ...wiki.errors import WikimemError
from ...wiki.text import digest
from ..distil import cues
from ..distil.inbox import Job
from ..distil.report import Report, total
from ..reader import Reader
from ..sources.message import Conversation, Message
from .answer import Answer
from .threads import Destination, ThreadStore, Turn
from .wording import Wording

ORIGIN = "chat"
_log = logging.getLogger("wikimem")


def message_of(reader: Reader, turn: Turn) -> Message:
    """In a channel, whoever brings a turn into memory need not be the one who said it."""
    message = reader.message(turn.said, turn.time)
    if reader.audience.channel and turn.speaker != message.speaker:
        return replace(message, id=digest(turn.time, turn.speaker, turn.said)[:10], speaker=turn.speaker)
    return message


def save_now(reader: Reader, message: Message, destination: Destination, team: str | None, wording: Wording) -> Answer:
    personal = destination == "personal"
    workspace, team = reader.workspace(personal), None if personal else team
    try:
        draft, saved = reader.remember(workspace, message, ORIGIN, team)
    except WikimemError as error:
        workspace.distiller.inbox.put(Job(Conversation(ORIGIN, "typed", (message,)), team, reader.user))
        return Answer(wording.not_saved.format(error), False)
    old = [draft.facts[id_].text for id_ in draft.replaced if id_ != saved.id]
    if saved.proposal:
        proposed = wording.proposed.format(saved.path, saved.text, saved.proposal)
        return Answer("\n".join([proposed, *map(wording.would_replace.format, old)]), True)
    hits = workspace.index.search(Query(saved.text, 20, Scope(None if team is None else [team])), reader.progress)
    citations = [replace(hit, personal=personal) for hit in hits if hit.fact == saved.id]
    confirmation = wording.saved.format(saved.path, saved.text) + " [1]" * bool(citations)
    return Answer("\n".join([confirmation, *map(wording.replaces.format, old)]), True, citations)


def write_back(reader: Reader, store: ThreadStore, budget: int, *, to_wiki: bool, through: int | None) -> Report:
    """Distil the thread's waiting turns. It never raises: what fails stays pending, with a warning."""
    reports = []
    try:
        waiting = store.undistilled(through)
        for (destination, team), group in groupby(waiting, lambda turn: (turn.destination, turn.team)):
            turns = list(group)
            if destination == "wiki" and not to_wiki:
                continue
            if messages := tuple(message_of(reader, turn) for turn in turns if cues.is_telling(turn.said)):
                job = Job(Conversation(ORIGIN, "chat", messages), team, reader.user)
                reader.workspace(destination == "personal").distiller.inbox.put(job)
            store.mark_distilled(turns)
        for workspace in reader.workspaces()[0 if to_wiki else 1 :]:
            for job in workspace.distiller.inbox.jobs(reader.user):
                if job.conversation.origin == ORIGIN and job.user == reader.user:
                    reports.append(reader.distil(workspace, job, budget))
    except Exception as error:  # noqa: BLE001  (whatever went wrong, the answer stands)
        _log.warning("What you said is not in memory yet, and will be tried again. %s", error)
    return total(*reports)
