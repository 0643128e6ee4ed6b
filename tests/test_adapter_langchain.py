"""The memories beside LangChain's own, in a real chain; trimming; the retriever. All data is invented."""

import asyncio
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from chat_server import Reply
from langchain_classic import memory as classic
from langchain_classic.chains import ConversationChain
from langchain_classic.memory.prompt import ENTITY_MEMORY_CONVERSATION_TEMPLATE
from langchain_core import messages as core
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_openai import ChatOpenAI
from langchain_tests.integration_tests import RetrieversIntegrationTests
from support import write

from wikimem import WikimemError
from wikimem.agent.adapters import langchain as ours

pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")


class Digesting(FakeListChatModel):
    """Its reply depends on every character of the prompt, so two memories agree only if their prompts do."""

    def _call(self, messages, *_, **__):
        return f"n{sum(at * ord(char) for at, char in enumerate(messages[-1].content)) % 9973}"


LLM = Digesting(responses=[""], custom_get_token_ids=lambda text: [0] * len(text.split()))
TURNS = [
    ("도서관 카드를 만들고 싶어요.", "신분증을 보여 주세요."),
    ("Here it is.\n", "Thanks."),
    ("몇 권 " * 9, "다섯 권이요."),
    ("ok", ""),
]
OPTIONS = {
    "ConversationBufferMemory": {"human_prefix": "손님"},
    "ConversationBufferWindowMemory": {"k": 2},
    "ConversationTokenBufferMemory": {"llm": LLM, "max_token_limit": 12},
    "ConversationSummaryMemory": {"llm": LLM},
    "ConversationSummaryBufferMemory": {"llm": LLM, "max_token_limit": 12},
    "ConversationEntityMemory": {"llm": LLM, "k": 1},
}


@pytest.mark.parametrize("return_messages", [False, True])
@pytest.mark.parametrize("name", OPTIONS)
def test_a_memory_reopened_each_turn_agrees_with_langchains_and_keeps_the_thread_whole(root, name, return_messages):
    options = OPTIONS[name] | {"return_messages": return_messages}
    theirs = getattr(classic, name)(**options)
    for said, reply in TURNS:
        memory = getattr(ours, name)(path=root, **options)
        assert memory.load_memory_variables({"human": said}) == theirs.load_memory_variables({"human": said})
        if return_messages:
            asyncio.run(memory.asave_context({"human": said}, {"ai": reply}))
        else:
            memory.save_context(inputs={"human": said}, outputs={"ai": reply})
        theirs.save_context(inputs={"human": said}, outputs={"ai": reply})
        assert name == "ConversationEntityMemory" or memory.buffer == theirs.buffer
    assert isinstance(memory, type(theirs))
    assert [message.content for message in memory.chat_memory.messages] == [text for turn in TURNS for text in turn]
    if name == "ConversationEntityMemory":
        assert memory.entity_store.store == theirs.entity_store.store != {}
    memory.clear()
    theirs.clear()
    assert asyncio.run(memory.aload_memory_variables({"human": "?"})) == theirs.load_memory_variables({"human": "?"})
    assert list(root.rglob("*.md")) == []


@pytest.fixture
def llm(server):
    return ChatOpenAI(model="stand-in", base_url=server.url, api_key="none", temperature=0, max_retries=0)


def test_a_conversation_chain_carries_on_after_a_restart(root, server, llm):
    server.summary = "Bring a photo."
    ConversationChain(llm=llm, memory=ours.ConversationBufferMemory(path=root)).predict(input="How do I join?")
    ConversationChain(llm=llm, memory=ours.ConversationBufferMemory(path=root)).predict(input="As bullets, please.")
    assert "Human: How do I join?\nAI: Bring a photo.\nHuman: As bullets, please." in server.sent("summary")[-1]


