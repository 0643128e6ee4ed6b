"""Teams and topics as file names that are legal on Linux, macOS and Windows."""

import re
import unicodedata

from .errors import WikimemError
from .text import digest, one_line

# Windows' device names, Open Knowledge Format's two reserved pages, and a folder that is never searched.
_RESERVED = re.compile(r"con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|index|log|node_modules")
# Decomposed, as macOS may store it, Hangul takes three times as many bytes, and a name may have 255.
_MOST_BYTES = 72


def safe_name(name: str) -> str:
    """Letter case and spacing are folded. Where more is lost, a short hash keeps `C` and `C#` apart."""
    folded = one_line(name).lower().replace(" ", "-")
    if not folded:
        raise WikimemError("A team or topic needs a name. Give one, or leave the option out.")
    kept = "".join(char if _is_safe(char) else "-" for char in folded)
    slug = re.sub("-+", "-", kept).encode()[:_MOST_BYTES].decode(errors="ignore").strip("-")
    if slug == folded and not _RESERVED.fullmatch(slug):
        return slug
    return f"{slug or 'topic'}-{digest(folded)[:4]}"


def name_keys(name: str) -> set[str]:
    """What a team or topic is called on disk: by wikimem, or by a person who made the file."""
    return {safe_name(name), name_key(name)}


def name_key(file_name: str) -> str:
    return one_line(file_name).lower().replace(" ", "-")


def team_of(path: str) -> str:
    """The key of a page's first folder; empty for a page at the root."""
    folder, slash, _ = path.partition("/")
    return name_key(folder) if slash else ""


def in_team(path: str, folder: str) -> bool:
    """`folder` has its slash. The pages of no team are those at the root."""
    return path.startswith(folder) if folder else "/" not in path


def _is_safe(char: str) -> bool:
    category = unicodedata.category(char)
    return category[0] in "LNM" or category == "So" or char in "-_+"
