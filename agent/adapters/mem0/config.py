"""A Mem0 configuration, read option by option: each is honoured or refused."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from ....indexer.embedder import Embedder, shared_embedder
from ...model import ChatModel
from ...tokens import ChatMessage
from ..errors import InvalidInputError, require_known, unsupported
from ..records.embedders import OPENAI, ServerEmbeddings
from ..records.location import StrPath

# The servers that speak the OpenAI protocol, and where each listens unless told otherwise.
_SERVERS = {
    "openai": OPENAI,
    "ollama": "http://localhost:11434",
    "lmstudio": "http://localhost:1234/v1",
    "vllm": "http://localhost:8000/v1",
}
_SAMPLING = ("temperature", "max_tokens", "top_p", "reasoning_effort")
_STORAGE = 'Write "vector_store": {"provider": "wikimem", "config": {"path": FOLDER}}.'


@dataclass(frozen=True)
class Config:
    path: StrPath
    collection: str
    model: ChatModel | None
    embedder: Embedder | None
    dimensions: int | None
    instructions: str


def read_config(given: Mapping[str, Any]) -> Config:
    config = _options(given, "config")
    if "history_db_path" in config:
        raise unsupported("history_db_path", "Leave it out: the history is in git, with the memories.")
    require_known(config, ("vector_store", "llm", "embedder", "custom_instructions", "version"))
    if config.get("version", "v1.1") != "v1.1":
        raise unsupported(f"version: {config['version']}", "Leave it out: results have the shape of v1.1.")
    provider, storage = _part(config, "vector_store", "wikimem")
    if provider != "wikimem":
        raise unsupported(f"vector_store.provider: {provider}", _STORAGE)
    require_known(storage, ("path", "collection_name", "embedding_model_dims", "on_disk"), "vector_store.config.")
    if not storage.get("on_disk", True):
        raise unsupported("on_disk: False", "Leave it out, and name a temporary folder as `path`.")
    home = Path(os.environ.get("WIKIMEM_HOME") or user_data_path("wikimem"))
    embedder, dimensions = _embedder(*_part(config, "embedder", "openai")) if "embedder" in config else (None, None)
    return Config(
        storage.get("path", home / "records"),
        str(storage.get("collection_name", "mem0")),
        _model(*_part(config, "llm", "openai")) if "llm" in config else _wikimem_model(),
        embedder,
        storage.get("embedding_model_dims", dimensions),
        config.get("custom_instructions", ""),
    )


class _ConfiguredModel(ChatModel):
    """The address and key come from the program here, which unlike a cloned wiki is the caller's own."""

    def __init__(self, name: str, address: str, key: str | None, sampling: Mapping[str, Any]) -> None:
        super().__init__(name)
        self._address, self._key, self._sampling = address, key, sampling

    def _request(self, messages: Sequence[ChatMessage], **options: Any) -> Any:
        return super()._request(messages, **{**self._sampling, **options})


def _wikimem_model() -> ChatModel | None:
    return ChatModel(name) if (name := os.environ.get("WIKIMEM_MODEL")) else None


def _model(provider: str, options: Mapping[str, Any]) -> ChatModel:
    require_known([provider], _SERVERS, "llm.provider: ")
    require_known(options, ("model", "api_key", f"{provider}_base_url", *_SAMPLING), "llm.config.")
    if not (name := options.get("model") or os.environ.get("WIKIMEM_MODEL")):
        raise InvalidInputError("`llm.config.model` is missing. Name a model; or leave `llm` out, to extract.")
    sampling = {option: options[option] for option in _SAMPLING if option in options}
    return _ConfiguredModel(name, *_server(provider, options), sampling)


def _embedder(provider: str, options: Mapping[str, Any]) -> tuple[Embedder, int | None]:
    require_known([provider], ("huggingface", *_SERVERS), "embedder.provider: ")
    remote = () if provider == "huggingface" else ("api_key", f"{provider}_base_url")
    require_known(options, ("model", "embedding_dims", *remote), "embedder.config.")
    dimensions = options.get("embedding_dims")
    if not (name := options.get("model", "text-embedding-3-small" if provider == "openai" else "")):
        raise InvalidInputError("`embedder.config.model` is missing. Name one; or leave `embedder` out, for our own.")
    if not remote:
        return shared_embedder(name, Path.cwd()), dimensions
    asked = dimensions if provider == "openai" else None
    return ServerEmbeddings(name, *_server(provider, options), asked).embedder(), dimensions


def _server(provider: str, options: Mapping[str, Any]) -> tuple[str, str | None]:
    """Only a provider's own variables count, so that OpenAI's key goes to no other server."""
    variable = provider.upper()
    address = options.get(f"{provider}_base_url") or os.environ.get(f"{variable}_BASE_URL") or _SERVERS[provider]
    if provider == "ollama":
        address = address.rstrip("/").removesuffix("/v1") + "/v1"
    return address, options.get("api_key") or os.environ.get(f"{variable}_API_KEY")


def _part(config: Mapping[str, Any], name: str, provider: str) -> tuple[str, dict[str, Any]]:
    part = _options(config.get(name, {}), name)
    require_known(part, ("provider", "config"), f"{name}.")
    return part.get("provider", provider), _options(part.get("config", {}), f"{name}.config")


def _options(given: object, name: str) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InvalidInputError(f"`{name}` is a {type(given).__name__}. Give a dict.")
    return {option: value for option, value in given.items() if value is not None}
