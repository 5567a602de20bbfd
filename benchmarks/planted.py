"""Write a collection with planted, overlapping themes, or score themes against the planted ones.

    python -m benchmarks.planted write planted.csv.gz 100000
    thematic themes -p PROJECT --json | python -m benchmarks.planted score planted.csv.gz

The words are made up, but for function words and some medical terms that give the foci work to do.
A smaller collection is the start of a larger one, so both have the same themes.
"""

import argparse
import gzip
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from scipy import sparse

from engine.arrays import Array
from engine.index.stopwords import ENGLISH
from sample_data.generate import read_headings

THEMES, FIELDS, WORDS_PER_THEME = 1000, 40, 40
THEMES_PER_RECORD = (0.1, 0.6, 0.25, 0.05)  # the shares of records with none, one, two and three
THEME_SHARES = (0.24, 0.15, 0.15)  # of a record's phrases, from its first, second and third theme
FIELD_SHARE, REPEATED_SHARE, PAIR_SHARE = 0.08, 0.36, 0.33
PHRASES_PER_RECORD, PHRASES_PER_TITLE = 59, 5
VOCABULARY, BATCH = 3_000_000, 10_000
GOOD_F1 = 0.7
SEED = 2002

_COMMONEST = "the of and in to a with was were by is for that from on as or be are an this at not".split()  # noqa: SIM905
_CONSONANTS = "bcdfghklmnprtvxz"
_NOTHING = -1


def _zipf(count: int, flat_head: float, exponent: float, knee: float = np.inf) -> Array:
    """Cumulative shares by rank. Past the knee they fall faster, as in any large body of text."""
    ranks = np.arange(1, count + 1)
    shares = np.cumsum((ranks + flat_head) ** -exponent / (1 + ranks / knee))
    return shares / shares[-1]


def _spellings(chance: np.random.Generator) -> Array:
    """The word of each rank."""
    letters = [np.array(list(some), object) for some in (_CONSONANTS, "aeiou") * 4][:-1]
    shape = [len(some) for some in letters]
    digits = np.unravel_index(chance.choice(np.prod(shape), VOCABULARY, replace=False), shape)
    words = np.add.reduce([some[digit] for some, digit in zip(letters, digits, strict=True)])
    terms = [phrase for phrase in read_headings() if "," not in phrase and "(" not in phrase]
    words[chance.choice(np.arange(100, 5000), len(terms), replace=False)] = terms
    return words


