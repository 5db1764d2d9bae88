"""The desk's local server. It answers only this machine, and there only the browser that was given its token."""

import asyncio
import json
import secrets
import socket
from collections.abc import Callable
from html import escape
from typing import Any

from tornado import web
from tornado.httpserver import HTTPServer

from minhwa_lib._util.errors import InputError
from minhwa_lib.desk.api import Desk
from minhwa_lib.desk.arguments import MAX_PAYLOAD_BYTES
from minhwa_lib.report.viewer import bundle
from minhwa_lib.report.viewer.data import CLOSING, FOLDER, OPENING

ADDRESS = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    '<link rel="icon" href="data:,"><title>{title}</title><body style="margin:0">{markup}</body></html>'
)


def _same(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())


@web.stream_request_body  # so that nothing that a stranger sends is kept
class _Handler(web.RequestHandler):
    SUPPORTED_METHODS = ("GET",)

    def initialize(self, desk: Desk, token: str, port: int) -> None:
        self.desk, self.token, self.port = desk, token, port
        self.cookie = f"minhwa-desk-{port}"  # a cookie is shared by all the ports of a host
        self.chunks: list[bytes] = []

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def refuse(self, status: int, reason: str) -> None:
        self.set_status(status)
        self.finish({"error": reason})

    def is_admitted(self) -> bool:
        from_own_page = self.request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        return from_own_page and _same(self.get_cookie(self.cookie), self.token)

    def _objection(self) -> str:
        headers = self.request.headers
        host = headers.get("Host", "")
        # Another site can point its own name at this machine, or send the browser here from its own page.
        if host not in (f"{ADDRESS}:{self.port}", f"localhost:{self.port}"):
            return "the desk answers only at its own address"
        if headers.get("Origin", f"http://{host}") != f"http://{host}":
            return "the desk answers only its own page"
        if not self.is_admitted():
            return "open the address that `minhwa desk` printed, which is new each time it starts"
        return ""

    def prepare(self) -> None:
        self.objection = self._objection()
        if int(self.request.headers.get("Content-Length", 0)) > MAX_PAYLOAD_BYTES:
            self.refuse(413, f"the file is over the limit of {MAX_PAYLOAD_BYTES // 2**20} MB; use `minhwa predict`")

    def data_received(self, chunk: bytes) -> None:
        if not self.objection:
            self.chunks.append(chunk)

    async def respond(self, name: str) -> None:
        raise NotImplementedError

    async def get(self, name: str = "") -> None:
        if self.objection:
            self.refuse(403, self.objection)
        else:
            await self.respond(name)

    post = get

    async def answer(self, kind: str, action: Callable[[], Any]) -> None:
        try:
            found = await asyncio.to_thread(action)
        except InputError as error:
            self.refuse(400, str(error))
            return
        if isinstance(found, bytes):
            self.set_header("Content-Type", kind)
        self.finish(found)

    def write_error(self, status_code: int, **details: Any) -> None:
        self.finish({"error": f"{self._reason}; the window in which `minhwa desk` runs may say more"})


def _parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text or "{}")
    except (ValueError, RecursionError):
        raise InputError("the arguments are not JSON") from None


class _Page(_Handler):
    def is_admitted(self) -> bool:
        """A link from anywhere may lead here, since no other page can read or frame this one."""
        given = self.get_query_argument("token", None), self.get_cookie(self.cookie)
        return any(_same(each, self.token) for each in given)

    async def respond(self, name: str) -> None:
        if self.request.query:  # the token leaves the address, which may be copied to a colleague
            self.set_cookie(self.cookie, self.token, httponly=True, samesite="Lax")
            self.redirect("/")
        else:
            self.finish(_PAGE.format(title=escape(f"{self.desk.title} · desk"), markup=bundle.desk_markup()))


class _File(_Handler):
    def _as_stored(self, name: str) -> bytes:
        content = self.desk.file(name)
        return (OPENING + json.dumps(content.decode()) + CLOSING).encode() if name.endswith(".js") else content

    async def respond(self, name: str) -> None:
        kind = "text/javascript; charset=utf-8" if name.endswith(".js") else "image/jpeg"
        await self.answer(kind, lambda: self._as_stored(name))


class _Image(_Handler):
    async def respond(self, action: str) -> None:
        await self.answer(
            "image/jpeg", lambda: self.desk.call(action, _parsed(self.get_query_argument("arguments", "")))
        )

    def finish(self, chunk: Any = None) -> "asyncio.Future[None]":
        if self.get_status() == 200:
            self.set_header("Cache-Control", "private, max-age=300")
        return super().finish(chunk)


class _Action(_Handler):
    SUPPORTED_METHODS = ("POST",)

    async def respond(self, action: str) -> None:
        body, arguments = b"".join(self.chunks), self.get_query_argument("arguments", None)
        text, payload = (body, None) if arguments is None else (arguments, body)
        await self.answer("application/octet-stream", lambda: self.desk.call(action, _parsed(text), payload))


def listen(desk: Desk, port: int = 0) -> tuple[HTTPServer, str]:
    """Start serving on the running event loop. Returns the server, and the address that holds the token.

    Parameters
    ----------
    desk
        What to serve.
    port
        With 0, any that is free.
    """
    try:
        listening = socket.create_server((ADDRESS, port))
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}; choose another with --port, or leave it out") from None
    listening.setblocking(False)
    port, token = listening.getsockname()[1], secrets.token_urlsafe(24)
    handlers = {"/": _Page, f"/{FOLDER}/(.+)": _File, "/image/(detail|tile)": _Image, r"/api/(\w+)": _Action}
    shared = {"desk": desk, "token": token, "port": port}
    routes: list[Any] = [(pattern, handler, shared) for pattern, handler in handlers.items()]
    # The usual log would print the token.
    server = HTTPServer(web.Application(routes, log_function=lambda _: None), max_body_size=MAX_PAYLOAD_BYTES)
    server.add_socket(listening)
    return server, f"http://{ADDRESS}:{port}/?token={token}"


def serve(desk: Desk, port: int, announce: Callable[[str], None]) -> None:
    """Serve until the process is interrupted. `announce` is given the address."""

    async def forever() -> None:
        _, address = listen(desk, port)
        await asyncio.to_thread(announce, address)
        await asyncio.Event().wait()

    asyncio.run(forever())
