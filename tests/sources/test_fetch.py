"""Fetching, from a server on loopback."""

import sys
from itertools import pairwise

import pytest

from engine.corpus import fetching
from engine.errors import CancelledError
from engine.jobs import Job
from engine.sources.eutils import Client, FetchError, Service
from tests.sources.pubmed_server import FAILURES, PubMed


@pytest.fixture
def server():
    with PubMed(range(1, 11)) as server:
        yield server


@pytest.fixture
def fetch(empty, monkeypatch):
    def fetch(server, pmids=None, job=None, **settings):
        service = Service(server.url, **{"pace": 0, **settings})
        monkeypatch.setattr(fetching, "service_from_environment", lambda *_: service)
        return empty.fetch(pmids=pmids) if pmids else empty.fetch("aids", job=job)

    return fetch


@pytest.mark.parametrize("failure", FAILURES)
def test_each_failure_is_tried_again(fetch, server, failure):
    server.script = [failure, None, failure]
    report = fetch(server, timeout=0.25 if failure == "stall" else 30)
    assert (report.added, report.complete, server.failures) == (10, True, 2)


def test_a_search_is_complete_past_the_cap():
    pmids = [*range(30_000_000, 30_020_000), *range(1, 50_000, 7)]
    with PubMed(pmids) as server:
        client = Client(Service(server.url, pace=0), Job())
        listed = [pmid for part in client.all_pmids("a OR b", client.search("a OR b")) for pmid in part]
    assert sorted(listed) == sorted(pmids)
    assert len(server.requests) < 12


def test_what_pubmed_says_of_a_query_is_shown(server):
    client = Client(Service(server.url, pace=0), Job())
    server.message = "Wildcard search for 'a*' used only the first 600 variations."
    assert client.search("a*").warnings == [f"PubMed says: {server.message}"]
    server.pmids = []
    assert client.search("a*").warnings == []


def test_a_blocked_address_is_explained_and_not_tried_again(fetch, server):
    server.blocked = True
    with pytest.raises(FetchError, match="blocked this network address"):
        fetch(server)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("scheme", "advice"), [("socks5", "a SOCKS proxy"), ("socks4", "socks5://")])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(server, monkeypatch, scheme, advice):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", f"{scheme}://me:secret@127.0.0.1:{server.server_port}")
    with pytest.raises(FetchError, match=f"all_proxy.*{advice}") as caught:
        Client(Service(server.url), Job())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("name", "problem"), [("text.pem", "no certificate"), ("gone.pem", "No such file")])
def test_a_bad_certificate_file_is_named(server, saved, monkeypatch, name, problem):
    monkeypatch.setenv("SSL_CERT_FILE", str(saved("words", "text.pem").with_name(name)))
    with pytest.raises(FetchError, match=f"SSL_CERT_FILE.*{name}.*{problem}"):
        Client(Service(server.url), Job())


def test_a_fetch_that_stopped_goes_on_from_there(empty, fetch):
    with PubMed(range(1, 1001), failure_rate=0.3) as server:
        job = Job(lambda progress: progress.stage == "Fetching" and progress.done == 800 and job.cancel())
        with pytest.raises(CancelledError):
            fetch(server, timeout=5, job=job)
        next(empty.snapshot.folder.cache.path.glob("fetch-*")).joinpath("9.xml.gz").write_bytes(
            b"\x1f\x8b half"
        )
        server.requests.clear()
        report = fetch(server, timeout=5)
    assert (report.added, report.facts["expected"], report.complete) == (1000, 1000, True)
    assert set(server.asked_for) == set(range(801, 1001))
    assert {method for _, method, _ in server.requests} == {"POST"}
    assert not list(empty.snapshot.folder.cache.path.glob("fetch-*"))


def test_counts_are_reconciled_and_a_refetch_refreshes(empty, fetch, server):
    fetch(server)
    server.unavailable, server.skipped_once, server.titles = {2}, {3}, {4: "Corrected"}
    report = fetch(server)
    assert (report.read, report.duplicates, report.updated) == (10, 9, 1)
    assert [rejection.place for rejection in report.rejected] == ["PMID 2"]
    assert empty.snapshot.corpus.get(3).title == "Corrected"
    assert [flags.deleted for flags in empty.snapshot.corpus.flags([1, 2])] == [True, False]


def test_requests_are_spaced_and_signed(empty, fetch, server):
    server.script = ["rate limit"]
    fetch(server, api_key="key-1234", email="a@example.org", pace=1)
    gaps = [later[0] - earlier[0] for earlier, later in pairwise(server.requests)]
    assert gaps[0] >= 0.5 and sum(gaps) >= 0.6
    assert all({"tool", "email", "api_key"} <= set(values) for *_, values in server.requests)
    assert not any(
        b"key-1234" in path.read_bytes() for path in empty.snapshot.folder.path.rglob("*") if path.is_file()
    )


def test_a_wrong_key_stops_at_once_and_is_not_shown(fetch, server):
    with pytest.raises(FetchError, match="API key invalid") as caught:
        fetch(server, api_key="wrong-1234")
    assert "1234" not in str(caught.value) and len(server.requests) == 1


def test_endless_failure_ends_with_its_reason(fetch, server):
    server.script = ["error in a 200"] * 100
    with pytest.raises(FetchError, match="Search Backend failed"):
        fetch(server)


@pytest.mark.parametrize(
    "content",
    [
        "1\n2\n",
        "PMID: 1, 2 # mine\n2",
        "label;PMID\n7;1\n8;2.0\n",
        "PMID,Title\n1,A\n2,B\n",
        "PMID- 1\nPMID- 2\n",
    ],
)
def test_pmids_come_from_a_list_a_table_or_an_export(fetch, server, saved, content):
    report = fetch(server, pmids=saved(content))
    assert (server.asked_for, report.added, report.complete) == ([1, 2], 2, True)


def test_the_command_shows_how_the_query_was_read_and_runs_it_again(run, server, monkeypatch):
    result = run("fetch", "aids zzz", "--base-url", server.url, "--json")
    assert '"aids zzz"[All Fields]' in result.err and "does not know zzz" in result.err
    assert (
        result.json | {"query_translation": '"aids zzz"[All Fields]', "expected": 10, "added": 10}
        == result.json
    )
    monkeypatch.setenv("THEMATIC_PUBMED_URL", server.url)
    server.pmids.append(11)
    assert "1 added, 10 duplicates" in run("fetch").out
