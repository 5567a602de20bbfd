"""The default's themes: one for each subject that records dwell on, nested, in order of importance."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import cached_property, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import HAS_ABSTRACT
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.settings import MOST_THEMES, Settings
from engine.themes import crossing, selection
from engine.themes.emphasis import REPEATED, Uses, Wordings, emphasis
from engine.themes.found import Found
from engine.themes.gaps import themes_apart
from engine.themes.grower import Grower, Steering
from engine.themes.holding import Held, hold
from engine.themes.lexicon import lexicon_of
from engine.themes.model import EITHER
from engine.themes.names import name_of
from engine.themes.pool import Pool
from engine.themes.seeding import Workers
from engine.themes.selection import Overlaps
from engine.themes.subjects import Subjects, fewest_members, find_subjects

_MOST_WAVES = 5  # each checkpoint holds all the members so far
_TASKS_OF_A_THREAD, _RECORDS_FOR_A_TASK = 2, 20_000
_NO_SUBJECT = -1
_CROSSING_SIZE = 1.5  # times the fewest members of any theme
_CROSSING_WORTH = 0.25  # beside the lesser of its two subjects
_APART_WORTH = 10  # beside the worthiest subject: a theme that lies apart comes before any that repeats it


class Discovery:
    """A wave grows the themes of the next subjects. After any wave the themes so far can be used."""

    def __init__(
        self, index: Index, settings: Settings, workers: Workers, threads: int, watch: Stopwatch
    ) -> None:
        self._index, self._settings, self._workers, self._watch = index, settings, workers, watch
        self._uses, self._fewest = _holder(index).uses, fewest_members(len(index))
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
        if count and not self.started:
            with self._watch("seeds"):
                self._apart = themes_apart(
                    self._grower, self._uses, self._subjects.wordings, self._fewest, job
                )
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
        subjects, records = self._subjects, len(self._index)
        with self._watch("selection"):
            rows = np.arange(len(self._held.pool))
            pairs = np.column_stack([rows, np.full(len(rows), _NO_SUBJECT)])
            worth = np.where(self._held.members.lengths >= self._fewest, subjects.worth[rows], 0)
            apart = Held(self._apart, self._grower.cores(self._apart))
            held = Held.joined([self._held, apart])
            pairs = np.vstack([pairs, np.full((len(apart.pool), 2), _NO_SUBJECT)])
            worth = np.append(worth, np.full(len(apart.pool), _APART_WORTH * worth.max(initial=1)))
            overlaps = Overlaps.of(held.members, records)
            chosen = selection.select(overlaps, worth, held.members.lengths, MOST_THEMES)
            held, pairs, worth, overlaps = (
                held.take(chosen),
                pairs[chosen],
                worth[chosen],
                overlaps.among(chosen),
            )
        with self._watch("sub-themes"):
            broad, other, crossings = self._crossings(overlaps, pairs[:, 0])
            held = Held.joined([held, crossings])
            pairs = np.vstack([pairs, np.column_stack([pairs[broad, 0], pairs[other, 0]])])
            worth = np.append(worth, _CROSSING_WORTH * np.minimum(worth[broad], worth[other]))
            overlaps = Overlaps.of(held.members, records)
            chosen = selection.select(
                overlaps, worth, held.members.lengths, self._settings.themes or MOST_THEMES
            )
            return self._found(held.take(chosen), pairs[chosen], overlaps.among(chosen))

    @cached_property
    def _subjects(self) -> Subjects:
        with self._watch("subjects"):
            return find_subjects(self._grower, self._uses)

    def _tasks(self, rows: Array) -> list[Array]:
        """The largest subjects come first, so each task takes some from all along."""
        step = _TASKS_OF_A_THREAD * self._grower.threads + len(self._index) // _RECORDS_FOR_A_TASK
        return [rows[first::step] for first in range(min(step, len(rows)))]

    def _grown(self, rows: Array, job: Job) -> Held:
        subjects, is_method = self._subjects, self._subjects.is_method[rows]
        tasks = [*self._tasks(rows[~is_method]), *([rows[is_method]] if is_method.any() else [])]
        given = [(subjects.wordings.take(task), bool(subjects.is_method[task[0]])) for task in tasks]
        parts, done = [], len(self._held.pool)
        for part in self._workers.map(partial(_grow, self._settings), self._index, given):
            parts.append(part)
            done += len(part.pool)
            job.report("Finding themes", done, len(subjects.worth))
        return Held.joined(parts).take(np.argsort(np.concatenate(tasks)))

    def _crossings(self, overlaps: Overlaps, subjects: Array) -> tuple[Array, Array, Held]:
        """The rows of a broad theme and of another, and the theme where they meet."""
        wordings, fewest = self._subjects.wordings, round(_CROSSING_SIZE * self._fewest)
        may_cross = (subjects != _NO_SUBJECT) & ~self._is_method(subjects)
        broad, other = crossing.crossings(overlaps, self._words(subjects), may_cross, fewest)

        tasks = np.array_split(
            np.arange(len(broad)), self._grower.threads + len(self._index) // _RECORDS_FOR_A_TASK
        )
        given = []
        for task in tasks:
            distinct, pairs = np.unique(
                np.column_stack([subjects[broad[task]], subjects[other[task]]]), return_inverse=True
            )
            given.append((wordings.take(distinct), pairs.reshape(-1, 2)))
        parts = list(self._workers.map(partial(_cross, self._settings, fewest), self._index, given))
        rows = np.concatenate([task[kept] for task, (kept, _) in zip(tasks, parts, strict=True)])
        return broad[rows], other[rows], Held.joined([held for _, held in parts])

    def _is_method(self, subjects: Array) -> Array:
        return np.append(self._subjects.is_method, False)[subjects]

    def _words(self, subjects: Array) -> Array:
        """A row of word ids for each subject's name."""
        words = self._index.words[self._subjects.wordings.names]
        return np.vstack([words, np.full((1, words.shape[1]), -1)])[subjects]

    def _found(self, held: Held, pairs: Array, overlaps: Overlaps) -> Found:
        index, wordings = self._index, self._subjects.wordings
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
        why_none = "" if len(names) else self._why_none()
        return Found(held.pool, held.members, parents, is_method, names, forms, why_none)

    def _why_none(self) -> str:
        index, fewest = self._index, self._fewest
        if len(index) < 2 * fewest:
            return f"A theme needs {fewest} records on one subject and as many on others, and there are only {len(index)}."
        if not len(index.keys):
            return "No two records have a word in common: they have no text, or it was read from the wrong column."
        frequency = index.frequency[self._grower.allowed()]
        if not (frequency >= fewest).any():
            lack = "" if (index.traits & HAS_ABSTRACT).any() else " They have titles only."
            return f"No word that could name a subject is in {fewest} records.{lack}"
        if (frequency[frequency >= fewest] > len(index) / 2).all():
            return "The records are too alike: the words that they share are in most of them, and set none apart."
        return f"Records share words, but no {fewest} of them dwell on one subject and have other terms in common."


