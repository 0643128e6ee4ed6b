"""A team's own rules for what a chat model keeps and never keeps."""

from ...wiki.page import Page
from ...wiki.store import Wiki
from ...wiki.text import decode

FILE_NAME = "wikimem-policy.md"


def policy_for(wiki: Wiki, folder: str) -> str:
    """The wiki's rules, then the team's."""
    paths = [path for path in dict.fromkeys([FILE_NAME, folder + FILE_NAME]) if _is_plain_file(wiki, path)]
    return "\n".join(rule for path in paths for rule in _rules(Page(path, decode(wiki.read(path), path))))


def _is_plain_file(wiki: Wiki, path: str) -> bool:
    """A link in a cloned wiki could send any file on this machine to the model."""
    return (wiki.root / path).is_file() and (wiki.root / path).resolve() == wiki.root / path


def _rules(page: Page) -> list[str]:
    """Only what a person wrote there: a fact from a chat never becomes an instruction."""
    facts = {block.first for block in (*(entry.block for entry in page.entries), *page.related_blocks())}
    return ["- " * block.opens_item + block.text for block in page.current_blocks() if block.first not in facts]
