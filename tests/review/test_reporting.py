import pytest

from engine.project import Project
from engine.records import Record
from engine.review.decisions import FULL_TEXT
from engine.review.full_texts import attached
from tests.review.conftest import Person


@pytest.fixture
def add(run, tmp_path):
    def add(name, numbers):
        rows = (f"{100 + n},Report {n} on the tides,Text {n}.\n" for n in numbers)
        (tmp_path / name).write_text("pmid,title,abstract\n" + "".join(rows))
        assert run("import", name, "-p", "tides.themes").code == 0

    return add


def include(run, *ids):
    for stage in "abstract", "full-text":
        assert run("review", "set", *ids, "include", "--stage", stage).code == 0


def test_a_file_that_is_imported_again_or_overlaps_its_search_adds_nothing(add, run):
    for name, numbers in ("a.csv", range(6)), ("a.csv", range(6)), ("b.csv", range(4, 9)), ("c.csv", [0, 9]):
        add(name, numbers)
    assert run("review", "prisma", "--json").json["identified"] == 13
    run("review", "search", 1, 3, "--database", "MEDLINE", "--date", "2024-03-05", "--strategy", "tides.ti")
    run("review", "search", 4, "--database", "citation searching", "--kind", "other")
    flow = run("review", "prisma", "--json").json
    assert [(each["name"], each["identified"]) for each in flow["searches"]] == [
        ("MEDLINE", 9),
        ("citation searching", 2),
    ]
    assert (flow["databases"]["to_screen"], flow["other"]["to_screen"], flow["duplicates_joined"]) == (
        9,
        1,
        1,
    )
    assert "We searched MEDLINE (5 March 2024; 9 records)." in run("review", "methods").out
    for date in "5/3/24", "2024-W10-1", "2024-02-30":
        assert "not a date" in run("review", "search", 1, "--date", date).err
    assert run("review", "search", 1, "--date", "2024/3/5", "--json").json[0]["date"] == "2024-03-05"


def test_a_file_is_not_said_to_have_been_searched(add, run):
    add("a.csv", range(6))
    result = run("review", "methods")
    assert result.out.startswith("We took records from a.csv (6 records).") and "review search" in result.err


def test_agreement_and_conflicts_are_the_same_wherever_they_show(a, b, run):
    a.decide(range(5), "include")
    b.decide(range(4), "include")
    b.decide([4], "maybe")
    for person, reason in (a, "Old"), (b, "Small"):
        person.decide([0, 1], "include", stage=FULL_TEXT)
        person.decide([2], "exclude", reason, FULL_TEXT)
        person.decide([3], "not-retrieved", stage=FULL_TEXT)
    status, text = run("review", "status", "--team", "--json").json, run("review", "methods", "--team").out
    assert [(each["agreed"], each["records"]) for each in status["agreement"]] == [(4, 5), (3, 3)]
    assert "agreed on 3 of 3" in text and "counted as a disagreement (1 report)" in text
    assert "counted as no conflict (1 record)" in text and "So far we have included 2 studies" in text
    total, *parts = status["stages"][FULL_TEXT].values()
    assert total == sum(parts) == 5 and "conflict " in run("review", "status", "--team").out


def test_what_does_not_count_is_never_taken_in_silence(a, b, run):
    a.decide([0], "exclude")
    assert "Not counted until" in run("review", "set", 100, "include", "--stage", "full-text").err
    assert "goes with a decision" in run("review", "set", 100, "--reason", 1, "--note", "Why").err
    b.decide([1], "include")
    for command in ["status"], ["prisma"], ["methods"], ["list", "studies"]:
        assert "--team counts them" in run("review", *command).err


def test_a_settlement_keeps_its_maker_through_a_file(a, b, run):
    b.settle([0], "include")
    run("review", "export", "out.csv", "--team")
    b.undo()
    run("review", "import", "out.csv")
    assert a.team.stages["abstract"].settlement(0).by == "B"


