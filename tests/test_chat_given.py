"""Memory for a caller who holds the conversation, or makes the model call: `earlier`, `recall` and `prepare`."""

import copy
import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage
from pydantic import BaseModel
from support import texts, write

from wikimem import WikimemError
from wikimem.agent.tokens import MESSAGE_OVERHEAD, count_tokens
from wikimem.agent.trimming import first_fitting, last_fitting

TOOLS = [{"type": "function", "function": {"name": "look_up", "description": "날씨를 찾습니다.", "parameters": {}}}]
REFUNDS = "Refunds over $500 need a lead's approval."


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def tool_step(name, results):
    calls = [{"id": f"{name}{n}", "function": {"name": "look_up", "arguments": "{}"}} for n in range(len(results))]
    answers = (said("tool", text, tool_call_id=call["id"]) for call, text in zip(calls, results, strict=True))
    return [said("assistant", None, tool_calls=calls), *answers]


def size(messages):
    extras = [{key: value for key, value in m.items() if key not in ("role", "content")} for m in messages]
    counted = [*(m["content"] for m in messages), *(json.dumps(e, ensure_ascii=False) for e in extras if e)]
    return sum(map(count_tokens, counted)) + MESSAGE_OVERHEAD * len(messages)


def test_recall_gives_numbered_passages_with_their_places_and_calls_no_model(with_model, server, root):
    write(root, "pay/a.md", f"# Money\n\n{REFUNDS}\n\n" + "Refunds are approved in the refund tool by leads. " * 20)
    recall = with_model.recall("who approves refunds?")
    assert f"(pay/a.md:3, Money) {REFUNDS}" in recall.text
    assert REFUNDS in texts(recall.citations)
    small = with_model.recall("who approves refunds?", 50)
    assert 0 < count_tokens(small.text) <= 50
    assert small.left_out
    assert (with_model.recall("who approves refunds?", teams="hr").text, server.requests) == ("", [])
    with pytest.raises(WikimemError, match="budget is 0"):
        with_model.recall("why?", 0)


def test_the_profile_is_always_sent_and_quoted_only_where_it_fits(with_model, server, memory):
    memory.remember("I am vegetarian.", personal=True, topic="profile")
    server.answer = "Try the lentils [1]."
    assert texts(with_model.ask("Suggest a restaurant dish").citations) == ["I am vegetarian."]
    assert "I am vegetarian." in memory.recall("When is the next deploy?").text
    assert not memory.ask("When is the next deploy?").found
    assert "vegetarian" in memory.ask("Am I vegetarian?").text
    assert "vegetarian" not in memory.as_user(None, channel="C1").recall("Am I vegetarian?").text


def test_a_named_card_is_loaded_and_quoted(memory):
    memory.remember("루타님이 보안 교육을 진행합니다.", "platform")
    memory.save_card("Ruta Kalnins", "platform", aliases=["Ruta", "루타"])
    answer = memory.ask("Who is Ruta?")
    assert "보안 교육" in answer.text
    assert (answer.tokens["cards"] > 0, answer.tokens["passages"]) == (True, 0)


def test_earlier_messages_serve_a_follow_up_and_are_not_stored(memory, root):
    write(root, "a.md", "Search is owned by Bo.\n\nBilling runs on Postgres.\n\nBilling is owned by Ana.\n")
    earlier = [said("user", [{"type": "text", "text": "What does billing run on?"}]), said("assistant", "Postgres.")]
    assert memory.ask("who owns it?", earlier=earlier).citations[0].text == "Billing is owned by Ana."
    assert (memory.threads(), memory.facts(personal=True)) == ([], [])
    with pytest.raises(WikimemError, match="Both `thread` and `earlier`"):
        memory.ask("why?", "t", earlier=[])


def test_our_model_gets_earlier_messages_trimmed_and_without_secrets(with_model, server):
    key = "ghp_" + "a1B2" * 9
    earlier = [said("developer", "Be brief. " * 500), said("assistant", "Hello!"), said("user", "old " * 900)]
    earlier += [said("user", f"My token is {key}"), *tool_step("a", ["sunny"]), said("assistant", "Sunny.", x=1)]
    answer = with_model.ask("and tomorrow?", budget=700, earlier=earlier)
    sent = server.requests[0]["messages"]
    assert [m["role"] for m in sent] == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert (key in str(sent), "x" in sent[-2], "Be brief." in sent[0]["content"]) == (False, False, True)
    assert size(sent) == sum(answer.tokens.values()) <= 700
    assert answer.left_out[1:] == ("The system message was clipped.", "1 of 2 earlier turns did not go in.")


