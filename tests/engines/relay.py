"""A TCP relay between the browser and the site.

Tests need it because WebDriver cannot take a browser offline.
"""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Relay(ThreadingTCPServer):
    """Forwards connections to the site. Inside `cut()`, it closes any connection that carries data."""

    daemon_threads, request_queue_size = True, 100

    def __init__(self, site_url, host="127.0.0.1"):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, 0), _Connection)
        self.target, self.is_cut = ("127.0.0.1", urlsplit(site_url).port), False
        self.replacement = None  # If set, the first of these bytes are replaced with the second.
        self.may_forward = threading.Event()
        self.may_forward.set()
        self.port = self.server_address[1]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    @contextmanager
    def cut(self):
        self.is_cut = True
        try:
            yield
        finally:
            self.is_cut = False

    @contextmanager
    def silent(self):
        """Hold back all data, as a weak signal does."""
        self.may_forward.clear()
        try:
            yield
        finally:
            self.may_forward.set()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Connection(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as site:
            other_end = {self.request: site, site: self.request}
            while True:
                for source in select.select(list(other_end), [], [])[0]:
                    if not (data := source.recv(2**16)) or self.server.is_cut:
                        return
                    self.server.may_forward.wait()
                    other_end[source].sendall(data.replace(*self.server.replacement or (b"", b"")))
