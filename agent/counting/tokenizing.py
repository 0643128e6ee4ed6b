"""Count with a model's own tokenizer where it can be had, and never wait long for one."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from base64 import b64decode
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ...wiki.errors import WikimemError
from ...wiki.text import digest, shorten
from ..tokens import Count, count_tokens
from . import vocabulary

DEADLINE_SECONDS = 15.0
_RETRY_AFTER_SECONDS = 24 * 3600
_ESTIMATE = "estimate"
_lock = threading.Lock()
_log = logging.getLogger("wikimem")


class _UnavailableError(Exception):
    pass


def counter_for(model: str | None, tokenizer: str | None = None) -> Count:
    """The tokenizer that is named, here or in WIKIMEM_TOKENIZER; or else an OpenAI model's; or else the estimate."""
    name = tokenizer or os.environ.get("WIKIMEM_TOKENIZER") or _of_openai(model)
    with _lock:
        return count_tokens if name == _ESTIMATE else _loaded(name)


def _of_openai(model: str | None) -> str:
    if model:
        from tiktoken.model import encoding_name_for_model

        with suppress(KeyError):
            return vocabulary.TIKTOKEN + encoding_name_for_model(model.removeprefix("openai/"))
    return _ESTIMATE


@cache
def _loaded(name: str) -> Count:
    path = Path(os.path.expanduser(name))  # noqa: PTH111  (pathlib's raises on an unknown user)
    if path.is_dir() or path.is_absolute() or name.startswith(".") or name.endswith(".json"):
        file = path / "tokenizer.json" if path.is_dir() else path
        try:
            return _hugging_face(file)
        except _UnavailableError as reason:
            remedy = "Name a tokenizer.json, its folder, or a model on Hugging Face."
            raise WikimemError(f"Cannot read the tokenizer {file}: {reason}. {remedy}") from None
    file = user_cache_path("wikimem") / "tokenizers" / f"{digest(name)[:16]}.json"
    read = _tiktoken if name.startswith(vocabulary.TIKTOKEN) else _hugging_face
    with suppress(_UnavailableError):
        return read(file)
    try:
        _fetch(name, file)
        return read(file)
    except (_UnavailableError, OSError) as reason:
        remedy = "To count exactly, set WIKIMEM_TOKENIZER to a tokenizer.json; to hear no more of it, to `estimate`."
        _log.warning("Tokens are estimated, since the tokenizer `%s` cannot be had: %s. %s", name, reason, remedy)
        return count_tokens


def _fetch(name: str, file: Path) -> None:
    """In a process of its own, which can be killed: tiktoken has no timeout, and a trickle defeats any other's."""
    failure = file.with_suffix(".failed")
    file.parent.mkdir(parents=True, exist_ok=True)
    if failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_AFTER_SECONDS:
        raise _UnavailableError(f"{failure.read_text(encoding='utf-8')} (delete {failure} to try again today)")
    # -P keeps the working folder, which may be somebody else's wiki, off the import path.
    command = [sys.executable, "-P", "-m", vocabulary.__name__, name, str(file)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        done = subprocess.run(
            command, env=environment, input=b"", capture_output=True, check=False, timeout=DEADLINE_SECONDS
        )
        if not done.returncode:
            return
        reason = shorten(done.stderr.decode(errors="replace").strip().rpartition("\n")[2], 160).rstrip(".")
    except subprocess.TimeoutExpired:
        reason = f"it did not arrive in {DEADLINE_SECONDS:g} seconds"
    failure.write_text(reason, encoding="utf-8")
    raise _UnavailableError(reason)


def _hugging_face(file: Path) -> Count:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # tokenizers raises bare exceptions
        raise _UnavailableError(shorten(str(error), 160)) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # a user's "<|endoftext|>" is plain text
    return lambda text: len(tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False))


def _tiktoken(file: Path) -> Count:
    from tiktoken import Encoding

    try:
        saved = json.loads(file.read_bytes())
        ranks = {b64decode(token): rank for token, rank in saved["ranks"].items()}
        encoding = Encoding(file.stem, pat_str=saved["pattern"], mergeable_ranks=ranks, special_tokens={})
    except (OSError, ValueError, KeyError) as error:
        raise _UnavailableError(shorten(str(error), 160)) from error
    return lambda text: len(encoding.encode_ordinary(text))
