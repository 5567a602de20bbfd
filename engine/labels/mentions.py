"""The concepts that texts mention: a lexicon's terms, less those that their context shows to be false."""

import re
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index.characters import OPEN
from engine.index.tokens import Tokens, code_points, scan, tokenize
from engine.labels.abbreviations import long_form
from engine.labels.lexicon import Found, Lexicon
from engine.labels.vocabulary import Rule, Vocabulary, from_lines
from engine.lazy import cached_property

# Words that show a gene to be meant: after its name, before it, and before "of" or "in" and then it.
_CUES = (
    """gene genes mutation mutations mutant mutants mutated mrna mrnas cdna promoter locus allele alleles
    polymorphism polymorphisms genotype genotypes knockout knockdown overexpression oncogene
    protooncogene exon transcripts transcript""",
    "gene oncogene protooncogene",
    "mutation mutations polymorphism polymorphisms knockout knockdown overexpression",
    "of in",
)
_SHORTEST_COINED = 7


class Mentions(NamedTuple):
    texts: Array
    begins: Array  # characters
    ends: Array
    concepts: Array


class Reader:
    """A word that is in no term and ends in one of the vocabulary's stems becomes a concept of its own."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        stems = from_lines(vocabulary["stems"])
        self.names = from_lines(vocabulary["names"])
        self._lexicon = Lexicon(vocabulary)
        sources, implied = vocabulary["implied"].T
        # The last row is empty, and stands for every concept that a stem gives.
        self._implied = offsets(np.bincount(sources, minlength=len(self.names) + 1)), implied
        self._cues = [tokenize([words]).hashes for words in _CUES]
        self._stem = re.compile(rf"[a-z]{{2,}}(?:{'|'.join(stems)})")
        self._tails = np.zeros(1 << 15, bool)
        for stem in stems:
            self._tails[_tail(np.array(list(stem.encode())), len(stem))] = True
        self._stem_foci = int(vocabulary["stem_foci"][0])
        self._coined: dict[int, int] = {}
        self._coining = threading.Lock()

    @property
    def foci(self) -> Array:
        """A bit for each focus of each concept."""
        known = self.vocabulary["foci"]
        return np.pad(known, (0, len(self.names) - len(known)), constant_values=self._stem_foci)

    @cached_property
    def headings(self) -> dict[str, int]:
        """The concept of each heading, in lower case."""
        numbers = np.flatnonzero(self.vocabulary["is_heading"]).tolist()
        return {self.names[number].lower(): number for number in numbers}

    def read(self, texts: Sequence[str], per_record: int = 1) -> Mentions:
        """Each run of `per_record` texts is one record, and shares its abbreviations."""
        characters, bounds = code_points(texts)
        tokens = scan(characters, bounds)
        found = self._lexicon.find(tokens)
        concepts = self._lexicon.concepts[found.terms]
        text_of = np.searchsorted(tokens.starts, found.firsts, side="right") - 1
        keep = self._cued(tokens, found)
        doubtful = keep & self.vocabulary["spelled_out"][found.terms] & ~_glosses(found, concepts)
        senses = text_of // per_record << 32 | found.terms
        keep &= ~np.isin(senses, senses[self._redefined(texts, tokens, found, text_of, doubtful)])
        listed = Mentions(text_of, tokens.begins[found.firsts], tokens.ends[found.lasts], concepts)
        listed = Mentions(*(column[keep] for column in listed))
        if not self._stem_foci:
            return listed
        coined = self._coin(texts, tokens, found, characters, bounds)
        return Mentions(*map(np.concatenate, zip(listed, coined, strict=True)))

    def with_implied(self, concepts: Array) -> tuple[Array, Array]:
        """The concepts and those that they imply, each with the place of the one that it comes from."""
        starts, implied = gather_rows(*self._implied, concepts.clip(max=len(self._implied[0]) - 2))
        places = np.concatenate((np.arange(len(concepts)), row_of_each(starts)))
        return places, np.concatenate((concepts, implied))

    def _cued(self, tokens: Tokens, found: Found) -> Array:
        """Which terms need no cue, or have one."""
        cued = self._lexicon.rules[found.terms] < Rule.CUED_NAME
        first, last = found.firsts[~cued], found.lasts[~cued]

        def has(cues: int, at: Array, gap: Array) -> Array:
            joined = (gap < len(tokens.gaps)) & (tokens.gaps.take(gap, mode="clip") <= OPEN)
            return joined & np.isin(tokens.hashes.take(at, mode="clip"), self._cues[cues])

        cued[~cued] = (
            has(0, last + 1, last + 1)
            | has(1, first - 1, first)
            | has(2, first - 2, first - 1) & has(3, first - 1, first)
        )
        return cued

    def _redefined(
        self, texts: Sequence[str], tokens: Tokens, found: Found, text_of: Array, doubtful: Array
    ) -> list[int]:
        """Which terms are abbreviations that their text defines as something else."""
        places = np.flatnonzero(doubtful & (tokens.gaps[found.firsts] == OPEN))
        spans = (text_of[places], tokens.begins[found.firsts[places]], tokens.ends[found.lasts[places]])
        forms = {}
        for place, text, begin, end in zip(
            places.tolist(), *(column.tolist() for column in spans), strict=True
        ):
            whole = texts[text]
            is_bracketed = end - begin <= 10 and whole.startswith((")", "]"), end)
            if is_bracketed and (form := long_form(whole[begin:end], whole[: begin - 1])):
                forms[place] = form
        spelled = tokenize(list(forms.values()))
        starts, hashes = spelled.starts.tolist(), spelled.hashes.tolist()
        redefined = []
        for number, place in enumerate(forms):
            words = hashes[starts[number] : starts[number + 1]]
            known = self._lexicon.words(self._lexicon.concepts[found.terms[place]])
            # "Human immune deficiency virus" is no term, but is near enough to one to be HIV.
            if len(words) > 1 and 2 * len(known.intersection(words)) < len(words):
                redefined.append(place)
        return redefined

    def _coin(
        self, texts: Sequence[str], tokens: Tokens, found: Found, characters: Array, bounds: Array
    ) -> Mentions:
        is_new = tokens.ends - tokens.begins >= _SHORTEST_COINED
        is_new[found.firsts] = is_new[found.lasts] = False
        at = np.flatnonzero(is_new)
        text_of = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(at, tokens.starts)))
        likely = self._tails[_tail(characters, bounds[text_of] + tokens.ends[at])]
        at, text_of = at[likely], text_of[likely]
        words, firsts, places = np.unique(tokens.hashes[at], return_index=True, return_inverse=True)
        with self._coining:
            for word, first in zip(words.tolist(), firsts.tolist(), strict=True):
                if word not in self._coined:
                    name = texts[text_of[first]][tokens.begins[at[first]] : tokens.ends[at[first]]].lower()
                    self._coined[word] = len(self.names) if self._stem.fullmatch(name) else -1
                    self.names += [name.capitalize()] * (self._coined[word] >= 0)
        concepts = np.array([self._coined[word] for word in words.tolist()], np.int32)[places]
        coined = (text_of, tokens.begins[at], tokens.ends[at], concepts)
        return Mentions(*(column[concepts >= 0] for column in coined))


def _tail(characters: Array, ends: Array | int) -> Array:
    """The three letters before each end, in either case, as 15 bits."""
    return (characters[ends - 3] & 31) << 10 | (characters[ends - 2] & 31) << 5 | characters[ends - 1] & 31


def _glosses(found: Found, concepts: Array) -> Array:
    """Which terms directly follow another of the same concept, as in "zidovudine (AZT)"."""
    follows = np.zeros(len(concepts), bool)
    for back in (1, 2):  # a span may have two meanings
        follows[back:] |= (concepts[back:] == concepts[:-back]) & (
            found.firsts[back:] == found.lasts[:-back] + 1
        )
    return follows
