"""Two plain baselines for search in words: BM25, or a sentence embedding, over chunks of the syntax tree.

`index` reads the current folder. `serve` is an MCP server with the tool `search`. Nothing is tuned or reranked.
"""

import argparse
import importlib
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tree_sitter import Language, Node, Parser

VERSION = "1"
GRAMMARS = {
    ".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".hpp": "cpp", ".cs": "c_sharp", ".go": "go", ".java": "java",
    ".js": "javascript", ".jsx": "javascript", ".mjs": "javascript", ".py": "python", ".rb": "ruby", ".rs": "rust",
    ".ts": "typescript:language_typescript", ".tsx": "typescript:language_tsx",
}  # fmt: skip
MOST_BYTES = 1_000_000
MOST_WORD_PIECES = 256  # What all-MiniLM-L6-v2 is meant to be given.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")

Scorer = Callable[[str], Any]  # A query to one score for each chunk.


class Chunk(NamedTuple):
    path: str
    first: int
    last: int
    text: str


@cache
def parser(grammar: str) -> Parser:
    module, _, function = grammar.partition(":")
    return Parser(
        Language(getattr(importlib.import_module(f"tree_sitter_{module}"), function or "language")())
    )


def starts(root: Node, most: int) -> list[int]:
    """The rows, from 0, on which the largest nodes of at most `most` lines start."""
    rows, pending = {0}, [root]
    while pending:
        node = pending.pop()
        (first, _), (last, _) = node.start_point, node.end_point
        rows.add(first)
        if last - first >= most:
            pending += node.children
    return sorted(rows)


def spans(cuts: Sequence[int], length: int, most: int) -> Iterator[tuple[int, int]]:
    """Each runs to the furthest cut that keeps it within `most` lines, or to that limit if there is none."""
    allowed, first = {*cuts, length}, 0
    while first < length:
        end = next(
            (row for row in range(first + most, first, -1) if row in allowed and row <= length), first + most
        )
        yield first, end
        first = end


def chunks_of(path: str, source: bytes, most: int) -> Iterator[Chunk]:
    lines = source.decode(errors="replace").removesuffix("\n").split("\n")
    tree = parser(GRAMMARS[Path(path).suffix]).parse(source)
    for first, end in spans(starts(tree.root_node, most), len(lines), most):
        if text := "\n".join(lines[first:end]).rstrip():
            yield Chunk(path, first + 1, first + 1 + text.count("\n"), text)


def all_chunks(most: int) -> Iterator[Chunk]:
    for folder, folders, names in os.walk("."):
        folders[:] = sorted(name for name in folders if name != ".git")
        for path in (Path(folder, name) for name in sorted(names)):
            if path.suffix in GRAMMARS and path.is_file() and path.stat().st_size <= MOST_BYTES:
                yield from chunks_of(os.fsencode(path).decode(errors="replace"), path.read_bytes(), most)


def words(text: str) -> list[str]:
    """Names are split at underscores and at changes of case."""
    return [word.lower() for word in _WORD.findall(text)]


def embedder(model: Path) -> Callable[[str], Any]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(str(model / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_WORD_PIECES)
    session = onnxruntime.InferenceSession(model / "onnx" / "model.onnx", providers=["CPUExecutionProvider"])

    def embed(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0][0].mean(
            axis=0
        )
        return mean / np.linalg.norm(mean)

    return embed


def build(folder: Path, most: int, model: Path | None) -> None:
    chunks = list(all_chunks(most))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "chunks.json").write_text(json.dumps(chunks))
    if model:
        embed = embedder(model)
        np.save(folder / "vectors.npy", [embed(chunk.text) for chunk in chunks])
    elif chunks:
        import bm25s

        index = bm25s.BM25()
        index.index([words(chunk.text) for chunk in chunks], show_progress=False)
        index.save(folder, show_progress=False)


def scorer(folder: Path, model: Path | None) -> Scorer:
    if model:
        embed, vectors = embedder(model), np.load(folder / "vectors.npy")
        return lambda query: vectors @ embed(query)
    import bm25s

    index = bm25s.BM25.load(folder)
    return lambda query: index.get_scores(words(query) or [""])


def serve(folder: Path, model: Path | None) -> None:
    from mcp.server.mcpserver import MCPServer

    chunks = [Chunk(*each) for each in json.loads((folder / "chunks.json").read_text())]
    score: Scorer = scorer(folder, model) if chunks else lambda _: np.empty(0)
    server = MCPServer("chunks", log_level="ERROR")

    @server.tool(structured_output=False)
    async def search(query: str, limit: int = 10) -> str:
        """The pieces of code that best match a description, best first."""
        scores = score(query)
        best = (chunks[at] for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0)
        return "".join(f"--> {each.path}:{each.first}-{each.last}\n{each.text}\n" for each in best)

    server.run()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--version", action="version", version=VERSION)
    options.add_argument("command", choices=("index", "serve"))
    options.add_argument("folder", type=Path, help="where the index is kept")
    options.add_argument("--lines", type=int, default=30, help="the most lines in a chunk")
    options.add_argument(
        "--model", type=Path, help="a folder with onnx/model.onnx and tokenizer.json; without it, BM25"
    )
    given = options.parse_args()
    if given.lines < 1:
        options.error("--lines must be at least 1")
    if given.command == "index":
        build(given.folder, given.lines, given.model)
    else:
        serve(given.folder, given.model)


if __name__ == "__main__":
    main()
