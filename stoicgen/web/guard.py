"""Which requests the playground answers at all."""

import ipaddress
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 200_000
HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """A foreign page can reach a local port by pointing its own name there (Host), or by posting to it (Origin)."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._names = {"localhost", "127.0.0.1", "::1", host.lower()}
        self._is_everywhere = host in ("0.0.0.0", "::")
        if self._is_everywhere:
            self._names |= {socket.gethostname().lower(), f"{socket.gethostname().lower()}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        found = HOST.fullmatch(host)
        if not found or not self._is_ours(found[1] or found[2]):
            return 403, "the Host header names another machine; use the address that `stoicgen serve` printed"
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return 403, "the request comes from another site's page"
        if "transfer-encoding" in headers:
            return 411, "the request has no Content-Length"
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return 413, f"the request is over {MOST_BYTES:,} bytes"
        return None

    def _is_ours(self, name: str) -> bool:
        try:
            # Unlike a name, a bare address can't be pointed here by a stranger.
            return name in self._names or (self._is_everywhere and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False
