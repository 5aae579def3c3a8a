import pytest


@pytest.fixture
def repo(tmp_path):
    """Writes files, and gives the repo's folder and its sorted file list."""

    def repo(contents):
        root = tmp_path / "repo"
        root.mkdir(exist_ok=True)
        for file, content in contents.items():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            (root / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        return root, sorted(contents)

    return repo
