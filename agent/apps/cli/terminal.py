"""Results to stdout; progress, notes and errors to stderr."""

import dataclasses
import json
import logging
import os
import re
import sys
import time
from datetime import datetime
from typing import Any

import typer

_QUICK_SECONDS = 0.5
_LINE_EVERY_SECONDS = 10
# Pages and chats are other people's text, and an escape code in one must not drive the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str = "", *, end: str = "\n", **style: Any) -> None:
    text = _CONTROL.sub("", text)
    typer.echo((typer.style(text, **style) if style else text) + end, nl=False)


def show_json(value: Any) -> None:
    def plain(item: Any) -> Any:
        return item.isoformat() if isinstance(item, datetime) else dataclasses.asdict(item)

    typer.echo(json.dumps(value, default=plain, ensure_ascii=False, indent=2).encode(errors="replace"))


def note(text: str) -> None:
    typer.secho(_CONTROL.sub("", text), err=True, dim=True)


def complain(text: str) -> None:
    typer.secho(_CONTROL.sub("", text), err=True, fg="red")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_log() -> None:
    """wikimem's own notes are shown. The model libraries' retries and advice are not: a failure gets one message."""
    log = logging.getLogger("wikimem")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    for stream in (sys.stdin, sys.stdout):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")


class ProgressBar:
    """A bar for work that takes a while; where stderr is no terminal, a line now and then."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._doing, self._since = "", 0.0

    def __call__(self, doing: str, done: int, total: int) -> None:
        if doing != self._doing or done >= total:
            self.close()
            self._doing, self._since = doing if done < total else "", time.monotonic()
        waited = time.monotonic() - self._since
        if done >= total:
            return
        if sys.stderr.isatty():
            if self._bar or not done or waited > _QUICK_SECONDS:
                self._draw(doing, done, total)
        elif waited > _LINE_EVERY_SECONDS:
            note(f"{doing}: {done} of {total}")
            self._since = time.monotonic()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def _draw(self, doing: str, done: int, total: int) -> None:
        from rich import progress
        from rich.console import Console

        if not self._bar:
            label = progress.TextColumn("{task.description}", markup=False)
            columns = (label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
            self._bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(doing, total=total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done)
