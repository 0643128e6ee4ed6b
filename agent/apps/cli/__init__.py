"""The `wikimem` command."""

import sys  # noqa: I001

from ....wiki.errors import WikimemError

# In the order that --help lists them.
from . import writing, asking, inspecting, cards, upkeep, reviewing, serving, connecting  # noqa: F401
from .root import app
from .terminal import complain, show_log


def main() -> None:
    show_log()
    try:
        app(prog_name="wikimem")
    except WikimemError as error:
        complain(f"wikimem: {error}")
        sys.exit(1)
    except UnicodeEncodeError as error:
        if sys.getfilesystemencoding() == "utf-8":
            raise
        complain(f"wikimem: This locale's encoding, {error.encoding}, cannot spell the text. Set PYTHONUTF8=1.")
        sys.exit(1)
