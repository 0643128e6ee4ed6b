"""A caller's filters, checked and made into a scope."""

from collections.abc import Collection
from datetime import date, datetime

from ..indexer.query import Scope
from ..wiki.errors import WikimemError

Names = Collection[str] | None
Day = date | str | None


def scope_of(
    teams: Names, folders: Names = None, tags: Names = None, since: Day = None, until: Day = None, as_of: Day = None
) -> Scope:
    first, last = day_of(since), day_of(until)
    if first and last and first > last:
        raise WikimemError(f"The period starts on {first}, after it ends on {last}. Swap the two dates.")
    return Scope(listed(teams), listed(folders), listed(tags), first, last, day_of(as_of))


def day_of(given: Day) -> date | None:
    try:
        moment = datetime.fromisoformat(given.strip()) if isinstance(given, str) else given
    except ValueError:
        raise WikimemError(f"`{given}` is not a date. Write it as year-month-day, such as 2026-04-02.") from None
    return moment.date() if isinstance(moment, datetime) else moment


def listed(names: Names) -> Names:
    return [names] if isinstance(names, str) else names
