"""The default's themes: one for each subject that records dwell on, nested, in order of importance."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.scoring import scores_above
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.settings import MOST_THEMES, Settings
from engine.themes import crossing, selection
from engine.themes.causes import why_no_theme
from engine.themes.emphasis import REPEATED, Wordings, emphasis
from engine.themes.extending import extended, searched
from engine.themes.found import Found
from engine.themes.gaps import lie_apart, themes_apart
from engine.themes.grower import Grower, Steering
from engine.themes.holding import Held, hold
from engine.themes.lexicon import lexicon_of
from engine.themes.model import EITHER
from engine.themes.names import name_of
from engine.themes.pool import Pool
from engine.themes.seeding import Workers
from engine.themes.selection import Overlaps
from engine.themes.sharing import Sharing, in_first_order, uses_of
from engine.themes.subjects import Subjects, fewest_members, find_subjects

_MOST_WAVES = 5  # each checkpoint holds all the members so far
_NO_SUBJECT = -1
_CROSSING_SIZE = 1.5  # times the fewest members of any theme
_CROSSING_WORTH = 0.25  # beside the lesser of its two subjects
_VAGUEST = 0.15  # of the subjects, which narrow no other: "protein and inhibitor" is no subject
_LOOSE = 0.6  # tightness. A vast subject below it is the whole collection's, as "HIV" is in a search for that
_APART_WORTH = 10  # beside the worthiest subject: a theme that lies apart comes before any that repeats it


class _Offer(NamedTuple):
    """Themes to choose from."""

    held: Held
    subjects: Array  # two columns
    worth: Array  # of each member
    overlaps: Overlaps

    def best(self, count: int) -> "_Offer":
        return self.take(selection.select(self.overlaps, self.worth, self.held.members.lengths, count))

    def take(self, rows: Array) -> "_Offer":
        return _Offer(self.held.take(rows), self.subjects[rows], self.worth[rows], self.overlaps.among(rows))


class Discovery:
    """A wave grows the themes of the next subjects. After any wave the themes so far can be used."""

    def __init__(
        self, index: Index, settings: Settings, workers: Workers, threads: int, watch: Stopwatch
    ) -> None:
        self._whole, index = index, searched(index)
        self._index, self._settings, self._watch = index, settings, watch
        self._sharing = Sharing(workers, self._whole, settings, threads)
        self._uses, self._fewest = uses_of(index), fewest_members(len(index))
        self._grower = Grower(index, settings, threads=threads)
        self._apart = Pool.joined([])
        self._held = Held.joined([])  # a row for each subject so far

    @property
    def started(self) -> bool:
        return len(self._held.pool) > 0

    def checkpoint(self) -> dict[str, Array]:
        pool, members = self._held
        apart = {f"apart-{name}": array for name, array in self._apart.arrays().items()}
        sets = {"member-starts": members.starts, "members": members.docs, "scores": members.scores}
        return pool.arrays() | apart | sets

    def resume(self, checkpoint: Mapping[str, Array]) -> None:
        pool, self._apart = (
            Pool(*(np.array(checkpoint[prefix + field.name]) for field in fields(Pool)))
            for prefix in ("", "apart-")
        )
        members = Sets(*(np.array(checkpoint[name]) for name in ("member-starts", "members", "scores")))
        self._held = Held(pool, members)

    def waves(self, job: Job) -> Iterator[None]:
        """Yields between waves. A wave that is cancelled changes nothing."""
        job.report("Finding subjects")
        count, sample = len(self._subjects.worth), self._settings.sample
        waves = min(-(-len(self._index) // sample), _MOST_WAVES) if sample else 1
        if not self.started:
            with self._watch("seeds"):
                if lie_apart(self._grower, self._uses, self._subjects.wordings, self._fewest):
                    self._apart = themes_apart(self._grower, self._sharing, self._fewest, job)
        while (first := len(self._held.pool)) < count:
            if self.started:
                yield
            with self._watch("seeds"):
                wave = self._grown(np.arange(first, min(first + -(-count // waves), count)), job)
            self._held = Held.joined([self._held, wave])

    def counts(self) -> dict[str, int]:
        formed = int(np.count_nonzero(self._held.members.lengths))
        return {"seeds": len(self._held.pool), "formed": formed, "unique": formed}

    def themes(self) -> Found:
        """Those so far."""
        with self._watch("selection"):
            chosen = self._with_one_subject().best(MOST_THEMES)
        with self._watch("sub-themes"):
            chosen = self._with_crossings(chosen).best(self._settings.themes or MOST_THEMES)
        if self._whole is not self._index:
            with self._watch("members"):
                chosen = chosen._replace(held=self._with_all_records(chosen))
                if not chosen.held.members.lengths.all():
                    chosen = chosen.take(np.flatnonzero(chosen.held.members.lengths))
        return self._found(chosen)

    @cached_property
    def _subjects(self) -> Subjects:
        with self._watch("subjects"):
            return find_subjects(self._grower, self._uses, self._sharing)

    def _grown(self, rows: Array, job: Job) -> Held:
        subjects, is_method = self._subjects, self._subjects.is_method[rows]
        tasks = [*self._sharing.tasks(rows[~is_method]), *([rows[is_method]] if is_method.any() else [])]
        given = [(subjects.wordings.take(task), bool(subjects.is_method[task[0]])) for task in tasks]
        parts, done = [], len(self._held.pool)
        for part in self._sharing.map(_grow, given):
            parts.append(part)
            done += len(part.pool)
            job.report("Finding themes", done, len(subjects.worth))
        return Held.joined(parts).take(in_first_order(tasks))

    def _with_one_subject(self) -> _Offer:
        """The themes that lie apart come first, and have no subject."""
        count, apart = len(self._held.pool), Held(self._apart, self._grower.cores(self._apart))
        held = Held.joined([apart, self._held]) if len(apart.pool) else self._held
        subjects = np.full((len(held.pool), 2), _NO_SUBJECT)
        subjects[len(apart.pool) :, 0] = np.arange(count)
        sizes, is_loose = self._held.members.lengths, self._subjects.tightness[:count] < _LOOSE
        is_searched_for = is_loose & (sizes > selection.VAST * len(self._index))
        worth = np.where((sizes >= self._fewest) & ~is_searched_for, self._subjects.worth[:count], 0)
        # Among short answers, the most alike are only copies of one sentence.
        worth = np.sign(worth) if self._uses.are_short else worth * selection.support(self._held.pool)
        overlaps = Overlaps.of(held.members, len(self._index))
        if len(apart.pool):
            worth[selection.are_scattered(overlaps, len(apart.pool))] = 0
        worth = np.append(np.full(len(apart.pool), _APART_WORTH * worth.max(initial=1)), worth)
        return _Offer(held, subjects, worth, overlaps)

    def _with_crossings(self, offer: _Offer) -> _Offer:
        wordings, fewest = self._subjects.wordings, round(_CROSSING_SIZE * self._fewest)
        subjects, overlaps = offer.subjects[:, 0], offer.overlaps
        may_cross = (subjects != _NO_SUBJECT) & ~self._is_method(subjects)
        broad, other = crossing.crossings(overlaps, self._words(subjects), may_cross, fewest)
        if not len(broad):
            return offer
        is_clear = offer.worth[other] >= np.quantile(offer.worth[may_cross], _VAGUEST)
        is_clear &= ~crossing.go_together(offer.held.pool, wordings.names[subjects], broad, other)
        broad, other = broad[is_clear], other[is_clear]

        tasks = self._sharing.stretches(len(broad))
        given = [
            self._paired(np.column_stack([subjects[broad[task]], subjects[other[task]]])) for task in tasks
        ]
        parts = list(self._sharing.map(partial(_cross, fewest), given))
        rows = np.concatenate([task[kept] for task, (kept, _) in zip(tasks, parts, strict=True)])
        if not len(rows):
            return offer
        held, pairs = (
            Held.joined([offer.held, *(held for _, held in parts)]),
            np.column_stack([broad, other])[rows],
        )
        worth = np.append(offer.worth, _CROSSING_WORTH * offer.worth[pairs].min(axis=1))
        overlaps = Overlaps.of(held.members, len(self._index))
        return _Offer(held, np.vstack([offer.subjects, subjects[pairs]]), worth, overlaps)

    def _with_all_records(self, offer: _Offer) -> Held:
        pool, first = offer.held.pool, offer.subjects[:, :1]
        apart, pairs = (
            np.flatnonzero(first == _NO_SUBJECT),
            np.where(offer.subjects < 0, first, offer.subjects),
        )
        tasks = self._sharing.tasks(np.flatnonzero(first != _NO_SUBJECT))
        given = [(pool.take(task), *self._paired(pairs[task])) for task in tasks]
        unheld = pool.take(apart)
        cores = scores_above(self._whole, unheld.queries, unheld.cutoffs, self._grower.threads)
        held = Held.joined([Held(unheld, cores), *self._sharing.workers.map(_extend, self._whole, given)])
        return held.take(in_first_order([apart, *tasks]))

    def _paired(self, pairs: Array) -> tuple[Wordings, Array]:
        """The wordings of these subjects, and the pairs as rows of those."""
        distinct, rows = np.unique(pairs, return_inverse=True)
        return self._subjects.wordings.take(distinct), rows.reshape(-1, 2)

    def _is_method(self, subjects: Array) -> Array:
        return np.append(self._subjects.is_method, False)[subjects]

    def _words(self, subjects: Array) -> Array:
        """A row of word ids for each subject's name."""
        words = self._index.words[self._subjects.wordings.names]
        return np.vstack([words, np.full((1, words.shape[1]), -1)])[subjects]

    def _found(self, offer: _Offer) -> Found:
        (held, pairs, _, overlaps), index, wordings = offer, self._index, self._subjects.wordings
        is_method = self._is_method(pairs[:, 0])
        parents = selection.parents_of(overlaps, is_method, self._words(pairs[:, 0]))
        row_of = {first: row for row, (first, second) in enumerate(pairs.tolist()) if second == _NO_SUBJECT}
        for row in np.flatnonzero(pairs[:, 1] != _NO_SUBJECT).tolist():
            parents[row] = row_of.get(pairs[row, 0], parents[row])
        texts, written = index.texts(wordings.forms), index.written(wordings.names)
        subjects = [[subject for subject in pair if subject != _NO_SUBJECT] for pair in pairs.tolist()]
        names = [name_of([written[each] for each in some]) for some in subjects]
        forms = [
            tuple(EITHER.join(texts[wordings.starts[each] : wordings.starts[each + 1]]) for each in some)
            for some in subjects
        ]
        why_none = "" if len(names) else why_no_theme(self._grower, self._fewest)
        return Found(held.pool, held.members, parents, is_method, names, forms, why_none)


