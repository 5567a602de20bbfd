"""The subjects among a theme's terms, as whole phrases in the case that its records write them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.arrays import Array
from engine.index.notation import Kind
from engine.records import Heading
from engine.themes.model import Term
from engine.themes.spellings import same_words, spelling_of, stems_of
from engine.themes.usage import Sample, Usage

LONGEST = 48  # characters
_ROOT = 5  # forms of one word, such as "diabetes" and "diabetic", begin with the same letters
_ADJECTIVE = re.compile(r"(?:[^e]ar|[^v]al|ic|ive|ous|[^e]ed|ary|ory|blind)$")
_PARTICIPLE = re.compile(r"\w\w[^e\W]ed$")
_PROPER = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+|[^A-Z]*|\w*")  # two capitalised words are mostly a name
_IN_TEXT, _INDEXED = 0.6, 0.45  # what a mere mention is worth
_UNSTARRED = 0.6
_AS_PHRASE = 0.45  # of a word's alpha, that a phrase needs to stand for it
# Shares of a phrase's uses: with one neighbour, that joins it; with the noun that completes a modifier.
_BOUND, _COMPLETES, _MOSTLY = 0.7, 0.34, 0.85


class Subject(NamedTuple):
    text: str
    stems: frozenset[str]
    alpha: float
    is_noun: bool = True  # "left ventricular" and "containing" are not

    @property
    def is_whole(self) -> bool:
        """Whether it can be a name alone. A single word mostly cannot."""
        return self.is_noun and len(self.stems) > 1


class _Candidate(NamedTuple):
    spellings: tuple[str, ...]
    stems: frozenset[str]
    alpha: float
    worth: float
    is_heading: bool


def subjects(terms: Sequence[Term], salience: Array, sample: Sample) -> Iterator[Subject]:
    """Best first, but nouns before the rest. No word is used twice."""
    candidates = _candidates(terms, salience, any("*" in heading for heading in sample.headings))
    by_alpha = sorted(candidates, key=lambda each: -each.alpha)
    used: set[str] = set()
    modifiers: list[Subject] = []
    for candidate in candidates:
        roots, least = _roots(candidate.stems), _AS_PHRASE * candidate.alpha
        if not roots or roots & used:
            continue
        strong = [each for each in by_alpha if each.alpha >= least and not _is_check_tag(each, candidate)]
        fuller = [each for each in strong if candidate.stems < each.stems]
        kin = [each for each in strong if each is not candidate and _roots(each.stems) == roots]
        for subject in (found for each in (*fuller, candidate, *kin) for found in _spelt(each, sample)):
            if not subject.is_noun:
                modifiers.append(subject)
            elif not _roots(subject.stems) & used:
                used |= _roots(subject.stems)
                yield subject._replace(alpha=candidate.alpha)
                break
    for subject in modifiers:
        if not _roots(subject.stems) & used:
            used |= _roots(subject.stems)
            yield subject


def _is_check_tag(candidate: _Candidate, beside: _Candidate) -> bool:
    """Indexers add "Infant, Newborn" to every record that has one, whatever its subject."""
    return candidate.is_heading and candidate.worth < beside.worth / 10


def _roots(stems: frozenset[str]) -> set[str]:
    return {stem[:_ROOT] for stem in stems}


def _candidates(terms: Sequence[Term], salience: Array, has_stars: bool) -> list[_Candidate]:
    """Best first. Authors put their subject in the title, and indexers star it; the rest they only mention.

    Where there are stars, salience tells which headings are subjects, so a plain one counts too.
    """
    salience_of = {term.term: value for term, value in [*zip(terms, salience.tolist(), strict=False)][::-1]}
    candidates = []
    for stems, found in same_words(terms).items():
        spellings = [spelling_of(term.term) for term in found]
        in_text = tuple({each.text: None for each in spellings if each.kind != Kind.HEADING})
        chosen = [term.alpha for term in found if term.term.endswith(("!!T", "!!P", "*"))]
        if has_stars and spellings[0].kind == Kind.HEADING:
            chosen.append(_UNSTARRED * found[0].alpha)
        shown, alpha = in_text or (spellings[0].text,), found[0].alpha
        mentioned = (_IN_TEXT if in_text else _INDEXED) * alpha
        worth = (mentioned + 2 * max(chosen, default=0)) * salience_of[found[0].term]
        is_symbol = len(shown[0]) <= 2 and not chosen  # "mg" or "CI"
        candidates.append(_Candidate(shown, stems, alpha, worth / 100 if is_symbol else worth, not in_text))
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _spelt(candidate: _Candidate, sample: Sample) -> Iterator[Subject]:
    for words in candidate.spellings:
        if candidate.is_heading:
            if len(written := _as_heading(words, sample)) <= LONGEST:
                yield Subject(written, candidate.stems, candidate.alpha)
        elif usage := sample.usage(words := words.replace("'", " ")):
            words, usage = _completed(words, usage, sample)
            written = usage.written
            written = written if _PROPER.fullmatch(written) else sample.in_natural_case(written)
            yield Subject(written, stems_of(words), candidate.alpha, _is_noun(words, usage))
        elif " " not in words:
            yield Subject(words, candidate.stems, candidate.alpha, not _ADJECTIVE.search(words))


def _completed(words: str, usage: Usage, sample: Sample) -> tuple[str, Usage]:
    """The index holds pairs of words. Here "bowel syndrome" gains the word that always comes before it."""
    best = words, usage
    while usage.records > 1:
        share = _BOUND if _is_noun(words, usage) else _COMPLETES
        # "Density lipoprotein" is always high or low.
        is_cut = " " in words and sum(n for _, n in usage.before.most_common(2)) >= _MOSTLY * usage.uses
        if before := _usual(usage.before, usage, _COMPLETES if is_cut else _BOUND):
            longer = f"{before} {words}"
        elif after := _usual(usage.after, usage, share):
            longer = f"{words} {after}"
        else:
            break
        found = sample.usage(longer)
        if not found or found.records < 2 or len(longer) > LONGEST:
            break
        words, usage = longer, found
        best = (words, usage) if _is_noun(words, usage) else best
    return best


def _usual(neighbours: Counter[str], usage: Usage, share: float) -> str | None:
    """The neighbour, singular or plural, that stands by this share of the uses."""
    for word, _ in neighbours.most_common(1):
        alike = sum(count for each, count in neighbours.items() if each.rstrip("s+") == word.rstrip("s+"))
        if alike >= share * usage.uses:
            return word
    return None


def _is_noun(words: str, usage: Usage) -> bool:
    """A noun ends a clause now and then, or comes before a function word. It begins with a whole word."""
    if _PARTICIPLE.search(words) or usage.attached > _BOUND * usage.uses:
        return False
    if _ADJECTIVE.search(words):
        return usage.uses > 2 and 2 * (usage.modifying + usage.listed) < usage.uses
    return usage.modifying < _MOSTLY * usage.uses or (usage.uses < 3 and "-" not in usage.written)


def _as_heading(words: str, sample: Sample) -> str:
    """MeSH's "Sarcoma, Kaposi" is "Kaposi sarcoma"."""
    given = (Heading.parse(each).descriptor for each in sample.headings if words in each.lower())
    heading = next((each for each in given if each.lower() == words), words)
    parts = heading.split(", ")
    return sample.in_natural_case(heading if " and " in f" {parts[-1]}" else " ".join(reversed(parts)))