class Language:
    def __init__(self, seed: int) -> None:
        self._chance = chance = np.random.default_rng(seed)
        function_words = list(dict.fromkeys(chain(_COMMONEST, ENGLISH.split())))
        self._words = np.concatenate([_spellings(chance), function_words, [",", "."]])
        self._function_shares = _zipf(len(function_words), 1.5, 1.45)
        self._word_shares = _zipf(VOCABULARY, 14, 0.97, 14_000)
        self._usual_partners = self._draw(self._word_shares, (VOCABULARY // 100, 4))

        # Themes take their words from the common stock, so each word has other senses too.
        self._theme_words = np.geomspace(100, 20_000, 10**5, dtype=int)[
            chance.integers(10**5, size=(THEMES + FIELDS, WORDS_PER_THEME))
        ]
        self._theme_word_shares = _zipf(WORDS_PER_THEME, 2, 0.8)
        sizes = np.cumsum(chance.lognormal(0, 0.6, THEMES))
        self._theme_shares = sizes / sizes[-1]

    def branch(self, seed: int) -> None:
        """Go on with other records in the same language."""
        self._chance = np.random.default_rng(seed)

    def _draw(self, cumulative_shares: Array, shape: int | tuple[int, ...]) -> Array:
        return np.searchsorted(cumulative_shares, self._chance.random(shape))

    def _happens(self, share: float, count: int) -> Array:
        return self._chance.random(count) < share

    def _themes(self) -> Array:
        """Up to three for each record. Half of the later ones are from the field of the first."""
        themes = self._draw(self._theme_shares, (BATCH, 3))
        related = themes - themes % FIELDS + themes[:, :1] % FIELDS
        themes = np.where(self._chance.random((BATCH, 3)) < 0.5, related, themes)
        counts = self._draw(np.cumsum(THEMES_PER_RECORD), (BATCH, 1))
        return np.where(np.arange(3) < counts, themes, _NOTHING)

    def _phrases(self, themes: Array, record: Array, place: Array) -> Array:
        """One or two words for each place in each record."""
        chance, count = self._chance, len(record)
        field = np.where(themes[:, 0] == _NOTHING, _NOTHING, THEMES + themes[:, 0] % FIELDS)
        sources = np.column_stack([themes, field, np.full(BATCH, _NOTHING)])
        source = sources[record, self._draw(np.cumsum([*THEME_SHARES, FIELD_SHARE]), count)]
        general, rank = source == _NOTHING, self._draw(self._theme_word_shares, count)

        first = np.where(general, self._draw(self._word_shares, count), self._theme_words[source, rank])
        usual = self._usual_partners[first % len(self._usual_partners), chance.integers(4, size=count)]
        second = np.where(general, usual, self._theme_words[source, rank ^ 1])
        phrases = np.column_stack([first, np.where(self._happens(PAIR_SHARE, count), second, _NOTHING)])

        # A text repeats its own phrases, those of its title most.
        earlier = np.arange(count) - place + (place * chance.random(count)).astype(int)
        repeats = self._happens(REPEATED_SHARE, count) & (place >= PHRASES_PER_TITLE)
        return np.where(repeats[:, None], phrases[earlier], phrases)

    def batch(self) -> Iterator[tuple[str, str, list[int]]]:
        """Each record's title, abstract and themes."""
        themes = self._themes()
        lengths = (
            PHRASES_PER_TITLE + 1 + self._chance.gamma(5, (PHRASES_PER_RECORD - 1) / 5, BATCH).astype(int)
        )
        starts, record = np.cumsum(lengths) - lengths, np.repeat(np.arange(BATCH), lengths)
        count = len(record)
        place = np.arange(count) - starts[record]

        function_words = VOCABULARY + self._draw(self._function_shares, (count, 2))
        function_words[self._chance.random((count, 2)) > (0.68, 0.2)] = _NOTHING
        comma, stop = len(self._words) - 2, len(self._words) - 1
        marks = np.array([comma, stop, _NOTHING])[self._draw(np.array([0.08, 0.18]), count)]
        marks[place < PHRASES_PER_TITLE] = _NOTHING
        marks[starts + PHRASES_PER_TITLE - 1] = marks[starts + lengths - 1] = stop

        tokens = np.column_stack([function_words, self._phrases(themes, record, place), marks])
        ends = np.cumsum((tokens != _NOTHING).sum(1))[starts + lengths - 1].tolist()
        words = self._words[tokens[tokens != _NOTHING]].tolist()
        for start, end, some in zip([0, *ends], ends, themes.tolist(), strict=False):
            title, _, abstract = " ".join(words[start:end]).replace(" ,", ",").partition(" . ")
            yield title.capitalize(), abstract.replace(" .", "."), sorted(set(some) - {_NOTHING})


def generate(count: int, seed: int = SEED) -> Iterator[tuple[str, str, list[int]]]:
    return islice(chain.from_iterable(iter(Language(seed).batch, None)), count)


def _truth_path(corpus: Path) -> Path:
    return corpus.with_name(corpus.name.replace(".csv.gz", ".classes.json.gz"))


def _write_rows(path: Path, rows: Iterable[tuple[int, tuple[str, str, list[int]]]]) -> dict[str, list[int]]:
    """Returns the themes of each record."""
    truth, draft = {}, path.with_suffix(".draft")
    with gzip.open(draft, "wt", compresslevel=1, encoding="utf-8", newline="") as file:
        file.write("id,year,title,abstract\n")
        for number, (title, abstract, themes) in rows:
            truth[f"p{number}"] = themes
            file.write(f'p{number},{1990 + number * 7 % 36},"{title}","{abstract}"\n')
    draft.replace(path)
    return truth


def write(corpus: Path, count: int) -> None:
    """The truth is written last, so a corpus that has it is whole."""
    truth = _write_rows(corpus, enumerate(generate(count)))
    _truth_path(corpus).write_bytes(gzip.compress(json.dumps(truth).encode(), 1))


def ensure(folder: Path, count: int) -> Path:
    corpus = folder / f"planted-{count}.csv.gz"
    if not _truth_path(corpus).exists():
        write(corpus, count)
    return corpus


def ensure_parts(folder: Path, count: int, parts: int) -> list[Path]:
    """The same records in several files."""
    paths = [folder / f"planted-{count}-{part}-of-{parts}.csv.gz" for part in range(1, parts + 1)]
    if not paths[-1].exists():
        rows = enumerate(generate(count))
        for path in paths:
            _write_rows(path, islice(rows, -(-count // parts)))
    return paths


def write_more(path: Path, count: int, first: int) -> None:
    """Other records on the same themes, numbered from `first`."""
    language = Language(SEED)
    language.branch(first)
    _write_rows(path, enumerate(islice(chain.from_iterable(iter(language.batch, None)), count), first))


def _matrix(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    bounds = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, bounds), (len(rows), width))


def best_f1(corpus: Path, themes: Iterable[Iterable[str]]) -> Array:
    """For each planted theme, the best F1 of any one of `themes`, which are lists of record ids."""
    truth = json.loads(gzip.decompress(_truth_path(corpus).read_bytes()))
    planted = _matrix(list(truth.values()), THEMES)
    found = _matrix([[int(record_id[1:]) for record_id in ids] for ids in themes], len(truth))
    sizes = found.sum(1)[:, None] + planted.sum(0)
    return (2 * (found @ planted).toarray() / np.maximum(sizes, 1)).max(0, initial=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=("write", "score"))
    parser.add_argument("corpus", type=Path, help="a name that ends in .csv.gz")
    parser.add_argument("records", type=int, nargs="?", default=100_000)
    arguments = parser.parse_args()
    if arguments.action == "write":
        write(arguments.corpus, arguments.records)
    else:
        themes = json.load(sys.stdin)
        f1 = best_f1(arguments.corpus, (theme["documents"] for theme in themes))
        print(f"{len(themes)} themes; {np.mean(f1 >= GOOD_F1):.1%} of the planted ones at F1 ≥ {GOOD_F1}")
        print(f"median F1 {np.median(f1):.3f}")


if __name__ == "__main__":
    main()
