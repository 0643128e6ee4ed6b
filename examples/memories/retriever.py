"""A team's wiki as a LangChain retriever. The facts are invented."""

from tempfile import TemporaryDirectory

from wikimem import WikiMemory
from wikimem.agent.adapters.langchain import WikiRetriever

with TemporaryDirectory() as folder, WikiMemory.init(folder) as memory:
    memory.remember("Refunds over $500 need a lead's approval.", team="payments", topic="refunds")
    memory.remember("Production deploys go out on Thursdays.", team="platform", topic="deploys")

    for document in WikiRetriever(memory=memory, k=1).invoke("who signs off on a large refund?"):
        print(document.metadata["source"], "|", document.page_content)
