"""Download a URL or a PyPI release file. The request is JSON in a variable, since it may hold credentials."""

import hashlib
import json
import logging
import os
import ssl
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import Requirement
from unearth import Link, PackageFinder
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import Fetcher, PyPIClient

_SILENCE_SECONDS = 120


@dataclass(frozen=True)
class Request:
    kind: str
    location: str
    sha256: str
    target: str
    most_bytes: int
    certificates: str | None = None
    default_index: str | None = None
    extra_indexes: tuple[str, ...] = ()
    trusted_hosts: tuple[str, ...] = ()


def _save(chunks: Iterable[bytes], announced: int, request: Request) -> str:
    too_large = f"the download is larger than {request.most_bytes:,} bytes, which is the limit"
    if announced > request.most_bytes:
        sys.exit(too_large)
    digest = hashlib.sha256()
    with open(request.target, "wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
            if file.tell() > request.most_bytes:
                sys.exit(too_large)
    return digest.hexdigest()


def _download(client: PyPIClient, url: str, request: Request) -> str:
    parts = urlsplit(url)
    if parts.scheme == "file":
        path = url2pathname(parts.path)
        if not os.path.isfile(path):
            sys.exit(f"there is no file {path}")
        with open(path, "rb") as file:
            return _save(iter(lambda: file.read(1 << 20), b""), os.path.getsize(path), request)
    with client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response:
        if not response.is_success:
            sys.exit(f"the server answered {response.status_code} {response.reason_phrase}")
        # Raw, because some servers label a .tar.gz as gzip-encoded, and the checksum is the file's.
        return _save(response.iter_raw(), int(response.headers.get("Content-Length", 0)), request)


def _download_release(client: PyPIClient, request: Request) -> None:
    wanted = Requirement(request.location)
    indexes = [request.default_index or PackageFinder().sources[0]["url"], *request.extra_indexes]
    client.auth = MultiDomainBasicAuth(prompting=False, index_urls=indexes)
    links: list[Link] = []
    for index in indexes:
        finder = PackageFinder(cast(Fetcher, client), index_urls=[index], ignore_compatibility=True)
        try:
            links += [found.link for found in finder.find_matches(wanted, allow_yanked=True)]
        except Exception as error:  # Another index may still have it.
            print(f"cannot read the index {index}: {error}", file=sys.stderr)
        if any(_announced(link) == request.sha256 for link in links):
            break
    if not links:
        sys.exit(f"no package index gave a file for {request.location}")
    offered = []
    for link in sorted(links, key=lambda link: (_announced(link) != request.sha256, link.is_wheel)):
        digest = _announced(link)
        if digest in (None, request.sha256):
            digest = _download(client, link.url_without_fragment, request)
        if digest == request.sha256:
            return
        offered.append(f"{link.filename} has {digest}")
    sys.exit(f"the spec gives sha256 {request.sha256}, but {', '.join(offered[:3])}")


def _announced(link: Link) -> str | None:
    return (link.hashes or {}).get("sha256") or (link.hash if link.hash_name == "sha256" else None)


def _trust(certificates: str | None) -> ssl.SSLContext | bool:
    if not certificates:
        return True
    if os.path.isdir(certificates):
        return ssl.create_default_context(capath=certificates)
    return ssl.create_default_context(cafile=certificates)


def main() -> None:
    request = Request(**json.loads(os.environ["BENCH_RUN_DOWNLOAD"]))
    logging.getLogger("unearth").addHandler(logging.StreamHandler())
    logging.getLogger("unearth").setLevel(logging.WARNING)
    try:
        with PyPIClient(
            verify=_trust(request.certificates),
            trusted_hosts=request.trusted_hosts,
            timeout=_SILENCE_SECONDS,
            follow_redirects=True,
        ) as client:
            if request.kind == "pypi":
                _download_release(client, request)
            else:
                _download(client, request.location, request)
    except Exception as error:  # The runner shows this line in place of a traceback.
        sys.exit(f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
