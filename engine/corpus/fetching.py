"""Records from PubMed. Each answer is kept on disk until all are in, so a fetch that is killed can go on."""

import gzip
import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from engine.jobs import Job
from engine.sources.eutils import DEFAULT_URL, Client, NoSuchRecordsError, PubMedSearch, Service
from engine.sources.fields import has_text
from engine.sources.findings import Findings, Rejection, Row
from engine.sources.pmid_lists import read_pmids
from engine.sources.pubmed_xml import read_pubmed_xml
from engine.store.scratch import write_atomically

MOST = 2_000_000
_BATCH = 400
_RESUMABLE_SECONDS = 3 * 24 * 3600  # an older list of PMIDs is asked for again
_ROUNDS = 3  # how often a PMID is asked for before it counts as unavailable


@dataclass
class Plan:
    pmids: list[int]
    expected: int
    translation: str = ""
    warnings: list[str] = field(default_factory=list)
    time: float = field(default_factory=time.time)


def service_from_environment(url: str | None = None, email: str | None = None) -> Service:
    setting = os.environ.get
    return Service(
        url or setting("THEMATIC_PUBMED_URL") or DEFAULT_URL,
        setting("NCBI_API_KEY", "").strip(),
        email or setting("NCBI_EMAIL", ""),
    )


def preview(query: str, job: Job | None = None) -> PubMedSearch:
    """How PubMed reads a query, and how much it finds."""
    with closing(Client(service_from_environment(), job or Job())) as client:
        return client.search(query)


def by_query(
    corpus: Corpus, query: str, service: Service, job: Job, on_plan: Callable[[Plan], object] | None = None
) -> "Download":
    """All that a query finds. `on_plan` hears how PubMed read it, before the download."""
    query = " ".join(query.encode(errors="replace").decode().split())
    if not query:
        raise ThematicError("The query is empty.")
    download = Download(corpus, service, f"PubMed: {query}", query, job)
    return download.run(lambda client: _search(client, query, job), on_plan, query=query)


def by_pmids(
    corpus: Corpus, pmids: Sequence[int | str] | str | PathLike[str], service: Service, job: Job
) -> "Download":
    """These PMIDs, or those in a file."""
    if isinstance(pmids, str | PathLike):
        wanted, findings = read_pmids(Path(pmids))
        name = f"PubMed: the PMIDs in {Path(findings.file).name}"
    else:
        wanted, findings, name = list(dict.fromkeys(map(int, pmids))), Findings(""), "PubMed: a list of PMIDs"
    download = Download(corpus, service, name, str(wanted), job)
    download.findings.rejected, download.findings.truncated = (
        [entry._replace(file=Path(entry.file).name) for entry in entries]
        for entries in (findings.rejected, findings.truncated)
    )
    return download.run(lambda _: Plan(wanted, len(wanted)), None)


def earlier_queries(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys(source.query for source in corpus.sources if source.query))


def _search(client: Client, query: str, job: Job) -> Plan:
    job.report("Searching PubMed")
    found, pmids = client.search(query), set[int]()
    if found.total > MOST:
        raise ThematicError(
            f"PubMed finds {found.total:,} records, and the limit is {MOST:,}. Narrow the query."
        )
    for part in client.all_pmids(query, found):
        pmids.update(part)
        job.report("Searching PubMed", len(pmids), found.total)
    return Plan(sorted(pmids), found.total, found.translation, found.warnings)


