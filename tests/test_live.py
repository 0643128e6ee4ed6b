"""Against a real server: `OPENAI_BASE_URL=… WIKIMEM_MODEL=… make test-live`."""

import os

import pytest
from support import chat_file, write

from wikimem import WikiMemory

pytestmark = [pytest.mark.live, pytest.mark.timeout(1800)]


@pytest.fixture
def live(root):
    if not os.environ.get("WIKIMEM_MODEL"):
        pytest.fail("Set WIKIMEM_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY.")
    with WikiMemory.init(root) as memory:
        yield memory


def test_it_answers_from_the_wiki_as_a_stream(live, root):
    write(root, "office.md", "# Office\n\nThe spare key is kept in the turquoise box.\n\nLunch is at noon.\n")
    pieces = []
    answer = live.ask("Where is the spare key kept?", on_text=pieces.append)
    assert "turquoise" in answer.text.lower()
    assert (answer.found, answer.citations[0].first_line) == (True, 3)
    assert len(pieces) > 1


def test_its_edits_are_applied_or_refused(live, tmp_path):
    said = "We decided that production deploys go out on Thursdays."
    report = live.ingest(chat_file(tmp_path, f"Ana: {said}"), team="ops")
    assert report.added or report.refused
    assert all(source.quote == said for fact in live.facts() for source in fact.sources)
    assert live.status().pending == ()


def test_it_keeps_a_rolling_summary(live):
    places = ["Kyoto", "Osaka", "Nara", "Kobe", "Sendai", "Sapporo"]
    answers = [live.ask(f"Is {place} a city in Japan, yes or no?", thread="t", budget=500) for place in places]
    assert answers[-1].tokens["summary"] > 0
