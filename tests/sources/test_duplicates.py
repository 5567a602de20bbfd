"""Which records are joined, which wait for a person, and that every join can be undone."""

from dataclasses import replace
from itertools import permutations

import pytest

from engine.corpus import near
from engine.corpus.forming import forming
from engine.corpus.intake import key_all_rows
from engine.corpus.joins import joined_records
from engine.corpus.matching.pairs import differences
from engine.jobs import Job
from engine.records import Record
from engine.sources.given import GivenRecords
from tests.sources.writers import medline, ris

TITLE = "Zidovudine in early infection: a randomised trial"
PAPER = Record(title=TITLE, year=2001, authors=("Müller, A B",))


def paper(**changes):
    return replace(PAPER, **changes)


def cited(volume="12", issue="3", pages="417-429", **changes):
    place = {"volume": volume, "issue": issue, "pages": pages}
    whole = {"authors": ("Müller, A B", "Berg, C", "Okafor, D"), "journal": "Journal of Invented Studies"}
    return paper(extra=place, **whole | changes)


SPELLINGS = {
    "a tag": cited(title=f"{TITLE}. [Review] [37 refs]"),
    "an unclosed tag": cited(title=f"{TITLE}.[Erratum appears in J Inv Stud. 2002"),
    "a vendor's note": cited(title=f"{TITLE} (Structured abstract)", pages=""),
    "a slip in the title": cited(title=TITLE.replace("randomised", "randomized"), pages=""),
    "no subtitle": cited(title=TITLE.partition(":")[0]),
    "a translation": cited(title="Zidovudin bei früher Infektion"),
    "given names as surnames": cited(authors=("Anna, M", "Berg, C", "Okafor, D")),
    "a group as the author": cited(authors=("Early Infection Study Group",)),
    "an abbreviated journal": cited(journal="J Invent Stud", volume="", pages="", authors=("Mller AB",)),
    "a supplement": cited(volume="12 Suppl 3", pages="Suppl-29"),
    "short pages": cited(pages="417-29"),
    "pages as a date": cited(pages="Apr-29"),
    "an article number": cited(pages="e1234"),
    "a record's number as its issue": cited(issue="1207", pages="417"),
    "online first": cited(year=1999, issue="", pages="1-13"),
}
LOOKALIKES = {
    "a meeting's abstract": (cited(), cited(pages="S44")),
    "a meeting's abstract and an article number": (cited(pages="e1234"), cited(pages="A186")),
    "letters on one paper": tuple(
        cited(pages="41-3; author reply 43", authors=(a,)) for a in ("Berg", "Novak")
    ),
    "a column in a weekly": tuple(cited(issue=n, pages="", authors=("Berg",)) for n in ("9871", "9872")),
    "a preface": (cited(), cited(pages="xi-xii")),
    "two talks in a supplement": (
        cited(pages="Suppl 2:27-8"),
        cited(title="Knee pain", pages="Suppl 2:17-8"),
    ),
    "another journal": (cited(pages=""), cited(journal="Acta Ficta", volume="", pages="")),
    "editorials in two issues": (cited(pages=""), cited(issue="4", pages="")),
    "a yearly report": tuple(cited("", "", "", year=year) for year in (2001, 2002)),
    "a letter and its answer": (cited(pages="41"), cited(pages="41-42", authors=("Novak, E",))),
    "an erratum": (cited(pages=""), cited(title=f"Correction to: {TITLE}", pages="")),
    **{
        f"{one} and {other}": tuple(cited(title=f"{TITLE} in {word}", pages="S4") for word in (one, other))
        for one, other in [("men", "women"), ("boys", "girls"), ("hypotension", "hypertension"), "12"]
    },
}
JOINED = {
    "PMID": (paper(pmid="1"), Record(title="[Translated]", pmid="1")),
    "DOI": (paper(doi="10.1000/AB"), Record(title="Another spelling", doi="https://doi.org/10.1000/ab")),
    "title, year and first author": (
        paper(pmid="1"),
        paper(title=TITLE.upper() + ".", authors=("Muller AB",)),
    ),
    "the fields together": (cited(), cited(authors=("Berg, C", "Müller, A", "Okafor, D"), year=2002)),
    "id and title": (paper(id="7", abstract="Old text"), paper(id="7", abstract="Quite new")),
    "content": tuple(Record("", "Reply", "The same text", journal="A", keywords=(word,)) for word in "ab"),
}
QUEUED = {
    "a year apart": (PAPER, paper(year=2002)),
    "no year": (PAPER, paper(year=None)),
    "no author": (PAPER, paper(authors=())),
    "parts": (paper(title=f"{TITLE}. Part I"), paper(title=f"{TITLE}. Part II")),
    "erratum": (PAPER, paper(title=f"Erratum: {TITLE}")),
    "erratum under the DOI": (paper(doi="10.1/a"), paper(title=f"Erratum: {TITLE}", doi="10.1/a")),
    "replies": (paper(title="Reply", journal="A"), paper(title="Reply.", journal="A")),
    "other pages": (paper(extra={"pages": "1-9"}), paper(extra={"pages": "S44"})),
    "other abstracts": (paper(abstract="One text entirely"), paper(abstract="Something else")),
    "one team under a meeting's DOI": tuple(
        cited(pages="S4", doi="10.1/a", title=t) for t in (TITLE, "Knees")
    ),
    "bare rows that read the same": (Record("a", TITLE, "One text"), Record("b", TITLE, "One text")),
    "one PMID and two DOIs": (paper(pmid="1", doi="10.1/a"), paper(pmid="1", doi="10.1/b")),
}
DISTINCT = {
    "PMIDs differ": (paper(pmid="1", doi="10.1/a"), paper(pmid="2", doi="10.1/a")),
    "DOIs differ": (paper(doi="10.1/a"), paper(doi="10.1/b")),
    "a meeting's DOI": (paper(doi="10.1/a"), Record(title="Knee pain", authors=("Berg",), doi="10.1/a")),
    "published twice": (cited(), cited(journal="Acta Ficta", volume="80", pages="S44")),
    "two sites' answers": (Record("1", TITLE, "Parking is dear"), Record("1", TITLE, "The wrong drug")),
    "a title alone": (Record("a", TITLE, "One"), Record("b", TITLE, "Two")),
    "replies by others": (paper(title="Reply"), paper(title="Reply", authors=("Berg",))),
    "volumes under one key": tuple(Record("k", TITLE, extra={"volume": volume}) for volume in "12"),
    "row numbers": (Record("1", "One paper"), Record("1", "Another")),
}


