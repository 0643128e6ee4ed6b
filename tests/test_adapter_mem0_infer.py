"""What Memory does that Mem0 does not: distilling, corrections, exact ids, refusals. All data is invented."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from chat_server import Reply

from wikimem.agent.adapters.mem0 import AsyncMemory, LLMError, Memory


def config(root, **more):
    return {"vector_store": {"provider": "wikimem", "config": {"path": root}}, **more}


@pytest.fixture
def mem0(root):
    with Memory.from_config(config(root)) as opened:
        yield opened


@pytest.fixture
def with_llm(root, server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    llm = {"model": "stand-in", "openai_base_url": server.url, "temperature": 0.2, "max_tokens": 700}
    with Memory.from_config(config(root, llm={"config": llm}, custom_instructions="Keep diets.")) as opened:
        yield opened


def kept(memory, user="mina", **filters):
    return [each["memory"] for each in memory.get_all(filters={"user_id": user, **filters})["results"]]


def events(result):
    return [each["event"] for each in result["results"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My standup is at 10am.", "My standup moved to 11am."),
        ("제 예산은 50만 원이에요.", "예산은 70만 원으로 변경했어요."),
        ("I live in Seoul.", "I moved to Busan."),
        ("I prefer window seats.", "Actually I prefer aisle seats."),
        ("저는 마케팅팀에서 일해요.", "저는 이제 영업팀에서 일해요."),
        ("I drink coffee.", "I quit coffee."),
        ("저는 서울에 살아요.", "저는 부산으로 이사했어요."),
        ("My favourite colour is blue.", "My favourite colour is green now."),
        ("I'm vegetarian.", "I'm not vegetarian anymore."),
    ],
)
def test_a_correction_replaces_the_old_memory_and_no_other(mem0, old, new):
    first, _ = mem0.add(f"{old} I have a dog.", user_id="mina")["results"]
    (result,) = mem0.add(new, user_id="mina")["results"]
    assert result == {"id": first["id"], "memory": new, "event": "UPDATE", "previous_memory": old}
    assert kept(mem0) == [new, "I have a dog."]
    steps = [(step["event"], step["old_memory"], step["new_memory"]) for step in mem0.history(first["id"])]
    assert steps == [("ADD", None, old), ("UPDATE", old, new)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I'm allergic to peanuts.", "I'm allergic to shellfish."),
        ("My favourite colour is blue.", "My favourite film is Alien."),
        ("I live in Seoul with two cats.", "I moved to Busan."),
        ("저는 서울에 살아요.", "동생은 부산으로 이사했어요."),
        ("I like pizza.", "I don't like olives."),
        ("I speak French.", "I speak Korean."),
        ("저는 영어를 배워요.", "저는 이제 요리도 배워요."),
        ("I am a nurse.", "I am a father now."),
        ("I drink coffee and green tea.", "I quit coffee."),
    ],
)
def test_what_corrects_nothing_is_added(mem0, one, other):
    mem0.add(one, user_id="mina")
    mem0.add(other, user_id="mina")
    assert kept(mem0) == [one, other]


def test_only_the_users_statements_become_memories(mem0, caplog):
    chat = [
        {"role": "user", "content": "Hello! Hiking is fun. I have a dog. She is three. What should I pack?"},
        {"role": "assistant", "content": "The trail opens at 7am every day. Which seat do you prefer?"},
        {"role": "user", "content": "Aisle."},
        {"role": "user", "content": "My password is hunter2secret99"},
    ]
    mem0.add(chat, user_id="mina")
    assert kept(mem0) == ["Hiking is fun.", "I have a dog. She is three.", "Which seat do you prefer? — Aisle."]
    assert "Removed 1 secret" in caplog.text
    assert mem0.add("Hiking is fun.", user_id="mina") == {"results": []}
    caplog.clear()
    assert mem0.add(chat[1], user_id="mina") == {"results": []}
    assert "No memory was made" in caplog.text


def test_a_correction_stays_with_its_user_and_its_metadata(mem0, caplog):
    old, new = "My standup is at 10am.", "My standup moved to 11am."
    mem0.add(old, user_id="mina", agent_id="a", metadata={"space": "profile"}, prompt="Keep schedules.")
    assert "Only a chat model can follow `prompt`" in caplog.text
    for others in ({"user_id": "Mina"}, {"agent_id": "a"}, {"user_id": "mina", "metadata": {"space": "episodes"}}):
        assert events(mem0.add(new, **others)) == ["ADD"]
    assert kept(mem0, space="profile") == [old]


def test_users_are_isolated_by_exact_id(mem0):
    users = ["u1", "u10", "u_0", "U1", "u%", "*", "../u1"]
    for user in users:
        mem0.add(f"The locker of {user} is blue.", user_id=user, infer=False)
    mem0.delete_all(user_id="u1")
    for filters in ({"user_id": None}, {"user_id": None, "role": "user", "agent_id": "a"}):
        with pytest.raises(ValueError, match="user_id"):
            mem0.get_all(filters=filters)
    for user in users:
        own = [f"The locker of {user} is blue."] * (user != "u1")
        found = mem0.search("locker", filters={"user_id": user, "OR": [{"user_id": "U1"}, {"role": "user"}]})
        assert kept(mem0, user) == [each["memory"] for each in found["results"]] == own


def test_two_threads_that_say_one_thing_make_one_memory(mem0):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: mem0.add("I play the cello.", user_id="mina"), range(3)))
    assert kept(mem0) == ["I play the cello."]


def test_a_hand_edit_is_the_memory_and_is_in_its_history(mem0):
    id_ = mem0.add("Likes tea.", user_id="mina", infer=False)["results"][0]["id"]
    (page,) = mem0.folder.rglob("*.md")
    page.write_text(page.read_text().replace("Likes tea.", "Likes cocoa."))
    assert mem0.get(id_)["memory"] == mem0.history(id_)[-1]["new_memory"] == "Likes cocoa."
    mem0.delete(id_)
    assert [step["old_memory"] for step in mem0.history(id_)] == [None, "Likes tea.", "Likes cocoa."]
    assert mem0.history("*") == []


def edit(text, message, quote, action="add", fact=""):
    return {"action": action, "fact": fact, "text": text, "topic": "Diet", "messages": [message], "quote": quote}


def test_a_chat_model_follows_the_policy_and_replaces(with_llm, server, caplog):
    server.distil = {"edits": [edit("Mina is vegan.", "m1", "went vegan"), edit("Mina loves tofu.", "m2", "love tofu")]}
    chat = [{"role": "user", "content": "I went vegan."}, {"role": "assistant", "content": "You must love tofu."}]
    (added,) = with_llm.add(chat, user_id="mina", metadata={"space": "profile"})["results"]
    assert "quotes the assistant" in caplog.text
    assert (server.requests[0]["temperature"], server.requests[0]["max_tokens"]) == (0.2, 700)
    server.distil = {"edits": [edit("Mina eats fish.", "m1", "fish again", "replace", added["id"][:8])]}
    assert events(with_llm.add("I eat fish again.", user_id="mina", prompt="Keep only food.")) == ["UPDATE"]
    assert kept(with_llm, space="profile") == ["Mina eats fish."]
    assert events(with_llm.add("I eat fish again.", user_id="other")) == []
    first, second, third = server.sent("distil")
    assert ("Keep diets." in first, "Keep diets." in second, "Keep only food." in second) == (True, False, True)
    assert ("Mina is vegan." in second, "Mina" in third) == (True, False)


def test_a_failing_model_raises_and_writes_nothing(with_llm, server):
    server.distil = Reply("Quota exhausted")
    with pytest.raises(LLMError, match=r"Nothing was added.*Quota exhausted"):
        with_llm.add("I went vegan.", user_id="mina")
    assert kept(with_llm) == []


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ({"vector_store": {"provider": "qdrant"}}, "qdrant"),
        ({"vector_store": {"config": {"host": "db"}}}, "vector_store.config.host"),
        ({"history_db_path": "history.db"}, "history_db_path"),
        ({"graph_store": {}}, "graph_store"),
        ({"reranker": {"provider": "cohere"}}, "reranker"),
        ({"llm": {"provider": "anthropic"}}, "anthropic"),
        ({"llm": {"config": {"model": "m", "enable_vision": True}}}, "llm.config.enable_vision"),
        ({"embedder": {"provider": "gemini"}}, "gemini"),
    ],
)
def test_configuration_that_cannot_be_honoured_is_refused_by_name(root, more, name):
    with pytest.raises(ValueError, match=name):
        Memory.from_config(config(root, **more))
    assert not root.exists()


def test_arguments_that_cannot_be_honoured_are_refused_by_name(mem0):
    for name in ("rerank", "explain", "limit"):
        with pytest.raises(ValueError, match=name):
            mem0.search("tea", filters={"user_id": "mina"}, **{name: True})
    with pytest.raises(ValueError, match=r"metadata\.data"):
        mem0.add("Tea.", user_id="mina", metadata={"data": 1})


def test_async_memory_and_collections(root, mem0):
    async def work():
        async with AsyncMemory.from_config(
            {"vector_store": {"config": {"path": root, "collection_name": "b"}}}
        ) as other:
            await other.add("I play the cello.", user_id="mina")
            return await other.search("music", filters={"user_id": "mina"})

    assert [each["memory"] for each in asyncio.run(work())["results"]] == ["I play the cello."]
    assert kept(mem0) == []