class Download:
    """One fetch's folder of answers, and the supply of rows that they make."""

    def __init__(self, corpus: Corpus, service: Service, name: str, request: str, job: Job) -> None:
        self._corpus, self._service, self._job = corpus, service, job
        self.name, self.findings = name, Findings(name)
        self.progress: tuple[float, float | None] = 0, None
        key = hashlib.sha256(f"{service.url} {request}".encode()).hexdigest()[:16]
        self._folder = corpus.cache.path / f"fetch-{key}"
        self.facts: dict[str, Any] = {}  # for the import's report
        self._have: dict[Path, list[int]] = {}

    def run(
        self, make_plan: Callable[[Client], Plan], on_plan: Callable[[Plan], object] | None, query: str = ""
    ) -> "Download":
        self._corpus.folder.require_writable()
        with closing(Client(self._service, self._job)) as client:
            plan = self._resumed() or self._begin(make_plan(client))
            if on_plan:
                on_plan(plan)
            missing = self._download(client, plan)
        for pmid in missing:
            self.findings.reject(
                f"PMID {pmid}", "PubMed sent no usable record for it; it may have been deleted"
            )
        held = self._corpus.numbers_of([f"pmid:{pmid}" for pmid in missing])
        self.findings.deleted += [
            str(pmid) for pmid, number in zip(missing, held, strict=True) if number >= 0
        ]
        if len(plan.pmids) < plan.expected:
            counts = f"it counted {plan.expected:,} records and listed {len(plan.pmids):,}. Fetch again."
            self.findings.truncated.append(Rejection(self.name, "", counts))
        self.facts = {
            "query": query,
            "query_translation": plan.translation,
            "expected": plan.expected,
            "query_warnings": plan.warnings,
        }
        return self

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def digest(self) -> str:
        return ""

    def __iter__(self) -> Iterator[Row]:
        for done, (path, pmids) in enumerate(self._have.items()):
            self.progress, wanted = (done, len(self._have)), set(map(str, pmids))
            for row in _rows(gzip.decompress(path.read_bytes()).decode()):
                if row.record.pmid in wanted:
                    wanted.remove(row.record.pmid)
                    yield row._replace(place=f"PMID {row.record.pmid}")

    def _resumed(self) -> Plan | None:
        with suppress(OSError, ValueError, TypeError):
            plan = Plan(**json.loads((self._folder / "plan.json").read_text(encoding="utf-8")))
            if time.time() - plan.time < _RESUMABLE_SECONDS:
                return plan
        return None

    def _begin(self, plan: Plan) -> Plan:
        self.discard()
        self._folder.mkdir(parents=True)
        write_atomically(self._folder / "plan.json", json.dumps(asdict(plan)))
        return plan

    def _download(self, client: Client, plan: Plan) -> list[int]:
        """Get what the folder lacks, and return the PMIDs that PubMed would not give."""
        missing = set(plan.pmids)

        def report(detail: str = "") -> None:
            done = len(plan.pmids) - len(missing)
            self._job.report("Fetching", done, len(plan.pmids), detail or f"{done:,} of {len(plan.pmids):,}")

        def keep(path: Path, answer: str) -> None:
            given = (int(row.record.pmid) for row in _rows(answer) if row.record.pmid.isdecimal())
            self._have[path] = [pmid for pmid in given if pmid in missing]
            missing.difference_update(self._have[path])
            report()

        client.on_retry = lambda reason: report(f"trying again: {reason}")
        for path in sorted(self._folder.glob("*.xml.gz")):
            with suppress(OSError, EOFError, zlib.error):  # it was being written when the fetch was killed
                keep(path, gzip.decompress(path.read_bytes()).decode())
        for _ in range(_ROUNDS):
            wanted = [pmid for pmid in plan.pmids if pmid in missing]
            for start in range(0, len(wanted), _BATCH):
                try:
                    answer = client.records(wanted[start : start + _BATCH])
                except NoSuchRecordsError:
                    continue
                path = self._folder / f"{time.time_ns()}.xml.gz"
                path.write_bytes(gzip.compress(answer.encode(), 1))
                keep(path, answer)
        return sorted(missing)


def _rows(answer: str) -> Iterator[Row]:
    """The usable records of an answer. The others are asked for again, and so are accounted for later."""
    records = read_pubmed_xml([answer], Findings(""))
    return (Row(place, "pubmed_xml", record) for place, record in records if has_text(record))
