"""MeSH as the query language needs it. That lies below the vocabularies, so it is handed this."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from engine.labels import shipped, synonyms
from engine.labels.forms import is_abbreviation, plural, singular
from engine.labels.mesh import read_table

_LONGEST_NAME = 6  # words
_REMEMBERED = 4096  # names
# Log-odds that a term names a paper's subject, fitted with those in `topics`: for any heading, and by focus.
_AS_HEADING, _BY_FOCUS = 0.67, {"Diseases": 1.73, "Drugs": 0.42, "Places": -2.32}


class Mesh:
    def concepts(self, words: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
        first = 0
        while first < len(words):
            for end in range(min(first + _LONGEST_NAME, len(words)), first, -1):
                if names := self.names(" ".join(words[first:end])):
                    yield first, end, list(dict.fromkeys(form for name in names for form in _numbers(name)))
                    break
            first = end

    def names(self, text: str) -> list[str]:
        """What running text calls the concept that this whole text names."""
        meaning = synonyms.meaning(text)
        return meaning.terms if meaning else []

    def subjecthood(self, text: str) -> float:
        """The log-odds that MeSH adds to a term's being a subject. A phrase is of the kind of its ending."""
        words = text.replace("-", " ").split()
        return next(filter(None, (_odds(" ".join(words[first:])) for first in range(len(words)))), 0)

    def heading(self, text: str) -> str | None:
        meaning = synonyms.meaning(text)
        return meaning.name if meaning else None

    def narrower(self, heading: str) -> Sequence[str]:
        return _narrower(heading)

    def trees(self, heading: str) -> Sequence[str]:
        return _trees().get(heading, ())


MESH = Mesh()


@lru_cache(_REMEMBERED)
def _odds(name: str) -> float:
    if not (meaning := synonyms.meaning(name)):
        return 0
    return _AS_HEADING + sum(odds for focus, odds in _BY_FOCUS.items() if meaning.foci & shipped.BITS[focus])


@cache
def _trees() -> dict[str, list[str]]:
    return {row.name: row.trees for row in read_table(shipped.MESH)}


@cache
def _places() -> list[tuple[str, str]]:
    return sorted((tree, name) for name, trees in _trees().items() for tree in trees)


def _narrower(heading: str) -> list[str]:
    places = _places()
    spans = (
        (bisect(places, (f"{tree}.",)), bisect(places, (f"{tree}/",))) for tree in _trees().get(heading, ())
    )
    return sorted({name for first, end in spans for _, name in places[first:end]})


def _numbers(name: str) -> list[str]:
    """A name in the singular and the plural."""
    if is_abbreviation(name.split()[-1]):
        return [name]
    *first, last = name.lower().split()
    return [" ".join([*first, form]) for form in (last, singular(last), plural(singular(last)))]