def test_entities_in_a_conversation_chain(root, server, llm):
    def reply(request):
        prompt = request["messages"][0]["content"]
        return (
            "다온, 하람" if prompt.endswith("Output:") else "빵집을 연다." if "Entity to summarize" in prompt else "네."
        )

    def chain():
        memory = ours.ConversationEntityMemory(llm=llm, path=root)
        return ConversationChain(llm=llm, prompt=ENTITY_MEMORY_CONVERSATION_TEMPLATE, memory=memory)

    server.summary = reply
    chain().predict(input="다온과 하람은 빵집을 열기로 했어요.")
    conversation = chain()
    entities = conversation.memory.entity_store.store
    assert json.loads(json.dumps(entities)) == entities == {"다온": "빵집을 연다.", "하람": "빵집을 연다."}
    assert "WikiChatMessageHistory" in str(conversation)
    entities.update({"다온": "제빵사다.", "보라": None})
    entities.pop("하람")
    assert conversation.memory.entity_store.store == entities == {"다온": "제빵사다.", "보라": None}
    conversation.predict(input="다온은 뭘 하죠?")
    assert any("{'다온': '제빵사다.', '하람': ''}" in prompt for prompt in server.sent("summary"))


def test_a_turn_that_the_summariser_failed_on_is_summarised_later(root, server, llm):
    memory = ours.ConversationSummaryMemory(llm=llm, path=root, buffer="They met.")
    server.summary = Reply("down", status=500)
    with pytest.raises(Exception, match="down"):
        memory.save_context({"input": "Two nights."}, {"output": "Noted."})
    assert memory.buffer == "They met."
    server.summary = lambda request: f"Summary {len(server.requests)}"
    memory = ours.ConversationSummaryMemory.from_messages(llm, ours.WikiChatMessageHistory(root))
    assert memory.buffer == "Summary 2"
    assert "They met.\n\nNew lines of conversation:\nHuman: Two nights." in server.sent("summary")[1]
    memory.buffer = "Set by the program."
    assert ours.ConversationSummaryMemory(llm=llm, path=root).buffer == "Set by the program."


def test_messages_of_every_kind_round_trip(root):
    messages = [
        SystemMessage("Be brief.", id="s"),
        HumanMessage([{"type": "text", "text": "이게 뭐죠?"}], name="mina"),
        AIMessage("", tool_calls=[{"name": "look", "args": {"at": 1}, "id": "c"}], response_metadata={"model": "m"}),
        ToolMessage("A kite.\r\n", tool_call_id="c", status="error", artifact={"n": [1]}),
        core.ChatMessage("Agreed.", role="critic"),
        core.AIMessageChunk("A ki"),
    ]
    ours.WikiChatMessageHistory(root).add_messages(messages)
    history = ours.WikiChatMessageHistory(root)
    assert history.messages == messages
    history.messages = messages[:1]
    assert history.messages == messages[:1]


def test_threads_and_users_are_apart_and_writers_at_once_lose_nothing(root):
    places = [(user, thread) for user in (None, "owner", "u1", "U1") for thread in ("a", "A")]

    def save(place):
        memory = ours.ConversationBufferMemory(path=root, user=place[0], thread=place[1])
        memory.save_context({"input": str(place)}, {"output": "ok"})
        return memory

    with ThreadPoolExecutor(4) as pool:
        memories = list(pool.map(save, [place for place in places for _ in range(2)]))
    assert [memory.buffer for memory in memories[::2]] == ["\n".join([f"Human: {p}\nAI: ok"] * 2) for p in places]


def test_a_damaged_message_is_not_written_over(root):
    history = ours.WikiChatMessageHistory(root)
    history.add_user_message("One.")
    (page,) = history.folder.rglob("*.md")
    page.write_text("One, without front matter.")
    history.add_user_message("Two.")
    assert (page.read_text(), history.messages) == ("One, without front matter.", [HumanMessage("Two.")])


