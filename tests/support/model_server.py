"""An OpenAI-compatible server that does as a test tells it."""

import json
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from tests.support.http_server import QuietHandler, running


def says(text, finish_reason="stop", **beside):
    choice = {"message": {"content": text}, "text": text, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice], **beside}), {}


def streams(*events):
    lines = (event if isinstance(event, str) else f"data: {json.dumps(event)}" for event in events)
    return 200, "".join(f"{line}\r\n\r\n" for line in lines), {"Content-Type": "text/event-stream"}


def refuses(status, message):
    return status, json.dumps({"error": {"message": message}}), {}


@contextmanager
def model_server(*script):
    """Each request gets the next status, body and headers, or what the next function returns.

    The last is repeated. Yields the address and the requests.
    """
    asked = []

    class Handler(QuietHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked.append(
                SimpleNamespace(
                    path=self.path, headers=self.headers, body=body, at=time.monotonic()
                )
            )
            step = script[min(len(asked), len(script)) - 1]
            status, text, headers = step() if callable(step) else step
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {"Content-Length": len(text.encode()), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(text.encode())

    with running(Handler) as url:
        yield f"{url}/v1", asked
