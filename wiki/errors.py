"""Failures that a person can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class WikimemError(Exception):
    """The message names the cause, the place and the remedy."""


@contextmanager
def explaining_os_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f" ({error.filename})" if error.filename and str(error.filename) not in doing else ""
        raise WikimemError(
            f"Cannot {doing}: {error.strerror or error}{place}. Check the path, its permissions and the free space."
        ) from error
