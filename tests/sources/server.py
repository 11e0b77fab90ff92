"""An HTTP server on loopback that gives the answers it is told to."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    cut_at: int | None = None
    stall: bool = False


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        queue = self.server.answers.get(self.path.partition("?")[0], [Answer(status=404)])
        answer = queue.pop(0) if len(queue) > 1 else queue[0]
        if self.headers.get("If-None-Match", 0) == answer.headers.get("ETag"):
            answer = Answer(status=304)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start and self.headers.get("If-Range") == answer.headers.get("ETag", 0):
            span = {"Content-Range": f"bytes {start}-{len(answer.body) - 1}/{len(answer.body)}"}
            answer = replace(
                answer, body=answer.body[start:], status=206, headers=answer.headers | span
            )
        self.server.seen.append((self.path, answer.status, self.headers))
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(answer.body), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(answer.body[: answer.cut_at])
        if answer.stall:
            self.server.closing.wait()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.seen, self.closing = {}, [], threading.Event()

    def offer(self, path, *answers):
        """Answer in this order, repeating the last. Returns the address."""
        self.answers[path] = list(answers)
        return f"http://127.0.0.1:{self.server_port}{path}"

    @property
    def statuses(self):
        return [status for _, status, _ in self.seen]


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@contextmanager
def closed_port():
    """A loopback port that is ours and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
