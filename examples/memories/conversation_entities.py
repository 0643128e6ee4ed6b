"""A note on each person that the conversation names. The people are invented, and the model is scripted."""

from tempfile import TemporaryDirectory

from langchain_classic.chains import ConversationChain
from langchain_classic.memory.prompt import ENTITY_MEMORY_CONVERSATION_TEMPLATE
from langchain_core.language_models import FakeListChatModel

from wikimem.agent.adapters.langchain import ConversationEntityMemory

# A turn asks the model for the entities, for the answer, and for a note on each entity. Or use ChatOpenAI.
llm = FakeListChatModel(
    responses=["다온, 하람", "멋진 계획이네요.", "다온은 제빵사다.", "하람은 가게의 회계를 맡는다."]
)

with TemporaryDirectory() as folder:
    conversation = ConversationChain(
        llm=llm, prompt=ENTITY_MEMORY_CONVERSATION_TEMPLATE, memory=ConversationEntityMemory(llm=llm, path=folder)
    )
    print(conversation.predict(input="제빵사 다온이 빵집을 열고, 회계는 하람이 맡기로 했어요."))
    print(conversation.memory.entity_store.store)
    print("After a restart:", ConversationEntityMemory(llm=llm, path=folder).entity_store.get("다온"))
