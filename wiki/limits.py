"""How large and how deep input may be. Each limit is far above real use; docs/limits.md lists them."""

from .errors import WikimemError

MEGABYTE = 1_000_000

# Bytes.
PAGE_FILE = 50 * MEGABYTE  # with the pictures that some editors embed
INPUT_FILE = 500 * MEGABYTE
ARCHIVE_TEXT = 4000 * MEGABYTE
ARCHIVE_EXPANSION = 200  # times the archive's size,
ARCHIVE_ANY_EXPANSION = 20 * MEGABYTE  # once its text is larger than this

# Characters.
PAGE_TEXT = 10_000_000  # without those pictures
MESSAGE = 1_000_000
FRONT_MATTER = 1_000_000  # as written, and with its aliases expanded
HEADING = 10_000

# Levels.
FOLDER_DEPTH = 100
MARKDOWN_DEPTH = 100  # a quote takes one, and a list two
YAML_DEPTH = 100
JSON_DEPTH = 500

# Lines of a quote, after which one that lacks its ">" ends it.
LAZY_QUOTE = 100


def check_size(size: int, name: str, limit: int = INPUT_FILE) -> None:
    if size > limit:
        raise WikimemError(f"{name} is too large: the limit is {limit // MEGABYTE} MB. Split it, or export less.")


def check_length(text: str, name: str, limit: int = MESSAGE) -> None:
    if len(text) > limit:
        raise WikimemError(
            f"{name} is too long: it has {len(text):,} characters, and the limit is {limit:,}. Split it."
        )
