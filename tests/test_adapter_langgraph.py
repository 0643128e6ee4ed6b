"""WikiStore beside LangGraph's own InMemoryStore, and in a graph. All data is invented."""

import asyncio
import random
from dataclasses import dataclass

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from support import git

from wikimem import WikimemError
from wikimem.agent.adapters.langgraph import WikiStore

HERE = ("coach", "u1", "episodes")
LABELS = ["u1", "U1", "u10", "a/b", "회의"]


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")


@pytest.fixture
def store(root):
    with WikiStore(root) as opened:
        yield opened


def keys(items):
    return [item.key for item in items]


def plain(items):
    return sorted((item.namespace, item.key, repr(item.value)) for item in items if item)


@pytest.mark.parametrize("seed", range(3))
def test_random_operations_agree_with_the_in_memory_store(store, seed):
    rng, theirs = random.Random(seed), InMemoryStore()

    def labels(least, choices=LABELS):
        return tuple(rng.choices(choices[:3] if rng.random() < 0.6 else choices, k=rng.randint(least, 3)))

    def value():
        tags = rng.sample(["x", "y"], rng.randint(0, 2))
        return {
            "n": rng.choice([1, 2.5, "3"]),
            "kind": rng.choice(["a", "b", None]),
            "tags": tags,
            "in": {"m": len(tags)},
        }

    def condition():
        ranged = {rng.choice(["$gt", "$gte", "$lt", "$lte", "$eq", "$ne"]): rng.choice([1, 2.5, 3]) for _ in "ab"}
        options = [{"n": ranged}, {"kind": "a"}, {"kind": None}, {"tags": ["x"]}, {"in": {"m": {"$gt": 0}}}]
        return rng.choice([*options, {"absent": {"$ne": 1}}, {}]) | rng.choice([{}, *options])

    places = [(labels(1), rng.choice(["k", "K", "a.b", ""])) for _ in range(25)]
    compared = 0
    for _ in range(15):
        ops = [PutOp(*rng.choice(places), value() if rng.random() < 0.75 else None) for _ in range(rng.randint(1, 6))]
        ops += [GetOp(*rng.choice(places)) for _ in range(4)]
        rng.shuffle(ops)
        assert plain(store.batch(ops)) == plain(theirs.batch(ops))
        # InMemoryStore goes on listing a namespace that is empty, or was only read.
        live = InMemoryStore()
        live.batch([PutOp(item.namespace, item.key, item.value) for item in theirs.search((), limit=99)])
        for _ in range(15):
            prefix, wanted = labels(0)[: rng.randint(0, 2)], condition()
            found = store.search(prefix, filter=wanted, limit=99)
            assert plain(found) == plain(theirs.search(prefix, filter=wanted, limit=99))
            assert store.search(prefix, filter=wanted, limit=2, offset=1) == found[1:3]
            compared += len(found)
            options = {name: labels(0, ["*", *LABELS])[:2] for name in ("prefix", "suffix")}
            options |= {"max_depth": rng.choice([None, 1, 2]), "limit": rng.randint(0, 9), "offset": rng.randint(0, 1)}
            assert store.list_namespaces(**options) == live.list_namespaces(**options)
    assert compared > 100


def test_a_batch_is_one_commit_in_order_and_a_bad_one_writes_nothing(store, root):
    store.batch([PutOp(HERE, key, {"text": key}) for key in "cab"])
    with pytest.raises(WikimemError, match="ttl"):
        store.batch([PutOp(HERE, "d", {}), PutOp(HERE, "e", {}, ttl=5)])
    store.delete(HERE, "never there")
    assert git(root, "rev-list", "--count", "HEAD") == "2\n"
    first = store.get(HERE, "c")
    store.put(HERE, "c", {"text": "again"})
    assert keys(store.search(HERE)) == ["c", "a", "b"]
    assert store.get(HERE, "c").created_at == first.created_at < store.get(HERE, "c").updated_at


def test_a_result_can_be_changed_without_changing_the_store(store):
    store.put(HERE, "k", {"tags": ["a"]})
    store.search(HERE)[0].value["tags"].append("b")
    assert store.search(HERE)[0].value == {"tags": ["a"]}


def test_a_query_finds_only_what_is_indexed(store):
    store.put(HERE, "sleep", {"text": "밤에 잠을 잘 못 자요.", "note": "walrus"}, index=["text"])
    store.put(HERE, "pet", {"animal": {"story": "Adopted a <b>walrus</b> [last] spring."}})
    store.put(HERE, "hidden", {"text": "walrus"}, index=False)
    found = store.search(HERE, query="walrus")
    assert keys(found) == ["pet", "sleep"]
    assert 1 >= found[0].score > 2 * found[1].score >= 0
    assert keys(store.search(HERE, query="trouble sleeping", limit=1)) == ["sleep"]
    assert keys(store.search(HERE, query="trouble sleeping", offset=1)) == ["pet"]
    assert "hidden" in keys(store.search(HERE))
    store.put(HERE, "pet", {"text": "walrus"}, index=False)
    store.delete(HERE, "sleep")
    assert store.search(HERE, query="walrus") == []


