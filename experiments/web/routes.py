"""The addresses: the app's files, stored reports, and the calls."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, get_type_hints

from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from durbar.engine.inputs import MAX_FILE_BYTES, InputError, require, validate
from durbar.experiments.report import REPORT
from durbar.experiments.storage.files import read_inside
from durbar.experiments.web.calls import CALLS, Call, StaleError
from durbar.experiments.web.library import Tables
from durbar.experiments.web.workers import Workers, explained

PAGES = Path(__file__).with_name("pages")
MAX_REQUEST_BYTES = 2 * MAX_FILE_BYTES  # a file, in base 64
SECONDS_BETWEEN_LINES = 0.2
# A report came with its folder, so it may run no script and fetch nothing.
INERT = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def make_app(folder: Path) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Any]]:
        workers = Workers()
        try:
            yield {"parts": (folder, Tables(folder), workers)}
        finally:
            workers.stop()

    def file(path: Path) -> Any:
        return lambda request: FileResponse(path)

    def report(request: Request) -> Response:
        try:
            page = read_inside(folder, f"{request.query_params.get('path') or '.'}/{REPORT}")
        except InputError:
            return PlainTextResponse("There is no such report in the served folder.", 404)
        return Response(
            page, media_type="text/html", headers={"Content-Security-Policy": INERT, "Referrer-Policy": "no-referrer"}
        )

    routes = [
        Route("/", file(PAGES / "index.html")),
        *(Route(f"/{name}", file(PAGES.parents[1] / name)) for name in ("replay/log.js", "replay/log.css")),
        Mount("/web/pages", StaticFiles(directory=PAGES)),
        Route("/report", report),
        *(Route(f"/call/{name}", _answer, methods=["POST"]) for name in CALLS),
    ]
    return Starlette(routes=routes, lifespan=lifespan)


async def _answer(request: Request) -> Response:
    """Lines of JSON: news while the work goes on, and last a result or an error. Hanging up cancels the work."""
    call, body = Call(*request.state.parts), bytearray()
    async for chunk in request.stream():
        body += chunk[: MAX_REQUEST_BYTES + 1 - len(body)]
    work = asyncio.create_task(_perform(request.url.path.rpartition("/")[2], call, body))
    if (await asyncio.wait([work], timeout=SECONDS_BETWEEN_LINES))[0]:
        return Response(*_outcome(work), media_type="application/json")

    async def lines() -> AsyncIterator[bytes]:
        sent: dict[str, Any] = {}
        try:
            while not work.done():
                news = {key: value for key, value in dict(call.news).items() if sent.get(key) is not value}
                sent |= news
                yield to_json(news) + b"\n"
                await asyncio.wait([work], timeout=SECONDS_BETWEEN_LINES)
            yield _outcome(work)[0]
        finally:
            work.cancel()

    return StreamingResponse(lines(), media_type="application/x-ndjson")


async def _perform(name: str, call: Call, body: bytearray) -> Any:
    require(len(body) <= MAX_REQUEST_BYTES, f"that is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("the request is not JSON") from None
    return await CALLS[name](call, validate(get_type_hints(CALLS[name])["asked"], asked, ""))


def _outcome(work: "asyncio.Task[Any]") -> tuple[bytes, int]:
    if (error := work.exception()) is None:
        return to_json({"result": work.result()}, inf_nan_mode="null") + b"\n", 200
    status = 409 if isinstance(error, StaleError) else 400 if isinstance(error, InputError) else 500
    return json.dumps({"error": explained(error), "is_stale": status == 409}).encode() + b"\n", status
