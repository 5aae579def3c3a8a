import hashlib
import io
import shutil
import tarfile
import zipfile

import pytest

from runner.errors import CellError
from runner.provision import archives, downloads
from runner.provision.repos import fetch_repo
from runner.spec.repo import Repo, Source


def make_tar(path, members, compression="gz"):
    """A member is a file's text, or (type, link target)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, f"w:{compression}") as tar:
        for name, member in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(member, str):
                info.size = len(member)
                tar.addfile(info, io.BytesIO(member.encode()))
            else:
                info.type, info.linkname = member
                tar.addfile(info)
    return path


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def at(path, url=None):
    return Repo("r", Source("url", url or path.as_uri(), sha256=sha256(path)))


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tar_loses_its_top_folder_and_ignored_files(tmp_path, cache, compression):
    members = {"./p/.gitignore": "*.o", "p/a": "1", "p/a.o": "", "p/.git/config": "", "._p": ""}
    members |= {"p/hard": (tarfile.LNKTYPE, "p/a"), "p/soft": (tarfile.SYMTYPE, "a")}
    snapshot = fetch_repo(at(make_tar(tmp_path / "an archive", members, compression)), cache)
    assert (snapshot.files, snapshot.bytes) == ((".gitignore", "a", "hard", "soft"), 5)


def test_a_zip_is_downloaded_once(site, cache):
    with zipfile.ZipFile(site.folder / "a.zip", "w") as zipped:
        for name in ("one/é", "two/b", "__MACOSX/x"):
            zipped.writestr(name, "text")
    repo = at(site.folder / "a.zip", f"{site.url}/a.zip")
    assert fetch_repo(repo, cache).files == fetch_repo(repo, cache).files == ("one/é", "two/b")
    assert site.asked == ["/a.zip"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_keeps_modes_links_and_names_that_lack_the_utf8_flag(tmp_path, encoding):
    name = "café".encode(encoding)
    members = {"X" * len(name): (0o100755, "text"), "in": (0o120777, "café"), "out": (0o120777, "../x")}
    with zipfile.ZipFile(archive := tmp_path / "a.zip", "w") as zipped:
        for member, (mode, content) in members.items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = mode << 16
            zipped.writestr(entry, content)
    archive.write_bytes(archive.read_bytes().replace(b"X" * len(name), name))
    archives.unpack(archive, tree := tmp_path / "tree")
    assert sorted(path.name for path in tree.iterdir()) == ["café", "in"]
    assert ((tree / "in").read_text(), (tree / "café").stat().st_mode & 0o777) == ("text", 0o755)


def test_a_failed_download_hides_the_password(site, cache):
    url = site.url.replace("://", "://me:hunter2@") + "/absent.zip"
    with pytest.raises(CellError, match=r"404.*--repo r=PATH") as caught:
        fetch_repo(Repo("r", Source("url", url, sha256="0" * 64)), cache)
    assert "hunter2" not in str(caught.value)


def test_a_wrong_checksum_gives_both(tmp_path, cache):
    path = make_tar(tmp_path / "a.tgz", {"a": ""})
    with pytest.raises(CellError, match=f"{'0' * 64}.*{sha256(path)}"):
        fetch_repo(Repo("r", Source("url", path.as_uri(), sha256="0" * 64)), cache)


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "{}/escaped"])
def test_a_name_outside_is_refused(tmp_path, name):
    for members in ({name.format(tmp_path): "x"}, {"hard": (tarfile.LNKTYPE, name.format(tmp_path))}):
        shutil.rmtree(tmp_path / "unpacking", ignore_errors=True)
        with pytest.raises(CellError, match="outside its own folder"):
            archives.unpack(make_tar(tmp_path / "a.tgz", members), tmp_path / "tree")
    assert not (tmp_path / "escaped").exists()


def test_nothing_is_written_through_a_link_and_devices_are_skipped(tmp_path, cache):
    (tmp_path / "outside").mkdir()
    members = {
        "d": (tarfile.SYMTYPE, str(tmp_path / "outside")),
        "d/file": "x",
        "self": (tarfile.SYMTYPE, "."),
        "self/up": (tarfile.SYMTYPE, ".."),
        "device": (tarfile.CHRTYPE, ""),
    }
    snapshot = fetch_repo(at(make_tar(tmp_path / "a.tgz", members)), cache)
    assert snapshot.files == ("d/file", "self")
    assert sorted(path.name for path in snapshot.root.iterdir()) == ["d", "self"]
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize(
    ("module", "limit"),
    [(archives, "MOST_MEMBERS"), (archives, "MOST_UNPACKED_BYTES"), (downloads, "MOST_DOWNLOAD_BYTES")],
)
def test_limits(tmp_path, cache, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(CellError, match="the limit"):
        fetch_repo(at(make_tar(tmp_path / "a.tgz", {"a": "1", "b": "2"})), cache)


@pytest.mark.parametrize("kept", [5, 30, 400, -600])
def test_a_cut_off_archive_is_an_error(tmp_path, cache, kept):
    path = make_tar(tmp_path / "a.tgz", {str(n): str(7 ** (1000 + n)) for n in range(20)})
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(CellError, match=r"cannot unpack|not a zip"):
        fetch_repo(at(path), cache)


def test_a_release_comes_from_the_index_in_pips_file_and_is_not_built(site, cache, tmp_path, monkeypatch):
    path = make_tar(site.folder / "simple/demo/demo-1.0.tar.gz", {"demo-1.0/setup.py": "raise SystemExit(1)"})
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {site.url}/simple\nextra-index-url =\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_INDEX_URL")
    assert fetch_repo(Repo("r", Source("pypi", "Demo==1.0", sha256=sha256(path))), cache).files == (
        "setup.py",
    )
    with pytest.raises(CellError, match=f"{'0' * 64}.*{sha256(path)}"):
        fetch_repo(Repo("r", Source("pypi", "demo==1.0", sha256="0" * 64)), cache)


@pytest.mark.registry
@pytest.mark.parametrize(
    ("kind", "location", "digest", "file"),
    [
        (
            "pypi",
            "flask==3.1.2",
            "bf656c15c80190ed628ad08cdfd3aaa35beb087855e2f494910aa3774cc4fd87",
            "src/flask/app.py",
        ),
        (
            "npm",
            "react-dom@19.1.1",
            "d72ebd28017f0ccfee96e4c3d9b2f69a0ab8109edfd51f17316a1fd68bd0bdd8",
            "client.js",
        ),
    ],
)
def test_real_releases(cache, kind, location, digest, file):
    if kind == "npm" and not shutil.which("npm"):
        pytest.skip("needs npm")
    assert file in fetch_repo(Repo("r", Source(kind, location, sha256=digest)), cache).files
