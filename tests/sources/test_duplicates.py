"""Which records are joined, which wait for a person, and that every join can be undone."""

from dataclasses import replace
from itertools import permutations

import pytest

from engine.records import Record
from engine.services.duplicates import Duplicates
from tests.sources.writers import medline, ris

TITLE = "Zidovudine in early infection: a randomised trial"
PAPER = Record(title=TITLE, year=2001, authors=("Müller, A B",))


def paper(**changes):
    return replace(PAPER, **changes)


JOINED = {
    "PMID": (paper(pmid="1"), Record(title="[Translated]", pmid="1")),
    "DOI": (paper(doi="10.1000/AB"), Record(title="Another spelling", doi="https://doi.org/10.1000/ab")),
    "title, year and first author": (
        paper(pmid="1"),
        paper(title=TITLE.upper() + ".", authors=("Muller AB",)),
    ),
    "id and title": (Record("7", TITLE, "Old text"), Record("7", TITLE, "Quite new")),
    "content": (Record("", "Reply", "The same text"), Record("", "Reply", "The same text")),
}
QUEUED = {
    "a year apart": (PAPER, paper(year=2002)),
    "no year": (PAPER, paper(year=None)),
    "no author": (PAPER, paper(authors=())),
    "parts": (paper(title=f"{TITLE}. Part I"), paper(title=f"{TITLE}. Part II")),
    "erratum": (PAPER, paper(title=f"Erratum: {TITLE}")),
    "erratum under the DOI": (paper(doi="10.1/a"), paper(title=f"Erratum: {TITLE}", doi="10.1/a")),
    "replies": (paper(title="Reply", journal="A"), paper(title="Reply.", journal="B")),
    "other pages": (paper(extra={"pages": "1-9"}), paper(extra={"pages": "S44"})),
    "other abstracts": (paper(abstract="One text entirely"), paper(abstract="Something else")),
    "a conference's DOI": (paper(doi="10.1/a"), Record(title="Knee pain", authors=("B",), doi="10.1/a")),
    "one PMID and two DOIs": (paper(pmid="1", doi="10.1/a"), paper(pmid="1", doi="10.1/b")),
}
DISTINCT = {
    "PMIDs differ": (paper(pmid="1", doi="10.1/a"), paper(pmid="2", doi="10.1/a")),
    "DOIs differ": (paper(doi="10.1/a"), paper(doi="10.1/b")),
    "a title alone": (Record("a", TITLE, "One"), Record("b", TITLE, "Two")),
    "replies by others": (paper(title="Reply"), paper(title="Reply", authors=("B",))),
    "volumes under one key": tuple(Record("k", TITLE, extra={"volume": volume}) for volume in "12"),
    "row numbers": (Record("1", "One paper"), Record("1", "Another")),
}


def imported(project, records):
    for number, record in enumerate(records):
        project.importing.add_records([record], f"file{number}.ris")
    return len(project.records), len(Duplicates(project).waiting())


@pytest.mark.parametrize("rule", JOINED)
def test_joined(empty, rule):
    assert imported(empty, JOINED[rule]) == (1, 0)
    assert [origin.joined_by for origin in empty.records.sources(0)] == ["", rule]


@pytest.mark.parametrize("case", QUEUED)
def test_queued(empty, case):
    assert imported(empty, QUEUED[case]) == (2, 1)


@pytest.mark.parametrize("case", DISTINCT)
def test_distinct(empty, case):
    assert imported(empty, DISTINCT[case]) == (2, 0)


def test_importing_the_same_again_adds_and_changes_nothing(empty):
    bare = [Record(title="Reply"), Record(title="Reply")]
    records = [*bare, *(record for pair in (JOINED | QUEUED | DISTINCT).values() for record in pair)]
    first = empty.importing.add_records(records)
    before, again = list(empty.records.text_numbers()), empty.importing.add_records(records)
    assert first.added + first.duplicates == again.duplicates == len(records)
    assert list(empty.records.text_numbers()) == before


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_row_with_both_identifiers_links_two_records(empty, order):
    rows = (
        Record(title="A", pmid="1"),
        Record(title="A", doi="10.1/a"),
        Record(title="A", pmid="1", doi="10.1/a"),
    )
    report = empty.importing.add_records([rows[position] for position in order])
    assert (report.added, report.duplicates, len(empty.records)) == (1, 2, 1)
    assert empty.records.number_of("PMID: 1") == empty.records.number_of("https://doi.org/10.1/A")


def test_a_join_keeps_the_best_fields_the_first_id_and_every_source(empty, saved):
    vendor = paper(
        title=TITLE.upper(), doi="10.1/a", abstract="Text. Copyright B.", keywords=("asthma", "own")
    )
    pubmed = paper(pmid="5", doi="10.1/a", abstract="Text.", mesh=("Asthma",), keywords=("mine",))
    empty.importing.add(
        [saved(ris([replace(vendor, journal="J")]), "a.ris"), saved(medline([pubmed]), "b.nbib")]
    )
    record = empty.records.get(empty.records.number_of("5"))
    assert replace(record, extra={}) == replace(pubmed, id="10.1/a", journal="J", keywords=("mine", "own"))
    assert [(origin.name, origin.place) for origin in empty.records.sources(0)] == [
        ("a.ris", "line 1"),
        ("b.nbib", "line 1"),
    ]


def test_an_automatic_join_is_split_and_stays_so(empty):
    pair, duplicates = JOINED["PMID"], Duplicates(empty)
    imported(empty, pair)
    assert duplicates.joined() == [0]
    parted = duplicates.split(0)
    assert empty.records.headlines([0, parted]) == [("1", TITLE, 2001), ("file1:1", "[Translated]", None)]
    assert imported(empty, pair) == (2, 0)
    assert {origin.record.title for origin in empty.records.sources(parted)} == {"[Translated]"}


def test_a_split_gives_back_a_whole_record_with_the_rows_that_came_since(empty):
    papers = [Record(title="One", pmid="1"), Record(title="Two", pmid="2")]
    imported(empty, papers * 2)
    Duplicates(empty).join(0, 1)
    imported(empty, [replace(papers[1], year=2001)])
    Duplicates(empty).split(0)
    assert empty.records.headlines(empty.records.numbers()) == [("1", "One", None), ("2", "Two", 2001)]


def test_a_join_by_hand_carries_the_decision_and_is_split_again(empty):
    records, duplicates = empty.records, Duplicates(empty)
    imported(empty, [paper(id="a"), paper(id="b", year=2002, abstract="Text")])
    empty.reviewing.decide([1], "include")
    assert duplicates.join(1, 0) == (0, 1)
    assert (len(records), records.number_of("b"), records.get(0).abstract) == (1, 0, "Text")
    assert list(empty.reviewing.includes()) == [0]
    assert duplicates.split(0) == 1
    assert (records.number_of("b"), records.get(0).abstract, duplicates.waiting()) == (1, "", [])
    assert list(empty.reviewing.includes()) == [1]
