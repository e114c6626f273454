"""A stand-in for a language model's server, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .web import Reply

TOKENS = 1000  # that it reports for each answer


class Chat(ThreadingHTTPServer):
    """`answer` takes a request's last message, and returns the model's text, a value to send as JSON, or a Reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda text: ""
        self.requests = []
        self.headers = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The client hangs up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = self.server.answer(request["messages"][-1]["content"])
        if not isinstance(reply, Reply):
            choice = {"message": {"content": reply if isinstance(reply, str) else json.dumps(reply)}}
            reply = Reply(json.dumps({"choices": [choice], "usage": {"total_tokens": TOKENS}}))
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Retry-After-Ms": "1", **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [reply.body.encode()] if isinstance(reply.body, str) else reply.body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass
