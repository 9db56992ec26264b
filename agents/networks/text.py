"""A network's inputs from a game's strings, for a game that has no tensor.

A string is cut into *fields* at its *labels*, the words that nearly every string has, and at the ends of lines
and lists. In "holds 1C 3H; tricks [0, 2]" the fields are the cards and the two numbers.

    a field that always has as many words    each word by its place, and each number as itself too
    any other, such as a hand or a history   which words it has, its first and last few by place, and how many
    a field that always has as many letters  each letter by its place too, as suits a row of a board
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from durbar.engine.inputs import Schema

NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?!\w)"
WORD = re.compile(rf"({NUMBER})|(\w+|[^\w\s,:=\[({{'\"])")
ENDS = r"[\n;|/\])}]"
MAX_INPUTS = 1024
FIRST, LAST = 12, 4  # of a list's words, those that are known by their place
USUALLY, LEAST_SEEN = 0.9, 2
# A number with so many values is mostly a quantity. Its one-hot inputs are turned down, so that a network first learns
# the trend, and only then what is special to each value.
MANY_VALUES, QUIET = 20, 0.1
LARGEST = 60_000.0  # fits a 16-bit float


class Vocabulary(Schema):
    labels: list[str]
    fixed: list[str] = []  # noqa: RUF012
    rigid: list[str] = []  # noqa: RUF012
    quantities: list[str] = []  # noqa: RUF012
    inputs: list[str] = []  # noqa: RUF012


def fit_vocabulary(texts: Sequence[str]) -> Vocabulary:
    """From examples. Of the inputs that vary among them, the commonest are kept."""
    labels, fields = _labels(texts), defaultdict[str, list[str]](list)
    reader = TextReader(Vocabulary(labels=labels))
    for text in texts:
        for field, part in reader.fields(text):
            fields[field].append(part)

    def always_as_many(size: Callable[[str], int]) -> list[str]:
        commonest = {field: max(Counter(map(size, parts)).values()) for field, parts in fields.items()}
        return [field for field, parts in fields.items() if commonest[field] >= USUALLY * len(parts)]

    fixed = always_as_many(lambda part: len(WORD.findall(part)))
    rigid = [field for field in always_as_many(len) if any(map(_has_long_word, fields[field][:100]))]
    reader = TextReader(Vocabulary(labels=labels, fixed=fixed, rigid=rigid))
    seen, values = Counter[str](), defaultdict[str, set[float]](set)
    for field, parts in fields.items():
        for part, count in Counter(parts).items():
            for name, value in reader.inputs_of(field, part).items():
                seen[name] += count
                values[name].add(value)
    varying = [name for name, count in seen.most_common() if len(values[name]) > 1 or LEAST_SEEN <= count < len(texts)]
    quantities = sorted(name for name in values if len(values[name]) >= MANY_VALUES)
    return Vocabulary(
        labels=labels, fixed=fixed, rigid=rigid, quantities=quantities, inputs=sorted(varying[:MAX_INPUTS])
    )


def _labels(texts: Sequence[str]) -> list[str]:
    uses = Counter(pair for text in texts for pair in Counter(re.findall(r"\b[^\W\d]{2,}\b", text)).items())
    return sorted(word for (word, _), count in uses.items() if count >= USUALLY * len(texts))


def _has_long_word(part: str) -> bool:
    return any(len(word) > 1 for _, word in WORD.findall(part)) or not re.search(r"\d", part)


class TextReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.size = len(vocabulary.inputs)
        self._columns = {name: column for column, name in enumerate(vocabulary.inputs)}
        self._fixed, self._rigid = set(vocabulary.fixed), set(vocabulary.rigid)
        self._quantities = set(vocabulary.quantities)
        labels = "|".join(map(re.escape, vocabulary.labels)) or "(?!)"
        self._split = re.compile(rf"\b({labels})\b|{ENDS}").split
        self._cells = lru_cache(maxsize=2**16)(self._cells_of)

    def fields(self, text: str) -> Iterator[tuple[str, str]]:
        """Each is named by the label before it, which use of that label it is, and the ends since."""
        parts = self._split(text)
        uses: dict[str, int] = {}
        label, ends = "", 0
        yield ".0", parts[0]
        for index in range(1, len(parts), 2):
            if word := parts[index]:
                uses[word] = uses.get(word, 0) + 1
                label, ends = f"{word}{uses[word]}", 0
            else:
                ends += 1
            yield f"{label}.{ends}", parts[index + 1]

    def inputs_of(self, field: str, part: str) -> dict[str, float]:
        words, is_fixed = WORD.findall(part), field in self._fixed
        found: dict[str, float] = {} if is_fixed else {f"{field} length": len(words), f"{field} of {len(words)}": 1}
        for index, (number, word) in enumerate(words):
            places = [index] if is_fixed or index < FIRST else []
            if not is_fixed:
                name = f"{field} has {number or word}"
                found[name] = found.get(name, 0) + 1
                if index >= len(words) - LAST:
                    places.append(index - len(words))
            for place in places:
                found[f"{field} {place} is {number or word}"] = QUIET if f"{field} {place}" in self._quantities else 1
                if number:
                    found[f"{field} {place}"] = max(-LARGEST, min(float(number), LARGEST))
        if field in self._rigid:
            found |= {f"{field} letter {place} is {letter!r}": 1 for place, letter in enumerate(part)}
        return found

    def _cells_of(self, field: str, part: str) -> tuple[list[int], list[float]]:
        known = {
            self._columns[name]: value for name, value in self.inputs_of(field, part).items() if name in self._columns
        }
        return list(known), list(known.values())

    def read(self, texts: Sequence[str], rows: np.ndarray) -> None:
        """Into the first columns of rows of zeros."""
        columns, values, ends = list[int](), list[float](), list[int]()
        for text in texts:
            for field, part in self.fields(text):
                own, theirs = self._cells(field, part)
                columns += own
                values += theirs
            ends.append(len(columns))
        rows[np.repeat(np.arange(len(texts)), np.diff(ends, prepend=0)), columns] = values
