"""Addresses on this machine."""

import ipaddress
import socket
from urllib.parse import urlsplit


def is_loopback(url: str | None) -> bool:
    """Goes by the address as written: no name is looked up."""
    try:
        host = urlsplit(url or "").hostname or ""
        if host.rpartition(".")[2] == "localhost":
            return True
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