def test_known_papers_are_checked_and_not_imported(add, run, tmp_path):
    add("a.csv", range(3))
    add("b.csv", [2, 3])
    (tmp_path / "known.txt").write_text("102\nReport 3 on the Tides.\nhttps://doi.org/10.1000/none\n")
    result = run("review", "known", "known.txt", "--json")
    assert [(each["id"], each["searches"]) for each in result.json] == [
        ("102", ["a.csv", "b.csv"]),
        ("103", ["b.csv"]),
        ("", []),
    ]
    assert result.code == 3 and run("review", "known", "a.csv").code == 0
    for text in "Report 1 on the tides\nReport 2, on the tides\n", "PMID\n101\n102\n", "101\n102":
        (tmp_path / "known.txt").write_text(text)
        assert [each["id"] for each in run("review", "known", "known.txt", "--json").json] == ["101", "102"]
    (tmp_path / "known.txt").write_text("\n")
    assert "lists no paper" in run("review", "known", "known.txt").err


def test_an_update_counts_new_studies_apart_from_the_previous_version(add, run):
    add("first.csv", range(5))
    include(run, 100, 101)
    run("review", "update")
    add("second.csv", range(3, 9))
    include(run, 105, 106, 107)
    run("review", "link", 100, 105)
    run("review", "link", 106, 107, "--name", "TIDE-2")
    flow = run("review", "prisma", "--json").json
    assert (flow["identified"], flow["already_screened"], flow["included"], flow["studies"]) == (6, 2, 3, 1)
    assert (flow["previous"], flow["total_studies"], flow["total_reports"]) == (
        {"studies": 2, "reports": 2},
        3,
        5,
    )
    studies = run("review", "list", "studies", "--json").json
    assert [row["study"] for row in studies] == ["100", "100", "101", "TIDE-2", "TIDE-2"]


def test_the_methods_say_who_read_what(a, b, run):
    a.decide(range(30), "exclude")
    b.decide(range(25, 40), "exclude")
    b.decide([25], "include")
    b.settle([25], "include")
    text = run("review", "methods", "--team").out
    assert "Two reviewers each screened 5 records on title and abstract, blind to" in text
    assert "One reviewer alone screened 35 more" in text and "B settled 1 disagreement" in text
    assert "A is blind to the others' votes on 10 records" in run("review", "methods").out
    a.amend(blind=False)
    a.decide([30], "exclude")
    assert "blind" not in run("review", "methods").out


def test_files_are_matched_by_their_names_and_travel_with_the_project(small, a, run, tmp_path):
    papers = [
        Record(id="d", title="Eddies", doi="10.1000/Eddy.1"),
        Record(id="t", title="A long account of how the moon moves the seas about"),
        Record(id="y", title="Surges", authors=("Okafor, N",), year=2019),
    ]
    small.add(papers)
    small.backup(tmp_path / "away" / "copy.themes")
    a.decide([42], "include")
    names = {
        "d": "10.1000_eddy.1",
        "t": "Lee - 2020 - A long account of how the moon moves the",
        "y": "Okafor 2019",
    }
    (folder := tmp_path / "pdfs").mkdir()
    for name in *names.values(), "scan":
        (folder / f"{name}.pdf").write_text(name)
    result = run("review", "attach", "--folder", "pdfs", "--json")
    assert (result.code, result.json["unmatched"]) == (3, ["pdfs/scan.pdf"])
    assert result.json["attached"] == {record: f"pdfs/{name}.pdf" for record, name in names.items()}
    assert run("review", "attach", "d", "--json").json["link"].lower() == "https://doi.org/10.1000/eddy.1"
    copy = Project.open(tmp_path / "away" / "copy.themes")
    copy.merge(small.folder.path)
    assert attached(Person(copy).seen, 42).read_text() == "Okafor 2019"
    assert attached(Person(copy, "B").seen, 42) is None
    Person(copy, "B").decide([42], "include", stage=FULL_TEXT)
    assert attached(Person(copy, "B").seen, 42).is_file()
