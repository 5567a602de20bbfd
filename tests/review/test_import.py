import csv

import pytest

from engine.project import Project
from engine.review.decisions import ABSTRACT, FULL_TEXT
from tests.review.conftest import numbered


def said(reviewing, numbers=range(40)):
    return [
        ({stage: verdict[:3] for stage, verdict in each.verdicts.items()}, *each[1:])
        for each in map(reviewing.remarks, numbers)
    ]


def table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize(
    "command",
    [("review", "export", "out.csv"), *(("export", f"out.{x}") for x in ("csv", "ris", "nbib", "jsonl"))],
)
def test_our_own_exports_bring_the_work_to_another_project(small, run, tmp_path, command):
    reviewing = small.reviewing
    reviewing.remark([3], decision="include", note="=Check the dose, twice", tags=["ask", "dose"])
    reviewing.decide([3], "exclude", "Wrong outcome", FULL_TEXT)
    reviewing.decide([4], "duplicate")
    reviewing.remark([5], note="Only a note")
    reviewing.bulk.exclude(small.catalog.theme("all"))
    assert run(*command).code == 0
    other = Project.open(tmp_path / "other.themes", create=True)
    other.importing.add_records(numbered(40)[::-1])
    arguments = ("review", "import", command[-1], "-p", "other", "--json")
    assert run(*arguments).json["added"] == 41
    assert said(other.reviewing)[::-1] == said(reviewing)
    revision = other.work.revision
    assert run(*arguments).json["unchanged"] == 41 and other.work.revision == revision
    other.reviewing.undo()
    assert not len(other.reviewing.spoken_of())


def test_asreview_tables_are_matched_by_title_and_unseen_rows_stay_undecided(small, run, tmp_path):
    path = table(
        tmp_path / "asreview.csv",
        ["id", "title", "label_included", "asreview_label", "asreview_note", "asreview_tag_design_rct"],
        [101, "REPORT 7 ON THE TIDES.", 0, 1, "Keep", 1],
        [102, "Report 8 on the tides", 1, 0, "", 0],
        [103, "Report 9 on the tides", 1, "", "", ""],
        [104, "A paper that is not here", 1, 1, "", ""],
    )
    result = run("review", "import", path, "--json")
    assert (result.code, result.json["added"], result.json["unmatched"]) == (3, 2, ["line 5"])
    assert said(small.reviewing, [7, 8, 9]) == [
        ({ABSTRACT: ("include", "", False)}, "Keep", ("design_rct",)),
        ({ABSTRACT: ("exclude", "", False)}, "", ()),
        ({}, "", ()),
    ]


def test_asreview_ris_notes(small, run, tmp_path):
    notes = ("ASReview_relevant", "ASReview_irrelevant", "ASReview_not_seen")
    entries = (
        f"TY  - JOUR\nTI  - Report {n} on the tides\nN1  - {note}\nER  - \n" for n, note in enumerate(notes)
    )
    (tmp_path / "asreview.ris").write_text("".join(entries))
    assert run("review", "import", "asreview.ris", "--reviewer", "B", "--stage", "full-text").code == 0
    assert small.reviewing.as_reviewer("B").codes(FULL_TEXT)[:3].tolist() == [1, 3, 0]


def test_rayyan_notes_name_each_reviewer(small, run, tmp_path):
    notes = (
        'Cited by 3 | RAYYAN-INCLUSION: {"A"=>"Maybe", "B"=>"Excluded"} | RAYYAN-LABELS: tides,moon | '
        'RAYYAN-EXCLUSION-REASONS: wrong population | USER-NOTES: {"B"=>["Too young"]}'
    )
    path = table(
        tmp_path / "articles.csv", ["key", "title", "pubmed_id", "notes"], ["rayyan-1", "?", 102, notes]
    )
    assert run("review", "import", path, "--json").json["reviewers"] == ["A", "B"]
    assert said(small.reviewing, [2]) == [({ABSTRACT: ("maybe", "", False)}, "", ("tides", "moon"))]
    assert said(small.reviewing.as_reviewer("B"), [2])[0][:2] == (
        {ABSTRACT: ("exclude", "wrong population", False)},
        "Too young",
    )
    assert "one name will not do" in run("review", "import", path, "--reviewer", "C").err


def test_a_file_overrules_a_decision_only_when_asked(small, run, tmp_path):
    small.reviewing.decide([0], "include")
    path = table(tmp_path / "mine.csv", ["PMID", "Title", "Verdict"], [100, "Report", "No"])
    assert "--column" in run("review", "import", path).err
    assert run("review", "import", path, "--column", "verdict", "--json").json["kept"] == 1
    assert len(small.reviewing.includes()) == 1
    run("review", "import", path, "--column", "verdict", "--replace")
    assert not len(small.reviewing.includes())


def test_a_table_of_ids_and_decisions_alone(small, run, tmp_path):
    (tmp_path / "ids.csv").write_text("id;Decision\n101;Include\n\n102;no\n")
    assert run("review", "import", "ids.csv").code == 0
    assert small.reviewing.marks()[:3].tolist() == [0, 1, 3]


def test_one_bad_decision_stops_the_import_and_says_where(small, run, tmp_path):
    path = table(tmp_path / "bad.csv", ["pmid", "title", "decision"], [100, "R", "yes"], [101, "R", "hmm"])
    result = run("review", "import", path)
    assert result.code == 1 and "line 3" in result.err and small.work.revision == 0


def test_of_two_rows_for_one_record_the_include_holds(small, run, tmp_path):
    rows = [[100, "R", 0, "First"], [100, "R", 1, "Second"]]
    run(
        "review",
        "import",
        table(tmp_path / "twice.csv", ["pmid", "title", "included", "asreview_note"], *rows),
    )
    assert said(small.reviewing, [0]) == [({ABSTRACT: ("include", "", False)}, "Second\nFirst", ())]
