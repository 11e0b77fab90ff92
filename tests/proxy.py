"""An HTTP proxy on loopback, in front of a test's own server, that fails as it is told to."""

import http.client
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP_REPLY = "the request takes effect, and its reply is lost"
HANG_UP = "the request never arrives"
_CODES = {403: "AccessDenied", 409: "ConditionalRequestConflict", 503: "ServiceUnavailable"}


@dataclass
class Request:
    method: str
    path: str
    headers: dict


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        self.close_connection = True
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.proxy.fault(Request(self.command, self.path, dict(self.headers)))
        if fault == HANG_UP:
            return
        if isinstance(fault, int):
            error = f"<Error><Code>{_CODES.get(fault)}</Code><Message>No</Message></Error>".encode()
            self.answer(fault, [("Content-Length", len(error))], error)
            return
        upstream = http.client.HTTPConnection(self.server.proxy.upstream, timeout=60)
        headers = {name: value for name, value in self.headers.items() if name.lower() != "expect"}
        # moto's conditional writes are not atomic, as those of S3 are.
        with _one_at_a_time:
            upstream.request(self.command, self.path, body, headers)
            reply = upstream.getresponse()
            content = reply.read()
        upstream.close()
        if fault != DROP_REPLY:
            self.answer(reply.status, reply.getheaders(), content)

    def answer(self, status, headers, content):
        with suppress(OSError):
            self.send_response_only(status)
            for name, value in headers:
                if name.lower() not in ("connection", "transfer-encoding"):
                    self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = relay

    def log_message(self, *arguments):
        pass


_one_at_a_time = threading.Lock()


class Proxy:
    def __init__(self, upstream):
        self.upstream, self.port = upstream.removeprefix("http://"), 0
        self.fault = lambda request: None
        """Returns None to relay a request, a status to answer with, `DROP_REPLY` or `HANG_UP`."""

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}"

    def listen(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.proxy, self.port = self, self._server.server_port
        self._server.block_on_close = False
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @contextmanager
    def refusing_connections(self):
        self.close()
        try:
            yield
        finally:
            self.listen()


@contextmanager
def proxy_to(upstream):
    proxy = Proxy(upstream)
    proxy.listen()
    try:
        yield proxy
    finally:
        proxy.close()
