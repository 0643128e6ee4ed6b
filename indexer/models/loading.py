"""Get a model in its fastest form. It is converted once, and kept in the user's cache."""

import json
import logging
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ...wiki.errors import WikimemError
from ...wiki.text import digest, shorten
from . import convert
from .fast import FastModel
from .output import Kind
from .stock import StockModel

_RECIPE = 1  # raise it when a conversion would come out differently
_log = logging.getLogger("wikimem")


class _NotConvertedError(Exception):
    pass


def located(name: str, root: Path) -> str:
    """A folder may be given relative to the wiki."""
    folder = root / Path(name).expanduser()
    return str(folder) if folder.is_dir() else name


def identity(name: str) -> str:
    """Differs when a model's folder gets other weights."""
    files = sorted(path for path in Path(name).rglob("*") if path.is_file()) if Path(name).is_absolute() else []
    return digest(name, *((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files))


def is_converted(kind: Kind, name: str) -> bool:
    return _folder(kind, name).is_dir()


def prepared(kind: Kind, name: str) -> FastModel | StockModel | None:
    """The model, if it can be had with no download and no conversion."""
    folder = _folder(kind, name)
    if model := _opened(folder):
        return model
    with suppress(WikimemError):
        if _refusal(folder).exists():
            return StockModel(kind, name, may_download=False)
    return None


def load(kind: Kind, name: str) -> FastModel | StockModel:
    folder = _folder(kind, name)
    try:
        if model := _opened(folder):
            return model
        with FileLock(folder.with_suffix(".lock")):
            if model := _opened(folder):  # by another process, while we waited
                return model
            _convert(kind, name, folder)
        return FastModel(folder)
    except (_NotConvertedError, OSError) as reason:
        _log.warning("%s runs under sentence-transformers, which is slower: it was not converted (%s).", name, reason)
        return StockModel(kind, name)


def _folder(kind: Kind, name: str) -> Path:
    return user_cache_path("wikimem") / "models" / digest(_RECIPE, kind, identity(name))[:16]


def _refusal(folder: Path) -> Path:
    """It is remembered until one of the libraries changes, or every command would spend half a minute on it."""
    libraries = digest(*map(version, ("torch", "transformers", "sentence-transformers", "onnxruntime")))[:8]
    return folder.with_suffix(f".refused-{libraries}")


def _opened(folder: Path) -> FastModel | None:
    try:
        return FastModel(folder) if folder.is_dir() else None
    except Exception:  # noqa: BLE001  (onnxruntime and tokenizers raise bare exceptions for a damaged file)
        return None


def _convert(kind: Kind, name: str, folder: Path) -> None:
    refusal = _refusal(folder)
    if refusal.exists():
        raise _NotConvertedError(refusal.read_text(encoding="utf-8"))
    _log.info("Preparing %s, once: it is downloaded if need be, and converted for speed in about a minute.", name)
    partial = folder.with_suffix(".partial")
    for leftover in (folder, partial):
        shutil.rmtree(leftover, ignore_errors=True)
    partial.mkdir()
    try:
        # -P keeps the working folder, which may be somebody else's wiki, off the import path.
        command = [sys.executable, "-P", "-m", convert.__name__, kind, name, str(partial)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if not done.returncode:
            partial.rename(folder)
            return
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    if done.returncode not in (convert.CANNOT_LOAD, convert.WILL_NOT_CONVERT):
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _NotConvertedError(f"the converter ended with status {done.returncode}: {shorten(last_words, 160)}")
    reason = json.loads(done.stdout.splitlines()[-1])
    if done.returncode == convert.CANNOT_LOAD:
        raise WikimemError(reason)
    refusal.write_text(reason, encoding="utf-8")
    raise _NotConvertedError(reason)
