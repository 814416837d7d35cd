"""Who may use the console. It can move a robot, so other sites and strangers are kept out."""

import hashlib
import hmac
import ipaddress
import socket
from collections.abc import Awaitable, Callable, Collection
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.limits import MAX_TEXT_MEGABYTES

COOKIE = "greenhouse"
_SHORTEST_TOKEN = 16
_OPEN = ("/login", "/static/")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


class Guard:
    def __init__(self, host: str, token: str | None, names: Collection[str] = ()) -> None:
        """`names` are other host names by which browsers may reach it."""
        self._local = host == "localhost" or bool((ip := _address(host)) and ip.is_loopback)
        if (not self._local or names or token is not None) and len(token or "") < _SHORTEST_TOKEN:
            raise InputError(
                f"beyond this machine the console needs a token of {_SHORTEST_TOKEN} characters "
                "or more; set GREENHOUSE_TOKEN"
            )
        self._token = token
        own = [] if self._local else [host, socket.gethostname(), f"{socket.gethostname()}.local"]
        self._names = {name.lower() for name in ("localhost", *own, *names)}
        self.cookie = hmac.new((token or "").encode(), b"console", hashlib.sha256).hexdigest()

    def admits(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), (self._token or "").encode())

    async def __call__(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or await answer(request)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        if not self._is_own(host := headers.get("host", "")):
            return _error(400, "this Host is not the console's; add it with --allow-host")
        api, reading = path.startswith("/api/"), request.method in ("GET", "HEAD")
        followed_link = reading and not api and headers.get("sec-fetch-dest") == "document"
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        origin = headers.get("origin")
        if (from_elsewhere and not followed_link) or (
            origin and origin.partition("://")[2] != host
        ):
            return _error(403, "requests from other sites are refused")
        if self._token and not path.startswith(_OPEN) and not self._is_known(request):
            return (
                _error(401, "the token is missing or wrong")
                if api
                else RedirectResponse("/login", 303)
            )
        if "transfer-encoding" in headers:
            return _error(411, "give the body's length")
        if int(headers.get("content-length", 0)) > (MAX_TEXT_MEGABYTES + 1) * 1e6:
            return _error(413, f"larger than the limit of {MAX_TEXT_MEGABYTES} MB")
        return None

    def _is_own(self, host: str) -> bool:
        """A stranger's DNS can point only a name at us, so off loopback any address will do."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        address = _address(name)
        return name in self._names or bool(address and (address.is_loopback or not self._local))

    def _is_known(self, request: Request) -> bool:
        cookie = request.cookies.get(COOKIE, "").encode()
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return hmac.compare_digest(cookie, self.cookie.encode()) or self.admits(bearer)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _error(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