def add(project, records, name="records"):
    return project._take([GivenRecords(records, name)], Job())


def corpus(project):
    return project.snapshot.corpus


def waiting(project):
    return near.waiting(corpus(project), project.snapshot.log)


def counts(project):
    return len(corpus(project)), len(waiting(project))


def imported(project, records):
    for number, record in enumerate(records):
        add(project, [record], f"file{number}.ris")
    return counts(project)


@pytest.mark.parametrize("rule", JOINED)
def test_joined(empty, rule):
    assert imported(empty, JOINED[rule]) == (1, 0)
    assert [origin.joined_by for origin in corpus(empty).origins(0)] == ["", rule]


@pytest.mark.parametrize("case", QUEUED)
def test_queued(empty, case):
    assert imported(empty, QUEUED[case]) == (2, 1)


@pytest.mark.parametrize("case", DISTINCT)
def test_distinct(empty, case):
    assert imported(empty, DISTINCT[case]) == (2, 0)


@pytest.mark.parametrize("case", SPELLINGS)
def test_vendors_spellings_of_one_paper_are_joined(empty, case):
    assert imported(empty, [cited(), SPELLINGS[case]]) == (1, 0)


@pytest.mark.parametrize("case", LOOKALIKES)
def test_lookalikes_are_not_joined(empty, case):
    assert imported(empty, LOOKALIKES[case])[0] == 2


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_row_with_few_fields_does_not_link_two_papers(empty, order):
    rows = (cited(), cited(journal="Acta Ficta", volume="80", pages="S44"), PAPER)
    add(empty, [rows[position] for position in order])
    assert len(corpus(empty)) >= 2


def test_what_differs_is_said():
    other = cited(title=TITLE.upper(), year=2002, pages="1-13", journal="", authors=("Novak, E",))
    assert list(map(str, differences(cited(), other))) == [
        "authors",
        "year 2001 / 2002",
        "pages 417-429 / 1-13",
    ]


def answers(*texts, numbered):
    return [Record(str(n) if numbered else "", "What would you change?", t) for n, t in enumerate(texts, 1)]


@pytest.mark.parametrize("numbered", [True, False])
def test_respondents_who_say_the_same_stay_apart_and_come_only_once(empty, numbered):
    north, south = (answers(*["Nothing"] * 30, last, numbered=numbered) for last in ("Parking", "Food"))
    files = [(north, "north.csv"), (north, "north.csv"), (north, "a copy.csv"), (south, "south.csv")]
    assert [add(empty, *file).added for file in files] == [31, 0, 0, 31]
    assert waiting(empty) == []


