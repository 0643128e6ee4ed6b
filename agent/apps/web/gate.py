"""What every request passes before a route sees it: its Host, its Origin, its token and its size."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .credentials import PREFIX
from .errors import RefusalError, failing_with
from .site import MEGABYTE, Site, Visitor

MOST_JSON = 2 * MEGABYTE
_PUBLIC = ("/", "/docs", "/health", "/openapi.json")  # and /static/. None holds anything of the wiki's
_PROXIED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
# Trusted Types with no policy allowed: the browser itself refuses to make HTML or script of any string.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, path = Request(scope), scope["path"]
        is_public = path in _PUBLIC or path.startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({**_HEADERS, "Cache-Control": "no-cache" if is_public else "no-store"})
            await send(message)

        try:
            self._check_host(request)
            if not is_public:
                self._check_origin(request)
                if (request.method, path) != ("DELETE", "/ui/session"):  # a revoked token can still be signed out
                    request.state.visitor = self._identify(request)
            receive = self._limited(request, receive)
        except RefusalError as refusal:
            await refusal.response()(scope, receive, send_with_headers)
            return
        await self._app(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """A site can point its own name at 127.0.0.1. That gains it nothing where it would also need a token."""
        if self._site.needs_tokens:
            return
        remedy = "To serve others, start it with --tokens."
        if any(name in request.headers for name in _PROXIED):
            raise RefusalError(403, f"This came through a proxy, and the server asks for no token. {remedy}")
        if not _is_local(request.headers.get("host", ""), self._site.host):
            raise RefusalError(403, f"The Host is not this machine. Open the server as localhost. {remedy}")

    def _check_origin(self, request: Request) -> None:
        origin, relation = request.headers.get("origin"), request.headers.get("sec-fetch-site")
        if relation == "same-origin" and self._site.needs_tokens:
            return  # the browser's own word, which holds also where a proxy has rewritten the Host
        is_own = origin is None or origin.partition("://")[2].lower() == request.headers.get("host", "").lower()
        if not is_own or relation not in (None, "none", "same-origin"):
            raise RefusalError(403, "The request comes from another site's page. Use this server's own, or a program.")

    def _identify(self, request: Request) -> Visitor:
        site = self._site
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        if not site.needs_tokens and not secret.startswith(PREFIX):  # an OpenAI client always sends some key
            return Visitor(site, site.user)
        if not (secret := secret or request.cookies.get(site.credentials.cookie, "")):
            raise RefusalError(401, "A token is needed. Send it as `Authorization: Bearer …`.", code="invalid_api_key")
        with failing_with(500):
            token = site.credentials.find(secret)
        if not token:
            message = "The token is unknown or revoked. Ask for a new one from `wikimem token create`."
            raise RefusalError(401, message, code="invalid_api_key")
        return Visitor(site, token.user, token.name)

    def _limited(self, request: Request, receive: Receive) -> Receive:
        """Counts what arrives, since a chunked body does not say its length."""
        is_upload = request.scope["path"] == "/api/ingest"
        most, size = self._site.most_upload if is_upload else MOST_JSON, 0
        remedy = "Use `wikimem ingest`, or a higher --max-upload." if is_upload else "Send less."
        too_large = RefusalError(413, f"The body is over {most / MEGABYTE:g} MB. {remedy}")
        if int(request.headers.get("content-length", 0)) > most:
            raise too_large

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > most:
                raise too_large
            return message

        return counting


def _is_local(host: str, served_as: str) -> bool:
    try:
        name = "" if "@" in host else urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", served_as.lower()) or ip_address(name).is_loopback
    except ValueError:
        return False
