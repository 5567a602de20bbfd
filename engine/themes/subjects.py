"""The concepts that a collection's records are about. The default starts a theme from each."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first, row_of_each
from engine.index.compiled import in_parts
from engine.index.index import Index
from engine.index.notation import Kind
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
_LEAST_STRESS, _LEAST_TITLED = 0.5, 0.2  # of the median term's
_LEAST_MERIT = 0.6  # below it, most terms have a sense in every field, as "onset" and "layer" do
_SELF_SUFFICIENT = 0.4  # likeness by a term's own words, in records that hardly say anything else
_BEYOND_CHANCE = 3.5  # standard errors, of the likeness of a subject's records
_MOST_OWN = 0.2  # more says only that the records are short
_METHOD_PART = 0.45  # of the likeness of a method's records
_TIGHTEST = 4  # times the median term's likeness. Beyond it, the records are mostly one group's series
_NO_NOUN, _PHRASE = 0.3, 1.5  # what such a name is worth beside a single noun
_WORD = 0.8  # for the merit of a single word, and less if it is in casual use: it may have several senses
_AMBIGUOUS = 0.2  # what the merit of such a word as "film" or "interface" is multiplied by
_FEW_RECORDS = 100  # in fewer, the signs of a subject are too rough to ask as much of
_MANY_FIELDS = 1000  # records. A smaller collection seldom uses a word in several senses
_PARTNERS = 4  # of an adjective's best terms, among which its noun is looked for


class Subjects(NamedTuple):
    wordings: Wordings
    worth: Array  # of each record that dwells on it
    is_method: Array


class _Candidates(NamedTuple):
    terms: Array
    habits: Habits
    is_noun: Array
    is_adjective: Array
    forms: Array  # the terms that may be another form of one


def fewest_members(records: int) -> int:
    """It levels off, since fifteen records are a subject in any collection."""
    return int(np.clip(round(records**0.5 / 9), np.clip(2 + records // 150, 3, 5), 15))


def find_subjects(grower: Grower, uses: Uses) -> Subjects:
    """The largest and worthiest first."""
    index, candidates = grower.index, _candidates(grower, uses)
    terms, dwell = candidates.terms, candidates.habits.dwell
    if not len(terms):
        return Subjects(forms.wordings_of(index, []), np.zeros(0), np.zeros(0, bool))
    dwellers = _dwellers(uses, terms, grower.threads)
    merit, worth, is_method = _rated(grower, candidates, dwellers)

    # A noun speaks for its other forms, and of two nouns the one with more records. An adjective that is no
    # subject may still be a form of one.
    may_join = merit >= _LEAST_MERIT * np.where(candidates.is_adjective, _NO_NOUN / 2, 1)
    order = np.lexsort((-dwell, ~candidates.is_noun))
    forms_of = _gathered(index, uses, terms[order[may_join[order]]], candidates.forms)
    adjectives = np.flatnonzero(candidates.is_adjective & np.isin(terms, list(forms_of)))
    _add_adjectives(grower, uses, forms_of, terms[adjectives], dwellers.take(adjectives))

    order, is_subject = best_first(worth * dwell), np.isin(terms, list(forms_of)) & (merit >= _LEAST_MERIT)
    order = order[is_subject[order]]
    wordings = forms.wordings_of(index, [forms_of[term] for term in terms[order].tolist()])
    return Subjects(wordings, worth[order], is_method[order])


def _rated(grower: Grower, candidates: _Candidates, dwellers: Sets) -> tuple[Array, Array, Array]:
    """Each term's merit as a subject, its worth (how much records are about it), and if it is a method."""
    index, lexicon, (terms, habits, is_noun, *_) = grower.index, lexicon_of(grower.index), candidates
    weights, usable = np.zeros(len(index.keys)), grower.allowed()
    weights[usable] = index.rarity[usable] * np.sqrt(index.stress[usable].astype(float) + 0.02)
    alike = likeness(index, weights, lexicon.is_method, dwellers, terms, grower.threads)
    whole, is_word = alike.subject + alike.method, lexicon.word_counts[terms] == 1
    is_method = lexicon.is_method[terms] | (alike.method > _METHOD_PART * whole.clip(1e-3))

    # Each sign is about 1 for the median term. Their powers were fitted to subjects that people had assigned.
    stress = _relative(habits.dwell / index.frequency[terms])
    tightness = _relative(np.where(is_method, whole, alike.subject).clip(1e-6))
    tightness = tightness.clip(np.where(alike.own >= _SELF_SUFFICIENT, 1, 0), _TIGHTEST)
    # An abstract takes up the subject of its title, and not the title's "pilot study" or "characterization".
    usual = (habits.taken_up.sum() + 1) / (habits.with_abstract.sum() + 1)
    taken_up = (habits.taken_up + 3 * usual) / (habits.with_abstract + 3) / usual
    wholeness = (habits.alone / habits.dwell) ** 0.7 * np.where(is_noun, 1, _NO_NOUN)
    size = habits.dwell / fewest_members(len(index))

    merit = stress * tightness**0.75 * taken_up**2 * wholeness * size**0.35
    merit *= (whole >= _BEYOND_CHANCE * alike.error) | (alike.own >= _SELF_SUFFICIENT)
    merit *= np.where(is_word, _WORD * stress.clip(max=1) ** 0.5, 1)
    if len(index) >= _MANY_FIELDS:
        merit *= np.where(lexicon.is_ambiguous(terms) & (alike.own < _MOST_OWN / 2), _AMBIGUOUS, 1)
    merit *= max(1, _FEW_RECORDS / len(index)) ** 0.5
    merit[lexicon.is_method[terms]] = np.inf

    worth = tightness * taken_up * wholeness * np.sqrt(alike.own.clip(1e-4, _MOST_OWN))
    worth *= ((habits.titled + 1) / habits.dwell) ** 0.8 * np.where(is_word, 1, _PHRASE)
    return merit, worth, is_method


