import json
import random
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from chat_server import Reply
from hypothesis import given
from hypothesis import strategies as st
from support import chat_file, write

from wikimem import Hit, WikimemError, WikiMemory
from wikimem.agent.chat.context import Budget
from wikimem.agent.chat.history import History
from wikimem.agent.chat.packing import Found, recalled
from wikimem.agent.chat.threads import Thread, Turn
from wikimem.agent.tokens import MESSAGE_OVERHEAD, clip, count_tokens, request_tokens, split

WORDS = ["deploy ", "배포는 ", "🚀", "12", "\n", "Supercalifragilistic", "</wiki>", " ", "日本"]
TEXT = st.builds(lambda words, times: "".join(words) * times, st.lists(st.sampled_from(WORDS)), st.integers(1, 40))


def size(request):
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    messages = sum(count_tokens(message["content"]) + MESSAGE_OVERHEAD for message in request["messages"])
    return messages + (count_tokens(json.dumps(schema, separators=(",", ":"))) if schema else 0)


@given(TEXT, st.integers(4, 60))
def test_clipping_and_splitting_fit(text, tokens):
    assert count_tokens(clip(text, tokens)) <= tokens
    assert "".join(split(text, tokens)) == text
    assert all(count_tokens(part) <= tokens for part in split(text, tokens))


def lumpy(text):
    """A tokenizer at its least additive: a join can cost far more than its sides."""
    return len(text) // 3 + 9 * text.count(">\n<") + 7 * bool(re.search(r">\n[^<\[]", text))


HITS = st.lists(TEXT.map(lambda text: Hit("a.md", text, 1, 1, 1.0, (text,))), max_size=4)
HISTORIES = st.sampled_from(
    [History(), History(tokens=300), History("buffer"), History("window", 2), History("tokens", tokens=90)]
)
THREADS = st.builds(
    lambda summary, turns: Thread(summary, tuple(Turn(*turn, datetime.now(UTC)) for turn in turns), len(turns)),
    TEXT,
    st.lists(st.tuples(TEXT, TEXT), max_size=5),
)
COUNTS = st.sampled_from([count_tokens, lumpy])


@given(st.builds(Found, HITS, HITS, HITS), THREADS, TEXT, TEXT, st.integers(250, 2000), HISTORIES, COUNTS)
def test_any_context_fits_and_its_parts_add_up(found, thread, question, system, budget, history, count):
    context = Budget(budget, count, history).to_answer(question, found, thread, system)
    assert request_tokens(context.messages, count) == sum(context.tokens.values()) <= budget
    assert [message.role for message in context.messages[1:]] == ["user", "assistant"] * len(context.recent) + ["user"]
    assert (context.question != question) == ("The question was clipped." in context.left_out)
    assert context.messages[-1].content.count("</wiki>") <= 1 + question.count("</wiki>")
    if history.tokens and count is count_tokens:
        assert context.tokens["summary"] + context.tokens["recent"] <= history.tokens


@given(st.builds(Found, HITS, HITS, HITS), st.integers(1, 900), COUNTS)
def test_any_recall_fits(found, budget, count):
    recall = recalled(found, budget, count)
    assert count(recall.text) == sum(recall.tokens.values()) <= budget
    assert all(f"[{number}] (a.md:1" in recall.text for number in range(1, len(recall.citations) + 1))


def hits(path, number, **fields):
    return [Hit(path, f"Line {n} of {path} says a thing or two.", n, n, 1.0, **fields) for n in range(number)]


def test_the_profile_and_cards_keep_to_their_shares_and_can_be_cited():
    found = Found(hits("a.md", 30), hits("profile.md", 30, personal=True), hits("card.md", 30))
    context = Budget(1000).to_answer("why?", found, Thread())
    assert 0 < context.tokens["profile"] <= 200
    assert 0 < context.tokens["cards"] <= 250 < context.tokens["passages"]
    assert found.profile[0] in context.numbered
    assert found.profile[-1] not in context.numbered
    for number, hit in enumerate(context.numbered, 1):
        assert f"[{number}] () {hit.text}" in context.messages[-1].content
    assert [sentence.partition("30 ")[2] for sentence in context.left_out] == [
        "facts of the profile did not fit.",
        "facts on entity cards did not fit.",
        "passages did not fit.",
    ]


