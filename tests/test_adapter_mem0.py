"""Memory beside the real Mem0, which runs on a local Qdrant and the stand-in server. All data is invented."""

import random
import re
import sys
from datetime import date, datetime

import pytest

from wikimem import WikimemError
from wikimem.agent.adapters.mem0 import Memory

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ABSENT = "00000000-0000-4000-8000-000000000000"
U1 = {"user_id": "u1"}


@pytest.fixture
def both(tmp_path, server, monkeypatch):
    """One configuration, with only the storage changed."""
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    for downloads_a_model in ("spacy", "fastembed"):
        monkeypatch.setitem(sys.modules, downloads_a_model, None)
    import mem0

    model = {"model": "stand-in", "api_key": "invented-key", "openai_base_url": server.url}
    config = {
        "llm": {"provider": "openai", "config": model | {"temperature": 0.1, "max_tokens": 900}},
        "embedder": {"provider": "openai", "config": model},
        "version": "v1.1",
    }
    storage = {"collection_name": "people", "embedding_model_dims": 3, "on_disk": True}
    qdrant = {"provider": "qdrant", "config": storage | {"path": str(tmp_path / "qdrant")}}
    wikimem = {"provider": "wikimem", "config": storage | {"path": str(tmp_path / "store")}}
    with (
        Memory.from_config(config | {"vector_store": wikimem}) as ours,
        mem0.Memory.from_config(config | {"vector_store": qdrant, "history_db_path": str(tmp_path / "h.db")}) as theirs,
    ):
        yield ours, theirs
        theirs.vector_store.client.close()


