"""The default build of abstracts-15k, from the file until search and every focus are usable."""

import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from subprocess import run as run_process

from benchmarks.harness import (
    RELEASE,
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
from sample_data import SAMPLE

TOPICS = 200
_PEERS = {"kmeans": "sklearn", "minibatch": "sklearn", "lda": "tomotopy", "bertopic": "bertopic"}
_IN_PYTHON = """
import sys
from engine import Project
with Project.open(sys.argv[2], create=True) as project:
    project.add(sys.argv[1])
    project.build()
    assert project.search("renal failure") and project.labels("T1", "Diseases")
"""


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
    corpus, script = bench.corpus("abstracts-15k"), Path(__file__).parent / "peers" / "topics.py"
    compile_kernels(bench)
    paths = []

    def build() -> float:
        paths.append(bench.new_path())
        return thematic("build", corpus, "-p", paths[-1]).seconds

    def search_and_label() -> float:
        commands = (["documents", "--match", "renal failure"], ["labels", "T1", "--focus", "Diseases"])
        return sum(thematic(*command, "-p", paths[-1]).seconds for command in commands)

    def in_python() -> float:
        return process([sys.executable, "-c", _IN_PYTHON, corpus, bench.new_path()]).seconds

    def peer() -> float:
        return process([bench.peer_python, script, "minibatch", corpus, TOPICS]).seconds

    built, used, scripted, theirs = medians(build, search_and_label, in_python, peer)
    beside = f"mini-batch k-means, {TOPICS} topics"
    yield Row("Whole process", built, theirs, beside, target=times_faster(2.5))
    yield Row(
        "With two more commands, a search and labels", built + used, theirs, beside, target=times_faster(2.5)
    )
    yield Row("All three in one Python script", scripted, theirs, beside, target=times_faster(2.5))


def kmeans(bench: Bench) -> Iterator[Row]:
    """The default build of abstracts-15k, beside k-means."""
    yield from _beside(bench, "kmeans", "k-means", 2)


def paper(bench: Bench) -> Iterator[Row]:
    """The paper's preset on pubmed-30k, beside the last release."""

    def build(file: Path, environment: dict[str, str] | None) -> float:
        return thematic("build", file, "--preset", "paper", "-p", bench.new_path(), env=environment).seconds

    environments = None, bench.released()
    for environment in environments:
        build(SAMPLE, environment)  # which compiles the kernels
    builds = (partial(build, bench.corpus("pubmed-30k"), environment) for environment in environments)
    ours, theirs = medians(*builds, repeat=5)
    yield Row("Whole process", ours, theirs, f"commit {RELEASE}", target=times_faster(2))
