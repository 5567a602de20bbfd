"""Short names for themes, made of their terms as their own records write them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice

import numpy as np

from engine.arrays import Array, Numbers
from engine.records import Record
from engine.themes.model import Term
from engine.themes.phrases import LONGEST, Subject, subjects
from engine.themes.usage import Sample

Reader = Callable[[Numbers], Iterable[tuple[Numbers, Sequence[Record]]]]

_RECORDS_READ, _TERMS_READ = 10, 40
_MOST_SUBJECTS = 4
_AS_SECOND = 0.15  # of the first subject's alpha


class Namer:
    """No two names that one namer gives are the same."""

    def __init__(self, read: Reader, taken: Iterable[str] = ()) -> None:
        self._read = read
        self._taken = {name.casefold() for name in taken}
        self._samples: dict[int, Sample] = {}

    def forget_names(self) -> None:
        self._taken.clear()

    def read_ahead(self, memberships: Iterable[Numbers]) -> None:
        """Fetch in one go the records that naming these will need."""
        wanted = {number for members in memberships for number in _spread(members)}
        if missing := sorted(number for number in wanted if number not in self._samples):
            for numbers, records in self._read(np.array(missing, np.int32)):
                self._samples.update(zip(numbers.tolist(), map(Sample.of, records), strict=True))

    def name(
        self, terms: Sequence[Term], salience: Array, shares: Array, members: Numbers, *, broad: bool = False
    ) -> str:
        """Each term has the index's salience, and a share of the members. A broad set gets more subjects."""
        self.read_ahead([members])
        sample = Sample.joined([self._samples[number] for number in _spread(members)])
        chosen: list[Subject] = []
        for subject in islice(
            subjects(terms[:_TERMS_READ], salience, shares, sample, broad), 2 * _MOST_SUBJECTS
        ):
            longer = _with(chosen, subject, sample)
            is_slight = not broad and subject.alpha < _AS_SECOND * longer[0].alpha
            if self._will_do(chosen) and len(longer) > len(chosen):
                is_too_long = len(_listed(longer)) > LONGEST
                if is_too_long and len(chosen) == 1 and (broad or len(chosen[0].stems) == 1):
                    continue
                if is_slight or is_too_long:
                    break
            # Where the first subject is another theme's name, what sets this one apart matters more.
            chosen = longer[1:] if len(longer) > 1 and len(_listed(longer)) > LONGEST else longer
            is_enough = len(chosen) >= 3 if broad else len(chosen) >= 2 or chosen[0].is_whole
            if (is_enough and self._will_do(chosen)) or len(chosen) == _MOST_SUBJECTS:
                break
        name = _listed(chosen) or "Mixed records"
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        name = next(each for each in numbered if each.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name

    def _will_do(self, chosen: list[Subject]) -> bool:
        return bool(chosen) and _listed(chosen).casefold() not in self._taken


def _spread(members: Numbers) -> list[int]:
    """The very best are often alike in some narrower way, so these come from all the better half."""
    return members[:: max(len(members) // (2 * _RECORDS_READ), 1)][:_RECORDS_READ].tolist()


def _with(chosen: list[Subject], subject: Subject, sample: Sample) -> list[Subject]:
    """A phrase takes the place of its initials, and two words that the records join are one subject."""
    for place, other in enumerate(chosen):
        if _abbreviates(subject.text, other.text):
            return chosen
        joined = subject.text if _abbreviates(other.text, subject.text) else None
        if not joined and len(other.stems) == len(subject.stems) == 1:
            words = other.text.lower(), subject.text.lower()
            usage = sample.usage(" ".join(words)) or sample.usage(" ".join(words[::-1]))
            joined = usage.written if usage and usage.records > 2 else None
        if joined:
            return [
                *chosen[:place],
                Subject(joined, other.stems | subject.stems, other.alpha, other.share),
                *chosen[place + 1 :],
            ]
    return [*chosen, subject]


def _abbreviates(short: str, long: str) -> bool:
    """Its letters lie in order in the other, from the first: CSF, cerebrospinal fluid."""
    letters = iter(long.lower()[1:])
    is_short = 1 < len(short) <= 5 < len(long) and short.isupper() and short[0].lower() == long[0].lower()
    return is_short and all(letter in letters for letter in short.lower()[1:])


def _listed(chosen: Sequence[Subject]) -> str:
    name = ", ".join(subject.text for subject in chosen)
    return name[0].upper() + name[1:] if re.match(r"[a-z]+(?![^\W_])", name) else name
