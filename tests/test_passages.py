import re

import pytest

from wikimem.indexer.embedder import shared_embedder
from wikimem.indexer.passages import cut
from wikimem.indexer.terms import index_terms, query_terms
from wikimem.wiki.page import Page
from wikimem.wiki.settings import Settings

PAGE = """\
---
title: Leave
keywords: holiday
---
Ask in [the people
channel]({% page "/x/" %}) **first**.

## Kinds
You can take:

- Annual leave
- Sick leave

| Kind | Days |
|---|---|
| Annual | 25 |

```sh
# not a heading
```

## Closed on Fridays
## History
The policy dates from 2019.[^1]

[^1]: A footnote.
"""


@pytest.fixture
def embedder(tmp_path):
    return shared_embedder(Settings().embedder, tmp_path)


def test_passages_follow_the_structure_and_know_their_lines(embedder):
    assert [(p.text, p.first_line, p.last_line, p.headings[-1]) for p in cut(Page("a.md", PAGE), embedder)] == [
        ("Ask in the people channel first.", 5, 6, "Leave"),
        ("You can take:\n- Annual leave\n- Sick leave\nKind | Days\nAnnual | 25", 9, 16, "Kinds"),
        ("# not a heading", 19, 19, "Kinds"),
        ("Closed on Fridays", 22, 22, "Closed on Fridays"),
        ("The policy dates from 2019.", 24, 24, "History"),
    ]


@pytest.mark.parametrize(
    "line", ["Sentence w{} ends here.", "문장 w{} 여기서 끝납니다.", "w{} and no full stop", "w{}"]
)
def test_a_long_paragraph_is_cut_to_fit_with_no_word_lost(embedder, line):
    lines = ["# " + "A very long title " * 40, *(line.format(n) for n in range(3, 400))]
    passages = cut(Page("a.md", "\n".join([lines[0], "", *lines[1:]])), embedder)
    assert " ".join(passage.text for passage in passages) == " ".join(lines[1:])
    for passage in passages:
        assert embedder.count(passage.embedded) <= embedder.capacity == 126
        assert all(passage.first_line <= int(n) <= passage.last_line for n in re.findall(r"w(\d+)", passage.text))


def test_text_with_no_spaces_is_cut_too(embedder):
    passages = cut(Page("a.md", "가나다라" * 500), embedder)
    assert "".join(passage.text for passage in passages) == "가나다라" * 500
    assert max(embedder.count(passage.embedded) for passage in passages) <= embedder.capacity


@pytest.mark.parametrize("query", ["배포", "서버", "API", "배포는 언제", "deploying"])
def test_keywords_alone_match_across_particles_compounds_and_endings(query):
    assert set(query_terms(query)) <= set(index_terms("결제서버를 금요일에 API를 배포했다. It deploys."))
    assert not set(query_terms(query)) & set(index_terms("점심은 국밥입니다. Lunch is at noon."))