def _candidates(grower: Grower, uses: Uses) -> _Candidates:
    """The terms that enough records dwell on, and that could be a name."""
    index, usable, fewest = grower.index, grower.allowed(), fewest_members(len(grower.index))
    terms = usable[(index.kinds[usable] != Kind.HEADING) & (index.frequency[usable] >= fewest // 4)]
    habits = habits_of(index, uses, terms, grower.threads)
    kept = habits.dwell >= max(1, fewest // 6)
    others = terms[kept]
    # Its other forms may bring a subject the records that it lacks.
    kept &= (habits.dwell >= max(3, 0.7 * fewest)) & (habits.dwell <= _WHOLE_COLLECTION * len(index))
    terms, habits = terms[kept], habits.take(kept)

    stress, titled = (_relative(count / index.frequency[terms]) for count in (habits.dwell, habits.titled))
    kept = (
        (stress >= _LEAST_STRESS) & (titled >= _LEAST_TITLED) & (habits.alone >= _LEAST_ALONE * habits.dwell)
    )
    rows = np.flatnonzero(kept & _is_whole(index, terms, habits.dwell))
    rows = np.sort(rows[best_first((habits.dwell * stress)[rows], _MOST_SUBJECTS)])
    is_noun, is_adjective, is_no_name = word_classes(index, terms[rows])
    rows = rows[~is_no_name]
    return _Candidates(
        terms[rows], habits.take(rows), is_noun[~is_no_name], is_adjective[~is_no_name], others
    )


def _relative(values: Array) -> Array:
    """Each over the median, or ones where that is 0."""
    median = np.median(values) if len(values) else 0
    return values / median if median else np.ones(len(values))


def _is_whole(index: Index, terms: Array, dwell: Array) -> Array:
    """Not "sclerosis", where most have multiple sclerosis, nor "cancer patients", where most do not."""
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
    for name, short in forms.short_forms(index, names, others):
        if name in forms_of and short not in taken:
            forms_of[name] += forms_of.pop(short, [short])
            taken.add(short)
    return forms_of


def _add_adjectives(
    grower: Grower, uses: Uses, forms_of: dict[int, list[int]], adjectives: Array, dwellers: Sets
) -> None:
    """Make "hepatic" a form of "liver"."""
    pool = grower.describe(dwellers, _PARTNERS + 1, adjectives[:, None])
    is_noun = np.isin(pool.terms, list(forms_of)) & (grower.index.kinds[pool.terms] == Kind.WORD)
    is_noun &= word_classes(grower.index, pool.terms)[0]
    owners = adjectives[row_of_each(pool.starts)]
    for noun, adjective in forms.nouns_of(uses, pool.terms[is_noun], owners[is_noun]):
        if adjective in forms_of:
            forms_of[noun] += forms_of.pop(adjective)
