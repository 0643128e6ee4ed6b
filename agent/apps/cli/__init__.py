"""The `wikimem` command."""

import sys

from ....wiki.errors import WikimemError
from .commands import app
from .terminal import complain, show_log


def main() -> None:
    show_log()
    try:
        app(prog_name="wikimem")
    except WikimemError as error:
        complain(f"wikimem: {error}")
        sys.exit(1)
