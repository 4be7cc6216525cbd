"""Keeps the site to this machine, and other sites' pages away from it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from rigwatch.server.loopback import is_loopback

# Streamlit's components are inline scripts and blobs. No source names another host.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
)


class Guard:
    """Pure ASGI middleware, so that it also sees the websocket that carries every click."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if reason := _objection(scope):
            is_socket = scope["type"] == "websocket"
            refusal = WebSocketClose(1008) if is_socket else PlainTextResponse(reason, 403)
            return await refusal(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                headers["Referrer-Policy"] = "same-origin"
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        return await self._app(scope, receive, send_with_policy)


def _objection(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # The port is free, so that an SSH tunnel works; it is the name that a rebinding page fakes.
    name = re.fullmatch(r"\[(.+)\](?::\d+)?|([^:]+)(?::\d+)?", host)
    if name is None or not is_loopback(name[1] or name[2]):
        return "This site answers only to localhost."
    if not is_loopback((scope.get("client") or [""])[0]):
        return "This site serves only its own machine."
    if scope["type"] == "websocket" or scope["method"] not in ("GET", "HEAD"):
        own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if not own_origin or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return "Another site's page may not change anything here."
    return None
