import functools
import http.server
import os
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from runner.provision.cache import Cache


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


@pytest.fixture
def write():
    def write(root, files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        return root

    return write


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait_until


@pytest.fixture
def ended():
    def ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return ended


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder served on loopback, and the only package index. Wheels wait while `gate` is closed."""
    folder = tmp_path / "site"
    folder.mkdir()
    site = SimpleNamespace(folder=folder, asked=[], gate=threading.Event())
    site.gate.set()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            site.asked.append(self.path)
            if self.path.endswith(".whl"):
                site.gate.wait()
            return super().send_head()

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    site.url = f"http://127.0.0.1:{server.server_port}"
    for name in [name for name in os.environ if name.startswith(("UV_", "PIP_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/simple")
    yield site
    site.gate.set()
    server.shutdown()
    server.server_close()
