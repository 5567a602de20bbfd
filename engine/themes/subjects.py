"""The concepts that a collection's records are about. The default starts a theme from each."""

import re
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index
from engine.index.notation import Kind
from engine.index.sets import Sets
from engine.settings import MOST_THEMES, Settings
from engine.themes import forms
from engine.themes.emphasis import REPEATED, Uses, Wordings, emphasis
from engine.themes.grammar import word_classes
from engine.themes.grower import Grower
from engine.themes.habits import Habits, habits_of
from engine.themes.lexicon import lexicon_of
from engine.themes.likeness import READ_OF_A_SET, likeness
from engine.themes.pool import Pool
from engine.themes.sharing import Sharing, uses_of
from engine.themes.synonyms import TABLE, synonyms

_MOST_SUBJECTS = 3 * MOST_THEMES
_WHOLE_COLLECTION = 0.6  # a subject of more of the records than this sets none apart
# A phrase stands for a word with this share of the records that dwell on it, or of those that mention it.
_MOSTLY, _NEARLY_ALWAYS = 0.6, 0.8
_TAIL = 0.05  # a term that starts so few of its runs of words is only the end of others, as "synthase" is
_MANY = 4  # times the fewest members. A word of so many records is a subject all the same, as "carcinoma" is
_LEAST_ALONE = 0.12  # of the records that dwell on a term, that have it outside any longer phrase
_OFTEN_ALONE = 0.4  # a phrase above this share gives way to no longer one
_LEAST_STRESS, _LEAST_TITLED = 0.5, 0.2  # of the median term's
_LEAST_MERIT = 0.6  # below it, most terms have a sense in every field, as "onset" and "layer" do
_SELF_SUFFICIENT = 0.4  # likeness by a term's own words, in records that hardly say anything else
_IN_PASSING = 0.1  # such likeness, below which the records are long enough to use a word in another sense
_BEYOND_CHANCE = 3.5  # standard errors, of the likeness of a subject's records
_METHOD_PART = 0.45  # of the likeness of a method's records
_TIGHTEST = 4  # times the median term's likeness. Beyond it, the records are mostly one group's series
_NO_NOUN, _PHRASE = 0.15, 2.15  # what such a name is worth beside a single noun
_SURE_NOUN = 0.25  # a word that ends fewer of its runs may only modify others, as "deep" does
_WORD = 0.8  # for the merit of a single word, and less if it is in casual use: it may have several senses
_AMBIGUOUS = 0.2  # what the merit of such a word as "film" or "interface" is multiplied by
_DEFINITE, _FOR_DEFINITE = 3.2, 1.6  # the product of a word's signs that costs it no merit, and their power
_LONG_WORD = 10  # letters
_SYMBOL = re.compile(r".+[A-Z\d]")  # "CA1" and "IgG" are short, and yet name one thing
_FEW_RECORDS = 100  # in fewer, the signs of a subject are too rough to ask as much of
_MANY_FIELDS = 1000  # records. A smaller collection seldom uses a word in several senses


class Subjects(NamedTuple):
    wordings: Wordings
    worth: Array  # of each record that dwells on it
    tightness: Array  # the likeness of those records, over that for the median term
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


def find_subjects(grower: Grower, uses: Uses, sharing: Sharing) -> Subjects:
    """The largest and worthiest first."""
    index, candidates = grower.index, _candidates(grower, uses)
    terms, dwell = candidates.terms, candidates.habits.dwell
    if not len(terms):
        return Subjects(forms.wordings_of(index, []), np.zeros(0), np.zeros(0), np.zeros(0, bool))
    dwellers = sharing.by_rows(_first_dwellers, Wordings.bare(terms[:, None].tolist()), len(terms), Sets)
    merit, worth, tightness, is_method = _rated(grower, candidates, dwellers)

    # A noun speaks for its other forms, and of two nouns the one with more records. An adjective that is no
    # subject may still be a form of one.
    may_join = merit >= _LEAST_MERIT * np.where(candidates.is_adjective, _NO_NOUN, 1)
    order = np.lexsort((-dwell, ~candidates.is_noun))
    forms_of = _gathered(index, uses, terms[order[may_join[order]]], candidates.forms)
    _join_synonyms(index, sharing, forms_of, terms[candidates.is_noun])

    order, is_subject = best_first(worth * dwell), np.isin(terms, list(forms_of)) & (merit >= _LEAST_MERIT)
    order = order[is_subject[order]]
    wordings = forms.wordings_of(index, [forms_of[term] for term in terms[order].tolist()])
    return Subjects(wordings, worth[order], tightness[order], is_method[order])


def _rated(grower: Grower, candidates: _Candidates, dwellers: Sets) -> tuple[Array, Array, Array, Array]:
    """Of each term: its merit as a subject, its worth and its tightness, and whether it is a method."""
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
        is_doubtful = (index.opened[terms] < _TAIL) | lexicon.is_bare_symbol(terms)
        is_doubtful = lexicon.is_ambiguous(terms) | is_doubtful & ~(is_word & (size >= _MANY))
        merit *= np.where(is_doubtful & (alike.own < _IN_PASSING), _AMBIGUOUS, 1)
        may_be_vague = is_word & (size < _MANY) & (alike.own < _IN_PASSING)
        merit *= np.where(may_be_vague, definiteness(index, terms), 1)
    may_modify = is_word & is_noun & (alike.own < _SELF_SUFFICIENT)
    merit *= np.where(may_modify, (index.closed[terms] / _SURE_NOUN).clip(0.3, 1), 1)
    merit *= max(1, _FEW_RECORDS / len(index)) ** 0.5
    merit[lexicon.is_method[terms]] = np.inf

    worth = stress**1.25 * tightness**0.6 * taken_up**2 * wholeness**1.55 * np.where(is_word, 1, _PHRASE)
    return merit, worth, tightness, is_method


