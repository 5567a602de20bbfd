"""The map of the themes: how soon it opens, how quickly it moves and how true it is. And the report."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import lxml.html
import numpy as np

from benchmarks.explorer import PRESSES, STEP, on_themes
from benchmarks.harness import (
    LARGE,
    Bench,
    Row,
    Skipped,
    at_least,
    at_most,
    medians,
    process,
    thematic,
    times_as_long,
)
from benchmarks.terminal import explorer
from engine.project import Project

CORPORA = ("modern-7k", "aids-1545", "newsgroups-19k", "abstracts-15k")
NEIGHBOURS = 10
_DRAWN = r"themes ┛"
_CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars --window-size=1280,4000"
)


def run(bench: Bench) -> Iterator[Row]:
    """Through a pseudo-terminal at 120×40."""
    for corpora in ("modern-7k",), LARGE:
        project, name = bench.copy(bench.project(*corpora)), " + ".join(corpora)
        first, later = medians(
            *(partial(_opening, project, laid_out=each) for each in (False, True)), repeat=3
        )
        yield Row(f"Opening the map, with its layout still to make: {name}", first, target=at_most(1))
        yield Row(f"Opening it in a later run: {name}", later, target=at_most(1))
    with explorer(project) as probe:
        on_themes(probe)
        step = probe.median_answer(["down"] * PRESSES)
        probe.answer("g", "V", until=_DRAWN)
        probe.rest()
        move = probe.median_answer(["right", "up", "left", "down"] * (PRESSES // 4))
    yield Row("A move on the map", move, step, STEP, target=times_as_long(2))


def _opening(project: Path, *, laid_out: bool) -> float:
    if not laid_out:
        shutil.rmtree(project / "cache" / "map", ignore_errors=True)
    with explorer(project) as probe:
        probe.first_frame()
        probe.settle(0.7)
        probe.rest()
        return probe.answer("V", until=_DRAWN)


def trust(bench: Bench) -> Iterator[Row]:
    for corpus in CORPORA:
        ours, peer, themes = trustworthiness_of(bench.copy(bench.project(corpus)))
        work = f"Trustworthiness of the map: {corpus}, {themes:,} themes"
        yield Row(work, ours, peer, "scikit-learn's t-SNE", unit="", target=at_least(0.83))


def report(bench: Bench) -> Iterator[Row]:
    """In headless Chromium. With --keep, report.png is left there to look at."""
    if not (chromium := shutil.which("chromium")):
        raise Skipped("chromium is not on the PATH")
    page, path = bench.new_path("report.html"), bench.copy(bench.project("pubmed-30k"))
    with Project.open(path) as project:
        themes = project.themes()
        project.review(themes[0].members, "include")
        project.review(themes[0].members[:20], "include", stage="full-text")
    yield Row("Writing the report", thematic("export", page, "-p", path).seconds)
    browser = [chromium, *_CHROMIUM_FLAGS.split(), f"--user-data-dir={bench.new_path('profile')}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        browser.append("--no-sandbox")  # it does not start as root without
    process([*browser, f"--screenshot={bench.kept / 'report.png'}", page.as_uri()], timeout=300)
    shown = lxml.html.fromstring(process([*browser, "--dump-dom", page.as_uri()], timeout=300).output)
    yield Row("Themes on the page", len(shown.xpath("//details")), unit="", target=at_least(len(themes)))
    yield Row("Figures on the page", len(shown.xpath("//figure/div/svg")), unit="", target=at_least(5))


def trustworthiness_of(project: Path) -> tuple[float, float, int]:
    """Ours, scikit-learn's t-SNE's and the number of themes. The centroids owe nothing to our index."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.manifold import TSNE, trustworthiness
    from sklearn.metrics.pairwise import cosine_distances

    from engine.catalog.places import places_of

    with Project.open(project) as opened:
        corpus, catalog = opened.snapshot.corpus, opened.snapshot.catalog
        records = (record for _, batch in corpus.batches() for record in batch)
        vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2, dtype=np.float32)
        vectors = vectorizer.fit_transform(f"{record.title} {record.abstract}" for record in records)
        rows = catalog.summaries()
        members = (np.searchsorted(corpus.numbers, catalog.theme(row.id).members) for row in rows)
        distances = cosine_distances(np.vstack([vectors[each].mean(axis=0).A1 for each in members]))
        ours = np.array([places_of(catalog).of(row.id) for row in rows])
    peer = TSNE(metric="precomputed", init="random", random_state=0).fit_transform(distances)
    scores = (
        trustworthiness(distances, each, n_neighbors=NEIGHBOURS, metric="precomputed")
        for each in (ours, peer)
    )
    return float(next(scores)), float(next(scores)), len(rows)
