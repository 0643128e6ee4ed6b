"""The whole conversation, as text, as messages and in a chain. The chat is invented, and the model is scripted."""

from tempfile import TemporaryDirectory

from langchain_classic.chains import ConversationChain
from langchain_core.language_models import FakeListChatModel

from wikimem.agent.adapters.langchain import ConversationBufferMemory

llm = FakeListChatModel(responses=["한 번에 다섯 권, 2주 동안 빌릴 수 있습니다.", "- 다섯 권\n- 2주"])  # or ChatOpenAI

with TemporaryDirectory() as folder:
    memory = ConversationBufferMemory(path=folder)
    memory.save_context(
        inputs={"human": "도서관 회원이 되고 싶어요."}, outputs={"ai": "주소를 확인할 서류가 필요합니다."}
    )
    print(memory.load_memory_variables({})["history"])

    # Another object, or another process, finds the same thread.
    reopened = ConversationBufferMemory(path=folder, return_messages=True)
    print([type(message).__name__ for message in reopened.load_memory_variables({})["history"]])

    conversation = ConversationChain(llm=llm, memory=ConversationBufferMemory(path=folder))
    conversation.predict(input="책은 몇 권까지 빌려요?")
    print(conversation.predict(input="방금 답을 목록으로 적어 주세요."))
    print(len(memory.chat_memory.messages), "messages are stored")
