import pytest

from runner.transport.loopback import is_loopback


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST:80", "a.localhost", "127.0.0.2", "[::1]:9", "0.0.0.0"]
)
def test_this_machine(host):
    assert is_loopback(f"http://{host}/v1")


@pytest.mark.parametrize(
    "url",
    [None, "", "http://[::1", "http://localhost.example", "http://localhost@a.example", "http://192.0.2.1"],
)
def test_elsewhere_or_nowhere(url):
    assert not is_loopback(url)
