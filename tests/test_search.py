from datetime import UTC, date, datetime

import numpy as np
import pytest
from support import chat_file, texts, write

from wikimem import WikimemError
from wikimem.agent.chat.intent import followed_up
from wikimem.agent.chat.threads import Turn
from wikimem.indexer import words
from wikimem.indexer.fit import doubt


def paths(hits):
    return sorted({hit.path for hit in hits})


@pytest.fixture
def filed(memory, root):
    write(root, "crowd/a.md", "".join(f"Refund rule number {n}.\n\n" for n in range(220)))
    write(root, "Ops/Run Books/a.md", "---\ntags: [On-Call, project/atlas]\ndate: 2026-03-01\n---\nPagers ring.\n")
    write(root, "Ops/Run Books 2/2026년 4월 2일 회의.md", "Lunch is at noon. #점심 `#code` #12\n")
    write(root, "b.md", "---\ntags:\n  - '#project'\ndate: someday\n---\nTea is at four.\n")
    return memory


def test_filters_apply_before_the_top_is_taken(filed):
    pagers, lunch = "Ops/Run Books/a.md", "Ops/Run Books 2/2026년 4월 2일 회의.md"
    for filters, expected in [
        ({"folders": "ops/run books/"}, [pagers]),
        ({"folders": ["./Ops"]}, [lunch, pagers]),
        ({"folders": ["Op"]}, []),
        ({"tags": ["#on-call"]}, [pagers]),
        ({"tags": "project"}, [pagers, "b.md"]),
        ({"tags": ["점심", "code", "12"]}, [lunch]),
        ({"tags": ["code", "12", ""]}, []),
        ({"since": "2026-04-02"}, [lunch]),
        ({"until": date(2026, 3, 1)}, [pagers]),
        ({"since": datetime(2026, 3, 1, 23, tzinfo=UTC), "until": "2026-04-01"}, [pagers]),
        ({"teams": ["ops"], "tags": ["project"]}, [pagers]),
    ]:
        assert paths(filed.search("refund rule", limit=2, **filters)) == expected, filters
    assert not filed.ask("What is refund rule number 7?", folders=["Ops"]).found


def test_a_fact_is_dated_by_when_it_was_said(memory, tmp_path):
    memory.ingest(chat_file(tmp_path, "Ana: Refunds over $500 need a lead's approval.", day=2))
    memory.ingest(chat_file(tmp_path, "Bo: Production deploys go out on Thursdays.", day=9))
    assert [hit.speaker for hit in memory.search("refunds", since="2026-03-03")] == ["Bo"]


@pytest.mark.parametrize(
    ("filters", "cause"),
    [({"since": "4/2"}, "year-month-day"), ({"since": "2026-02-02", "until": "2026-01-01"}, "Swap")],
)
def test_a_bad_period_is_named(memory, filters, cause):
    with pytest.raises(WikimemError, match=cause):
        memory.search("tea", **filters)


def test_a_page_is_found_by_its_aliases(memory, root):
    write(root, "a.md", "---\naliases: [Zorblax]\n---\nIt restarts each night.\n")
    write(root, "b.md", "Zebras and aliens are not allowed.\n")
    assert memory.search("zorblax")[0].path == "a.md"


def test_a_reply_is_found_by_the_question_that_it_answers(memory, root):
    write(root, "a.md", "Ana: Where did you take the dog this summer?\n\nBo: Lisbon, and we loved it.\n")
    write(root, "b.md", "Bo: Summer is too hot for me.\n")
    assert texts(memory.search("Where did Bo take the dog in summer?"))[1] == "Bo: Lisbon, and we loved it."


def test_a_fact_gains_nothing_from_the_fact_beside_it(memory):
    for text in ("Lunch is at noon.", "The VPN gateway is in Frankfurt.", "Plants are watered weekly."):
        memory.remember(text, topic="misc")
    fits = {hit.text: hit.fit for hit in memory.search("VPN gateway Frankfurt")}
    assert fits["Lunch is at noon."] < 0.3 < fits["The VPN gateway is in Frankfurt."]


