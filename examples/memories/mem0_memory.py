"""A profile that is always loaded and episodes that are searched, with Mem0's calls. The user is invented.

With no chat model the user's own sentences are kept, and a warning says that `prompt` cannot be followed.
Set WIKIMEM_MODEL, or add Mem0's "llm" to the configuration, to use one.
"""

from tempfile import TemporaryDirectory

from wikimem.agent.adapters.mem0 import Memory

POLICY = "Keep only lasting preferences and goals."
PROFILE, EPISODES = {"memory_space": "profile"}, {"memory_space": "episodes"}

with TemporaryDirectory() as folder:
    memory = Memory.from_config({"vector_store": {"provider": "wikimem", "config": {"path": folder}}})
    memory.add("My piano lesson is at 6pm. I prefer short answers.", user_id="mina", prompt=POLICY, metadata=PROFILE)
    for episode in ("My hands shook at the spring recital.", "Bought a second-hand metronome."):
        memory.add(episode, user_id="mina", metadata=EPISODES, infer=False)  # kept as it is

    (corrected,) = memory.add("My piano lesson moved to 7pm.", user_id="mina", metadata=PROFILE)["results"]
    print(corrected["event"], "of:", corrected["previous_memory"])

    profile = memory.get_all(filters={"user_id": "mina", **PROFILE}, top_k=50)["results"]
    found = memory.search("nervous about the concert", filters={"user_id": "mina", **EPISODES}, top_k=1)["results"]
    print([each["memory"] for each in profile + found])

    memory_id = corrected["id"]
    memory.update(memory_id=memory_id, text="My piano lesson is at 7pm on Fridays.")
    print(memory.get(memory_id)["memory"])
    memory.delete(memory_id)
    print([step["event"] for step in memory.history(memory_id)])
    memory.close()
