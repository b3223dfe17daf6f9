from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from qohort.papers import datasets


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder, requests = tmp_path_factory.mktemp("mirror"), []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as running:
        Thread(target=running.serve_forever, daemon=True).start()
        yield SimpleNamespace(folder=folder, requests=requests, address=f"http://127.0.0.1:{running.server_port}/")
        running.shutdown()


@pytest.fixture(autouse=True)
def mirror(server, tmp_path, monkeypatch):
    """No test reaches the real addresses, or the user's cache."""
    monkeypatch.setattr(datasets, "MIRROR", server.address)
    monkeypatch.setattr(datasets.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.requests.clear()
    return server
