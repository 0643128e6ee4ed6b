"""Which forge a remote is on, and which token may go to it. Neither ever comes from the wiki's files."""

import os
from dataclasses import replace
from urllib.parse import urlsplit

from ..errors import WikimemError
from .remote import Address, OfflineError

GITHUB, GITEA, NONE = "github", "gitea", "none"
TOKEN = "WIKIMEM_FORGE_TOKEN"
_PROBE_SECONDS = 10


def site_of(address: Address) -> Address:
    """An SSH address does not tell the web server's port or folder."""
    if not (site := os.environ.get("WIKIMEM_FORGE_URL", "").rstrip("/")):
        return address
    if urlsplit(site).hostname != address.host or not site.startswith(("http://", "https://")):
        raise WikimemError(
            f"WIKIMEM_FORGE_URL is not a web address on {address.host}, the remote's host. Mend or unset it."
        )
    return replace(address, site=site)


def kind_of(address: Address | None, known: str = "") -> str:
    if named := os.environ.get("WIKIMEM_FORGE", "").lower().replace("forgejo", GITEA):
        if named not in (GITHUB, GITEA, NONE):
            raise WikimemError(f"WIKIMEM_FORGE is `{named}`. Set it to github, gitea, forgejo or none, or unset it.")
        return named
    if not address:
        return NONE
    return GITHUB if _is_github_cloud(address) else known or _probe(address)


def api_of(kind: str, address: Address) -> str:
    if _is_github_cloud(address):
        return f"https://api.{address.host}/repos/{address.repository}"
    return f"{address.site}/api/{'v3' if kind == GITHUB else 'v1'}/repos/{address.repository}"


def token_for(kind: str, address: Address) -> tuple[str, str]:
    """The variable and its value. A token that is meant for github.com goes to no other host."""
    own = {os.environ.get("GH_HOST"), urlsplit(os.environ.get("GITHUB_SERVER_URL", "")).hostname}
    variables = {GITEA: ["GITEA_TOKEN", "FORGEJO_TOKEN"], GITHUB: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]}
    usual = [] if _is_github_cloud(address) else variables.get(kind, [])
    if kind == GITHUB and (_is_github_cloud(address) or address.host in own):
        usual += ["GH_TOKEN", "GITHUB_TOKEN"]
    variable = next((name for name in (TOKEN, *usual) if os.environ.get(name, "").strip()), TOKEN)
    token = os.environ.get(variable, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise WikimemError(f"{variable} holds characters that no token has. Set it to the token alone.")
    return variable, token


def _is_github_cloud(address: Address) -> bool:
    return address.host == "github.com" or address.host.endswith(".ghe.com")


def _probe(address: Address) -> str:
    """With no token. Either forge gives itself away even where it demands a login."""
    import httpx2

    try:
        with httpx2.Client(timeout=_PROBE_SECONDS) as client:
            reply = client.get(f"{address.site}/api/v1/version")
            is_json = "json" in reply.headers.get("content-type", "")
            if is_json and ('"version"' if reply.is_success else "signed in") in reply.text:
                return GITEA
            if reply.is_server_error:
                reply.raise_for_status()
            headers = client.get(f"{address.site}/api/v3/meta").headers
    except httpx2.HTTPError as error:
        raise OfflineError(
            f"Cannot tell which forge {address.site} is: {type(error).__name__}. Run `wikimem sync` when it answers, "
            "or set WIKIMEM_FORGE to github, gitea or none."
        ) from None
    return GITHUB if "x-github-enterprise-version" in headers or "x-github-request-id" in headers else NONE
