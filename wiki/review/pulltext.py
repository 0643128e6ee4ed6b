"""A pull request's title and text: each fact with what it replaces and the words that it came from."""

import re
from collections.abc import Callable
from urllib.parse import quote

from ..facts import Source
from ..text import one_line, shorten
from .proposal import Proposal, ProposedFact

# A word joiner cannot be seen, and parts "@" from a name and "#" from a number. Unlike a code span, it still does so
# when a forge copies the text into the message of a squashed commit.
_ACTIVE = re.compile(r"(?i)@|[#!](?=\w)|gh(?=-\d)|:(?=//|[\w+-]+:)|www(?=\.)|\[(?=skip |ci skip|no ci|actions skip)")
_JOINER = "\u2060"
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MOST_CHARACTERS = 60_000  # GitHub takes 65,536
_ACTIONS = {
    "add": "New",
    "replace": "Replaces",
    "record": "For History: something newer is known",
    "confirm": "Said again",
    "retire": "Goes to History",
    "restore": "Current again",
    "move": "Moved",
    "reword": "Reworded",
    "remove": "Removed",
}
_HOW = (
    "**Merge** to approve. **Delete a fact's line** under Files to refuse that fact: the next `wikimem sync` restores "
    "what it replaced. **Close** to refuse all. From a terminal: `wikimem review show {}`."
)


def title_of(proposal: Proposal) -> str:
    return _inert(proposal.title).replace("<", "‹").replace(">", "›")


def body_of(proposal: Proposal, link: Callable[[ProposedFact], str]) -> str:
    body = ""
    for length, sources in ((1000, 4), (400, 2), (120, 1)):
        lines = [_HOW.format(proposal.id)]
        if proposal.clashes:
            lines += ["", "### Clashes", "", *(f"- {_text(clash, 2 * length)}" for clash in proposal.clashes), ""]
            lines += [f"Refuse this side, or let it win with `wikimem review approve {proposal.id} --override`."]
        for path in proposal.pages:
            lines += ["", f"### {_text(path, length)}", ""]
            rows = [_row(fact, link(fact), length, sources) for fact in proposal.facts if fact.path == path]
            lines += ["| Change | Old | New | Said by |", "|---|---|---|---|", *rows] if rows else ["No fact changes."]
        if len(body := "\n".join(lines) + "\n") <= _MOST_CHARACTERS:
            break
    return body[:_MOST_CHARACTERS]


def _row(fact: ProposedFact, link: str, length: int, most: int) -> str:
    text = _text(fact.text, length)
    old = " / ".join(_text(old.path if fact.action == "move" else old.text, length) for old in fact.old)
    old, new = (text, "") if fact.action in ("retire", "remove") else (old, text)
    said = [_said(source, length) for source in fact.sources[:most]]
    said += [f"and {len(fact.sources) - most} more"] * (len(fact.sources) > most)
    change = f"{'**Clash.** ' * bool(fact.clash)}{_ACTIONS[fact.action]} [`{fact.id}`]({link})"
    return f"| {change} | {old} | {new} | {' · '.join(said)} |"


def _said(source: Source, length: int) -> str:
    origin = _text(source.origin or "source", 100)
    if re.match(r"https?://", source.message):
        place = f"[{origin}]({quote(source.message, safe=':/?&=%#+,;')})"
    else:
        place = f"{origin}, message {_text(source.message, 40)}"
    speaker = f"**{_text(source.speaker, 100)}**" if source.speaker else ""
    parts = [speaker, str(source.time.date()) if source.time else "", place]
    return f"{', '.join(filter(None, parts))}: “{_text(source.quote, length)}”"


def _text(text: str, length: int) -> str:
    text = _inert(shorten(text, length))
    return re.sub(r"[<>&\\`*_\[\]|~$]", lambda found: _ENTITIES.get(found[0], "\\" + found[0]), text)


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0] + _JOINER, one_line(text))
