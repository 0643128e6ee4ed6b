"""Mem0's `Memory`, kept as markdown in git. It does not need Mem0."""

from .awaitable import AsyncMemory
from .errors import LLMError, ValidationError
from .memory import Memory

__all__ = ["AsyncMemory", "LLMError", "Memory", "ValidationError"]
