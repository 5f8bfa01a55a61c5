"""The bridge's HTTP server: on loopback only, and deaf to any request without its token."""

import contextlib
import hmac
import logging
import socket
import sys
import threading
from collections.abc import Callable, Iterator

import flask
from waitress.server import create_server

from emclean_refine.model.errors import EmcleanError
from emclean_refine.model.job import Json
from emclean_refine.openrefine.extension import MOST_BYTES
from emclean_refine.openrefine.launcher import LOOPBACK, free_port

THREADS = 16  # each open panel keeps one waiting for news


def application(token: str, answer: Callable[[int, Json], Json]) -> flask.Flask:
    app = flask.Flask(__name__)

    @app.before_request
    def require_token() -> None:
        given = flask.request.headers.get("Authorization", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
            flask.abort(403)

    @app.post("/projects/<int:project>")
    def call(project: int) -> Json:
        try:
            return answer(project, flask.request.get_json())
        except EmcleanError as error:
            return {"error": str(error)}

    return app


@contextlib.contextmanager
def serving(app: flask.Flask, port: int = 0) -> Iterator[int]:
    """Serve in the background, and yield the port."""
    listener = socket.create_server((LOOPBACK, port and free_port(port)))
    logging.getLogger("waitress").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MOST_BYTES + 1,  # the least that it refuses
        # Nothing passes through a temporary file, so labels can be downloaded from a full disk.
        inbuf_overflow=sys.maxsize,
        outbuf_overflow=sys.maxsize,
    )

    def run() -> None:
        with contextlib.suppress(OSError, ValueError):  # its socket is closed under it
            server.run()

    threading.Thread(target=run, daemon=True).start()
    try:
        yield listener.getsockname()[1]
    finally:
        server.close()
