"""The planted collection's language, beside that of pubmed-30k's records with abstracts."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchmarks import planted
from benchmarks.harness import Bench, Row
from benchmarks.score_themes import texts


def _figures(documents: list[str]) -> dict[str, float]:
    words = [re.findall(r"[^\W_]+", document.lower()) for document in documents]
    counts: Counter[str] = Counter()
    distinct = []
    for some in words:
        counts.update(some)
        distinct.append(len(counts))
    by_rank, read = np.sort(list(counts.values()))[::-1], np.cumsum([len(some) for some in words])

    def slope(x: np.ndarray, y: np.ndarray, first: int, last: int) -> float:
        places = np.geomspace(first, last, 50, dtype=int) - 1
        return abs(np.polyfit(np.log(x[places]), np.log(y[places]), 1)[0])

    ranks = np.arange(1, len(by_rank) + 1)
    return {
        "Words a record": read[-1] / len(words),
        "Distinct words a record": float(np.mean([len(set(some)) for some in words])),
        f"Distinct words in {len(words):,} records": len(counts),
        "Zipf's exponent, ranks 1 to 1,000": slope(ranks, by_rank, 1, 1000),
        "Zipf's exponent, ranks 1,000 to 30,000": slope(ranks, by_rank, 1000, 30_000),
        "Heaps's exponent": slope(read, np.array(distinct), 100, len(words)),
    }


def run(bench: Bench) -> Iterator[Row]:
    real = texts(bench.corpus("abstracts-15k"))
    made = [f"{title}. {abstract}" for title, abstract, _ in planted.generate(len(real))]
    for (work, ours), theirs in zip(_figures(made).items(), _figures(real).values(), strict=True):
        yield Row(work, ours, theirs, "PubMed", "")
