"""Whatever two sides do to the facts of a page, they merge."""

from datetime import date

from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from wikis import said

from wikimem.wiki.draft import Draft
from wikimem.wiki.edition import Edition
from wikimem.wiki.forgotten import Markers
from wikimem.wiki.review.combining import combine, withdraw
from wikimem.wiki.upkeep.checking_facts import check_facts

PATHS = ("ops/a.md", "ops/b.md")
steps = st.lists(
    st.tuples(st.sampled_from(["add", "replace", "confirm", "retire", "type"]), st.integers(0, 5)), max_size=5
)


def facts(files):
    return {entry.fact.id: entry.fact for entry in Edition(files).entries()}


def worked(files, who, todo):
    for count, (verb, n) in enumerate(todo):
        draft, text, path = Draft(facts(files).values(), "chat"), f"Said by {who} {count}.", PATHS[n % 2]
        current = [fact for fact in draft.facts.values() if not fact.outdated]
        old = current[n % len(current)] if current else None
        if verb == "type" and files[path]:
            files = files | {path: files[path].replace(b"\n\n", f"\n\n{text}\n\n".encode(), 1)}
        elif verb == "confirm" and old:
            draft.confirm(old.id, said(text, text))
        elif verb == "retire" and old:
            draft.retire(old.id, on=date(2026, 3, 3))
        elif (new := draft.add(text, said(text, text), path)) and verb == "replace" and old:
            draft.retire(old.id, by=new.id)
        files = files | {path: rewrite(files[path]) for path, rewrite in draft.rewrites().items()}
    return files


def flaws(files):
    return [each.message for each in check_facts(Edition(files).pages(), Markers()) if each.kind != "conflict"]


@settings(max_examples=100, phases=[Phase.generate])  # shrinking takes minutes
@given(steps, steps, steps, st.booleans())
def test_nothing_is_lost_or_doubled(first, ours, theirs, theirs_win):
    common = worked(dict.fromkeys(PATHS), "all", first)
    ours, theirs = worked(common, "us", ours), worked(common, "them", theirs)
    merged, clashes = combine(common, ours, theirs, theirs_win=theirs_win)
    assert all(clash.is_marked for clash in clashes) and flaws(merged) == []
    result = facts(merged)
    for side in (ours, theirs):
        for fact in facts(side).values():
            assert set(fact.sources) <= set(result[fact.id].sources) and result[fact.id].outdated >= fact.outdated
        for path in PATHS:
            typed = [line for line in (side[path] or b"").split(b"\n") if line.startswith(b"Said")]
            assert all(merged[path].split(b"\n").count(line) == 1 for line in typed)
    assert facts(combine(common, merged, theirs)[0]) == result


@given(steps, steps)
def test_refusing_every_fact_leaves_the_pages_as_they_were(first, proposed):
    common = worked(dict.fromkeys(PATHS), "all", first)
    proposed = worked(common, "us", [step for step in proposed if step[0] != "type"])
    assert withdraw(common, proposed, list(facts(proposed))) == common
