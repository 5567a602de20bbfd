"""Short names for themes, made of their terms as their own records write them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Numbers
from engine.index.notation import Kind
from engine.records import Record
from engine.themes.model import Term
from engine.themes.spellings import same_words, spelling_of

Reader = Callable[[Numbers], Iterable[tuple[Numbers, Sequence[Record]]]]

_RECORDS_READ = 6
_TERMS_READ = 40
_LONGEST = 44  # characters, unless a clash needs more
_MOST_WORDS = 4
_GAPS = str.maketrans(dict.fromkeys("-‐‑–/'’", " ") | dict.fromkeys('.,;:!?()[]{}"\n', "\n") | {"İ": "i"})
# How much of a word's alpha a phrase needs to stand for it, and of the first subject's for a second.
_AS_PHRASE, _AS_LONGER_PHRASE, _AS_SECOND = 0.4, 0.5, 0.2


class Subject(NamedTuple):
    text: str
    stems: frozenset[str]
    alpha: float


class _Candidate(NamedTuple):
    words: str
    stems: frozenset[str]
    alpha: float
    worth: float
    is_heading: bool


class _Text(NamedTuple):
    written: str
    plain: str  # the same length, in lower case, with a space in a phrase and a line break between two

    def spelt(self, words: str) -> str | None:
        """The words as written, with the fewest capitals, since titles and sentences add some."""
        found = []
        for wanted in (words, words.replace(" ", " s ", 1)) if " " in words else (words,):
            at = self.plain.find(wanted)
            while at >= 0 and len(found) < 8:
                end = at + len(wanted)
                if not (self.plain[at - 1].isalnum() or self.plain[end].isalnum()):
                    found.append(self.written[at:end])
                    if found[-1].islower():
                        return found[-1]
                at = self.plain.find(wanted, end)
        return min(found, key=lambda form: sum(map(str.isupper, form)), default=None)


class Namer:
    """No two names that one namer gives are the same."""

    def __init__(self, read: Reader, taken: Iterable[str] = ()) -> None:
        self._read = read
        self._taken = {name.casefold() for name in taken}
        self._texts: dict[int, _Text] = {}

    def read_ahead(self, memberships: Iterable[Numbers]) -> None:
        """Fetch in one go the records that naming these will need."""
        wanted = {number for members in memberships for number in members[:_RECORDS_READ].tolist()}
        for numbers, records in self._read(np.array(sorted(wanted - self._texts.keys()), np.int32)):
            for number, record in zip(numbers.tolist(), records, strict=True):
                written = f"\n{record.abstract[:4000]}\n{record.title}\n"
                self._texts[number] = _Text(written, written.translate(_GAPS).lower())

    def name(self, terms: Sequence[Term], stress: Array, members: Numbers, *, broad: bool = False) -> str:
        """`stress` is the index's, for each term. A broad set of records is named by more subjects."""
        numbers = members[:_RECORDS_READ].tolist()
        if not self._texts.keys() >= set(numbers):
            self.read_ahead([members])
        text = _Text(*("".join(self._texts[number][side] for number in numbers) for side in (0, 1)))
        subjects = _subjects(_candidates(terms[:_TERMS_READ], stress), text)
        chosen: list[Subject] = []
        for subject in subjects:
            if chosen and not self._is_taken(_listed(chosen)):
                wants_more = len(chosen) < 3 if broad else len(chosen) == 1 and len(chosen[0].stems) == 1
                if not wants_more or len(_listed([*chosen, subject])) > _LONGEST:
                    break
                if subject.alpha < _AS_SECOND * chosen[0].alpha and not broad:
                    break
            if len(chosen) == 4:
                break
            chosen.append(subject)
        name = _listed(chosen) or "Mixed records"
        name = next(each for n in count(1) if not self._is_taken(each := f"{name} ({n})" if n > 1 else name))
        self._taken.add(name.casefold())
        return name

    def _is_taken(self, name: str) -> bool:
        return name.casefold() in self._taken


