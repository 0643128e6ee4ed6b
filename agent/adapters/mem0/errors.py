"""Mem0's own two exceptions."""

import sys
from typing import Any

from ....wiki.errors import WikimemError


class _Mem0Error(WikimemError):
    def __init__(self, message: str, error_code: str = "", details: dict[str, Any] | None = None) -> None:
        Exception.__init__(self, message)
        self.message, self.suggestion, self.error_code, self.details = message, message, error_code, details or {}
        self.debug_info: dict[str, Any] = {}


class ValidationError(_Mem0Error):
    pass


class LLMError(_Mem0Error):
    pass


def like_mem0(kind: type[_Mem0Error], message: str, code: str, **details: Any) -> Exception:
    """A program that catches Mem0's class has imported it, and only then is the error one of those too."""
    if theirs := getattr(sys.modules.get("mem0.exceptions"), kind.__name__, None):
        kind = type(kind.__name__, (kind, theirs), {"__module__": __package__})
    return kind(message, code, details)
