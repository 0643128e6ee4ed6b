"""The commands that connect the wiki to Slack and to coding agents."""

import signal
import time
from contextlib import suppress
from typing import Annotated

from typer import Context, Option

from ....wiki.errors import WikimemError
from ..running import exit_if_still_busy, keeping_current, require_extra
from ..slack.choices import Choices
from ..slack.manifest import MANIFEST
from .options import Model
from .root import app, examples, opened
from .terminal import note, show_json


@app.command(epilog=examples("slack --manifest", "slack", "slack --reaction pushpin --quiet-minutes 60"))
def slack(
    context: Context,
    manifest: Annotated[bool, Option("--manifest", help="Print the Slack app's manifest, and stop.")] = False,
    reaction: Annotated[str, Option(metavar="EMOJI", help="The reaction that saves a message.")] = Choices.reaction,
    quiet_minutes: Annotated[
        float, Option(min=0, help="How long a thread must be quiet before it is distilled.")
    ] = Choices.quiet_seconds / 60,
    guests: Annotated[bool, Option("--guests", help="Treat the workspace's guests as its members.")] = False,
    shared_channels: Annotated[
        bool, Option("--shared-channels", help="Answer members in channels that other organisations can read.")
    ] = False,
    model: Model = None,
) -> None:
    """Be the team's assistant in Slack, until Ctrl-C. Needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN."""
    if manifest:
        show_json(MANIFEST)
        return
    require_extra("slack", "slack_bolt")
    if context.obj.user is not None:
        raise WikimemError("`wikimem slack` acts for each person in Slack, and takes no --user. Leave it out.")
    reaction = reaction.strip(": ").lower()
    if not any(map(str.isalnum, reaction)) or " " in reaction:
        raise WikimemError("--reaction takes an emoji's name in Slack, such as brain or pushpin.")
    from ....wiki.store import Wiki, find_root
    from ..slack.service import Credentials, connected

    credentials, choices = (
        Credentials.from_environment(),
        Choices(reaction, quiet_minutes * 60, guests, shared_channels),
    )
    folder = Wiki(find_root(context.obj.folder)).local_dir
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        opened(context, model) as memory,
        connected(memory, folder, credentials, choices) as me,
        keeping_current(memory),
    ):
        note(f"Listening in the Slack workspace {me.workspace}. Ctrl-C stops.")
        while True:
            time.sleep(3600)  # unlike waiting for an event, it can be interrupted on Windows too
    exit_if_still_busy()


@app.command(epilog=examples("-C ~/team-wiki mcp", "-C ~/team-wiki --user mina mcp"))
def mcp(context: Context) -> None:
    """Serve the wiki to a coding agent: an MCP server on stdin and stdout."""
    require_extra("mcp", "mcp")
    from ....wiki.store import Wiki, find_root
    from ..mcp.server import serve

    Wiki(find_root(context.obj.folder))  # so that the client shows a server with no wiki as failed
    with suppress(KeyboardInterrupt):
        serve(lambda: opened(context))
    exit_if_still_busy()
