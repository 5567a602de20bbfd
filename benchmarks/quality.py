"""The default themes, against classes that they never saw."""

import csv
import gzip
import json
import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import score_names
from benchmarks.build import TOPICS, quality_beside, run_peer
from benchmarks.harness import Bench, Row, at_least, at_most, thematic, times_as_high
from benchmarks.score_themes import read_classes, read_corpus, score, texts

TUNED_ON, HELD_OUT = ("modern-7k", "abstracts-15k", "newsgroups-19k"), ("aids-1545", "ohsumed-34k")
STRANGERS, MANY = 100, 1000
_F1 = {"modern-7k": (0.31, 0.39), "abstracts-15k": (0.28, 0.44)}  # of the first TOPICS themes, and of MANY
_POSTS = 440  # of each subject
_FIVE_SUBJECTS = {
    "five newsgroups": ("comp.windows.x", "rec.sport.hockey", "sci.med", "misc.forsale", "soc.religion"),
    "five families of newsgroups": ("comp", "rec.sport", "talk.politics", "sci.space", "rec.motorcycles"),
}
_FIGURES = {
    "precision": ("precision of names", at_least(0.85)),
    "misnamed": ("misnamed", at_most(0.03)),
    "recall": ("recall of names", at_least(0.85)),
    "npmi": ("NPMI", at_least(0.34)),
    "coverage": ("coverage", at_least(0.75)),
    "overlap": ("themes a record", at_most(2.5)),
}


def run(bench: Bench) -> Iterator[Row]:
    yield from targets(bench)
    yield from unspaced(bench)
    yield from few_subjects(bench)
    yield from strangers(bench)
    yield from _held_out(bench, "kmeans", "k-means")


def lda(bench: Bench) -> Iterator[Row]:
    """The default themes of two held-out corpora, beside LDA."""
    yield from _held_out(bench, "lda", "LDA")


def targets(bench: Bench) -> Iterator[Row]:
    for name, (first, many) in _F1.items():
        corpus, themes = bench.corpus(name), bench.themes(name)
        work = f"{name}, first {TOPICS} themes"
        figures = score(corpus, themes[:TOPICS]) | score_names.score(corpus, themes[:TOPICS])
        for key, (label, target) in ({"f1": ("F1", at_least(first))} | _FIGURES).items():
            yield Row(f"{work}: {label}", figures[key], unit="", target=target)
        figures = score(corpus, themes[:MANY])
        yield Row(
            f"{name}, first {figures['themes']:,} themes: F1", figures["f1"], unit="", target=at_least(many)
        )

    overview = score(bench.corpus("newsgroups-19k"), bench.themes("newsgroups-19k", "overview"))
    work = f"newsgroups-19k, {overview['themes']} Overview groups: F1"
    yield Row(work, overview["f1"], unit="", target=at_least(0.7))


def unspaced(bench: Bench) -> Iterator[Row]:
    """Chinese titles, beside k-means with 30 clusters on pairs of characters."""
    corpus = bench.corpus("chinese-titles-10k")
    pairs = TfidfVectorizer(analyzer="char", ngram_range=(2, 2), min_df=2, sublinear_tf=True)
    rows = read_corpus(corpus)
    clusters = _k_means(rows, pairs.fit_transform(row["title"] for row in rows), 30)
    ours, theirs = (
        score(corpus, each)["f1"] for each in (bench.themes("chinese-titles-10k", "overview"), clusters)
    )
    yield Row("chinese-titles-10k, Overview: F1", ours, theirs, "k-means", "", times_as_high(1.3))


