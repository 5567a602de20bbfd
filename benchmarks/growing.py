"""Growing a theme: its time, its ranking beside tf-idf, and search strategies."""

import gzip
import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from benchmarks.harness import LARGE, Bench, Row, Skipped, at_least, at_most, times_as_high, times_as_long
from benchmarks.score_themes import SMALLEST_CLASS, read_classes, read_corpus
from benchmarks.seeds import yardstick_seconds
from engine.arrays import Array, best_first
from engine.catalog import growing
from engine.catalog.ranking import ranking
from engine.catalog.strategies import strategy
from engine.project import Project
from engine.themes.growing.recipe import Recipe

SEEDS, JUDGED_SEEDS, SPLITS = 300, 100, 30
Tasks = Mapping[str, set[str]]  # for each seed, an id or a text, the ids of the records that are relevant


def run(bench: Bench) -> Iterator[Row]:
    """Growing a theme, once warm, on 64,000 records."""
    catalog = Project.open(bench.project(*LARGE)).snapshot.catalog
    seeds = np.random.default_rng(0).choice(catalog.corpus.numbers, SEEDS + 1, replace=False)
    growing.warm(catalog)
    times = []
    for seed in catalog.corpus.ids(seeds):
        wall, cpu = time.perf_counter(), time.process_time()
        growing.grow(catalog, Recipe(documents=(seed,)))
        times.append((time.perf_counter() - wall, time.process_time() - cpu))

    yardstick, beside = yardstick_seconds(bench.corpus("pubmed-30k")), "one seed in plain SciPy"
    (median, _), (wall, cpu) = np.percentile(times[1:], [50, 95], axis=0)
    yield Row("64,000 records: the median grow", median, yardstick, beside)
    yield Row("64,000 records: 95% of grows", wall, yardstick, beside, target=times_as_long(1))
    yield Row("64,000 records: 95% of grows, CPU", cpu, yardstick, beside)


def judged(bench: Bench) -> Iterator[Row]:
    """Where people said which records answer a question, belong in a review, or have a keyword."""
    corpus = bench.corpus("cystic-fibrosis")
    with gzip.open(str(corpus).replace(".csv.gz", ".questions.json.gz"), "rt") as file:
        answers = {question: set(ids) for question, ids in json.load(file).items() if len(ids) > 1}
    rankers = _Rankers(bench, corpus)
    yield from rankers.rows("cystic-fibrosis, records", _sharing(answers, JUDGED_SEEDS), 1.3, 1.1)
    yield from rankers.rows("cystic-fibrosis, questions", answers, 1.45, 1.3)

    corpus = bench.corpus("reviews/Kitchenham")
    includes = {row["id"] for row in read_corpus(corpus) if row["label_included"] == "1"}
    tasks = _sharing({"": includes}, len(includes))
    yield from _Rankers(bench, corpus).rows("Kitchenham, includes", tasks, 1, 1)

    corpus = bench.corpus("modern-7k")
    yield from _Rankers(bench, corpus).rows("modern-7k, typed keywords", _members(corpus), 1, 1)


def classes(bench: Bench) -> Iterator[Row]:
    """A record is relevant if it shares a class with the seed."""
    for name in ("abstracts-15k", "ohsumed-34k", "newsgroups-19k"):
        corpus = bench.corpus(name)
        rankers = _Rankers(bench, corpus)
        tasks = _sharing(_members(corpus), SEEDS)
        yield from rankers.rows(name, tasks, 1, None)
        ours, plain = np.mean(rankers.member_precisions, axis=0)
        yield Row(f"{name}: precision of members", ours, plain, "as many neighbours", "", times_as_high(1))
        yield Row(f"{name}: seeds that form a theme", len(rankers.member_precisions) / SEEDS, unit="")


