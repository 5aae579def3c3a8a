"""Text-search queries of each kind, drawn from a repo's own words."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from string import ascii_lowercase

from runner.cases.generators.seeded import digest, shuffled
from runner.cases.keys.scan import scan_files
from runner.cases.source.contents import is_plain, read_source, words
from runner.cases.source.languages import LANGUAGES, language_of, main_language
from runner.spec.case import Case, Generator

KINDS = (
    "common-identifier",
    "camelcase-identifier",
    "substring-identifier",
    "rare-camelcase",
    "rare-flag",
    "lowercase-word",
    "lang-keyword",
    "short-trigram-exact",
    "negative",
)
_WORD = re.compile(rb"[A-Za-z][A-Za-z0-9_]{2,39}")
# Whole syllables, which hashes and encoded data seldom have.
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+(?:[A-Z]{1,5}[a-z]{2,})+")
_SNAKE_CASE = re.compile(r"[a-z]{2,}(?:_[a-z]{2,})+")
_PART = re.compile(r"[A-Z]?[a-z]+")
_FLAG = re.compile(
    r"(?i:enable|disable|allow|should|skip|force|is|has|no)(?:_[A-Za-z]{3}|(?<=[a-z])[A-Z][a-z]{2})\w*"
    r"|\w{3,}(?:Enabled|Disabled|_(?i:enabled|disabled))"
)
_KEYWORDS = frozenset(word for language in LANGUAGES for word in language.keywords.split())
_FEWEST_CHOICES = 20


def query_cases(
    generator: Generator, repo_name: str, root: Path, files: Sequence[str], seed: int
) -> tuple[Case, ...]:
    """Up to `count` queries of each kind, no two alike. A kind that the repo cannot supply is skipped."""
    pools = _pools(_file_counts(root, files), files, max(_FEWEST_CHOICES, 3 * generator.count))
    pools["negative"] = list(islice(_absent_words(root, files, seed, generator.count), generator.count))
    kinds: dict[str, str] = {}
    for kind, pool in pools.items():
        unused = (query for query in shuffled(seed, pool) if query not in kinds)
        kinds.update(dict.fromkeys(islice(unused, generator.count), kind))
    return tuple(
        Case(id=query, inputs={"query": query, "kind": kind}, repo=repo_name, place=generator.place)
        for query, kind in sorted(kinds.items(), key=lambda item: KINDS.index(item[1]))
    )


def _file_counts(root: Path, files: Sequence[str]) -> dict[str, int]:
    """For each word, in how many files it is. Only source files count, unless they are a small minority."""
    sources = list(filter(language_of, files))
    counts: Counter[bytes] = Counter()
    for file in sources if len(sources) * 10 >= len(files) else files:
        if is_plain(source := read_source(root, file)):
            counts.update(set(words(source)))
    return {word.decode(): number for word, number in counts.items() if _WORD.fullmatch(word)}


def _pools(counts: Mapping[str, int], files: Sequence[str], choices: int) -> dict[str, list[str]]:
    """The candidates of each kind. Where kinds overlap, the earlier one chooses first."""
    by_count = sorted(counts, key=lambda word: (-counts[word], word))
    rare = max(2, len(files) // 500)
    compound = [word for word in by_count if _CAMEL_CASE.fullmatch(word) or _SNAKE_CASE.fullmatch(word)]
    camel = [word for word in compound if "_" not in word]
    lower = [word for word in by_count if word.isalpha() and word.islower() and word not in _KEYWORDS]
    parts = Counter(part for word in compound for part in set(_PART.findall(word)) if len(part) > 3)
    shared = [part for part, number in parts.items() if number > 1 and part not in _KEYWORDS]
    main = main_language(files)
    keywords = [word for language in LANGUAGES if language.name == main for word in language.keywords.split()]
    return {
        "lang-keyword": [word for word in keywords if word in counts],
        "rare-flag": [word for word in by_count if counts[word] <= rare and _FLAG.fullmatch(word)],
        "common-identifier": [word for word in compound if counts[word] > rare][:choices],
        "rare-camelcase": [word for word in camel if counts[word] <= rare and len(word) >= 10],
        "camelcase-identifier": [word for word in camel if counts[word] > rare] or camel,
        "substring-identifier": sorted(shared, key=lambda part: (-parts[part], part))[:choices],
        "lowercase-word": [word for word in lower if len(word) >= 7][:choices],
        "short-trigram-exact": [word for word in lower if len(word) == 3][:choices],
    }


def _absent_words(root: Path, files: Sequence[str], seed: int, batch: int) -> Iterator[str]:
    """Letters only: a tool that splits words at "_" would rightly find the parts."""
    paths = "\n".join(files).lower()
    for start in count(0, batch):
        hashes = (digest(seed, f"negative {number}")[:14] for number in range(start, start + batch))
        made = ["zq" + "".join(ascii_lowercase[byte % 26] for byte in each) for each in hashes]
        found = scan_files(root, files, made, ignore_case=True)
        for word, holders in zip(made, found, strict=True):
            if not holders.files and not holders.optional and word not in paths:
                yield word
