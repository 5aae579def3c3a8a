"""A repo's source files, indexed by word so that only those which mention a name need parsing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

from runner.cases.source.census import Census, Declaration, take_census
from runner.cases.source.contents import is_plain, read_source, words
from runner.cases.source.languages import DECLARING_WORDS, is_peripheral, language_of

_MAX_WORD_INDEX_BYTES = 64 * 1024 * 1024


class Sources:
    def __init__(self, root: Path, files: Sequence[str]) -> None:
        self._root = root
        self.files = frozenset(files)
        self._documents = [file for file in files if language_of(file) is None]
        self._censuses: dict[str, Census] = {}
        self._unusual: set[str] = set()
        self._mentions: dict[bytes, list[str]] = defaultdict(list)
        self._likely_declarers: dict[bytes, list[str]] = defaultdict(list)
        for file in filter(language_of, files):
            source = read_source(root, file, _MAX_WORD_INDEX_BYTES)
            if not is_plain(source):
                self._unusual.add(file)
            found = words(source)
            for word in set(found):
                self._mentions[word].append(file)
            for word in set(compress(found[1:], map(DECLARING_WORDS.__contains__, found))):
                self._likely_declarers[word].append(file)

    def census(self, file: str) -> Census:
        if file not in self._censuses:
            source = read_source(self._root, file)
            self._censuses[file] = take_census(file, source) if source else Census()
        return self._censuses[file]

    def lines(self, file: str) -> list[bytes]:
        return read_source(self._root, file).split(b"\n")

    def is_plain(self, file: str) -> bool:
        return file not in self._unusual

    def is_central(self, file: str) -> bool:
        """Whether every indexer can be expected to read it."""
        return self.is_plain(file) and not is_peripheral(file)

    def words(self) -> list[str]:
        return sorted(word.decode() for word in self._mentions if word.isascii())

    def mentions(self, name: str) -> Sequence[str]:
        """The files that hold the name as a word, in code or not. For `a$bc`, those that hold `bc`."""
        return self._mentions.get(_longest_word(name), ())

    def mentions_in_documents(self, name: str) -> Sequence[str]:
        """The same for text in no known language: prose, templates, configuration."""
        return self._document_mentions.get(_longest_word(name), ())

    @cached_property
    def _document_mentions(self) -> dict[bytes, list[str]]:
        mentions = defaultdict(list)
        for file in self._documents:
            for word in set(words(read_source(self._root, file))):
                mentions[word].append(file)
        return mentions

    def mentions_in_code(self, name: str) -> list[str]:
        return [file for file in self.mentions(name) if name.encode() not in self.census(file).prose_words]

    def declarations(self, name: str) -> Iterator[tuple[str, Declaration]]:
        """Lazily and likeliest first, so that a caller who stops at a second one parses few files."""
        likely = self._likely_declarers.get(name.encode(), [])
        for file in dict.fromkeys([*likely, *self.mentions(name)]):
            census = self.census(file)
            found = [each for each in census.declarations if each.name == name]
            if not found and not census.clean and file in likely:
                found = [Declaration(name, "other", top_level=False)]  # It may hide in what did not parse.
            yield from ((file, each) for each in found)

    def declarers_of_common_names(self) -> list[str]:
        """Files that alone seem to declare some name, those of the most mentioned names first."""
        alone = {word: files[0] for word, files in self._likely_declarers.items() if len(files) == 1}
        ranked = sorted(alone, key=lambda word: (-len(self._mentions[word]), word))
        return list(dict.fromkeys(alone[word] for word in ranked))


def _longest_word(name: str) -> bytes:
    return max(words(name.encode()), key=len, default=b"")
