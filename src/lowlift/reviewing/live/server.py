"""Serving a session's page, to this machine and to whoever has the secret in its address."""

import re
import secrets
import socket
import threading
from typing import Any, Union

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lowlift.errors import LowliftError
from lowlift.reviewing.live.asking import Request
from lowlift.reviewing.live.catalogue import REQUESTS
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.templates import ASSETS, render

LOOPBACK = "127.0.0.1"
# A tunnel may lead here from any port.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_DECODER: msgspec.json.Decoder[Any] = msgspec.json.Decoder(Union[*REQUESTS])


class Server:
    """Answers on a thread of its own, so that a notebook can go on meanwhile."""

    def __init__(self, session: Session, name: str, port: int) -> None:
        self.session, self.lock, self._name = session, threading.Lock(), name
        try:
            listener = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            reason = getattr(error, "strerror", error)
            raise LowliftError(f"cannot listen on port {port}: {reason}") from None
        # Otherwise each reply waits 40 ms between its header and its body.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        secret = secrets.token_urlsafe(24)
        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{secret}/"
        routes = [
            Route("/", self._page),
            Route("/ask", self._ask, methods=["POST"]),
            Route("/stop", self._stop, methods=["POST"]),
            Mount("/assets", StaticFiles(directory=ASSETS)),
        ]
        app = _Guard(Starlette(routes=[Mount(f"/{secret}", routes=routes)]), secret)
        # The log would have the secret in it.
        settings = uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False)
        self._server = uvicorn.Server(settings)
        self._has_stopped = threading.Event()
        threading.Thread(target=self._serve, args=[listener], daemon=True).start()

    @property
    def is_running(self) -> bool:
        return not self._has_stopped.is_set()

    def wait(self) -> None:
        while not self._has_stopped.wait(0.5):  # On Windows, an endless wait does not hear Ctrl-C.
            pass

    def stop(self) -> None:
        self._server.should_exit = True
        self.wait()

    def _serve(self, listener: socket.socket) -> None:
        try:
            with listener:
                self._server.run([listener])
        finally:
            self.session.file.close()
            self._has_stopped.set()

    async def _page(self, _: HttpRequest) -> Response:
        return HTMLResponse(render("live.html", name=self._name))

    async def _stop(self, _: HttpRequest) -> Response:
        self._server.should_exit = True
        return Response(status_code=204)

    async def _ask(self, request: HttpRequest) -> Response:
        try:
            asked = _DECODER.decode(await request.body())
        except (msgspec.MsgspecError, UnicodeError) as error:
            return PlainTextResponse(str(error), 400)
        return Response(await run_in_threadpool(self._answer, asked), media_type="application/json")

    def _answer(self, asked: Request) -> bytes:
        with self.lock:
            try:
                reply = {"answer": asked.answer(self.session)}
            except LowliftError as error:
                reply = {"refusal": str(error)}
            return msgspec.json.encode(reply | {"revision": self.session.revision})


class _Guard:
    """Turns away other sites' pages, which a browser lets reach this machine, and other users."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._secret = app, secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the whole address that Lowlift printed.", 403)
        await (self._app if self._admits(scope) else refusal)(scope, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        is_own_page = headers.get("origin", f"http://{host}") == f"http://{host}"
        given = scope["path"].removeprefix("/").partition("/")[0].encode()
        is_local = bool(_LOCAL_HOST.fullmatch(host))
        return is_local and is_own_page and secrets.compare_digest(given, self._secret)
