"""The commands that serve the wiki over HTTP, and say who may come in."""

import signal
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Context, Option

from ....wiki.errors import WikimemError
from ..running import exit_if_still_busy, keeping_current, require_extra
from .options import Json, Model
from .root import Globals, app, examples, result
from .terminal import note, show

if TYPE_CHECKING:
    from ..web.credentials import Credentials, Token


@app.command(epilog=examples("serve --open", "serve --host 0.0.0.0 --port 8080", "serve --tokens"))
def serve(
    context: Context,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs tokens.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8765,
    tokens: Annotated[bool, Option("--tokens", help="Ask for tokens on loopback too, as behind a proxy.")] = False,
    max_upload: Annotated[int, Option(metavar="MB", min=1, help="The largest file that can be dropped in.")] = 100,
    open_page: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    model: Model = None,
) -> None:
    """Serve the web page, the JSON API and an OpenAI-compatible endpoint. Also watch and sync."""
    require_extra("web", "fastapi", "uvicorn")
    from ....wiki.store import find_root
    from ...memory import WikiMemory
    from ..web.listening import Address, Server, url_of
    from ..web.site import MEGABYTE, Site

    given: Globals = context.obj
    root, address, credentials = find_root(given.folder), Address.of(host, port), _credentials(context)
    needs_tokens = tokens or not address.is_loopback
    if needs_tokens and given.user is not None:
        raise WikimemError("With tokens, each reader is their token's user. Leave --user out.")
    if needs_tokens and not credentials.tokens():
        raise WikimemError(
            f"Serving {'with --tokens' if tokens else f'on {host}'} needs a token for each user, and there is none. "
            "Make one: wikimem token create USER"
        )
    with WikiMemory(root, model=given.model if model is None else model) as memory, address.listen() as listener:
        memory.as_user(given.user)  # a bad id is refused now, and not on every request
        server = Server(Site(memory, root.name, credentials, needs_tokens, given.user, host, max_upload * MEGABYTE))
        show(f"Serving {root} at {url_of(listener)}")
        if not address.is_loopback:
            note("This is plain HTTP. Outside a network that you trust, put a proxy with TLS in front of it.")
        if open_page:
            typer.launch(url_of(listener))
        # uvicorn raises the signal again once it has stopped, and the wiki is still to be closed then.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), keeping_current(memory):
            server.run([listener])
    exit_if_still_busy()


token = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    token,
    name="token",
    help="Create, list and revoke the tokens that `serve` asks for.",
    epilog=examples("token create mina --name 'Mina Seo'", "token list", "token revoke mina"),
)


@token.command(epilog=examples("token create mina --name 'Mina Seo'"))
def create(
    context: Context,
    user: Annotated[str, Argument(help="The user's id, as a team's `members` list it.")],
    name: Annotated[str | None, Option(help="The speaker in the facts that they add. Default: the id.")] = None,
    as_json: Json = False,
) -> None:
    """Make a token for a user, and print it. Only its hash is kept."""
    made, secret = _credentials(context).create(user, name)
    result({**asdict(made), "token": secret}, as_json, lambda _: show(secret))
    note(f"This is token {made.id}, for {made.user}. It cannot be shown again.")


@token.command("list", epilog=examples("token list"))
def list_(context: Context, as_json: Json = False) -> None:
    """List the tokens' ids and users."""
    result(found := _credentials(context).tokens(), as_json, _show_tokens)
    if not found:
        note("There is no token. `wikimem token create USER` makes one.")


@token.command(epilog=examples("token revoke 3fa9c1d2", "token revoke mina"))
def revoke(
    context: Context,
    which: Annotated[str, Argument(metavar="ID|USER", help="A token's id, or a user for all of theirs.")],
    as_json: Json = False,
) -> None:
    """End a token. A running server refuses it from the next request on."""
    result(_credentials(context).revoke(which), as_json, lambda ended: _show_tokens(ended, "Revoked "))


def _credentials(context: Context) -> "Credentials":
    from ....wiki.store import Wiki, find_root
    from ..web.credentials import Credentials

    return Credentials(Wiki(find_root(context.obj.folder)).local_dir)


def _show_tokens(tokens: list["Token"], before: str = "") -> None:
    for each in tokens:
        show(f"{before}{each.id}  {each.created:%Y-%m-%d}  {each.user}{f' ({each.name})' if each.name else ''}")