def shape(value, name=""):
    """Without what must differ: ids, the clock, scores, and the order of results."""
    if isinstance(value, dict):
        return {key: shape(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return sorted(map(shape, value), key=lambda each: each["memory"]) if name == "results" else [*map(shape, value)]
    if name.endswith("_at") and not value.startswith("2020"):
        return datetime.fromisoformat(value).tzinfo
    if name == "score" and value is not None:
        return isinstance(value, float) and 0 <= value <= 1
    return "an id" if isinstance(value, str) and UUID.fullmatch(value) else value


def test_a_whole_program_gives_the_same_results(both):
    def program(memory):
        chat = [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "I drink tea.\r\n매일요.", "name": "mina"},
            {"role": "assistant", "content": [{"type": "text", "text": "Tea"}, {"type": "text", "text": "it is."}]},
            {"role": "assistant", "content": None},
        ]
        added = memory.add(chat, user_id=" u1 ", run_id="r", metadata={"space": "profile", "user_id": "x"}, infer=False)
        first = added["results"][0]["id"]
        yield added
        yield memory.add(
            "We deploy often.", user_id="u1", metadata={"created_at": "2020-01-01T00:00:00+00:00"}, infer=False
        )
        yield memory.add(
            {"role": "user", "content": "Old tea."}, user_id="u1", expiration_date=date(2001, 1, 1), infer=False
        )
        yield memory.add("Agents drink tea.", agent_id=7, infer=False)
        yield memory.add([], user_id="u1", infer=False)
        yield memory.get(first), memory.get(ABSENT), memory.history(ABSENT)
        for options in ({}, {"show_expired": True}):
            yield memory.get_all(filters=U1, **options)
            yield memory.search("a drink", filters=U1, **options)
        yield memory.search("deploy", filters=U1, top_k=1), memory.search("tea", filters=U1, threshold=0, rerank=False)
        yield memory.get_all(filters={"agent_id": "7"}), memory.get_all(filters=U1 | {"run_id": "other"})
        yield memory.update(memory_id=first, text="I drink green tea.")
        yield memory.update(first, metadata={"level": 2}, expiration_date="2999-01-01"), memory.get(first)
        yield memory.update(first, data="I drink black tea.", expiration_date=None), memory.get(first)
        yield memory.delete(first), memory.get(first), memory.history(first)
        yield memory.delete_all(user_id="u1", run_id="r"), memory.get_all(filters=U1)
        yield memory.delete_all(user_id="u1"), memory.get_all(filters=U1), memory.get_all(filters={"agent_id": "7"})
        yield memory.reset(), memory.get_all(filters={"agent_id": "7"})

    for ours, theirs in zip(*map(program, both), strict=True):
        assert shape(list(ours) if isinstance(ours, tuple) else ours) == shape(
            list(theirs) if isinstance(theirs, tuple) else theirs
        )


def test_random_filters_choose_the_same_memories(both):
    rng = random.Random(0)
    for number in range(14):
        fields = {
            "n": rng.randint(0, 4),
            "kind": rng.choice(["food", "work", "fast food"]),
            "tags": rng.sample(["a", "b", "c"], 2),
            "day": f"2026-03-0{rng.randint(1, 9)}",
            "done": rng.random() < 0.5,
            "in": {"m": rng.randint(0, 1)},
        }
        metadata, user = (
            {key: value for key, value in fields.items() if rng.random() < 0.8},
            rng.choice(["u1"] * 3 + ["u10"]),
        )
        for memory in both:
            memory.add(f"tea {number}", user_id=user, metadata=metadata, infer=False)

    def condition():
        return rng.choice(
            [
                {"n": {rng.choice(["eq", "ne", "gt", "gte", "lt", "lte"]): rng.randint(0, 4)}},
                {"n": {"gt": 0, "lte": 3}},
                {"kind": rng.choice(["food", "*", ["food", "work"], {"contains": "food"}, {"icontains": "work"}])},
                {rng.choice(["kind", "tags"]): {rng.choice(["in", "nin"]): ["work", "a", "b"]}},
                {"tags": "a"},
                {"day": {"gte": "2026-03-05"}},
                {"done": True},
                {"in.m": 1},
            ]
        )

    sizes = set()
    for _ in range(150):
        join = rng.choice(["", "AND", "OR", "NOT"])
        # Mem0 lets the later of two conditions on one field overwrite the earlier.
        parts = [{key: value} for key, value in (condition() | condition()).items() if value != "*"] or [{"n": 1}]
        filters = U1 | ({join: parts} if join else condition() | condition())
        for call in (lambda m, f=filters: m.get_all(filters=f), lambda m, f=filters: m.search("tea", filters=f)):
            ours, theirs = map(call, both)
            assert shape(ours) == shape(theirs), filters
            sizes.add(len(ours["results"]))
    assert len(sizes) > 5


def test_bad_calls_raise_what_mem0_raises(both):
    from mem0.exceptions import ValidationError

    calls = {
        ValidationError: [
            lambda m: m.add("tea", infer=False),
            lambda m: m.add(5, user_id="u1"),
            lambda m: m.add("tea", user_id="u1", memory_type="episodic"),
        ],
        ValueError: [
            lambda m: m.add("tea", user_id="two words"),
            lambda m: m.add("tea", user_id="u1", timestamp=1),
            lambda m: m.add("tea", user_id="u1", expiration_date="soon"),
            lambda m: m.get_all(),
            lambda m: m.get_all(user_id="u1"),
            lambda m: m.get_all(filters={"user_id": ""}),
            lambda m: m.get_all(filters=U1, top_k=True),
            lambda m: m.search("tea", filters={"space": "profile"}),
            lambda m: m.search(" ", filters=U1),
            lambda m: m.search("tea", filters=U1, top_k=-1),
            lambda m: m.search("tea", filters=U1, threshold=2),
            lambda m: m.search("tea", filters=U1, reference_date="2026-03-02"),
            lambda m: m.search("tea", filters=U1 | {"n": {"near": 1}}),
            lambda m: m.search("tea", filters=U1 | {"n": {"gt": "many"}}),
            lambda m: m.search("tea", filters=U1 | {"OR": []}),
            lambda m: m.search("tea", filters=U1 | {"AND": {"n": 1}}),
            lambda m: m.update(ABSENT, "tea"),
            lambda m: m.update(ABSENT),
            lambda m: m.delete(ABSENT),
            lambda m: m.delete_all(),
            lambda m: m.delete_all(user_id=""),
            lambda m: m.delete_all(user_id=" ", agent_id="a"),
        ],
    }
    for kind, attempts in calls.items():
        for attempt in attempts:
            with pytest.raises(kind) as ours:
                attempt(both[0])
            with pytest.raises(kind) as theirs:
                attempt(both[1])
            assert isinstance(ours.value, WikimemError)
            assert getattr(ours.value, "error_code", None) == getattr(theirs.value, "error_code", None)
