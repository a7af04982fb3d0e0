"""A local stand-in for the hosts that files are downloaded from."""

from contextlib import contextmanager

from tests.support.http_server import QuietHandler, running


@contextmanager
def serving(*replies):
    """Gives each request the next reply: a status, a body, or a body and the length to claim.

    A dictionary is a `status` with headers.
    Yields the address, and the list of paths asked for.
    """
    asked = []

    class Handler(QuietHandler):
        def do_GET(self):
            reply = replies[min(len(asked), len(replies) - 1)]
            asked.append(self.path)
            if isinstance(reply, int):
                self.send_error(reply)
                return
            if isinstance(reply, dict):
                self.send_response(reply["status"])
                for name, value in (reply | {"Content-Length": 0}).items():
                    self.send_header(name, value)
                self.end_headers()
                return
            body, length = reply if isinstance(reply, tuple) else (reply, len(reply))
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with running(Handler) as url:
        yield url, asked