def test_filters_and_namespaces_come_before_ranking(store, server):
    def embed(texts):
        return list(map(server.embed, texts))

    with WikiStore(store.folder.parent, index={"embed": embed, "dims": 3, "fields": ["text", "parts[*]"]}) as store:
        near = [PutOp(HERE, f"a{n}", {"text": f"tea {n}", "speaker": "coach"}) for n in range(30)]
        others = [PutOp(("coach", user, "episodes"), "x", {"text": "tea", "speaker": "user"}) for user in LABELS[1:]]
        long = PutOp(HERE, "long", {"parts": [f"tea time {n}" for n in range(40)], "speaker": "user"})
        store.batch([*near, *others, long, PutOp(HERE, "far", {"text": "a walk", "speaker": "user"})])
        assert keys(store.search(HERE[:2], query="tea", filter={"speaker": "user"}, limit=2)) == ["long", "far"]


def test_an_embedder_on_a_server_is_used_and_wrong_dims_are_refused(root, server):
    with WikiStore(root, index={"embed": "openai:stand-in", "dims": 3}) as store:
        store.batch([PutOp(HERE, "a", {"text": "deploy day"}), PutOp(HERE, "b", {"text": "green tea"})])
        assert keys(store.search(HERE, query="a drink")) == ["b", "a"]
    with (
        WikiStore(root, index={"embed": "openai:stand-in", "dims": 8}) as store,
        pytest.raises(ValueError, match="dims"),
    ):
        store.search(HERE, query="a drink")


def test_ranges_skip_what_lacks_the_field_and_order_dates(store):
    store.batch(
        [PutOp(HERE, "a", {"day": "2026-03-02"}), PutOp(HERE, "b", {"day": "2026-05-01"}), PutOp(HERE, "c", {})]
    )
    assert keys(store.search(HERE, filter={"day": {"$gt": "2026-04-01"}})) == ["b"]


def test_what_is_not_supported_is_refused_by_name(store, root):
    refusals = {
        r"\$in": lambda: store.search(HERE, filter={"kind": {"$in": ["a"]}}),
        r"\$or": lambda: store.search(HERE, filter={"$or": []}),
        "index.distance_type": lambda: WikiStore(root, index={"distance_type": "l2"}),
        "`index` is 'text'": lambda: store.put(HERE, "k", {}, index="text"),
        "limit is -1": lambda: store.batch([SearchOp(HERE, limit=-1)]),
    }
    for name, attempt in refusals.items():
        with pytest.raises(ValueError, match=name):
            attempt()
    with pytest.raises(NotImplementedError, match="TTL"):
        store.put(HERE, "k", {}, ttl=5)
    with pytest.raises(InvalidNamespaceError):
        store.put(("a.b",), "k", {})


def test_async_calls(store):
    async def work():
        await asyncio.gather(*(store.aput(HERE, key, {"text": f"Likes {key}."}) for key in ("tea", "jazz", "maps")))
        await store.adelete(HERE, "maps")
        return await store.aget(HERE, "maps"), await store.asearch(HERE, query="music"), await store.alist_namespaces()

    gone, found, namespaces = asyncio.run(work())
    assert (gone, keys(found), namespaces) == (None, ["jazz", "tea"], [HERE])


@dataclass
class Context:
    user_id: str


class State(MessagesState):
    recalled: list[str]


def test_a_graph_recalls_by_user_while_the_checkpointer_keeps_threads(store):
    def recall(state: State, runtime: Runtime[Context]):
        user = runtime.context.user_id
        goal = runtime.store.get(("coach", user, "profile"), "goal")
        query = state["messages"][-1].text
        found = runtime.store.search(("coach", user, "episodes"), query=query, filter={"speaker": "user"}, limit=1)
        return {"recalled": [item.value["text"] for item in [goal, *found] if item]}

    store.put(("coach", "u1", "profile"), "goal", {"text": "Run 10 km."}, index=False)
    store.put(HERE, "1", {"text": "My knee hurt on the hill.", "speaker": "user"}, index=["text"])
    store.put(HERE, "2", {"text": "I bought a new watch.", "speaker": "user"}, index=["text"])
    store.put(HERE, "3", {"text": "Leg pain needs rest.", "speaker": "coach"}, index=["text"])
    builder = StateGraph(State, context_schema=Context).add_node(recall).add_edge(START, "recall")
    graph = builder.compile(store=store, checkpointer=InMemorySaver())

    def ask(user, thread):
        state = graph.invoke({"messages": ["leg pain"]}, {"configurable": {"thread_id": thread}}, context=Context(user))
        return len(state["messages"]), state["recalled"]

    recalled = ["Run 10 km.", "My knee hurt on the hill."]
    assert [ask("u1", "a"), ask("u1", "a"), ask("u1", "b")] == [(1, recalled), (2, recalled), (1, recalled)]
    assert ask("u10", "c") == ask("U1", "d") == (1, [])
