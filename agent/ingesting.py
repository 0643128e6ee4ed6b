"""Ingest files: read them all, take out the secrets, queue them, and distil the queue."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..wiki.errors import WikimemError
from .distil.inbox import Job
from .distil.report import Report, total
from .reader import Reader
from .redaction import redact
from .sources.files import read_conversations
from .sources.message import Conversation
from .workspace import Workspace


def ingest_files(reader: Reader, paths: Sequence[Path], team: str | None, *, again: bool) -> Report:
    # Everything is read first, so that a bad line in the last file stops the run before any write.
    cleaned = [_without_secrets(conversation) for path in paths for conversation in read_conversations(path)]
    jobs = [Job(conversation, team, reader.user) for conversation, _ in cleaned]
    inbox = reader.shared.distiller.inbox
    for job in jobs:
        inbox.put(job)
        if again:
            inbox.mark_unseen(job)
    report = _distil(reader, [(reader.shared, job) for job in jobs])
    return replace(report, secrets_removed=sum(secrets for _, secrets in cleaned))


def ingest_pending(reader: Reader) -> Report:
    return _distil(reader, pending(reader))


def pending(reader: Reader) -> list[tuple[Workspace, Job]]:
    return [(space, job) for space in reader.workspaces() for job in space.distiller.inbox.jobs(reader.user)]


def _distil(reader: Reader, jobs: Sequence[tuple[Workspace, Job]]) -> Report:
    reports = []
    for workspace, job in jobs:
        try:
            reports.append(reader.distil(workspace, job, reader.shared.wiki.settings.budget))
        except WikimemError as error:
            raise WikimemError(
                f"{error} What is not committed of {job.conversation.origin} stays pending: `wikimem ingest` resumes."
            ) from error
    return total(*reports)


def _without_secrets(conversation: Conversation) -> tuple[Conversation, int]:
    messages, secrets = [], 0
    for message in conversation.messages:
        text, count = redact(message.text)
        messages.append(replace(message, text=text, headings=tuple(redact(h)[0] for h in message.headings)))
        secrets += count
    return replace(conversation, messages=tuple(messages)), secrets