def definiteness(index: Index, terms: Array) -> Array:
    """Up to 1. A short word that seldom reaches a title or starts a run, as "duct" or "fed", names little."""
    texts = index.written(terms)
    letters = np.array([len(text) if text.isascii() else _LONG_WORD for text in texts])
    is_symbol = np.array([len(text) > 2 and bool(_SYMBOL.match(text)) for text in texts], bool)
    signs = _relative(index.titled[terms].astype(float)).clip(0.1, 1.5) * (index.opened[terms] + 0.1)
    shares = (signs * letters.clip(3, _LONG_WORD) / _DEFINITE).clip(max=1)
    return np.where(is_symbol, 1, shares**_FOR_DEFINITE)


def _candidates(grower: Grower, uses: Uses) -> _Candidates:
    """The terms that enough records dwell on, and that could be a name."""
    index, usable, fewest = grower.index, grower.allowed(), fewest_members(len(grower.index))
    terms = usable[(index.kinds[usable] != Kind.HEADING) & (index.frequency[usable] >= fewest // 6)]
    habits = habits_of(index, uses, terms, grower.threads)
    kept = habits.dwell >= max(1, fewest // 8)
    others = terms[kept]
    # Its other forms may bring a subject the records that it lacks.
    kept &= (habits.dwell >= max(3, 0.7 * fewest)) & (habits.dwell <= _WHOLE_COLLECTION * len(index))
    terms, habits = terms[kept], habits.take(kept)

    stress, titled = (_relative(count / index.frequency[terms]) for count in (habits.dwell, habits.titled))
    kept = (
        (stress >= _LEAST_STRESS) & (titled >= _LEAST_TITLED) & (habits.alone >= _LEAST_ALONE * habits.dwell)
    )
    rows = np.flatnonzero(kept & _is_whole(index, terms, habits))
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


def _is_whole(index: Index, terms: Array, habits: Habits) -> Array:
    """Not "sclerosis", where most have multiple sclerosis, nor "cancer patients", where most do not."""
    lexicon = lexicon_of(index)
    counts = lexicon.word_counts[terms].tolist()
    runs = [tuple(words[:count]) for words, count in zip(index.words[terms].tolist(), counts, strict=True)]
    row_of, sizes = {run: row for row, run in enumerate(runs)}, habits.dwell.tolist()
    mentions = index.frequency[terms].tolist()
    is_whole, has_filler = np.ones(len(terms), bool), lexicon.has_filler(terms) & ~lexicon.is_method[terms]
    for row in np.flatnonzero(lexicon.word_counts[terms] > 1).tolist():
        run = runs[row]
        inner = (run[first:last] for last in range(len(run) + 1) for first in range(last))
        parts = [row_of[part] for part in inner if part in row_of and part != run]
        stands_for = [
            part
            for part in parts
            if sizes[row] >= _MOSTLY * sizes[part] or mentions[row] >= _NEARLY_ALWAYS * mentions[part]
        ]
        is_whole[stands_for] = False
        if has_filler[row] and parts and not stands_for:
            is_whole[row] = False
    # "Lung cancer" is a subject, though most of its records are on one kind.
    stands_alone = (lexicon.word_counts[terms] > 1) & (habits.alone >= _OFTEN_ALONE * habits.dwell)
    return is_whole | stands_alone & ~has_filler


def _dwellers(index: Index, wordings: Wordings) -> Sets:
    found = emphasis(uses_of(index), wordings)
    return found.where(found.scores >= REPEATED)


def _first_dwellers(index: Index, _settings: Settings, wordings: Wordings) -> Sets:
    found = _dwellers(index, wordings)
    return found.where(np.arange(len(found.docs)) - found.starts[found.rows] < READ_OF_A_SET)


def _tables(index: Index, settings: Settings, wordings: Wordings) -> Pool:
    return Grower(index, settings).describe(_dwellers(index, wordings), TABLE, wordings.names[:, None])


def _gathered(index: Index, uses: Uses, names: Array, others: Array) -> dict[int, list[int]]:
    """The forms of each name. A name that is a form of an earlier one is left out."""
    forms_of = {name: [name] for name in names.tolist()}
    rank, taken = {name: place for place, name in enumerate(forms_of)}, set()
    for name, other, is_derived in forms.kin(index, uses, names, others):
        if name not in forms_of or other in taken:
            continue
        if is_derived:  # it may be a subject of its own too
            forms_of[name].append(other)
        elif rank.get(other, len(rank)) > rank[name]:
            forms_of[name].append(other)
            forms_of.pop(other, None)
            taken.add(other)
    for name, short in forms.short_forms(index, names, others):
        if name in forms_of and short not in taken:
            if short in forms_of and index.frequency[short] > index.frequency[name]:
                name, short = short, name
            forms_of[name] += forms_of.pop(short, [short])
            taken.add(short)
    return forms_of


def _join_synonyms(index: Index, sharing: Sharing, forms_of: dict[int, list[int]], nouns: Array) -> None:
    """Make "hepatic" a form of "liver", and "tumor" one of "cancer"."""
    wordings = Wordings.bare(list(forms_of.values()))
    tables = sharing.by_rows(_tables, wordings, len(forms_of), Pool)
    for name, other in synonyms(index, uses_of(index), wordings, tables, np.isin(wordings.names, nouns)):
        if name in forms_of and other in forms_of:
            forms_of[name] += forms_of.pop(other)