@pytest.mark.parametrize("dimension", [384, 100])
def test_word_matches_equal_the_plain_calculation(dimension):
    chance = np.random.default_rng(0)
    question = chance.normal(size=(4, dimension)).astype(np.float32)
    passages = [chance.normal(size=(rows, dimension)) for rows in (1, 300, 7)] + [question]
    lengths = np.linalg.norm(question, axis=1)
    plain = [(question @ np.sign(rows).T).max(axis=1).sum() / lengths.sum() / dimension**0.5 / 0.8 for rows in passages]
    matches = words.matches(question, [words.packed(rows) for rows in passages])
    assert matches == pytest.approx(plain, abs=1e-4)
    assert matches[-1] == pytest.approx(1, abs=0.05)


def test_unknown_words_count_against_a_match_only_in_a_large_wiki():
    assert doubt(unknown=0.9, passages=30) == 0
    assert 0 < doubt(unknown=0, passages=6000) < doubt(unknown=0.5, passages=6000)


def test_the_reranker_reads_what_the_first_ranking_cannot(memory, root):
    write(root, "a.md", "The office is open to dogs, and it is open about how long that took.\n")
    write(root, "b.md", "Staff can get into the building from 7am until 9pm.\n")
    question = "How long is the office open?"
    plain, reranked = memory.search(question), memory.search(question, rerank=True)
    gaps = [{hit.path: hit.score for hit in hits} for hits in (plain, reranked)]
    assert gaps[1]["b.md"] - gaps[1]["a.md"] != pytest.approx(gaps[0]["b.md"] - gaps[0]["a.md"], abs=0.01)
    assert memory.search(question, limit=1, rerank=True) == reranked[:1]


def test_korean_that_the_model_cannot_read_does_not_match_all_such_korean(memory):
    memory.remember("복합기가 또 말썽이라 속이 터지네 정말")
    assert not memory.ask("그 건은 몇 초 지나면 끊겨요?").found


@pytest.mark.parametrize(
    ("earlier", "question", "context"),
    [
        (["When is support open?"], "and on weekends?", "When is support open?"),
        (["정산은 언제 해요?"], "그건 누가 담당해요?", "정산은 언제 해요?"),
        (["고객센터는 몇 시까지 해요?"], "주말에는?", "고객센터는 몇 시까지 해요?"),
        (["Is the API frozen?", "thanks"], "Why?", "Is the API frozen?"),
        (["Tea time?", "What is Atlas?", "who owns it?"], "and before that?", "What is Atlas? who owns it?"),
        (["What is Atlas?"], "Is it true that refunds over $500 need approval?", ""),
        (["What is Atlas?"], "Is there a gym?", ""),
        (["What is Atlas?"], "배포는 언제 해요?", ""),
    ],
)
def test_a_follow_up_reaches_back_to_its_subject(earlier, question, context):
    assert followed_up(question, [Turn(said, "", datetime.now(UTC)) for said in earlier]) == context


@pytest.mark.parametrize(
    ("first", "follow_up", "expected"),
    [
        ("When is the help desk open on weekdays?", "and on weekends?", "10 to 2"),
        ("정산은 언제 해요?", "그건 누가 담당해요?", "지우"),
        ("배포는 언제 해요?", "그건 누가 담당해요?", "민준"),
    ],
)
def test_a_follow_up_is_answered_about_its_subject(memory, first, follow_up, expected):
    for fact in (
        "The help desk is open 9 to 6 on weekdays.",
        "On weekends the help desk answers from 10 to 2.",
        "The gym is closed on weekends.",
        "정산은 매월 5일에 합니다.",
        "정산 담당자는 지우입니다.",
        "배포는 목요일에 합니다.",
        "배포 담당자는 민준입니다.",
    ):
        memory.remember(fact, topic="misc")
    memory.ask(first, thread="t")
    assert expected in memory.ask(follow_up, thread="t").citations[0].text
