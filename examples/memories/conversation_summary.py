"""A summary of the older turns before the latest ones. The chat is invented, and the model is scripted."""

from tempfile import TemporaryDirectory

from langchain_core.language_models import FakeListChatModel

from wikimem.agent.adapters.langchain import ConversationSummaryBufferMemory

llm = FakeListChatModel(
    responses=["A dinner for nine, with no nuts."], custom_get_token_ids=lambda text: [0] * len(text.split())
)  # or ChatOpenAI

with TemporaryDirectory() as folder:
    memory = ConversationSummaryBufferMemory(llm=llm, max_token_limit=12, path=folder)
    memory.save_context({"input": "Plan a dinner for nine. No nuts."}, {"output": "Noted."})
    memory.save_context({"input": "And what about a dessert?"}, {"output": "Baked pears would suit."})

    restarted = ConversationSummaryBufferMemory(llm=llm, max_token_limit=12, path=folder)
    print(restarted.load_memory_variables({})["history"])
