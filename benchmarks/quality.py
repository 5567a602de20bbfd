"""The default themes, against classes that they never saw."""

import csv
import random
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.build import TOPICS, quality_beside, run_peer
from benchmarks.harness import Bench, Row, at_least, at_most, thematic
from benchmarks.score_themes import read_classes, read_corpus, score

TUNED_ON, HELD_OUT = ("abstracts-15k", "newsgroups-19k"), ("aids-1545", "ohsumed-34k")
STRANGERS = 100
_FIGURES = {
    "f1": ("F1", at_least(0.27)),
    "npmi": ("NPMI", at_least(0.37)),
    "diversity": ("diversity", at_least(0.78)),
    "coverage": ("coverage", at_least(0.9)),
    "overlap": ("themes a record", at_most(2)),
    "largest": ("share in the largest theme", at_most(0.1)),
}


def run(bench: Bench) -> Iterator[Row]:
    yield from targets(bench)
    yield from shape(bench)
    yield from strangers(bench)
    yield from _held_out(bench, "kmeans", "k-means")


def lda(bench: Bench) -> Iterator[Row]:
    """The default themes of two held-out corpora, beside LDA."""
    yield from _held_out(bench, "lda", "LDA")


def targets(bench: Bench) -> Iterator[Row]:
    corpus, themes = bench.corpus("abstracts-15k"), bench.themes("abstracts-15k")[:TOPICS]
    work, figures = f"abstracts-15k, first {len(themes)} themes", score(corpus, themes)
    for key, (label, target) in _FIGURES.items():
        yield Row(f"{work}: {label}", figures[key], unit="", target=target)
    cores = [theme | {"documents": theme["documents"][: theme["core"]]} for theme in themes]
    yield Row(f"{work}: coverage by core members", score(corpus, cores)["coverage"], unit="")

    overview = score(bench.corpus("newsgroups-19k"), bench.themes("newsgroups-19k", "overview"))
    work = f"newsgroups-19k, {overview['themes']} Overview groups: F1"
    yield Row(work, overview["f1"], unit="", target=at_least(0.66))


def shape(bench: Bench) -> Iterator[Row]:
    for name in (*TUNED_ON, *HELD_OUT):
        rows = bench.themes(name) + bench.themes(name, "overview")
        share = max(len(row["documents"]) for row in rows) / len(read_corpus(bench.corpus(name)))
        yield Row(f"{name}: share in the largest theme or group", share, unit="", target=at_most(1 / 3))

        levels = thematic("levels", "--json", "-p", bench.project(name)).json
        counts = [level["clusters"] for level in levels if level["name"].isdigit()]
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
    mixed, project = bench.new_path("mixed.csv"), bench.new_path()
    with mixed.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ("id", "title", "abstract"), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(read_corpus(bench.corpus("abstracts-15k")) + posts)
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