def strategies(bench: Bench) -> Iterator[Row]:
    """A strategy is made from a random half of a review's includes, and must find the other half."""
    if not (reviews := sorted((bench.data / "corpora" / "reviews").glob("*.csv.gz"))):
        raise Skipped(f"{bench.data / 'corpora'} has no reviews")
    figures = []
    for review in reviews:
        snapshot = _imported(bench, review).snapshot
        includes, each = snapshot.select(match="label_included:1"), []
        for split in range(SPLITS):
            known, unseen = np.array_split(np.random.default_rng(1000 + split).permutation(includes), 2)
            found = snapshot.select(match=strategy(snapshot.corpus, known).query)
            each.append((np.isin(unseen, found).mean(), len(found) / len(snapshot.corpus)))
        figures.append(np.mean(each, axis=0))
    recall, size = np.mean(figures, axis=0)
    yield Row(f"{len(reviews)} reviews: unseen includes found", recall, unit="", target=at_least(0.9))
    yield Row(f"{len(reviews)} reviews: share of the records retrieved", size, unit="", target=at_most(0.5))


def _imported(bench: Bench, corpus: Path) -> Project:
    project = Project.open(bench.new_path(), create=True)
    project.add(corpus)
    return project


def _members(corpus: Path) -> Tasks:
    """Of each class that has enough of them."""
    members: defaultdict[str, set[str]] = defaultdict(set)
    for record, names in read_classes(corpus).items():
        for name in names:
            members[name].add(record)
    return {name: ids for name, ids in members.items() if len(ids) >= SMALLEST_CLASS}


def _sharing(groups: Tasks, count: int) -> Tasks:
    """Random records, each with the others that share a group with it."""
    seeds = np.random.default_rng(0).choice(sorted(set().union(*groups.values())), count, replace=False)
    return {seed: set().union(*(ids for ids in groups.values() if seed in ids)) - {seed} for seed in seeds}


class _Rankers:
    def __init__(self, bench: Bench, corpus: Path) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._texts = {row["id"]: f"{row['title']}. {row['abstract']}" for row in read_corpus(corpus)}
        self._words = TfidfVectorizer(sublinear_tf=True, stop_words="english")
        self._vectors = self._words.fit_transform(self._texts.values())
        self._catalog = _imported(bench, corpus).snapshot.catalog
        self._numbers = self._catalog.corpus.numbers_of(list(self._texts))
        self.member_precisions: list[tuple[float, float]] = []

    def rows(self, name: str, tasks: Tasks, times: float, times_ten: float | None) -> Iterator[Row]:
        (ours, ours_ten), (plain, plain_ten) = np.mean(
            [self._scores(*task) for task in tasks.items()], axis=0
        )
        yield Row(f"{name}: mean average precision", ours, plain, "tf-idf", "", times_as_high(times))
        target = times_as_high(times_ten) if times_ten else None
        yield Row(f"{name}: precision of the first ten", ours_ten, plain_ten, "tf-idf", "", target)

    def _scores(self, seed: str, ids: set[str]) -> list[tuple[float, float]]:
        corpus, is_record = self._catalog.corpus, seed in self._texts
        growth = growing.grow(self._catalog, Recipe(documents=(seed,)) if is_record else Recipe(text=seed))
        cosines = (self._vectors @ self._words.transform([self._texts.get(seed, seed)]).T).toarray().ravel()
        plain = self._numbers[best_first(cosines)]
        plain = plain[np.sort(np.unique(plain, return_index=True)[1])]  # duplicates are one record here
        own, relevant = corpus.number_of(seed) if is_record else -1, np.unique(corpus.numbers_of(list(ids)))
        hits = [
            np.isin(order[order != own], relevant) for order in (ranking(corpus, growth.themes[0])[0], plain)
        ]
        if growth.formed and (others := int((growth.themes[0].members != own).sum())):
            self.member_precisions.append((hits[0][:others].mean(), hits[1][:others].mean()))
        return [(_average_precision(each, len(relevant)), each[:10].mean()) for each in hits]


def _average_precision(hits: Array, relevant: int) -> float:
    places = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(places) + 1) / places).sum() / relevant)
