"""Work saved at 95% recall on ten finished reviews, and where the stopping test ends them."""

import csv
import gzip
import json
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Bench, Row, Skipped, at_least, at_most, thematic, times_as_high
from engine.review.stopping import p_value

# ASReview 3.0.8 with its default model, from the same starts, retrained every five records.
ASREVIEW = {
    "ADHD": 0.678,
    "AtypicalAntipsychotics": 0.260,
    "BetaBlockers": 0.724,
    "Estrogens": 0.369,
    "NSAIDS": 0.717,
    "ProtonPumpInhibitors": 0.445,
    "Triptans": 0.585,
    "Kwok": 0.706,
    "Bannach-Brown": 0.425,
    "Kitchenham": 0.685,
}
DRUG_REVIEWS, OTHER_FIELDS = list(ASREVIEW)[:7], list(ASREVIEW)[7:]
_BEHIND = 0.03
_STEP = 50  # records between two of buscarpy's p-values, which are slow
_BUSCARPY = """
import json, sys
import numpy as np
from buscarpy import calculate_h0
runs = json.load(sys.stdin)
print(json.dumps([[calculate_h0(np.array(run[:n]), len(run)) for n in places] for run, places in runs]))
"""


class Replay(NamedTuple):
    labels: list[int]  # as screened
    stop: int

    @property
    def work_saved(self) -> float:
        places = np.flatnonzero(self.labels) + 1
        return float(1 - places[ceil(0.95 * len(places)) - 1] / len(self.labels) - 0.05)

    @property
    def recall(self) -> float:
        return sum(self.labels[: self.stop]) / sum(self.labels)


@cache
def replay(review: Path, rank: int, column: str) -> Replay:
    """From the include and the exclude of one rank."""
    with gzip.open(review, "rt", encoding="utf-8", newline="") as file:
        labels = {row.get("pubmedID") or row["id"]: int(row[column] == "1") for row in csv.DictReader(file)}
    start = ",".join([name for name, label in labels.items() if label == side][rank] for side in (1, 0))
    result = thematic("review", "simulate", review, "--labels", column, "--start", start, "--json").json
    assert sorted(result["order"]) == sorted(labels)
    return Replay([labels[name] for name in result["order"]], result["stop"])


def replays(
    bench: Bench, name: str, ranks: Sequence[int] = range(3), column: str = "label_included"
) -> list[Replay]:
    return [replay(bench.corpus(f"reviews/{name}"), rank, column) for rank in ranks]


def run(bench: Bench) -> Iterator[Row]:
    saved = {name: mean(each.work_saved for each in replays(bench, name)) for name in ASREVIEW}
    for name, theirs in ASREVIEW.items():
        yield Row(name, saved[name], theirs, "ASReview", unit="", target=at_least(round(theirs - _BEHIND, 3)))
    for work, names, target in ("Mean", ASREVIEW, 0.62), ("Mean of the last three", OTHER_FIELDS, 0.66):
        ours, theirs = (mean(figures[name] for name in names) for figures in (saved, ASREVIEW))
        yield Row(work, ours, theirs, "ASReview", unit="", target=at_least(target))


def stopping(bench: Bench) -> Iterator[Row]:
    """The stopping test on the same 30 runs, beside buscarpy, its authors' own."""
    runs = [each for name in ASREVIEW for each in replays(bench, name)]
    yield Row(
        "Runs that stop with 95% recall",
        sum(each.recall >= 0.95 for each in runs),
        unit="",
        target=at_least(29),
    )
    yield Row("Least recall", min(each.recall for each in runs), unit="")
    asked = [
        (each.labels, sorted({*range(_STEP, each.stop, _STEP), each.stop - 1, each.stop})) for each in runs
    ]
    peer = subprocess.run(
        [bench.peer_python, "-c", _BUSCARPY], input=json.dumps(asked), capture_output=True, text=True
    )
    if peer.returncode:
        raise Skipped(f"{bench.peer_python} cannot run buscarpy; install it there, or give --peer-python")
    differences, their_saving = [], []
    for (labels, places), theirs in zip(asked, json.loads(peer.stdout), strict=True):
        ours = [p_value(np.array(labels[:place], bool), len(labels)) for place in places]
        differences.append(np.abs(np.nan_to_num(theirs) - ours).max())
        stop = next((place for place, p in zip(places, theirs, strict=True) if p < 0.05), len(labels))
        their_saving.append(1 - stop / len(labels))
    saving = mean(1 - each.stop / len(each.labels) for each in runs)
    yield Row("Share left unread", saving, mean(their_saving), "buscarpy", unit="", target=times_as_high(1))
    yield Row("Largest difference from buscarpy's p-values", max(differences), unit="", target=at_most(1e-6))


def other_starts(bench: Bench) -> Iterator[Row]:
    """Work saved from starts, and on labels, that no setting was chosen on."""
    later = (each.work_saved for name in ASREVIEW for each in replays(bench, name, [5]))
    yield Row("From the sixth include and exclude", mean(later), unit="")
    first = (
        each.work_saved
        for name in DRUG_REVIEWS
        for each in replays(bench, name, [0], "label_abstract_screening")
    )
    yield Row("The drug reviews' decisions on abstracts", mean(first), unit="")
