"""What the adapters refuse."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from ...wiki.errors import WikimemError


class InvalidInputError(WikimemError, ValueError):
    """Also a ValueError, which is what callers of the original libraries catch."""


class MissingExtraError(WikimemError, ImportError):
    pass


def unsupported(option: str, remedy: str = "Leave it out.") -> InvalidInputError:
    return InvalidInputError(f"wikimem does not support `{option}`. {remedy}")


def require_known(options: Iterable[str], known: Collection[str], prefix: str = "") -> None:
    for option in options:
        if option not in known:
            others = f"; it supports {', '.join(known)}" if known else ""
            raise unsupported(f"{prefix}{option}", f"Leave it out{others}.")


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith(("langchain", "langgraph")):
            raise
        raise MissingExtraError(
            f"This adapter needs {error.name}. In your clone of wikimem, run: pip install '.[{extra}]'"
        ) from error
