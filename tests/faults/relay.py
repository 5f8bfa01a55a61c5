"""A wire between a bridge and OpenRefine, on which a test can act at an exact moment."""

import contextlib
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHANGES = ("apply-operations", "undo-redo", "import-project")


class Relay(ThreadingHTTPServer):
    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), Passing)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = url.removeprefix("http://")
        self.sprung = threading.Event()
        self._lock = threading.Lock()
        self._action = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def once(self, action, change, later=0):
        """Act just before the bridge's nth change arrives, or that many messages later."""
        self.sprung.clear()
        self._changes, self._later, self._action = change, later, action

    def message(self, changing):
        with self._lock:
            if self._action is None:
                return
            if self._changes > 0:
                self._changes -= changing
            else:
                self._later -= 1
            if self._changes == self._later == 0:
                action, self._action = self._action, None
                action()
                self.sprung.set()

    def close(self):
        self.shutdown()
        self.server_close()


class Passing(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.message(any(command in self.path for command in CHANGES))
        with contextlib.closing(HTTPConnection(self.server.target)) as onward:
            onward.request(self.command, self.path, body, dict(self.headers))
            answer = onward.getresponse()
            content = answer.read()
        self.server.message(False)
        with contextlib.suppress(ConnectionError):  # the bridge has just been killed
            self.send_response(answer.status)
            self.send_header("Location", answer.headers.get("Location", ""))
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
