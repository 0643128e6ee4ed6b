"""Sync with the remote, once or on an interval, and leave the index current."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..indexer.reading import Progress, Update, no_progress
from ..wiki.errors import WikimemError
from ..wiki.review.notebook import Notebook
from ..wiki.review.proposal import Decision, Proposal
from .workspace import Workspace

_SECONDS = 300
_RECHECK_SECONDS = 5
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Sync:
    remote: str | None
    received: int  # commits on the base branch
    sent: int
    decisions: tuple[Decision, ...]  # the proposals that were found to have ended
    proposals: tuple[Proposal, ...]  # those that are still open
    notes: tuple[str, ...]
    update: Update


def sync(workspace: Workspace, progress: Progress, *, refresh: bool = True) -> Sync:
    """All that can be done is done before a failure is raised."""
    from ..wiki.review import desk
    from ..wiki.review.exchange import exchanging

    with exchanging(workspace.wiki, whole=True) as exchange:
        exchange.run()
        exchange.shelf.notebook.has_synced = True
    update = workspace.index.refresh(progress) if refresh else Update()
    if exchange.problems:
        for note in exchange.notes:
            _log.info("%s", note)
        raise WikimemError(f"{exchange.trouble} Nothing is lost: commits and proposals are kept here.")
    return Sync(
        exchange.shelf.remote or None,
        exchange.received,
        exchange.sent,
        tuple(exchange.decisions),
        tuple(desk.proposals(workspace.wiki)),
        tuple(exchange.notes),
        update,
    )


@contextmanager
def in_background(workspace: Workspace, *, refresh: bool = True) -> Iterator[None]:
    """A watcher refreshes the index itself, and so can tell what changed."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_syncing, args=(workspace, stop, refresh), name="wikimem-sync", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _keep_syncing(workspace: Workspace, stop: threading.Event, refresh: bool) -> None:
    complaint, seconds = "", 0
    while not stop.wait(seconds):
        seconds = _SECONDS
        try:
            if interval := _interval(workspace):
                seconds = interval
                done = sync(workspace, no_progress, refresh=refresh)
                for line in [
                    *(f"Proposal {each.proposal} was {each.outcome}." for each in done.decisions),
                    *done.notes,
                ]:
                    _log.info("%s", line)
            else:
                seconds = _RECHECK_SECONDS
            complaint = ""
        except WikimemError as error:
            if str(error) != complaint:  # once, and not every five minutes of a flight
                _log.warning("%s", complaint := str(error))


def _interval(workspace: Workspace) -> int:
    """Nobody's repository is pushed unasked: by default only pull requests, or a first `sync`, turn this on."""
    wiki = workspace.wiki
    if wiki.settings.sync_interval is not None:
        return wiki.settings.sync_interval
    return _SECONDS if "pr" in wiki.settings.modes or Notebook.load(wiki.local_dir).has_synced else 0
