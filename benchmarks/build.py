"""The default build of abstracts-15k, from the file until search and every focus are usable."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from subprocess import run as run_process

from benchmarks.harness import Bench, Row, Skipped, Usage, medians, process, thematic, times_faster
from sample_data import SAMPLE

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


def _beside(bench: Bench, peer: str, name: str, times: float) -> Iterator[Row]:
    from benchmarks.score_themes import score

    corpus = bench.corpus("abstracts-15k")
    theirs = run_peer(bench, peer, "abstracts-15k", TOPICS)
    thematic("build", SAMPLE, "-p", bench.new_path())  # compiles the kernels
    [ours] = medians(lambda: thematic("build", corpus, "-p", bench.new_path()).seconds, repeat=3)
    yield Row("Whole process", ours, theirs.seconds, f"{name}, {TOPICS} topics", target=times_faster(times))
    themes = thematic("themes", "--top", TOPICS, "--json", "-p", bench.project("abstracts-15k")).json
    figures, peer_figures = score(corpus, themes), score(corpus, theirs.json)
    for key, label in (("f1", "F1"), ("npmi", "NPMI")):
        yield Row(f"{label} of the first {TOPICS} themes", figures[key], peer_figures[key], name, unit="")


def run(bench: Bench) -> Iterator[Row]:
    yield from _beside(bench, "kmeans", "k-means", 2)


def lda(bench: Bench) -> Iterator[Row]:
    """The default build of abstracts-15k, beside LDA."""
    yield from _beside(bench, "lda", "LDA", 20)


def bertopic(bench: Bench) -> Iterator[Row]:
    """The default build of abstracts-15k, beside BERTopic."""
    yield from _beside(bench, "bertopic", "BERTopic", 60)
