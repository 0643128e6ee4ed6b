"""LangChain's conversation memories over markdown in git, a retriever over a wiki, and trimming."""

from ..errors import needing_extra

with needing_extra("langchain"):
    from .memories import (
        ConversationBufferMemory,
        ConversationBufferWindowMemory,
        ConversationEntityMemory,
        ConversationSummaryBufferMemory,
        ConversationSummaryMemory,
        ConversationTokenBufferMemory,
    )
    from .retriever import WikiRetriever
    from .storage import WikiChatMessageHistory, WikiEntityStore
    from .trimming import trim_messages

__all__ = [
    "ConversationBufferMemory",
    "ConversationBufferWindowMemory",
    "ConversationEntityMemory",
    "ConversationSummaryBufferMemory",
    "ConversationSummaryMemory",
    "ConversationTokenBufferMemory",
    "WikiChatMessageHistory",
    "WikiEntityStore",
    "WikiRetriever",
    "trim_messages",
]
