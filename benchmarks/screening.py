"""Work saved at 95% recall on seven drug reviews (Cohen et al. 2006), by `review simulate`."""

import csv
import gzip
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from statistics import mean

from benchmarks.harness import Bench, Row, at_least, thematic

# ASReview 3.0.8 with its default model, from the same starts, retrained every five records.
ASREVIEW = {
    "ADHD": 0.678,
    "AtypicalAntipsychotics": 0.260,
    "BetaBlockers": 0.724,
    "Estrogens": 0.369,
    "NSAIDS": 0.717,
    "ProtonPumpInhibitors": 0.445,
    "Triptans": 0.585,
}


def work_saved(review: Path, ranks: Sequence[int], column: str = "label_included") -> float:
    """The mean over starts, each the include and the exclude of one rank. It is worked out from the order."""
    with gzip.open(review, "rt", encoding="utf-8", newline="") as file:
        labels = {row["pubmedID"]: row[column] == "1" for row in csv.DictReader(file)}
    includes, excludes = ([pmid for pmid, label in labels.items() if label == side] for side in (True, False))
    figures = []
    for rank in ranks:
        start = f"{includes[rank]},{excludes[rank]}"
        order = thematic("review", "simulate", review, "--labels", column, "--start", start, "--json").json[
            "order"
        ]
        assert sorted(order) == sorted(labels)
        places = [place for place, pmid in enumerate(order, 1) if labels[pmid]]
        figures.append(1 - places[ceil(0.95 * len(places)) - 1] / len(order) - 0.05)
    return mean(figures)


def run(bench: Bench) -> Iterator[Row]:
    figures = []
    for name, theirs in ASREVIEW.items():
        figures.append(work_saved(bench.corpus(f"reviews/{name}"), range(3)))
        yield Row(name, figures[-1], theirs, "ASReview", unit="")
    yield Row("Mean", mean(figures), mean(ASREVIEW.values()), "ASReview", unit="", target=at_least(0.58))


def other_starts(bench: Bench) -> Iterator[Row]:
    """Work saved on the same reviews, from the fourth to the ninth include and exclude."""
    figures = [work_saved(bench.corpus(f"reviews/{name}"), range(3, 9)) for name in ASREVIEW]
    yield Row("Mean", mean(figures), unit="")
