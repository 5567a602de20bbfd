"""The concepts that a collection's records are about. The default starts a theme from each."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first, row_of_each
from engine.index.compiled import in_parts
from engine.index.index import Index
from engine.index.notation import HAS_ABSTRACT, Kind
from engine.index.sets import Sets
from engine.settings import MOST_THEMES
from engine.themes import forms
from engine.themes.emphasis import REPEATED, Uses, Wordings, emphasis
from engine.themes.grammar import word_classes
from engine.themes.grower import Grower
from engine.themes.habits import Habits, habits_of
from engine.themes.lexicon import lexicon_of
from engine.themes.likeness import likeness

_MOST_SUBJECTS = 3 * MOST_THEMES
_WHOLE_COLLECTION = 0.6  # a subject of more of the records than this sets none apart
_MOSTLY = 0.6  # a phrase that has this share of a word's records stands for the word
_LEAST_ALONE = 0.12  # of the records that dwell on a term, that have it outside any longer phrase
_LEAST_STRESS, _LEAST_TITLED, _LEAST_LIKENESS = 0.5, 0.2, 0.15  # of the median term's
_SELF_SUFFICIENT = 0.4  # likeness by a term's own words, in records that hardly say anything else
_METHOD_PART = 0.45  # of the likeness of a method's records
_NO_NOUN = 0.3  # what a name is worth that is not a noun
_PARTNERS = 4  # of an adjective's best terms, among which its noun is looked for


class Subjects(NamedTuple):
    wordings: Wordings
    worth: Array  # of each record that dwells on it
    is_method: Array


def fewest_members(records: int) -> int:
    """It levels off, since fifteen records are a subject in any collection."""
    return int(np.clip(round(records**0.5 / 9), 3 if records < 100 else 5, 15))


def find_subjects(grower: Grower, uses: Uses) -> Subjects:
    """In falling order of their records' worth."""
    index, fewest = grower.index, fewest_members(len(grower.index))
    lexicon, usable = lexicon_of(index), grower.allowed()
    terms = usable[(index.kinds[usable] != Kind.HEADING) & (index.frequency[usable] >= fewest // 4)]
    habits = habits_of(index, uses, terms, grower.threads)
    kept = (habits.dwell >= max(1, fewest // 6)) & ~_is_label(index, terms, habits)
    others = terms[kept]
    kept &= (habits.dwell >= max(3, 0.7 * fewest)) & (habits.dwell <= _WHOLE_COLLECTION * len(index))
    terms, habits = terms[kept], Habits(*(column[kept] for column in habits))
    if not len(terms):
        return Subjects(forms.wordings_of(index, []), np.zeros(0), np.zeros(0, bool))

    stress = habits.dwell / index.frequency[terms]
    titled = habits.titled / index.frequency[terms]
    kept = stress >= _LEAST_STRESS * np.median(stress)
    kept &= (titled >= _LEAST_TITLED * np.median(titled)) & (habits.alone >= _LEAST_ALONE * habits.dwell)
    kept &= _is_whole(index, terms, habits.dwell)
    rows = np.flatnonzero(kept)
    rows = np.sort(rows[best_first((habits.dwell * stress)[rows], _MOST_SUBJECTS)])
    is_noun, is_adjective, is_no_name = word_classes(index, terms[rows])
    rows, is_noun, is_adjective = (each[~is_no_name] for each in (rows, is_noun, is_adjective))
    terms, stress, habits = terms[rows], stress[rows], Habits(*(column[rows] for column in habits))
    if not len(terms):
        return Subjects(forms.wordings_of(index, []), np.zeros(0), np.zeros(0, bool))

    dwellers = _dwellers(uses, terms, grower.threads)
    weights = np.zeros(len(index.keys))
    weights[usable] = index.rarity[usable] * np.sqrt(index.stress[usable].astype(float) + 0.02)
    alike = likeness(index, weights, lexicon.is_method, dwellers, terms, grower.threads)
    is_method = lexicon.is_method[terms] | (
        alike.method > _METHOD_PART * (alike.subject + alike.method).clip(1e-3)
    )
    tightness = np.where(is_method, alike.subject + alike.method, alike.subject).clip(1e-6)
    tightness /= np.median(tightness)
    tightness = np.where(alike.own >= _SELF_SUFFICIENT, tightness.clip(1), tightness)

    # An abstract takes up the subject of its title, and not the title's "a pilot study" or "characterization".
    usual = (habits.taken_up.sum() + 1) / (habits.with_abstract.sum() + 1)
    taken_up = (habits.taken_up + 3 * usual) / (habits.with_abstract + 3) / usual
    worth = stress * tightness.clip(max=2) ** 0.75 * taken_up**2 * (habits.alone / habits.dwell) ** 0.7
    worth *= np.where(is_noun, 1, _NO_NOUN)
    is_subject = lexicon.is_method[terms] | (tightness >= _LEAST_LIKENESS)
    is_subject &= (
        is_noun | is_adjective & (tightness >= 0.5) | (tightness >= 1) & (stress >= np.median(stress))
    )

    # A noun speaks for its other forms, and of two nouns the one with more records.
    order = np.lexsort((-habits.dwell, ~is_noun))
    order = order[is_subject[order]]
    forms_of = _gathered(index, uses, terms[order], others)
    adjectives = np.flatnonzero(is_adjective & np.isin(terms, list(forms_of)))
    _add_adjectives(grower, uses, forms_of, terms[adjectives], dwellers.take(adjectives), terms[is_noun])
    order = best_first(worth * habits.dwell)
    order = order[np.isin(terms[order], list(forms_of))]
    wordings = forms.wordings_of(index, [forms_of[term] for term in terms[order].tolist()])
    return Subjects(wordings, worth[order], is_method[order])


def _is_label(index: Index, terms: Array, habits: Habits) -> Array:
    """What heads letters, errata and the parts of a series: it is in titles, and no abstract speaks of it."""
    abstracts = np.count_nonzero(index.traits & HAS_ABSTRACT) / max(len(index), 1)
    if abstracts < 0.3:
        return np.zeros(len(terms), bool)
    in_abstracts = index.frequency[terms] - habits.titled + habits.taken_up
    is_unspoken = (in_abstracts < 0.15 * abstracts * habits.titled) & (habits.titled >= 4)
    return is_unspoken | (habits.notices > 0.6 * habits.dwell) & (in_abstracts < habits.titled)


def _is_whole(index: Index, terms: Array, dwell: Array) -> Array:
    """Not "sclerosis", where most have multiple sclerosis, nor "cancer patients", where most have only cancer."""
    lexicon = lexicon_of(index)
    counts = lexicon.word_counts[terms].tolist()
    runs = [tuple(words[:count]) for words, count in zip(index.words[terms].tolist(), counts, strict=True)]
    row_of, sizes = {run: row for row, run in enumerate(runs)}, dwell.tolist()
    is_whole, has_filler = np.ones(len(terms), bool), lexicon.has_filler(terms) & ~lexicon.is_method[terms]
    for row in np.flatnonzero(lexicon.word_counts[terms] > 1).tolist():
        run = runs[row]
        inner = (run[first:last] for last in range(len(run) + 1) for first in range(last))
        parts = [row_of[part] for part in inner if part in row_of and part != run]
        stands_for = [part for part in parts if sizes[row] >= _MOSTLY * sizes[part]]
        is_whole[stands_for] = False
        if has_filler[row] and parts and not stands_for:
            is_whole[row] = False
    return is_whole


def _dwellers(uses: Uses, terms: Array, threads: int) -> Sets:
    def of_some(rows: range) -> Sets:
        starts, some = np.arange(len(rows) + 1), terms[rows.start : rows.stop]
        found = emphasis(uses, Wordings(starts, some, starts * 0, some[:0]))
        return found.where(found.scores >= REPEATED)

    return Sets.joined(in_parts(of_some, len(terms), threads))


def _gathered(index: Index, uses: Uses, names: Array, others: Array) -> dict[int, list[int]]:
    """The forms of each name. A name that is a form of an earlier one is left out."""
    forms_of = {name: [name] for name in names.tolist()}
    rank, taken = {name: place for place, name in enumerate(forms_of)}, set()
    for name, other in forms.kin(index, uses, names, others):
        if name in forms_of and other not in taken and rank.get(other, len(rank)) > rank[name]:
            forms_of[name].append(other)
            forms_of.pop(other, None)
            taken.add(other)
    return forms_of


def _add_adjectives(
    grower: Grower,
    uses: Uses,
    forms_of: dict[int, list[int]],
    adjectives: Array,
    dwellers: Sets,
    nouns: Array,
) -> None:
    """Make "hepatic" a form of "liver"."""
    pool = grower.describe(dwellers, _PARTNERS + 1, adjectives[:, None])
    is_noun = np.isin(pool.terms, nouns) & (grower.index.kinds[pool.terms] == Kind.WORD)
    for noun, adjective in forms.nouns_of(
        uses, pool.terms[is_noun], adjectives[row_of_each(pool.starts)][is_noun]
    ):
        if noun in forms_of and adjective in forms_of:
            forms_of[noun] += forms_of.pop(adjective)
