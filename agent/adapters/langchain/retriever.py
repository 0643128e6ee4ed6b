"""A wiki's search as a LangChain retriever."""

import asyncio
from dataclasses import asdict
from datetime import date
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import Field

from ....indexer.hit import Hit
from ...memory import WikiMemory
from ..errors import require_known

_OPTIONS = ("teams", "folders", "tags", "since", "until", "as_of", "rerank")


class WikiRetriever(BaseRetriever):
    """`search_kwargs` go to `WikiMemory.search`. They and `k` can also be given to a single `invoke`."""

    memory: WikiMemory
    k: int = 4
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **fields: Any) -> None:
        require_known(fields, type(self).model_fields)  # LangChain would ignore them
        super().__init__(**fields)
        require_known(self.search_kwargs, ("k", *_OPTIONS), "search_kwargs.")

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **given: Any
    ) -> list[Document]:
        given.pop("verbose", None)  # LangChain has used it, and hands it on
        require_known(given, ("k", *_OPTIONS))
        options = {"k": self.k, **self.search_kwargs, **given}
        return [_document(hit) for hit in self.memory.search(query, options.pop("k"), **options)]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **given: Any
    ) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **given)


def _document(hit: Hit) -> Document:
    fields = {name: value.isoformat() if isinstance(value, date) else value for name, value in asdict(hit).items()}
    return Document(fields.pop("text"), metadata={"source": hit.path, **fields})
