"""Grow themes from a seed on demand, each kept to one subject of the seed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, best_first
from engine.index.index import Index
from engine.index.neighbours import Neighbours
from engine.index.sets import Sets
from engine.index.vectors import Vector
from engine.jobs import Job
from engine.settings import Settings
from engine.themes import em
from engine.themes.focusing import focus
from engine.themes.grower import Grower, Steering
from engine.themes.growing.soft import soft_em
from engine.themes.pool import Pool

SEED_TERMS = 40
_CONTEXT = 30  # the nearest documents, whose terms say what a seed's subject is
_ASPECT_TERMS = 6  # of the seed, that an alternative starts from
_LEAST_ASPECT = 0.22  # their length, where the whole seed's is one
_USEFUL_SIZE = 25
_ON_SUBJECT = 0.3  # of the ten nearest documents' closeness
_FOR_HOLDING_SEEDS = 0.6  # without the prior's help
_MOST_THEMES, _FEWEST_IN_ALTERNATIVE = 4, 5
_REASONS = {
    em.COLLAPSED: "No theme forms: too few other records share enough of these terms.",
    em.EVERYTHING: "No theme forms: it would hold every record.",
    em.TOO_FEW_TERMS: "No theme forms: too few terms set these records apart from the rest.",
    em.UNSETTLED: "No theme forms: the records and the terms never settled.",
}


class Sprout(NamedTuple):
    """A grown theme in terms of the index."""

    terms: Array  # by alpha
    alphas: Array
    weights: Array
    cutoff: float
    stringency: int
    members: Array  # V
    held: float  # the share of the seeds that score above the cutoff without the prior
    probabilities: Array | None  # of every document, under the soft EM


class Subject(NamedTuple):
    vector: Vector  # its terms are those that the theme may use
    closeness: Array  # of every document to it


class NoThemeError(Exception):
    """Says why."""


class Sprouter:
    def __init__(self, index: Index, settings: Settings, steering: Steering, soft: bool, job: Job) -> None:
        self._index, self._settings, self._steering, self._soft, self._job = (
            index,
            settings,
            steering,
            soft,
            job,
        )
        self._rounds, self._detail = 0, ""

    def subject(self, seed: Vector) -> Subject:
        """The seed, and the terms that its nearest documents share."""
        index, vector = self._index, seed
        closeness = seed.closeness(index)
        self.report()
        if count := self._settings.subject_terms:
            context = self._closest(closeness, _CONTEXT)
            vector = seed.plus(Vector.of_documents(index, context, closeness[context]).top(count))
            closeness = vector.closeness(index)
            self.report()
        return Subject(vector, closeness)

    def best(self, subject: Subject, stringencies: Sequence[int] = (), enough: int = _USEFUL_SIZE) -> Sprout:
        """A theme from the seeds and the documents nearest the subject."""
        settings, seeds = self._settings, self._steering.locked_in
        if len(seeds) == 1 and not settings.subject_terms:
            finder = Neighbours(self._index, None if settings.boilerplate else self._index.boilerplate)
            closest = finder.of(seeds, settings.neighbours).docs
        else:
            closest = nearest(subject.closeness, settings.neighbours)
        if len(pinned := self._steering.pinned):
            enough = max(enough, int(self._index.frequency[pinned].min()) // 2)
        start = np.array(list({*closest.tolist(), *seeds.tolist()}))
        return self.grown(subject, Sets.of([start]), stringencies or settings.grow_stringencies, enough)

    def alternatives(self, seed: Vector, first: Sprout) -> Iterator[tuple[Subject, Sprout]]:
        """Themes for what is left of the seed once the terms of each theme so far are taken from it."""
        settings, found, used = self._settings, [first], set(first.terms.tolist())
        for _ in range(_MOST_THEMES - 1 if settings.subject_terms else 0):
            aspect = seed.without(used)
            if np.linalg.norm(np.sort(aspect.values)[-_ASPECT_TERMS:]) < _LEAST_ASPECT:
                return
            aspect = aspect.top(_ASPECT_TERMS)
            subject = self.subject(aspect)
            subject = subject._replace(vector=subject.vector.without(used))
            used.update(aspect.terms.tolist())
            with suppress(NoThemeError):
                sprout = self.best(subject, settings.grow_stringencies[1:3], _FEWEST_IN_ALTERNATIVE)
                used.update(sprout.terms.tolist())
                is_new = all(_overlap(sprout.members, other.members) < 0.5 for other in found)
                is_of_seed = sprout.held > 0.5 and any(term in aspect.terms for term in sprout.terms[:3])
                if is_new and is_of_seed and len(sprout.members) >= _FEWEST_IN_ALTERNATIVE:
                    found.append(sprout)
                    yield subject, sprout

    def regrown(self, subject: Subject, members: Array, stringency: int, widen: int) -> Sprout:
        """A theme from its own members. To widen or narrow it, the stringency moves until its size does."""
        start = Sets.of([members])
        if not widen:
            return self.grown(subject, start, [stringency])
        if self._soft:
            raise NoThemeError("The soft EM has no stringency, so its themes cannot be widened or narrowed.")
        for each in range(stringency - widen, 0 if widen > 0 else self._settings.terms, -np.sign(widen)):
            with suppress(NoThemeError):
                sprout = self.grown(subject, start, [each])
                if (len(sprout.members) - len(members)) * widen > 0:
                    return sprout
        raise NoThemeError(f"No {'wider' if widen > 0 else 'narrower'} theme forms on this subject.")

    def grown(self, subject: Subject, start: Sets, stringencies: Sequence[int], enough: int = 0) -> Sprout:
        """The best theme from this start. Raises `NoThemeError` if there is none.

        The stringencies are tried in turn, until one gives a theme that holds the seeds and `enough` members.
        """
        settings, steering = self._settings, self._steering
        if settings.subject_terms:
            steering = steering._replace(allowed=subject.vector.terms)
        grower = Grower(self._index, settings, steering)
        sprouts: list[Sprout] = []
        for each in stringencies:
            runs = (
                focus(grower, start, each)
                if settings.focus_step
                else grower.grow(start, settings.terms, each)
            )
            self._report(self._rounds + grower.rounds, runs.pool.lengths[0], runs.pool.sizes[0])
            sprouts += self._sprouts(grower, runs.pool)
            if any(sprout.held > 0.5 and len(sprout.members) >= enough for sprout in sprouts):
                break
        self._rounds += grower.rounds
        if not sprouts:
            raise NoThemeError(_REASONS.get(int(runs.outcomes[-1]), _REASONS[em.COLLAPSED]))
        best = self._fittest(sprouts, subject.closeness)
        self._report(self._rounds, len(best.terms), len(best.members))
        return self._softened(best, grower.allowed()) if self._soft else best

    def _sprouts(self, grower: Grower, pool: Pool) -> Iterator[Sprout]:
        """The themes that are more than their seeds, or whose seeds are a theme by themselves."""
        seeds, cores = self._steering.locked_in, grower.cores(pool)
        for row in range(len(pool)):
            core, span = cores.docs[cores.span(row)], pool.span(row)
            others = core[~grower.has_prior[core]]
            held = len(set(seeds.tolist()).intersection(core.tolist()))
            if pool.lengths[row] and (len(others) or held > 2):
                table = (pool.terms[span], pool.alphas[span], pool.weights[span], float(pool.cutoffs[row]))
                members, share = np.sort(np.append(others, seeds)), held / len(seeds) if len(seeds) else 1
                yield Sprout(*table, int(pool.stringencies[row]), members, share, None)

    def _fittest(self, sprouts: list[Sprout], closeness: Array) -> Sprout:
        if len(sprouts) == 1:
            return sprouts[0]
        closest, usual = np.append(closeness[self._closest(closeness, _USEFUL_SIZE)], 0), closeness.mean()
        # A member counts for the theme if it is this close to the subject, and against it if not.
        level = min(usual + _ON_SUBJECT * (closest[:10].mean() - usual), closest[-2:].max())
        for_seeds = _FOR_HOLDING_SEEDS * (closeness[closeness > level].clip(max=closest[0]) - level).sum()
        return max(sprouts, key=lambda each: (closeness[each.members] - level).sum() + for_seeds * each.held)

    def _closest(self, closeness: Array, count: int) -> Array:
        """A lone seed is left out, since its closeness to itself says nothing."""
        seeds, closest = self._steering.locked_in, nearest(closeness, count + 1)
        return (closest[closest != seeds[0]] if len(seeds) == 1 else closest)[:count]

    def _softened(self, sprout: Sprout, allowed: Array) -> Sprout:
        def on_round(terms: int, documents: int) -> None:
            self._rounds += 1
            self._report(self._rounds, terms, documents)

        # At the paper's even odds, a theme swells until it is about the commonest of its terms.
        steering, keep_size = self._steering._replace(allowed=allowed), self._settings.subject_terms > 0
        soft = soft_em(self._index, sprout.members, len(sprout.terms), steering, keep_size, on_round)
        if soft is None or (soft.probabilities > 0.5).sum() < 2:
            raise NoThemeError("No theme forms under the soft EM, though one does under the binary EM.")
        members = np.flatnonzero(soft.probabilities > 0.5)
        return Sprout(*soft[:4], sprout.stringency, members, sprout.held, soft.probabilities)

    def report(self) -> None:
        """Each report is a chance to cancel, and for a screen to answer a key first."""
        self._job.report("Growing", detail=self._detail)

    def _report(self, rounds: int, terms: int, documents: int) -> None:
        self._detail = f"round {rounds}, {terms} terms, {documents:,} documents"
        self.report()


def nearest(closeness: Array, count: int) -> Array:
    """Up to `count` documents that have some closeness, closest first."""
    # Every stretch's best is a floor for the search, which spares sorting most of a large collection.
    stretches = closeness[: len(closeness) // count * count].reshape(count, -1)
    floor = stretches.max(axis=1).min() if stretches.size else 0
    contenders = np.flatnonzero(closeness >= max(floor, 1e-300))
    return contenders[best_first(closeness[contenders], count)]


def _overlap(first: Array, second: Array) -> float:
    return len(np.intersect1d(first, second, assume_unique=True)) / min(len(first), len(second))
