"""The default's themes: one for each subject that records dwell on, nested, in order of importance."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import cached_property

import numpy as np

from engine.arrays import Array
from engine.index.index import Index
from engine.index.notation import HAS_ABSTRACT
from engine.index.sets import Sets
from engine.jobs import Job, Stopwatch
from engine.parallel import in_threads
from engine.settings import MOST_THEMES, Settings
from engine.themes import crossing, selection
from engine.themes.emphasis import REPEATED, Uses, emphasis
from engine.themes.found import Found
from engine.themes.gaps import themes_apart
from engine.themes.grower import Grower, Steering
from engine.themes.holding import Held, hold
from engine.themes.lexicon import lexicon_of
from engine.themes.model import EITHER
from engine.themes.names import capitalised, spelt_out
from engine.themes.pool import Pool
from engine.themes.selection import Overlaps
from engine.themes.subjects import Subjects, fewest_members, find_subjects

_MOST_WAVES = 5  # each checkpoint holds all the members so far
_TASKS_OF_A_THREAD = 6
_NO_SUBJECT = -1
_CROSSING_SIZE = 1.5  # times the fewest members of any theme
_CROSSING_WORTH = 0.25  # beside the lesser of its two subjects
_APART_WORTH = 10  # beside the worthiest subject: a theme that lies apart comes before any that repeats it


class Discovery:
    """A wave grows the themes of the next subjects. After any wave the themes so far can be used."""

    def __init__(self, index: Index, settings: Settings, threads: int, watch: Stopwatch) -> None:
        self._index, self._settings, self._threads, self._watch = index, settings, threads, watch
        self._uses, self._fewest = Uses.of(index), fewest_members(len(index))
        self._grower = Grower(index, settings, threads=threads)
        # Study designs and statistics hold no subject together, so only their own themes may use them.
        methods = Steering(banned=np.flatnonzero(lexicon_of(index).is_method))
        self._growers = Grower(index, settings, methods), Grower(index, settings)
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

    def _grown(self, rows: Array, job: Job) -> Held:
        subjects = self._subjects

        def grow(some: Array) -> Held:
            wordings, grower = subjects.wordings.take(some), self._growers[int(subjects.is_method[some[0]])]
            return hold(grower, self._uses, emphasis(self._uses, wordings), wordings.names[:, None])

        # The largest subjects come first, so a task takes some from all along.
        step = _TASKS_OF_A_THREAD * self._threads + len(self._index) // 20_000
        kinds = [rows[subjects.is_method[rows] == is_method] for is_method in (False, True)]
        tasks = [*(kinds[0][first::step] for first in range(step)), kinds[1]]
        tasks, parts = [task for task in tasks if len(task)], []
        done = len(self._held.pool)
        for part in in_threads(grow, tasks, self._threads):
            parts.append(part)
            done += len(part.pool)
            job.report("Finding themes", done, len(subjects.worth))
        return Held.joined(parts).take(np.argsort(np.concatenate(tasks)))

    def _crossings(self, overlaps: Overlaps, subjects: Array) -> tuple[Array, Array, Held]:
        """The rows of a broad theme and of another, and the theme where they meet."""
        wordings, fewest = self._subjects.wordings, round(_CROSSING_SIZE * self._fewest)
        may_cross = (subjects != _NO_SUBJECT) & ~self._is_method(subjects)
        broad, other = crossing.crossings(overlaps, self._words(subjects), may_cross, fewest)

        def grow(some: Array) -> tuple[Array, Held]:
            pairs = subjects[broad[some]], subjects[other[some]]
            distinct, places = np.unique(np.concatenate(pairs), return_inverse=True)
            each = emphasis(self._uses, wordings.take(distinct))
            both = crossing.crossed(*map(each.take, np.split(places, 2)))
            sizes = np.bincount(both.rows, both.scores >= REPEATED, len(both))
            kept = np.flatnonzero((sizes >= fewest) & crossing.is_subject(both, sizes))
            names = wordings.names[np.column_stack(pairs)[kept]]
            return some[kept], hold(self._growers[0], self._uses, both.take(kept), names)

        tasks = np.array_split(np.arange(len(broad)), self._threads * (1 + len(self._index) // 20_000))
        parts = list(in_threads(grow, tasks, self._threads))
        rows = np.concatenate([rows for rows, _ in parts])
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
        texts, written = index.texts(wordings.forms), spelt_out(index, wordings.names)
        subjects = [[subject for subject in pair if subject != _NO_SUBJECT] for pair in pairs.tolist()]
        names = [capitalised(" and ".join(written[each] for each in some)) for some in subjects]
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
