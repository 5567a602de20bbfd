"""Themes grown from 300 random seeds, beside tf-idf cosine."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import LARGE, Bench, Row, at_least, times_as_high, times_as_long
from benchmarks.peers.topics import tfidf
from benchmarks.score_themes import class_matrix, read_corpus, texts
from benchmarks.seeds import yardstick_seconds
from engine.arrays import Array
from engine.project import Project
from engine.themes.recipe import Recipe

SEEDS = 300
# How many times tf-idf's mean average precision each corpus must reach.
CORPORA = {"abstracts-15k": 1.35, "ohsumed-34k": 1, "newsgroups-19k": 1}


def run(bench: Bench) -> Iterator[Row]:
    for name, times in CORPORA.items():
        for row in _quality(bench.corpus(name), Project.open(bench.project(name)), times):
            row.work = f"{name}: {row.work}"
            yield row
    yield from speed(bench)


def speed(bench: Bench) -> Iterator[Row]:
    """Growing a theme, once warm, on 64,000 records."""
    project = Project.open(bench.project(*LARGE))
    seeds = np.random.default_rng(0).choice(project.records.numbers(), SEEDS + 1, replace=False)
    project.growing.warm()
    times = []
    for seed in project.records.ids(seeds):
        wall, cpu = time.perf_counter(), time.process_time()
        project.growing.grow(Recipe(documents=(seed,)))
        times.append((time.perf_counter() - wall, time.process_time() - cpu))

    yardstick, beside = yardstick_seconds(bench.corpus("pubmed-30k")), "one seed in plain SciPy"
    (median, _), (wall, cpu) = np.percentile(times[1:], [50, 95], axis=0)
    yield Row("64,000 records: the median grow", median, yardstick, beside)
    yield Row("64,000 records: 95% of grows", wall, yardstick, beside, target=times_as_long(1))
    yield Row("64,000 records: 95% of grows, CPU", cpu, yardstick, beside)


def average_precision(ranking: Array, relevant: Array) -> float:
    """`relevant` marks the whole collection, so a relevant record that is not ranked counts as missed."""
    places = np.flatnonzero(relevant[ranking]) + 1
    return float((np.arange(1, len(places) + 1) / places).sum() / relevant.sum())


def _quality(corpus: Path, project: Project, times: float) -> Iterator[Row]:
    ids = [row["id"] for row in read_corpus(corpus)]
    classes, (vectors, _) = class_matrix(corpus), tfidf(texts(corpus))
    row_of = np.zeros(project.records.capacity, int)
    row_of[project.records.numbers_of(ids)] = np.arange(len(ids))

    held, sizes, ranked, precise = 0, [], [], []
    for seed in np.random.default_rng(0).choice(np.flatnonzero(classes.getnnz(1)), SEEDS, replace=False):
        relevant = classes @ classes[seed].toarray().ravel() > 0
        relevant[seed] = False
        growth = project.growing.grow(Recipe(documents=(ids[seed],)))
        theme = growth.themes[0]
        ranking, members = row_of[project.growing.ranking(theme)[0]], row_of[theme.members]
        cosine = np.argsort(-(vectors @ vectors[seed].toarray().ravel()), kind="stable")
        ranking, cosine = ranking[ranking != seed], cosine[cosine != seed]
        ranked.append([average_precision(order, relevant) for order in (ranking, cosine)])

        sizes.append(len(members) if growth.formed else 0)
        if growth.formed and len(others := members[members != seed]):
            held += bool((theme.scores[members == seed] > theme.cutoff).any())
            precise.append([relevant[others].mean(), relevant[cosine[: len(others)]].mean()])

    yield Row("seeds above the cutoff without the prior", held / SEEDS, unit="", target=at_least(0.8))
    yield Row("mean average precision", *np.mean(ranked, 0), "tf-idf", "", times_as_high(times))
    yield Row("members of the median theme", float(np.median(sizes)), unit="", target=at_least(20))
    yield Row("precision of members", *np.mean(precise, 0), "as many neighbours", "", times_as_high(1))