def test_what_is_not_supported_is_refused_by_name(root, memory):
    refusals = {
        "path=": lambda: ours.ConversationBufferMemory(),
        "`k`": lambda: ours.ConversationBufferMemory(path=root, k=2),
        "chat_memory": lambda: ours.ConversationBufferMemory(path=root, chat_memory=object()),
        "`user`": lambda: ours.ConversationBufferMemory(path=root, user=""),
        "allow_partial": lambda: ours.trim_messages([], max_tokens=1, token_counter=len, allow_partial=True),
        "start_on": lambda: ours.trim_messages([], max_tokens=1, token_counter=len, strategy="first", start_on="ai"),
        "search_type": lambda: ours.WikiRetriever(memory=memory, search_type="mmr"),
        "score_threshold": lambda: ours.WikiRetriever(memory=memory).invoke("tea", score_threshold=0.5),
    }
    for name, attempt in refusals.items():
        with pytest.raises(WikimemError, match=name):
            attempt()


def by_message(message: BaseMessage) -> int:
    return len(message.content)


def with_overhead(messages):
    return 3 + sum(2 + len(message.content) for message in messages)


def test_trimming_agrees_with_langchains_on_random_histories():
    rng, trimmed = random.Random(0), 0
    for _ in range(1500):
        history = [SystemMessage("rule " * rng.randint(0, 4))] * (rng.random() < 0.6)
        for number in range(rng.randint(0, 9)):
            text, call = f"{number} " + "말 " * rng.randint(0, 6), {"name": "look", "args": {}, "id": str(number)}
            tools = [AIMessage("", tool_calls=[call]), ToolMessage(text, tool_call_id=call["id"])]
            history += rng.choice([[HumanMessage(text)], [AIMessage(text)]] * 3 + [tools, tools, [SystemMessage(text)]])
        counter = rng.choice([len, by_message, with_overhead, count_tokens_approximately, "approximate", LLM])
        kinds = [None, None, "human", ("human", "tool"), AIMessage, [HumanMessage, "ai"]]
        options = {"max_tokens": rng.randint(0, 8 if counter is len else 70), "token_counter": counter}
        options |= {"strategy": rng.choice(["last", "last", "first"]), "end_on": rng.choice(kinds)}
        if options["strategy"] == "last":
            options |= {"include_system": rng.random() < 0.5, "start_on": rng.choice(kinds)}
        kept = ours.trim_messages(history, **options)
        assert kept == core.trim_messages(history, **options), options
        trimmed += 0 < len(kept) < len(history)
    assert trimmed > 500


def test_trimming_as_a_step_of_a_chain():
    history = [("system", "요리 도우미"), *[("human", "질문"), ("ai", "답")] * 3]
    trimmer = ours.trim_messages(max_tokens=4, token_counter=len, include_system=True, start_on="human")
    assert [message.type for message in trimmer.invoke(history)] == ["system", "human", "ai"]


class TestRetriever(RetrieversIntegrationTests):
    # The standard test, unchanged. It expects pytest to run every async test unasked.
    test_ainvoke_returns_documents = pytest.mark.asyncio(RetrieversIntegrationTests.test_ainvoke_returns_documents)

    @pytest.fixture(autouse=True)
    def wiki(self, memory, root):
        for team in ("platform", "payments", "office", "design"):
            write(root, f"{team}/standup.md", f"The {team} standup is at ten.\n")
        self.memory = memory

    @property
    def retriever_constructor(self):
        return ours.WikiRetriever

    @property
    def retriever_constructor_params(self):
        return {"memory": self.memory}

    @property
    def retriever_query_example(self):
        return "when is the standup?"

    def test_scope_and_metadata(self):
        retriever = ours.WikiRetriever(memory=self.memory, search_kwargs={"teams": ["office"]})
        (found,) = retriever.invoke("standup")
        assert (found.page_content, found.metadata["source"]) == ("The office standup is at ten.", "office/standup.md")
        assert [each.metadata["path"] for each in asyncio.run(retriever.ainvoke("standup", teams=["design"], k=2))] == [
            "design/standup.md"
        ]
