"""Listening on loopback, and letting in only the user's own pages."""

import errno
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from durbar.engine.games import playable
from durbar.engine.inputs import InputError, parse_spec, printable, require
from durbar.experiments.web import allowed
from durbar.experiments.web.routes import make_app

LOOPBACK, USUAL_PORT, USUAL_FOLDER = "127.0.0.1", 8765, Path("runs")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The token is the first part of every path. Unlike a cookie, it is not sent to the machine's other ports."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif refusal := self.refusal(scope):
            is_call = scope.get("method") == "POST"
            response = JSONResponse({"error": refusal}, 403) if is_call else PlainTextResponse(refusal, 403)
            await response(scope, receive, send_guarded)
        else:
            await self.app({**scope, "root_path": f"/{self.token}"}, receive, send_guarded)

    def refusal(self, scope: Scope) -> str:
        headers, token = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        if (host := headers.get("host")) not in self.hosts:
            return "Durbar answers only at the address that `durbar serve` printed."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "Durbar answers only its own pages."
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return (
                "This address has no valid token. Open the one that `durbar serve` printed last; your games are there."
            )
        return ""


def serve(folder: Path | None, port: int | None, games: Sequence[str] = (), *, opens_browser: bool) -> None:
    for game in games:
        name, given = parse_spec(game)
        require(not given, f"--game takes a name alone, such as {name}; the page asks for its parameters")
        playable(name)
        allowed.own_games.append(name)
    if folder and not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder; give one that holds runs, or an empty one")
    folder, token = (folder or USUAL_FOLDER).resolve(), secrets.token_urlsafe(24)
    with _listen(port) as listener, tempfile.TemporaryDirectory(prefix="durbar-") as private:
        port = listener.getsockname()[1]
        app, address = Guard(make_app(folder), token, port), f"http://{LOOPBACK}:{port}/{token}/"
        print(
            printable(f"Serving {folder}. Ctrl-C stops it, and your games are kept. Open:"),
            address,
            sep="\n",
            flush=True,
        )
        if opens_browser:
            _open_browser(address, Path(private))
        config = uvicorn.Config(
            app, log_level="warning", lifespan="on", ws="none", proxy_headers=False, timeout_graceful_shutdown=1
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the private folder goes then too
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            print("Stopped.", file=sys.stderr)


def _open_browser(address: str, private: Path) -> None:
    """Through a file that only this user can read, since every user of a machine can list a command line."""
    page = private / "durbar.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">Open Durbar</a>')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()  # it may block until closed


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            print(f"Port {USUAL_PORT} is in use, so another is taken.", file=sys.stderr)
            return _listen(0)
        cause = "is in use, perhaps by another `durbar serve`" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise InputError(f"port {port} {cause}; give another --port, or leave it out") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or else a small answer waits 40 ms
    return listener
