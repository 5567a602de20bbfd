"""The subjects among a theme's terms, as whole phrases in the case that its records write them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.arrays import Array
from engine.index.notation import Kind
from engine.records import Heading, Record
from engine.themes.model import Term
from engine.themes.spellings import same_words, spelling_of

_MOST_WORDS, _LONGEST_HEADING, _CHARACTERS_READ = 4, 44, 4000
_GAPS = str.maketrans(dict.fromkeys("-‐‑–/'’", " ") | dict.fromkeys('.,;:!?()[]{}"\n', "\n") | {"İ": "i"})
_WORD = re.compile(r"[^\W_]+")
_ADJECTIVE = re.compile(r"(?:[^e]ar|[^v]al|ic|ive|ous|[^e]ed|ary|ory|blind)$")
_AMOUNT = re.compile(r"\d[.,]\d|\d[ -]?(?:%|[mµμnk]?g\b|ml\b|mcg\b)")  # "rizatriptan 10" is no name
_PROPER = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+|[^A-Z]*|\w*")  # two capitalised words are mostly a name
_UNTITLED = 0.6
# How much of a word's alpha a phrase needs to stand for it, and a longer phrase for a shorter.
_AS_PHRASE, _AS_LONGER_PHRASE, _AFTER_ADJECTIVE = 0.35, 0.5, 0.15


class Subject(NamedTuple):
    text: str
    stems: frozenset[str]
    alpha: float

    @property
    def is_whole(self) -> bool:
        """Whether it can be a name alone. A single word mostly cannot, nor can "left ventricular"."""
        return len(self.stems) > 1 and not _ADJECTIVE.search(self.text)


class Sample(NamedTuple):
    """Some of a theme's text."""

    written: str
    plain: str  # as long, in lower case, with a space inside a phrase and a line break between two
    headings: tuple[str, ...]

    @classmethod
    def of(cls, record: Record) -> "Sample":
        written = f"\n{record.abstract[:_CHARACTERS_READ]}\n{record.title}\n"
        return cls(written, written.translate(_GAPS).lower(), (*record.mesh, *record.keywords))

    @classmethod
    def joined(cls, parts: Sequence["Sample"]) -> "Sample":
        written, plain = "".join(part.written for part in parts), "".join(part.plain for part in parts)
        return cls(written, plain, sum((part.headings for part in parts), ()))

    def spelt(self, words: str) -> str | None:
        """The words as they are mostly written, but without the capitals of a title or a sentence."""
        forms: Counter[str] = Counter()
        may_be_amount = " " in words and any(word.isdigit() or len(word) == 2 for word in words.split())
        for wanted in (words, words.replace(" ", " s ", 1)) if " " in words else (words,):
            at = self.plain.find(wanted)
            while at >= 0 and forms.total() < 5:
                end = at + len(wanted)
                if not (self.plain[at - 1].isalnum() or self.plain[end].isalnum()):
                    if may_be_amount and _AMOUNT.search(self.written, max(at - 2, 0), end + 4):
                        return None
                    forms[self.written[at:end]] += 1
                at = self.plain.find(wanted, end)

        def merit(form: str) -> tuple[bool, int]:
            return form.isupper() and len(form) <= 5 and 2 * forms[form] > forms.total(), -sum(
                map(str.isupper, form)
            )

        return max(forms, key=merit, default=None)

    def in_natural_case(self, text: str) -> str:
        """Without the capitals of a title. A word keeps its own if it has it in the middle of a sentence."""

        def natural(match: re.Match[str]) -> str:
            word = match[0]
            if not (word[1:].islower() and word[0].isupper()) and not (word.isupper() and len(word) > 5):
                return word
            form = self.spelt(word.lower()) or word.lower()
            is_name = not form.istitle() or re.search(
                rf"-{form}\b|\b[a-z]+ (?:{form}\b|[A-Z]\w+ {form}(?! [A-Z]))", self.written
            )
            return form if is_name else form.lower()

        return _WORD.sub(natural, text)


