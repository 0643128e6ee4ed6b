"""What a page says about itself: its other names, its tags and its date."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from ..wiki.inline import CODE_SPAN, plain
from ..wiki.names import name_key
from ..wiki.page import Page
from ..wiki.showing import shown_blocks
from ..wiki.text import first_date

_NAME_KEYS = ("aliases", "alias", "keywords", "tags", "tag", "description", "subtitle", "summary")
_DATE_KEYS = ("date", "updated", "timestamp", "modified", "created")
_INLINE_TAG = re.compile(rf"{CODE_SPAN}|(?<!\S)#(?!\d+\b)([\w/-]+)")


@dataclass(frozen=True)
class Metadata:
    names: str = ""  # searched as keywords
    tags: tuple[str, ...] = ()
    day: date | None = None


def metadata(page: Page) -> Metadata:
    declared = {key.lower(): value for key, value in page.front_matter.items()}
    listed = re.split(r",|\s(?=#)", f"{declared.get('tags', '')},{declared.get('tag', '')}")
    texts = (plain(block.text) for block in shown_blocks(page) if block.kind == "paragraph" and "#" in block.text)
    inline = (tag for text in texts for tag in _INLINE_TAG.findall(text))
    places = [*(declared.get(key, "") for key in _DATE_KEYS), PurePosixPath(page.path).stem, page.title]
    return Metadata(
        " ".join(declared.get(key, "") for key in _NAME_KEYS),
        tuple(sorted({*map(tag_key, [*listed, *inline])} - {""})),
        first_date(*places, unseparated=True),
    )


def tag_key(tag: str) -> str:
    return name_key(tag.strip().removeprefix("#"))
