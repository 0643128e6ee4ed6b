"""The address, and the server that listens on it."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address

import uvicorn

from ....wiki.errors import WikimemError
from .app import create_app
from .site import Site

_GRACE_SECONDS = 10


@dataclass(frozen=True)
class Address:
    family: socket.AddressFamily
    ip: str
    port: int

    @classmethod
    def of(cls, host: str, port: int) -> "Address":
        try:
            family, *_, place = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
        except (OSError, UnicodeError) as error:
            raise WikimemError(f"`{host}` is not an address. Give --host one of this machine's, or 0.0.0.0.") from error
        return cls(family, str(place[0]), port)

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.ip).is_loopback

    def listen(self) -> socket.socket:
        try:
            listener = socket.create_server((self.ip, self.port), family=self.family)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while")[0]
            remedy = "Choose another --port or --host."
            raise WikimemError(f"Cannot listen on {self.ip} port {self.port}: {cause}. {remedy}") from error
        # Connections inherit it. Without it, each response's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener


def url_of(listener: socket.socket) -> str:
    ip, port = listener.getsockname()[:2]
    host = socket.gethostname() if ip_address(ip).is_unspecified else f"[{ip}]" if ":" in ip else ip
    return f"http://{host}:{port}"


class Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        self._app = create_app(site)
        config = uvicorn.Config(
            self._app,
            log_level="warning",
            access_log=False,  # an address holds what somebody searched for
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.jobs.interrupt()  # first, so that their clients are still there to be told
        await super().shutdown(sockets)