def _of_subjects(index: Index, settings: Settings) -> Grower:
    """Study designs and statistics hold no subject together."""
    return Grower(index, settings, Steering(banned=np.flatnonzero(lexicon_of(index).is_method)))


def _grow(index: Index, settings: Settings, task: tuple[Wordings, bool]) -> Held:
    (wordings, is_method), uses = task, uses_of(index)
    grower = Grower(index, settings) if is_method else _of_subjects(index, settings)
    return hold(grower, uses, emphasis(uses, wordings), wordings.names[:, None])


def _cross(fewest: int, index: Index, settings: Settings, task: tuple[Wordings, Array]) -> tuple[Array, Held]:
    """Which of these pairs of subjects give a theme, and those themes."""
    (wordings, pairs), uses = task, uses_of(index)
    each = emphasis(uses, wordings)
    both = crossing.crossed(each.take(pairs[:, 0]), each.take(pairs[:, 1]))
    sizes = np.bincount(both.rows, both.scores >= REPEATED, len(both))
    kept = np.flatnonzero((sizes >= fewest) & crossing.is_a_subject(both, sizes))
    return kept, hold(_of_subjects(index, settings), uses, both.take(kept), wordings.names[pairs[kept]])


def _extend(index: Index, task: tuple[Pool, Wordings, Array]) -> Held:
    return extended(uses_of(index), *task)
