"""Give a card a page, or change its kind and aliases."""

from collections.abc import Collection

from ...wiki.cards import Identity, as_card, identity_of, kind_named
from ...wiki.draft import commit_message
from ...wiki.errors import WikimemError
from ...wiki.names import team_of
from ...wiki.references import Reference
from ...wiki.repository import each_alone
from ...wiki.store import Wiki
from ...wiki.text import one_line
from ...wiki.upkeep.commands import Repair
from ..reader import Reader
from .gathering import Gathering, gathered


def save_card(
    reader: Reader, name: str, team: str | None, kind: str | None, aliases: Collection[str], *, personal: bool
) -> Repair:
    name, aliases = one_line(name), [one_line(alias) for alias in aliases]
    if any("," in alias or not alias for alias in aliases):
        raise WikimemError("An alias is empty or holds a comma. Give each one by itself.")
    known = gathered(reader, reader.workspace(personal))[0]

    def save(wiki: Wiki) -> Repair:
        with wiki.locked():
            folder = wiki.team_folder(team)
            same = (each for each in known.roster.called(name) if each.title.lower() == name.lower())
            old = next((each for each in same if each.team == team_of(folder)), Identity(name, "person", ""))
            path = old.path or wiki.topic_path(folder, name)
            wiki.require_not_ignored(path)
            old = (identity_of(page) if (page := wiki.page(path)) else None) or old
            every_alias = tuple(dict.fromkeys([*old.aliases, *aliases]))
            new = Identity(old.title, kind_named(kind or old.kind), team_of(path), every_alias, path)
            related = _pages_of(wiki, new, known)
            revise = each_alone({path: lambda data: as_card(path, data, new, related)})
            subject = f"Save the card {path}"
            if (now := wiki.repository.working_files([path])) == revise(now):
                return Repair(f"The card {path} is like that already.", "", ())
            commit, pages = wiki.commit([path], revise, commit_message(subject, [], "card"), reader.user)
            return Repair(subject, commit, tuple(pages))

    return reader.repair(personal, save)


def _pages_of(wiki: Wiki, identity: Identity, known: Gathering) -> list[Reference]:
    """Only those of its own team, whose readers are the card's."""
    others = [each for each in known.written if each.path != identity.path]
    facts = [hit for hit in known.facts if team_of(hit.path) == identity.team]
    card = Gathering(facts, [*others, identity], personal=False).card(identity, frozenset())
    paths = {hit.path for hit in (card.facts if card else ())}
    return [Reference(page.path, title=page.title) for page in map(wiki.page, sorted(paths)) if page]