def few_subjects(bench: Bench) -> Iterator[Row]:
    """Posts on five broad subjects, beside k-means that is told how many there are."""
    newsgroups = bench.corpus("newsgroups-19k")
    groups = read_classes(newsgroups)
    for name, subjects in _FIVE_SUBJECTS.items():
        rows, classes = [], dict[str, list[str]]()
        for subject in subjects:
            posts = [row for row in read_corpus(newsgroups) if groups[row["id"]][0].startswith(subject)]
            rows += random.Random(0).sample(posts, _POSTS)
            classes |= {row["id"]: [subject] for row in rows[-_POSTS:]}
        corpus, project = _written(bench.new_path("five.csv.gz"), rows), bench.new_path()
        corpus.with_name("five.classes.json.gz").write_bytes(gzip.compress(json.dumps(classes).encode()))
        thematic("build", corpus, "-p", project)
        overview = thematic("themes", "--level", "overview", "--json", "-p", project).json
        words = TfidfVectorizer(stop_words="english", min_df=5, sublinear_tf=True)
        clusters = _k_means(rows, words.fit_transform(texts(corpus)), len(subjects))
        ours, theirs = (score(corpus, each)["f1"] for each in (overview, clusters))
        yield Row(
            f"{len(rows):,} posts of {name}, Overview: F1", ours, theirs, "k-means", "", times_as_high(1)
        )


def _k_means(rows: list[dict[str, str]], vectors: Any, count: int) -> list[dict[str, Any]]:
    places = KMeans(count, n_init=1, random_state=0).fit_predict(vectors)
    ids = np.array([row["id"] for row in rows])
    return [{"documents": ids[places == place].tolist(), "terms": []} for place in range(count)]


def _written(path: Path, rows: list[dict[str, str]]) -> Path:
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ("id", "title", "abstract"), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def shape(bench: Bench) -> Iterator[Row]:
    """No theme or group takes over, and each level is a real step."""
    for name in (*TUNED_ON, *HELD_OUT):
        rows = bench.themes(name) + bench.themes(name, "overview")
        share = max(len(row["documents"]) for row in rows) / len(read_corpus(bench.corpus(name)))
        yield Row(f"{name}: share in the largest theme or group", share, unit="", target=at_most(1 / 3))

        levels = thematic("levels", "--json", "-p", bench.project(name)).json
        counts = [level["clusters"] for level in levels if level["name"].isdigit()]
        counts[0] = sum(not theme["parent"] for theme in bench.themes(name))
        if counts[0] >= 100:
            step = max(after / before for before, after in pairwise(counts))
            work = f"{name}: levels of {', '.join(map(str, counts))} clusters; smallest step"
            yield Row(work, step, unit="", target=at_most(0.8))


def strangers(bench: Bench) -> Iterator[Row]:
    """Posts on sport and cars, mixed into medical abstracts."""
    newsgroups = bench.corpus("newsgroups-19k")
    groups = read_classes(newsgroups)
    posts = [
        row for row in read_corpus(newsgroups) if groups[row["id"]][0].startswith(("rec.sport", "rec.autos"))
    ]
    posts = [post | {"id": f"post-{post['id']}"} for post in random.Random(0).sample(posts, STRANGERS)]
    mixed = _written(bench.new_path("mixed.csv.gz"), read_corpus(bench.corpus("abstracts-15k")) + posts)
    project = bench.new_path()
    thematic("build", mixed, "-p", project)

    ids, absorbed = {post["id"] for post in posts}, set()
    for theme in thematic("themes", "--json", "-p", project).json:
        if 2 * len(inside := ids.intersection(theme["documents"])) <= len(theme["documents"]):
            absorbed |= inside
    work = f"Of {STRANGERS} posts on sport and cars mixed into abstracts-15k, those in no medical theme"
    yield Row(work, STRANGERS - len(absorbed), unit="", target=at_least(80))


def _held_out(bench: Bench, peer: str, peer_name: str) -> Iterator[Row]:
    for name in HELD_OUT:
        themes = bench.themes(name)[:TOPICS]
        topics = run_peer(bench, peer, name, len(themes)).json
        yield from quality_beside(bench.corpus(name), themes, topics, peer_name)
