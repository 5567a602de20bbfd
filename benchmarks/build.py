"""The default build of abstracts-15k, from the file until search and every focus are usable."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from subprocess import run as run_process

from benchmarks.harness import (
    Bench,
    Row,
    Skipped,
    Usage,
    compile_kernels,
    medians,
    process,
    thematic,
    times_as_high,
    times_faster,
)
from benchmarks.score_themes import score

TOPICS = 200
_PEERS = {"kmeans": "sklearn", "lda": "tomotopy", "bertopic": "bertopic"}


def run_peer(bench: Bench, peer: str, corpus: str, topics: int) -> Usage:
    return _run_peer(bench.peer_python, peer, bench.corpus(corpus), topics)


@cache
def _run_peer(python: str, peer: str, corpus: Path, topics: int) -> Usage:
    finder = f"import importlib.util as u, sys; sys.exit(not u.find_spec({_PEERS[peer]!r}))"
    if run_process([python, "-c", finder]).returncode:
        raise Skipped(f"{python} cannot import {_PEERS[peer]}; install it there, or give --peer-python")
    return process([python, Path(__file__).parent / "peers" / "topics.py", peer, corpus, topics])


def quality_beside(corpus: Path, themes: list[dict], topics: list[dict], peer: str) -> Iterator[Row]:
    ours, theirs = score(corpus, themes), score(corpus, topics)
    work = f"{corpus.name.partition('.')[0]}, {len(themes)} themes"
    for key, label in (("f1", "F1"), ("npmi", "NPMI")):
        yield Row(f"{work}: {label}", ours[key], theirs[key], peer, "", times_as_high(1))


def _beside(bench: Bench, peer: str, name: str, times: float) -> Iterator[Row]:
    corpus = bench.corpus("abstracts-15k")
    theirs = run_peer(bench, peer, "abstracts-15k", TOPICS)
    compile_kernels(bench)
    [ours] = medians(lambda: thematic("build", corpus, "-p", bench.new_path()).seconds, repeat=3)
    yield Row("Whole process", ours, theirs.seconds, f"{name}, {TOPICS} topics", target=times_faster(times))
    themes = bench.themes("abstracts-15k")[:TOPICS]
    yield from quality_beside(corpus, themes, theirs.json, name)


def run(bench: Bench) -> Iterator[Row]:
    yield from _beside(bench, "kmeans", "k-means", 2)


def lda(bench: Bench) -> Iterator[Row]:
    """The default build of abstracts-15k, beside LDA."""
    yield from _beside(bench, "lda", "LDA", 20)


def bertopic(bench: Bench) -> Iterator[Row]:
    """The default build of abstracts-15k, beside BERTopic."""
    yield from _beside(bench, "bertopic", "BERTopic", 60)
