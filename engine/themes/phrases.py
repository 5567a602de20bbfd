"""The subjects among a theme's terms, as whole phrases in the case that its records write them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from math import prod
from typing import NamedTuple

from engine.arrays import Array
from engine.index.notation import Kind
from engine.records import Heading
from engine.themes.model import Term
from engine.themes.spellings import same_words, spelling_of, stems_of
from engine.themes.usage import Sample, Usage

LONGEST = 52  # characters
_ROOT = 5  # forms of one word, such as "diabetes" and "diabetic", begin with the same letters
_ADJECTIVE = re.compile(r"(?:[^e]ar|[^v]al|ic|ive|ous|[^e]ed|ary|ory|blind)$")
_PARTICIPLE = re.compile(r"\w\w[^e\W]ed$")
_PROPER = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+|[^A-Z]*|\w*")  # two capitalised words are mostly a name
_IN_TEXT, _INDEXED = 0.6, 0.45  # what a mere mention is worth
_UNSTARRED = 0.6
_AS_PHRASE = 0.45  # of a word's alpha, that a phrase needs to stand for it
# Shares of a phrase's uses: with one neighbour, that joins it; with the noun that completes a modifier.
_BOUND, _COMPLETES, _MOSTLY = 0.7, 0.34, 0.85
# Shares of the records that a phrase would speak for: enough to do so alone, and too few to do so at all.
_COVERS, _FEW = 2 / 3, 1 / 3


_Shares = Mapping[frozenset[str], float]


class Subject(NamedTuple):
    text: str
    stems: frozenset[str]
    alpha: float
    share: float  # of the theme's records that have it
    is_noun: bool = True  # "left ventricular" and "containing" are not

    @property
    def is_whole(self) -> bool:
        """Whether it can be a name alone. A single word mostly cannot."""
        return self.is_noun and len(self.stems) > 1 and self.share >= _COVERS


class _Candidate(NamedTuple):
    spellings: tuple[str, ...]
    stems: frozenset[str]
    alpha: float
    worth: float
    share: float
    is_heading: bool


def subjects(
    terms: Sequence[Term], salience: Array, shares: Array, sample: Sample, broad: bool
) -> Iterator[Subject]:
    """Best first, but nouns before the rest. Each brings a new word; for a broad set, only new words."""
    candidates = _candidates(terms, salience, shares, any("*" in heading for heading in sample.headings))
    share_of = {each.stems: each.share for each in candidates}
    by_alpha = sorted(candidates, key=lambda each: -each.alpha)
    used, said = set[str](), set[str]()
    last_resorts: list[Subject] = []
    for candidate in candidates:
        roots, least = _roots(candidate.stems), _AS_PHRASE * candidate.alpha
        if roots & used or roots <= said:
            continue
        strong = [each for each in by_alpha if each.alpha >= least and not _is_check_tag(each, candidate)]
        fuller = [each for each in strong if candidate.stems < each.stems]
        kin = [each for each in strong if each is not candidate and _roots(each.stems) == roots]
        ways = (_spelt(each, sample, share_of) for each in (*fuller, candidate, *kin))
        for subject in chain.from_iterable(ways):
            if not subject.is_noun or subject.share < _FEW * candidate.share:
                last_resorts.append(subject)
            elif not (own := _roots(subject.stems)) & used and not own <= said:
                # After "cervical spine", in half of the records, there is room for "lumbar spine".
                used |= own if broad or len(own) == 1 or subject.share >= _COVERS else set()
                said |= own
                yield subject._replace(alpha=candidate.alpha)
                break
    for subject in last_resorts:
        if not _roots(subject.stems) & said:
            said |= _roots(subject.stems)
            yield subject


def _is_check_tag(candidate: _Candidate, beside: _Candidate) -> bool:
    """Indexers add "Infant, Newborn" to every record that has one, whatever its subject."""
    return candidate.is_heading and candidate.worth < beside.worth / 10


def _roots(stems: frozenset[str]) -> set[str]:
    return {stem[:_ROOT] for stem in stems}


def _candidates(terms: Sequence[Term], salience: Array, shares: Array, has_stars: bool) -> list[_Candidate]:
    """Best first. Authors put their subject in the title, and indexers star it; the rest they only mention.

    Where there are stars, salience tells which headings are subjects, so a plain one counts too.
    """
    salience_of = {term.term: value for term, value in [*zip(terms, salience.tolist(), strict=False)][::-1]}
    share_of: dict[str, float] = {}
    for term, share in zip(terms, shares.tolist(), strict=False):
        text = spelling_of(term.term).text
        share_of[text] = max(share, share_of.get(text, 0))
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
        share = 1 - prod(1 - share_of[text] for text in shown)
        worth = worth / 100 if is_symbol else worth
        candidates.append(_Candidate(shown, stems, alpha, worth, share, not in_text))
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _spelt(candidate: _Candidate, sample: Sample, share_of: _Shares) -> Iterator[Subject]:
    for words in candidate.spellings:
        if candidate.is_heading:
            if len(written := _as_heading(words, sample)) <= LONGEST:
                yield Subject(written, candidate.stems, candidate.alpha, candidate.share)
        elif usage := sample.usage(words := words.replace("'", " ")):
            words, usage, share = _completed(words, usage, candidate.share, sample, share_of)
            written = usage.written
            written = written if _PROPER.fullmatch(written) else sample.in_natural_case(written)
            yield Subject(written, stems_of(words), candidate.alpha, share, _is_noun(words, usage))
        elif " " not in words:
            is_noun = not _ADJECTIVE.search(words)
            yield Subject(words, candidate.stems, candidate.alpha, candidate.share, is_noun)


def _completed(
    words: str, usage: Usage, share: float, sample: Sample, share_of: _Shares
) -> tuple[str, Usage, float]:
    """The index holds pairs of words. Here "bowel syndrome" gains the word that always comes before it."""
    best, least = (words, usage, share), _COVERS * share
    while usage.records > 1:
        is_noun = _is_noun(words, usage)
        if before := _usual(usage.before, usage, _BOUND):
            longer = f"{before} {words}"
        elif after := _usual(usage.after, usage, _BOUND if is_noun else _COMPLETES):
            longer = f"{words} {after}"
        else:
            break
        found = sample.usage(longer)
        if not found or found.records < 2 or len(longer) > LONGEST:
            break
        pairs = (share_of.get(stems_of(" ".join(pair)), 1) for pair in pairwise(longer.split()))
        words, usage, share = longer, found, min(share * found.records / usage.records, *pairs)
        if is_noun and share < least:
            break
        best = (words, usage, share) if _is_noun(words, usage) else best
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
    if _PARTICIPLE.search(words) or usage.attached > (_COMPLETES if " " in words else _BOUND) * usage.uses:
        return False
    if (
        " " in words
        and usage.uses > 2
        and sum(n for _, n in usage.before.most_common(2)) >= _MOSTLY * usage.uses
        and not _usual(usage.before, usage, _BOUND)
    ):
        return False  # "density lipoprotein" is always high or low
    if _ADJECTIVE.search(words):
        return usage.uses > 2 and 2 * (usage.modifying + usage.listed) < usage.uses
    return usage.modifying < _MOSTLY * usage.uses or (usage.uses < 3 and "-" not in usage.written)


def _as_heading(words: str, sample: Sample) -> str:
    """MeSH's "Sarcoma, Kaposi" is "Kaposi sarcoma"."""
    given = (Heading.parse(each).descriptor for each in sample.headings if words in each.lower())
    heading = next((each for each in given if each.lower() == words), words)
    parts = heading.split(", ")
    return sample.in_natural_case(heading if " and " in f" {parts[-1]}" else " ".join(reversed(parts)))
