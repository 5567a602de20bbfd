"""A fetch of 25,000 records through a loopback server that fails at random, killed once on the way."""

import os
import random
import subprocess
import time
from collections.abc import Iterator

from benchmarks.harness import THEMATIC, Bench, Row, at_least, at_most, check, thematic
from tests.sources.pubmed_server import PubMed

RECORDS = 25_000


def run(bench: Bench) -> Iterator[Row]:
    pmids = random.Random(1).sample(range(1, 40_000_000), RECORDS)
    project, keyless = bench.new_path(), {**os.environ, "NCBI_API_KEY": "", "NO_PROXY": "127.0.0.1"}
    with PubMed(pmids, failure_rate=0.25) as server:
        arguments = ["fetch", "anything", "--base-url", server.url, "--json", "-p", str(project)]
        with subprocess.Popen([THEMATIC, *arguments], env=keyless, stderr=subprocess.DEVNULL) as first:
            while len(set(server.asked_for)) < RECORDS // 2 and first.poll() is None:
                time.sleep(0.05)
            first.kill()
        had, before = set(server.asked_for), len(server.asked_for)
        report = thematic(*arguments, env=keyless).json
    stored = {record["id"] for record in thematic("documents", "--json", "-p", project).json}
    times = [request[0] for request in server.requests]
    yield Row("Records in the project", len(stored), unit="", target=at_least(RECORDS))
    yield check(
        "They are the query's, and the counts agree",
        stored == set(map(str, pmids)) and report["expected"] == report["added"],
    )
    yield Row(f"Failures, in {len(times)} requests", server.failures, unit="", target=at_least(1))
    yield Row(
        "Records asked for again after the kill",
        len(had.intersection(server.asked_for[before:])),
        unit="",
        target=at_most(400),
    )
    yield Row(
        "Most requests in a second",
        max(sum(0 <= other - start < 1 for other in times) for start in times),
        unit="",
        target=at_most(3),
    )