TEXT = st.builds(str.__mul__, st.sampled_from(["why ", "배포는 ", "🚀"]), st.sampled_from([1, 5, 40, 900]))
TURN = st.tuples(TEXT, st.lists(st.lists(TEXT, min_size=1, max_size=2), max_size=12), TEXT)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(turns=st.lists(TURN, min_size=1, max_size=4), budget=st.integers(700, 3000), cut=st.integers(0, 3))
def test_prepared_messages_fit_and_keep_each_tool_call_with_its_results(memory, turns, budget, cut):
    messages = []
    for at, (question, steps, reply) in enumerate(turns):
        used = [message for n, results in enumerate(steps) for message in tool_step(f"{at}-{n}-", results)]
        messages += [said("user", question), *used, said("assistant", reply)]
    messages = [said("system", "Be kind."), *messages[cut if len(turns) > 1 else 0 : -1]]
    before = copy.deepcopy(messages)
    request = memory.prepare(messages, tools=TOOLS, budget=budget)
    sent = request.messages
    assert messages == before
    assert size(sent) + count_tokens(json.dumps(TOOLS, ensure_ascii=False)) == sum(request.tokens.values()) <= budget
    assert (sent[0]["content"][:8], sent[1]["role"]) == ("Be kind.", "user")
    calls = [call["id"] for message in sent for call in message.get("tool_calls", [])]
    assert calls == [message["tool_call_id"] for message in sent if message["role"] == "tool"]
    assert sent[-1].get("tool_call_id") == messages[-1].get("tool_call_id")
    assert bool(request.left_out) == ([m["content"] or None for m in sent[1:]] != [m["content"] for m in messages[1:]])


def test_schemas_take_their_room_from_the_turns_and_memory_is_never_an_instruction(memory):
    class Verdict(BaseModel):
        approver: str

    memory.remember(REFUNDS)
    reply = ChatCompletionMessage(role="assistant", content="It is fine.")
    messages = [*[said("user", "How is the weather?"), reply] * 30, said("user", "who approves refunds?")]
    plain = memory.prepare(messages, budget=600)
    request = memory.prepare(messages, tools=TOOLS, response_format=Verdict, budget=600)
    assert min(request.tokens["tools"], request.tokens["schema"]) > 0
    assert 0 < request.tokens["recent"] < plain.tokens["recent"]
    assert [m["role"] for m in request.messages if REFUNDS in m["content"]] == ["user"]
    with pytest.raises(WikimemError, match="too small"):
        memory.prepare(messages, tools=TOOLS * 20, budget=600)


@pytest.mark.parametrize(
    ("messages", "tools", "complaint"),
    [
        ("hello", None, "not a list"),
        ([], None, "None of the messages"),
        ([said("robot", "hi")], None, "Message 1 has no known role"),
        ([said("user", [{"type": "image_url", "image_url": {}}])], None, "type `image_url`"),
        ([said("user", 7)], None, "not text"),
        ([said("assistant", "", tool_calls="x")], None, "`tool_calls` of message 1"),
        ([said("user", "hi")], [{"at": datetime.now(UTC)}], "`tools` cannot be counted"),
    ],
)
def test_what_cannot_be_counted_is_refused_by_name(memory, messages, tools, complaint):
    with pytest.raises(WikimemError, match=complaint):
        memory.prepare(messages, tools=tools)


def test_a_limit_of_four_messages_keeps_three_rather_than_start_on_an_answer():
    history = ["system", "user: 통영", "reply", "user: 2박 3일", "reply", "user: 조용한 방", "reply"]
    kept = last_fitting(history, 4, len, pinned="system".__eq__, may_start=lambda m: m.startswith("user"))
    assert kept == ["system", "user: 조용한 방", "reply"]
    assert first_fitting(history, 4, len) == history[:4]
