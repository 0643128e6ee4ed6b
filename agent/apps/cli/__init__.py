"""The `wikimem` command."""

import sys  # noqa: I001

from ....wiki.errors import WikimemError
from . import writing, asking, inspecting, cards, upkeep, reviewing, connecting  # noqa: F401  (in --help's order)
from .root import app
from .terminal import complain, show_log


def main() -> None:
    show_log()
    try:
        app(prog_name="wikimem")
    except WikimemError as error:
        complain(f"wikimem: {error}")
        sys.exit(1)
