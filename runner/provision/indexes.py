"""The user's Python package indexes and certificates, as set for uv or for pip."""

import ast
import os
import sys
from dataclasses import dataclass

from runner.provision.clients import run_client


@dataclass(frozen=True)
class Indexes:
    default: str | None  # None leaves the choice to the client.
    extra: tuple[str, ...]
    extra_from_pip: bool
    certificates: str | None
    trusted_hosts: tuple[str, ...]


def configured_indexes() -> Indexes:
    """uv's variables come first, then pip's variables, then pip's files."""
    pip = _pip_settings()
    default = _urls("UV_DEFAULT_INDEX") or _urls("UV_INDEX_URL")
    extra = _urls("UV_INDEX") + _urls("UV_EXTRA_INDEX_URL")
    pip_extra = () if default or extra else tuple(pip.get("extra-index-url", "").split())
    return Indexes(
        default=default[0] if default else pip.get("index-url"),
        extra=extra or pip_extra,
        extra_from_pip=bool(pip_extra),
        certificates=os.environ.get("SSL_CERT_FILE")
        or pip.get("cert")
        or os.environ.get("REQUESTS_CA_BUNDLE"),
        trusted_hosts=tuple((os.environ.get("UV_INSECURE_HOST") or pip.get("trusted-host", "")).split()),
    )


def _urls(variable: str) -> tuple[str, ...]:
    """uv allows `name=url`."""
    words = os.environ.get(variable, "").split()
    return tuple(word.partition("=")[2] if "=" in word.partition("://")[0] else word for word in words)


def _pip_settings() -> dict[str, str]:
    # Only pip knows all the places where its files may be. PIP_QUIET would silence the list.
    env = os.environ | {"PIP_QUIET": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    listed = run_client([sys.executable, "-P", "-m", "pip", "config", "list"], env=env)
    lines = listed.output("reading pip's configuration").splitlines()
    settings = {}
    for section in ("global.", "install.", ":env:."):
        for line in lines:
            if line.startswith(section):
                key, _, value = line.removeprefix(section).partition("=")
                settings[key] = str(ast.literal_eval(value))
    return {key: value for key, value in settings.items() if value}
