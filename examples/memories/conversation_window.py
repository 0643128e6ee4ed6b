"""Only the last turns, by their number or by their tokens. The chat is invented."""

from tempfile import TemporaryDirectory

from langchain_core.language_models import FakeListChatModel

from wikimem.agent.adapters.langchain import ConversationBufferWindowMemory, ConversationTokenBufferMemory

TURNS = [
    ("My bicycle has a flat tyre.", "Front or back?"),
    ("The back one.", "We can mend it today."),
    ("What will it cost?", "Twelve euros, with a new tube."),
    ("When can I collect it?", "After four."),
]
# The model only counts here. This one counts words; ChatOpenAI counts with its own tokenizer.
llm = FakeListChatModel(responses=[""], custom_get_token_ids=lambda text: [0] * len(text.split()))

with TemporaryDirectory() as folder:
    window = ConversationBufferWindowMemory(k=2, return_messages=True, path=folder, thread="by turns")
    tokens = ConversationTokenBufferMemory(llm=llm, max_token_limit=18, path=folder, thread="by tokens")
    for said, reply in TURNS:
        window.save_context(inputs={"human": said}, outputs={"ai": reply})
        tokens.save_context(inputs={"human": said}, outputs={"ai": reply})

    print([message.content for message in window.load_memory_variables({})["history"]])
    print(tokens.load_memory_variables({})["history"])
    print(len(tokens.chat_memory.messages), "messages are stored")