def test_a_passage_that_is_in_the_profile_or_on_a_card_is_sent_once_and_keeps_its_fit():
    own, named, other = hits("a.md", 3, fit=0.9)
    found = Found([own, named, other], [replace(own, fit=0.0)], [replace(named, fit=0.2)])
    context = Budget(1000).to_answer("why?", found, Thread())
    assert [context.messages[-1].content.count(hit.text) for hit in found.passages] == [1, 1, 1]
    assert (context.passages, context.left_out) == ([own, named, other], ())


def test_what_the_other_parts_leave_goes_to_recent_turns(memory):
    for turn in range(40):
        answer = memory.ask(f"what about item {turn}?", thread="t", budget=800)
    assert 800 - 40 < sum(answer.tokens.values()) <= answer.budget == 800
    assert answer.tokens["recent"] > 500


def test_every_request_of_a_long_korean_chat_fits_though_the_summariser_only_lengthens(with_model, server, root):
    write(root, "wikimem.toml", "budget = 1500\n")
    write(root, "a.md", "배포는 매주 목요일 오후에 진행하고 담당자가 공지합니다.\n\n" * 30)
    server.summary = lambda request: {"summary": request["messages"][1]["content"] * 2}
    server.answer, dice = "알겠습니다. 배포는 목요일입니다 [1].", random.Random(0)
    with with_model.chat() as chat:
        for turn in range(200):
            chat.say(f"{turn}번째 배포 이야기입니다. " + "내용이 길어요. " * (700 if turn == 77 else dice.randrange(6)))
    assert max(map(size, server.requests)) <= 1500
    assert len(server.sent("answer")) == 200
    assert 10 < len(server.sent("summary")) < 100
    assert "[…]" in server.sent("answer")[77]
    assert "<summary>" in server.sent("answer")[78]
    assert all(f"{turn}번째" in "".join(server.sent("distil")) for turn in range(200))


def test_an_oversize_message_is_distilled_in_parts_with_no_word_lost(with_model, server, tmp_path):
    with_model.ingest(chat_file(tmp_path, "Ana: " + " ".join(f"w{n}" for n in range(3000))))
    assert max(map(size, server.requests)) <= 3000
    assert set("".join(server.sent("distil")).split()) >= {f"w{n}" for n in range(3000)}


def test_after_a_restart_the_summariser_gets_the_old_summary_and_the_new_turns_only(server, root):
    def talk(turns):
        with WikiMemory.init(root, model="m") as memory:
            for turn in turns:
                memory.ask(f"what about item-{turn}-x?", thread="t", budget=600)

    server.summary = {"summary": "OLD SUMMARY"}
    talk(range(20))
    summarised = {turn for turn in range(20) if f"item-{turn}-x" in "".join(server.sent("summary"))}
    server.requests.clear()
    talk(range(20, 40))
    first = server.sent("summary")[0]
    assert "OLD SUMMARY" in first
    assert min(turn for turn in range(40) if f"item-{turn}-x" in first) == max(summarised) + 1


def test_a_failed_summary_leaves_the_old_one_and_the_answer(with_model, server):
    server.summary = {"summary": "OLD SUMMARY"}
    for turn in range(24):
        server.summary = Reply("Quota exhausted") if turn > 12 else server.summary
        assert with_model.ask(f"what about item {turn}?", thread="t", budget=600).text == "Fine."
    assert "OLD SUMMARY" in server.sent("answer")[-1]


def test_only_a_budget_too_small_for_the_instructions_is_an_error(memory):
    with pytest.raises(WikimemError, match=r"Raise it to (\d+)") as raised:
        memory.ask("why?", budget=20)
    least = int(str(raised.value).split()[-3])
    assert sum(memory.ask("why " * 5000, budget=least).tokens.values()) <= least


def test_a_summary_that_overruns_loses_its_chatter_and_not_its_latest_change(with_model, server):
    server.summary = {"summary": " ".join(f"They chatted about topic-{n}." for n in range(60)) + " The budget is $900."}
    for turn in range(12):
        with_model.ask(f"what about item {turn}?", thread="t", budget=600)
    assert "$900" in server.sent("answer")[-1]
