"""A loopback server that speaks the OpenAI chat and embeddings protocols, faults included."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    content: str | None = ""
    finish: str | None = "stop"
    status: int = 200
    raw: str | None = None  # sent as the body, in place of a completion
    hang_up: bool = False  # in the middle of a stream
    stall: bool = False


def kind_of(request):
    if request.get("stream"):
        return "answer"
    return "distil" if "MESSAGES" in request["messages"][0]["content"] else "summary"


class ChatServer(ThreadingHTTPServer):
    """Set `answer`, `distil` or `summary` to a reply, or to a function from the request to one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys = [], []
        self.embed = lambda text: [
            0.1,
            float("tea" in text.lower() or "drink" in text),
            float("deploy" in text.lower()),
        ]
        self.answer, self.distil, self.summary = "Fine.", {"edits": []}, {"summary": "They talked."}
        self.prompt_tokens = None  # a function of the request, to report usage
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def sent(self, kind):
        """The text of each request of a kind."""
        return ["\n".join(m["content"] for m in r["messages"]) for r in self.requests if kind_of(r) == kind]

    def reply_to(self, request):
        self.requests.append(request)
        reply = getattr(self, kind_of(request))
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply if isinstance(reply, str) else json.dumps(reply))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/embeddings"):
            self.server.keys.append(self.headers["Authorization"])
            rows = [{"index": n, "embedding": self.server.embed(text)} for n, text in enumerate(request["input"])]
            self.send(200, "application/json", json.dumps({"data": rows[::-1]}))
            return
        reply = self.server.reply_to(request)
        usage = self.server.prompt_tokens and {"prompt_tokens": self.server.prompt_tokens(request)}
        if reply.stall:
            self.server.stopping.wait(30)
        elif reply.status != 200:
            self.send(reply.status, "application/json", json.dumps({"error": {"message": reply.content}}))
        elif reply.raw is not None:
            self.send(200, "text/plain", reply.raw)
        elif request.get("stream"):
            text = reply.content or ""
            choices = [[{"index": 0, "delta": {"content": text[at : at + 3]}}] for at in range(0, len(text), 3)]
            if not reply.hang_up:
                choices += [[{"index": 0, "delta": {}, "finish_reason": reply.finish}], []]
            events = "".join(f"data: {json.dumps({'choices': each})}\n\n" for each in choices)
            if usage and request.get("stream_options", {}).get("include_usage"):
                events += f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n"
            self.send(200, "text/event-stream", events + "data: [DONE]\n\n" * (not reply.hang_up), reply.hang_up)
        else:
            choice = {"message": {"role": "assistant", "content": reply.content}, "finish_reason": reply.finish}
            self.send(200, "application/json", json.dumps({"choices": [choice], "usage": usage}))

    def send(self, status, content_type, body, short=False):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode()) + 100 * short))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
