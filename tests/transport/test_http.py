import socket

import pytest

from runner.transport.session import SessionError

SERVER = "faulty_http_server.py"


def test_faults_that_leave_the_session_usable(connect, call, port, url, capfd):
    session = connect(SERVER, port, url=url)
    session.wake()
    assert session.protocol == "2025-03-26"
    assert [tool["name"] for tool in session.list_tools(60).tools] == ["latin"]
    assert "HTTP 503" in call(session, "overloaded").problem
    assert call(session, "garbled").outcome == "error"
    for form in ("plain", "events", "gzip", "marked"):
        assert call(session, "latin", form=form).blocks == ("caf\ufffd.py",), form
    assert capfd.readouterr().err == ""


def test_an_endless_body_meets_the_cap(connect, call, port, url):
    session = connect(SERVER, port, url=url)
    answer = call(session, "endless")
    assert (answer.outcome, "64 MiB" in answer.problem, session.alive) == ("broken", True, False)


def test_loopback_ignores_the_users_proxy(connect, call, port, url, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{refusing.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert call(connect(SERVER, port, url=url), "latin").outcome == "ok"


def test_a_server_that_dies_before_listening_gives_its_last_words(connect, url):
    with pytest.raises(SessionError, match=r"exited with code 2.*no config") as raised:
        connect(argv=["/bin/sh", "-c", "echo no config; exit 2"], url=url)
    assert not raised.value.timed_out


def test_a_server_that_never_listens_times_out(connect, url):
    with pytest.raises(SessionError, match="not listening") as raised:
        connect(argv=["/bin/cat"], url=url, timeout=0.3)
    assert raised.value.timed_out


def test_a_port_in_use_is_not_taken_for_our_server(connect, port, url):
    with socket.create_server(("127.0.0.1", port)), pytest.raises(SessionError, match="already listens"):
        connect(SERVER, port, url=url)


def test_a_refused_connection_names_the_url(connect, port, url):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", port))
        with pytest.raises(SessionError, match=url):
            connect(url=url, timeout=5)


@pytest.mark.parametrize("address", ["127.0.0.1/mcp", "http://", "http://127.0.0.1:99999", "http://[::1"])
def test_a_malformed_url_is_refused(connect, address):
    with pytest.raises(SessionError, match="not an HTTP address"):
        connect(url=address)
