"""wikimem.toml: the settings that a team shares."""

import json
import tomllib
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import WikimemError, explaining_os_errors
from .text import decode

FILE_NAME = "wikimem.toml"
FORMAT = 1


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    format: int = FORMAT
    budget: int = Field(default=3000, gt=0)
    embedder: str = Field(default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1)
    reranker: str = Field(default="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", min_length=1)
    learn: bool = False
    ignore: list[str] = []


def template(settings: Settings) -> str:
    return f"""\
# Settings for this wikimem wiki. Everyone who clones it shares them.
format = {FORMAT}

# The most tokens that any request to a chat model may hold.
budget = {settings.budget}

# A sentence-transformers model, by name or folder, or "openai:MODEL" on a server. A change rebuilds the index.
embedder = {json.dumps(settings.embedder, ensure_ascii=False)}

# Whether what you say in `wikimem chat` goes into this wiki (true) or your personal memory (false).
learn = {json.dumps(settings.learn)}

# Files and folders to leave out of search, such as ["templates", "drafts/*.md"].
ignore = []
"""


def load(root: Path) -> Settings:
    path = root / FILE_NAME
    with explaining_os_errors(f"read {path}"):
        return _parse(decode(path.read_bytes(), str(path)), path)


@lru_cache(maxsize=64)
def _parse(text: str, path: Path) -> Settings:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise WikimemError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise WikimemError(f"{path} has format {version}, and this wikimem reads up to {FORMAT}. Upgrade wikimem.")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        unknown = f"there is no such setting (there are: {', '.join(Settings.model_fields)})"
        reason = unknown if first["type"] == "extra_forbidden" else first["msg"].lower()
        raise WikimemError(f"{path}, `{first['loc'][0]}`: {reason}. Mend or remove that line.") from None
