"""Look a wiki over for what a person should mend. It reads the working files, and writes nothing."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from ..errors import WikimemError
from ..facts import last_said
from ..history import last_changed
from ..links import Targets
from ..names import name_key
from ..page import Page
from ..store import Wiki
from ..text import decode
from .checking_facts import check_facts
from .checking_links import check_links
from .findings import Finding

STALE_DAYS = 365
_SHORTEST_COPY = 200  # characters; stubs and templates are alike on purpose


def check(wiki: Wiki, stale_days: int = STALE_DAYS, today: date | None = None) -> list[Finding]:
    """In the order of path and line. With `stale_days` 0, no page is stale."""
    if stale_days < 0:
        raise WikimemError(f"A page cannot be stale after {stale_days} days. Give a number of days, or 0 for never.")
    listing, pages = wiki.listing(), []
    findings = [Finding(path, 1, "warning", "unreadable", reason) for path, reason in listing.skipped.items()]
    for path in sorted(listing.stamps):
        try:
            pages.append(Page(path, decode(wiki.read(path), path)))
        except WikimemError as error:
            findings.append(Finding(path, 1, "error", "unreadable", str(error)))
    findings += [finding for page in pages for finding in _damage(page)]
    findings += _copies(pages)
    findings += check_facts(pages, wiki.markers())
    findings += check_links(pages, Targets(wiki.root, wiki.repository.prefix))
    if stale_days:
        findings += _stale(wiki, pages, stale_days, today or datetime.now().astimezone().date())
    return sorted(set(findings))


def _damage(page: Page) -> Iterator[Finding]:
    if page.problem:
        found = re.match(r"line (\d+): (.*)", page.problem)
        line, problem = (int(found[1]), found[2]) if found else (1, page.problem)
        yield Finding(page.path, line, "error", "front-matter", f"{problem[0].upper()}{problem[1:]}.")
    in_code = {n for block in page.blocks if block.kind == "code" for n in range(block.first, block.last + 1)}
    opened = 0
    for number, text in enumerate(page.lines, 1):
        if text.startswith("<<<<<<< ") and number not in in_code:
            opened = number
        elif opened and text.startswith(">>>>>>> "):
            message = "A git merge was left unresolved. Keep the right lines, and delete git's three markers."
            yield Finding(page.path, opened, "error", "merge-conflict", message)
            opened = 0


def _copies(pages: Sequence[Page]) -> Iterator[Finding]:
    names: dict[str, str] = {}
    bodies: dict[str, str] = {}
    for page in pages:
        body = "\n".join(block.text for block in page.blocks if block.kind != "heading")
        if (first := names.setdefault(name_key(page.path), page.path)) != page.path:
            message = f"Its name differs from {first} only in case, spacing or Unicode form. Merge or rename them."
            yield Finding(page.path, 1, "warning", "duplicate", message)
        elif len(body) >= _SHORTEST_COPY and (first := bodies.setdefault(body, page.path)) != page.path:
            yield Finding(page.path, 1, "warning", "duplicate", f"It says the same as {first}. Delete one.")


def _stale(wiki: Wiki, pages: Sequence[Page], days: int, today: date) -> Iterator[Finding]:
    """Never by a file's own times, which a clone or a checkout resets."""
    committed, edited = last_changed(wiki.repository), wiki.repository.unsettled()
    for page in pages:
        said = [last_said(entry.fact.sources) for entry in page.entries if not entry.fact.outdated]
        dates = [source.time.date() for source in said if source and source.time]
        # A topic is as old as what was said, however lately that was ingested.
        if page.is_topic and dates and len(dates) == len(said):
            last, what = max(dates), "Its newest fact was said"
        elif page.path in committed and page.path not in edited:
            last, what = max([committed[page.path], *dates]), "It was last changed"
        else:
            continue
        if (today - last).days > days:
            yield Finding(page.path, 1, "warning", "stale", f"{what} on {last}. See whether it still holds.")
