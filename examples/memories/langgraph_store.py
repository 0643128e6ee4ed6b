"""A graph that loads a user's profile by key and searches their episodes. The users are invented."""

from dataclasses import dataclass
from tempfile import TemporaryDirectory

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime

from wikimem.agent.adapters.langgraph import WikiStore


@dataclass
class Runner:
    user_id: str


class State(MessagesState):
    recalled: list[str]


def recall(state: State, runtime: Runtime[Runner]):
    runner = ("running", runtime.context.user_id)
    profile = [runtime.store.get((*runner, "profile"), key) for key in ("goal", "pace")]
    question = state["messages"][-1].text
    episodes = runtime.store.search((*runner, "episodes"), query=question, filter={"speaker": "user"}, limit=1)
    return {"recalled": [item.value["text"] for item in profile + episodes if item]}


def answer(state: State):
    """A real node gives these to its model."""
    return {"messages": [("ai", " ".join(state["recalled"]) or "아직 기억이 없어요.")]}


with TemporaryDirectory() as folder, WikiStore(folder) as store:
    profile, episodes = ("running", "mina", "profile"), ("running", "mina", "episodes")
    store.put(profile, "goal", {"text": "가을에 10km 완주가 목표다."}, index=False)
    store.put(profile, "pace", {"text": "1km에 7분."}, index=False)
    store.delete(profile, "pace")
    for key, text, speaker in [
        ("1", "내리막에서 무릎이 아팠다.", "user"),
        ("2", "새 시계를 샀다.", "user"),
        ("3", "무릎이 아프면 쉬세요.", "coach"),
    ]:
        store.put(episodes, key, {"text": text, "kind": "episode", "speaker": speaker}, index=["text"])

    builder = StateGraph(State, context_schema=Runner).add_sequence([recall, answer]).add_edge(START, "recall")
    graph = builder.compile(store=store, checkpointer=InMemorySaver())  # the checkpointer keeps each thread
    for user in ("mina", "joon"):
        thread = {"configurable": {"thread_id": f"{user}-monday"}}
        state = graph.invoke({"messages": ["무릎이 또 아파요."]}, thread, context=Runner(user))
        print(f"{user}: {state['messages'][-1].text}")
