"""A site of two real runs of scripted tools, which are careless with paths, secrets and markup."""

import shutil
from types import SimpleNamespace

import pytest
from project import ALPHA, BETA, Project

from runner.publish.site import publish

HOSTILE = '</script></title><i id="in">&amp;\'"<!-- {{ 1 }}'
FOLDER = "planted-folder"
SECRETS = ("planted-env-secret", "planted-flag-secret", "planted-url-secret", "planted-outer-secret")
QUOTE = "planted_private_code"


def backends(project, version):
    def shell(script, *words, **more):
        find = {"run": ["sh", "-c", script, "sh", "{{ case.query }}", *words]}
        return {"version": {"run": ["echo", version]}, "tasks": {"find": find}, **more}

    (project.folder / "grep.sh").write_text('grep -rn "$1" "$PWD/src"; echo "in $HOME, by $0" >&2')
    # Its second version no longer reads src/beta.py.
    (project.folder / "aging.sh").write_text(
        f'grep -l "$1" src/{"*" if version == "1.0" else "alpha.py"}; true'
    )
    return {
        "Grep.1": shell('sh "$2" "$1"', "{{ here }}/grep.sh", about=HOSTILE, baseline=True),
        "aging": shell('sh "$2" "$1"', "{{ here }}/aging.sh"),
        "leaky": shell(
            'grep -rl "$1" src; echo "$@"; env; env >&2',
            f"--api-key={SECRETS[1]}",
            env={"API_TOKEN": SECRETS[0], "INDEX_URL": f"https://me:{SECRETS[2]}@example.invalid/"},
        ),
        "broken": shell('echo "no index in $PWD: $(head -1 src/alpha.py)" >&2; exit 3'),
    }


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("publish") / FOLDER / "my project")
    (project.repo / "src/alpha.py").write_text(f"def alpha_one({QUOTE}):  # {HOSTILE}\n    return 1\n")
    cases = {"cases": [ALPHA, BETA | {"id": f"beta {HOSTILE}"}]}
    old, new, site = (project.folder / name for name in ("old", "new", "site"))
    project.write(backends(project, "1.0"), cases, title=HOSTILE)
    project.run()
    shutil.move(project.out, old)
    project.write(backends(project, "2.0"), cases, title=HOSTILE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OUTER_TOKEN", SECRETS[3])
        project.cli(project.path, "--out", new, "--repo", f"small={project.repo}")
    publish([new, old], site, contact="https://example.invalid/disputes")
    words = SimpleNamespace(hostile=HOSTILE, folder=FOLDER, secrets=SECRETS, quote=QUOTE)
    return SimpleNamespace(project=project, old=old, new=new, site=site, words=words)