def test_unsigned_replies_come_once_from_searches_that_overlap(empty):
    replies = [Record(title="Reply", journal="A")] * 2
    assert add(empty, [*replies, PAPER], "first.ris").added == 3
    assert add(empty, replies, "second.ris").added == 0


def test_more_copies_than_are_ever_compared_make_one_record(empty):
    assert add(empty, [cited(id=f"a{n}", pages=f"417-{n + 420}") for n in range(60)]).added == 1


def test_a_standing_column_does_not_flood_the_queue(empty):
    assert add(empty, [cited(issue="", pages=str(page)) for page in range(2, 60)]).added == 58
    assert len(waiting(empty)) < 10


def test_the_queue_can_be_made_again_from_the_rows(empty):
    imported(empty, [*QUEUED["a year apart"], *(Record(title="K", pmid="1", doi=f"10.1/{x}") for x in "ab")])
    with forming(empty.snapshot.folder) as former:
        tables = [former.db.all(f"SELECT * FROM {table}") for table in ("blocks", "near")]
        former.db.all("DELETE FROM blocks")
        former.db.all("DELETE FROM near")
        key_all_rows(former.db, Job())
        assert [former.db.all(f"SELECT * FROM {table}") for table in ("blocks", "near")] == tables
    assert len(tables[1]) == 2


def test_importing_the_same_again_adds_and_changes_nothing(empty):
    bare = [Record(title="Reply"), Record(title="Reply")]
    records = [*bare, *(record for pair in (JOINED | QUEUED | DISTINCT).values() for record in pair)]
    first = add(empty, records)
    before, again = list(corpus(empty).texts), add(empty, records)
    assert first.added + first.duplicates == again.duplicates == len(records)
    assert list(corpus(empty).texts) == before


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_row_with_both_identifiers_links_two_records(empty, order):
    rows = (
        Record(title="A", pmid="1"),
        Record(title="A", doi="10.1/a"),
        Record(title="A", pmid="1", doi="10.1/a"),
    )
    report = add(empty, [rows[position] for position in order])
    assert (report.added, report.duplicates, len(corpus(empty))) == (1, 2, 1)
    assert corpus(empty).number_of("PMID: 1") == corpus(empty).number_of("https://doi.org/10.1/A")


def test_a_join_keeps_the_best_fields_the_first_id_and_every_source(empty, saved):
    vendor = paper(
        title=TITLE.upper(), doi="10.1/a", abstract="Text. Copyright B.", keywords=("asthma", "own")
    )
    pubmed = paper(pmid="5", doi="10.1/a", abstract="Text.", mesh=("Asthma",), keywords=("mine",))
    empty.add([saved(ris([replace(vendor, journal="J")]), "a.ris"), saved(medline([pubmed]), "b.nbib")])
    record = corpus(empty).get(corpus(empty).number_of("5"))
    assert replace(record, extra={}) == replace(pubmed, id="10.1/a", journal="J", keywords=("mine", "own"))
    assert [(origin.name, origin.place) for origin in corpus(empty).origins(0)] == [
        ("a.ris", "line 1"),
        ("b.nbib", "line 1"),
    ]


def test_an_automatic_join_is_split_and_stays_so(empty):
    pair = JOINED["PMID"]
    imported(empty, pair)
    assert joined_records(corpus(empty)) == [0]
    parted = corpus(empty).capacity
    empty.split("1")
    assert corpus(empty).headlines([0, parted]) == [("1", TITLE, 2001), ("file1:1", "[Translated]", None)]
    assert imported(empty, pair) == (2, 0)
    assert {origin.record.title for origin in corpus(empty).origins(parted)} == {"[Translated]"}


def test_a_split_gives_back_a_whole_record_with_the_rows_that_came_since(empty):
    papers = [Record(title="One", pmid="1"), Record(title="Two", pmid="2")]
    imported(empty, papers * 2)
    empty.join("1", "2")
    imported(empty, [replace(papers[1], year=2001)])
    empty.split("1")
    assert corpus(empty).headlines(corpus(empty).numbers) == [("1", "One", None), ("2", "Two", 2001)]


def test_a_join_by_hand_is_split_again(empty):
    imported(empty, [paper(id="a"), paper(id="b", year=2002, abstract="Text")])
    assert empty.join("b", "a") == "a"
    assert (counts(empty), corpus(empty).number_of("b"), empty.record("a").abstract) == ((1, 0), 0, "Text")
    assert empty.split("a") == "b"
    assert (counts(empty), empty.record("a").abstract) == ((2, 0), "")