class _Candidate(NamedTuple):
    words: str
    stems: frozenset[str]
    alpha: float
    worth: float
    is_heading: bool


def subjects(terms: Sequence[Term], salience: Array, sample: Sample) -> Iterator[Subject]:
    """Best first, each as the longest phrase that it mostly stands in. No word is used twice."""
    candidates = _candidates(terms, salience)
    phrases = sorted((each for each in candidates if len(each.stems) > 1), key=lambda each: -each.alpha)
    used: set[str] = set()
    for candidate in candidates:
        # Forms of one word, such as "diabetes" and "diabetic", begin alike.
        if not candidate.stems or any(stem[:5] in used for stem in candidate.stems):
            continue
        least = _AS_PHRASE * candidate.alpha
        fuller = [each for each in phrases if candidate.stems < each.stems and each.alpha >= least]
        for choice in (*fuller, candidate):
            subject = _as_heading(choice, sample) if choice.is_heading else _extended(choice, phrases, sample)
            if subject and not any(stem[:5] in used for stem in subject.stems):
                used |= {stem[:5] for stem in subject.stems}
                yield subject._replace(alpha=candidate.alpha)
                break


def _candidates(terms: Sequence[Term], salience: Array) -> list[_Candidate]:
    """Best first. Authors dwell on their subject and put it in the title; the rest they only mention."""
    salience_of = {term.term: value for term, value in [*zip(terms, salience.tolist(), strict=False)][::-1]}
    candidates = []
    for stems, found in same_words(terms).items():
        spellings = [spelling_of(term.term) for term in found]
        shown = next((each for each in spellings if each.kind != Kind.HEADING), spellings[0])
        chosen = [t.alpha for t, each in zip(found, spellings, strict=True) if each.kind >= Kind.TITLE_WORD]
        worth = (_UNTITLED * found[0].alpha + 2 * max(chosen, default=0)) * salience_of[found[0].term]
        candidates.append(_Candidate(shown.text, stems, found[0].alpha, worth, shown.kind == Kind.HEADING))
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _extended(candidate: _Candidate, phrases: list[_Candidate], sample: Sample) -> Subject | None:
    """The index holds pairs of words, so "pneumocystis carinii" and "carinii pneumonia" are joined here."""
    words, stems = candidate.words.replace("'", " ").split(), candidate.stems
    written = sample.spelt(" ".join(words)) or (candidate.words if len(words) == 1 else None)
    if not written:
        return None
    links = [
        each for each in phrases if not each.is_heading and each.alpha >= _AFTER_ADJECTIVE * candidate.alpha
    ]
    for link in links * 2:
        first, _, second = link.words.partition(" ")
        is_strong = len(words) > 1 and link.alpha >= _AS_LONGER_PHRASE * candidate.alpha
        if first == words[-1] and (is_strong or _ADJECTIVE.search(first)):
            longer = [*words, second]
        elif second == words[0] and is_strong:
            longer = [first, *words]
        else:
            continue
        if (
            len(longer) <= _MOST_WORDS
            and not link.stems <= stems
            and (found := sample.spelt(" ".join(longer)))
        ):
            words, stems, written = longer, stems | link.stems, found
    return Subject(
        written if _PROPER.fullmatch(written) else sample.in_natural_case(written), stems, candidate.alpha
    )


def _as_heading(candidate: _Candidate, sample: Sample) -> Subject | None:
    """MeSH's "Sarcoma, Kaposi" is "Kaposi sarcoma"."""
    given = (Heading.parse(each).descriptor for each in sample.headings if candidate.words in each.lower())
    heading = next((each for each in given if each.lower() == candidate.words), candidate.words)
    parts = heading.split(", ")
    if " and " not in f" {parts[-1]}":
        heading = " ".join(reversed(parts))
    written = sample.in_natural_case(heading)
    return Subject(written, candidate.stems, candidate.alpha) if len(written) <= _LONGEST_HEADING else None