class _Holder(NamedTuple):
    """What the tasks on one index share."""

    uses: Uses
    of_subjects: Steering  # study designs and statistics hold no subject together


_holders: WeakKeyDictionary[Index, _Holder] = WeakKeyDictionary()


def _holder(index: Index) -> _Holder:
    if index not in _holders:
        _holders[index] = _Holder(
            Uses.of(index), Steering(banned=np.flatnonzero(lexicon_of(index).is_method))
        )
    return _holders[index]


def _grow(settings: Settings, index: Index, task: tuple[Wordings, bool]) -> Held:
    (wordings, is_method), holder = task, _holder(index)
    grower = Grower(index, settings, None if is_method else holder.of_subjects)
    return hold(grower, holder.uses, emphasis(holder.uses, wordings), wordings.names[:, None])


def _cross(settings: Settings, fewest: int, index: Index, task: tuple[Wordings, Array]) -> tuple[Array, Held]:
    """Which of these pairs of subjects give a theme, and those themes."""
    (wordings, pairs), holder = task, _holder(index)
    each = emphasis(holder.uses, wordings)
    both = crossing.crossed(each.take(pairs[:, 0]), each.take(pairs[:, 1]))
    sizes = np.bincount(both.rows, both.scores >= REPEATED, len(both))
    kept = np.flatnonzero((sizes >= fewest) & crossing.is_subject(both, sizes))
    grower = Grower(index, settings, holder.of_subjects)
    return kept, hold(grower, holder.uses, both.take(kept), wordings.names[pairs[kept]])