def _candidates(terms: Sequence[Term], stress: Array) -> list[_Candidate]:
    """Best first. Authors dwell on a subject, and merely mention a method or a result."""
    stress_of = {term.term: value for term, value in zip(terms, stress.tolist(), strict=False)}
    candidates = []
    for stems, found in same_words(terms).items():
        spellings = [spelling_of(term.term) for term in found]
        shown = next((each for each in spellings if each.kind != Kind.HEADING), spellings[0])
        in_title = max(
            (t.alpha for t, s in zip(found, spellings, strict=True) if s.kind >= Kind.TITLE_WORD), default=0
        )
        worth = (found[0].alpha + in_title) * (0.1 + stress_of[found[0].term]) ** 0.7
        candidates.append(_Candidate(shown.text, stems, found[0].alpha, worth, shown.kind == Kind.HEADING))
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _subjects(candidates: list[_Candidate], text: _Text) -> Iterator[Subject]:
    """Each candidate as the longest phrase that it mostly stands in. No word is used twice."""
    used: set[str] = set()
    phrases = sorted((each for each in candidates if len(each.stems) > 1), key=lambda each: -each.alpha)
    for candidate in candidates:
        if not candidate.stems or _repeats(candidate.stems, used):
            continue
        least = _AS_PHRASE * candidate.alpha
        fuller = [p for p in phrases if candidate.stems < p.stems and p.alpha >= least and not p.stems & used]
        for choice in (*fuller, candidate):
            if (
                subject := _as_heading(choice, text)
                if choice.is_heading
                else _extended(choice, phrases, text)
            ):
                used |= subject.stems
                yield subject
                break


def _repeats(stems: frozenset[str], used: set[str]) -> bool:
    """Forms of one word, such as "diabetes" and "diabetic", begin alike."""
    return any(stem[:5] == other[:5] for stem in stems for other in used)


def _extended(candidate: _Candidate, phrases: list[_Candidate], text: _Text) -> Subject | None:
    """ "Pneumocystis carinii" and "carinii pneumonia" are one phrase, which the index holds in pairs."""
    words, stems = candidate.words.replace("'", " ").split(), candidate.stems
    written = text.spelt(" ".join(words))
    if len(words) == 1:
        return Subject(written or candidate.words, stems, candidate.alpha)
    links = [p for p in phrases if p.alpha >= _AS_LONGER_PHRASE * candidate.alpha and not p.is_heading]
    for link in links * 2 if written else ():
        first, _, second = link.words.partition(" ")
        longer = [*words, second] if first == words[-1] else [first, *words] if second == words[0] else []
        if (
            0 < len(longer) <= _MOST_WORDS
            and not link.stems <= stems
            and (found := text.spelt(" ".join(longer)))
        ):
            words, stems, written = longer, stems | link.stems, found
    return Subject(written, stems, candidate.alpha) if written else None


def _as_heading(candidate: _Candidate, text: _Text) -> Subject | None:
    """ "Sarcoma, Kaposi" is "Kaposi sarcoma"."""
    parts = candidate.words.split(", ")
    heading = (
        " ".join(reversed(parts)) if " and " not in f" {parts[-1]}" or len(parts) == 1 else candidate.words
    )

    def natural(word: re.Match[str]) -> str:
        return text.spelt(word[0]) or word[0]

    written = re.sub(r"[^\W_]+", natural, heading)
    return Subject(written, candidate.stems, candidate.alpha) if len(written) <= _LONGEST else None


def _listed(subjects: Sequence[Subject]) -> str:
    name = ", ".join(subject.text for subject in subjects)
    first = re.match(r"[^\W_]*", name)
    is_plain = first and first[0].isascii() and first[0].isalpha() and first[0].islower()
    return name[0].upper() + name[1:] if is_plain else name
