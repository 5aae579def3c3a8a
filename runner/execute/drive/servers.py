"""Starts a backend's server, in either protocol."""

import posixpath
from collections.abc import Sequence
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from runner.cases.source.languages import files_in, is_peripheral
from runner.execute.drive.workspace import Workspace
from runner.plan.corpus import Corpus
from runner.plan.question import pattern
from runner.processes.tree import ProcessTree
from runner.spec.backend import Server
from runner.spec.placeholders import render, render_json
from runner.transport.session import Session, open_session

MOST_PROJECTS = 50  # Tests and examples come last.


def start_server(
    server: Server, workspace: Workspace, tree: ProcessTree, timeout: float, *, watches: bool = False
) -> Session:
    values = workspace.values()
    argv = [render(part, values) for part in server.run]
    argv[:1] = map(workspace.program, argv[:1])
    cwd, env = workspace.repo_dir, workspace.env
    if server.speaks == "mcp":
        url = render(server.url, values) if server.url else None
        return open_session(
            tree, argv=argv, url=url, cwd=cwd, env=env, protocol=server.protocol, timeout=timeout
        )
    from runner.transport.lsp.client import Awaited, LanguageClient

    ready = server.ready
    wanted = pattern(ready.match, values) if ready and ready.match else ""
    return LanguageClient(
        tree,
        argv=argv,
        cwd=cwd,
        env=env,
        initialize=render_json(server.initialize, values),
        settings=render_json(server.settings, values),
        documents=first_documents(workspace.corpus, server.projects),
        awaited=Awaited(ready.notification, wanted) if ready and ready.notification else None,
        timeout=timeout,
        watches=watches,
    )


def first_documents(corpus: Corpus, markers: Sequence[str]) -> list[str]:
    """A source file of each project, as an editor would have open: many servers load a project only then."""
    files = corpus.snapshot.files
    marked = GitIgnoreSpec.from_lines(markers).match_files(files) if markers else ()
    projects = {PurePosixPath(posixpath.dirname(file)) for file in marked}
    chosen: dict[PurePosixPath | None, str] = {}
    for file in sorted(files_in(corpus.language, files), key=is_peripheral):
        folders = PurePosixPath(file).parents if projects else ()
        project = next((folder for folder in folders if folder in projects), None)
        chosen.setdefault(project, file)
    return list(chosen.values())[:MOST_PROJECTS]
