"""Ingest files: read them all, take out the secrets, queue them, and distil the queue."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from ..wiki.dryrun import DryRun
from ..wiki.errors import WikimemError
from ..wiki.text import one_line, tidy
from .distil.distiller import Distiller
from .distil.inbox import Job
from .distil.report import Report, total
from .reader import Reader
from .redaction import redact
from .sources.files import MOST_BYTES, Selection, read_conversations, read_data
from .sources.message import Conversation, Message, identified, require_within_limit
from .workspace import Workspace

Input = str | os.PathLike[str] | IO[bytes]


def ingest_files(
    reader: Reader,
    inputs: Sequence[Input],
    team: str | None,
    selection: Selection,
    *,
    again: bool,
    dry_run: bool,
    refused: bool = False,
) -> Report:
    # Everything is read first, so that a bad line in the last file stops the run before any write.
    conversations = [conversation for each in inputs for conversation in _read(each, selection)]
    return ingest_conversations(reader, conversations, team, again=again, dry_run=dry_run, refused=refused)


def ingest_messages(
    reader: Reader, messages: Sequence[Message], team: str | None, origin: str, *, verbatim: bool, personal: bool
) -> Report:
    require_within_limit([Conversation(origin, "chat", tuple(messages))], origin)
    said = (replace(message, text=tidy(message.text)) for message in messages if tidy(message.text))
    aware = (replace(m, time=m.time.astimezone()) if m.time and not m.time.tzinfo else m for m in said)
    conversation = Conversation(one_line(origin), "typed" if verbatim else "chat", identified(aware, origin))
    # A message that was passed over once is still kept when somebody asks for it.
    return ingest_conversations(reader, [conversation], team, again=verbatim, personal=personal)


def ingest_conversations(
    reader: Reader,
    conversations: Sequence[Conversation],
    team: str | None,
    *,
    again: bool,
    dry_run: bool = False,
    refused: bool = False,
    personal: bool = False,
) -> Report:
    cleaned = [_without_secrets(conversation) for conversation in conversations]
    jobs = [Job(conversation, team, reader.user, refused) for conversation, _ in cleaned]
    again = again or refused
    if dry_run:
        report = _rehearse(reader, reader.router.rehearsal(team, with_refused=refused), jobs, again=again)
    else:
        report = _queue_and_distil(reader, reader.workspace(personal), jobs, again=again)
    return replace(report, secrets_removed=sum(secrets for _, secrets in cleaned))


def ingest_pending(reader: Reader) -> Report:
    return _distil(reader, pending(reader))


def pending(reader: Reader) -> list[tuple[Workspace, Job]]:
    if reader.user is None and not reader.audience.is_owner:
        return []  # a channel with no speaker must not be taken for the owner, who gets everyone's
    return [(space, job) for space in reader.workspaces() for job in space.distiller.inbox.jobs(reader.user)]


def _read(given: Input, selection: Selection) -> list[Conversation]:
    if isinstance(given, str | os.PathLike):
        return read_conversations(Path(given).expanduser(), selection)
    data = given.read(MOST_BYTES + 1)
    return read_data(data.encode() if isinstance(data, str) else data, "stdin", selection)


def _queue_and_distil(reader: Reader, workspace: Workspace, jobs: Sequence[Job], *, again: bool) -> Report:
    inbox = workspace.distiller.inbox
    for job in jobs:
        inbox.put(job)
        if again:
            inbox.mark_unseen(job)
    return _distil(reader, [(workspace, job) for job in jobs])


def _rehearse(reader: Reader, wiki: DryRun, jobs: Sequence[Job], *, again: bool) -> Report:
    budget = reader.shared.wiki.settings.budget
    distiller = Distiller(wiki, reader.shared.index)
    reports = [distiller.rehearse(job, reader.model, budget, reader.progress, again=again) for job in jobs]
    return replace(total(*reports), diff=wiki.diff())


def _distil(reader: Reader, jobs: Sequence[tuple[Workspace, Job]]) -> Report:
    reports = []
    with reader.router.publishing(job.team for workspace, job in jobs if workspace is reader.shared):
        for workspace, job in jobs:
            try:
                reports.append(reader.distil(workspace, job, reader.shared.wiki.settings.budget))
            except WikimemError as error:
                raise WikimemError(
                    f"{error} What is not committed of {job.conversation.origin} stays pending: "
                    "`wikimem ingest` resumes."
                ) from error
    return total(*reports)


def _without_secrets(conversation: Conversation) -> tuple[Conversation, int]:
    messages, secrets, previous = [], 0, ""
    for message in conversation.messages:
        # A bare password is known only by the question or the heading before it.
        text, count = redact(message.text, message.headings[-1] if message.headings else previous)
        messages.append(replace(message, text=text, headings=tuple(redact(h)[0] for h in message.headings)))
        secrets, previous = secrets + count, message.text
    return replace(conversation, messages=tuple(messages)), secrets
