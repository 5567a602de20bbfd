import csv

import pytest

from engine.project import Project
from engine.review.decisions import ABSTRACT, FULL_TEXT
from tests.review.conftest import Person, everything, numbered


def said(person, numbers=range(40)):
    return [
        ({stage: verdict[:3] for stage, verdict in each.verdicts.items()}, *each[1:])
        for each in map(person.remarks, numbers)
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
    me = Person(small)
    me.remark([3], decision="include", note="=Check the dose, twice", tags=["ask", "dose"])
    me.decide([3], "exclude", "Wrong outcome", FULL_TEXT)
    me.decide([4], "duplicate")
    me.remark([5], note="Only a note")
    me.exclude_in_bulk(everything(small))
    assert run(*command).code == 0
    other = Project.open(tmp_path / "other.themes", create=True)
    other.add(numbered(40)[::-1])
    arguments = ("review", "import", command[-1], "-p", "other", "--json")
    assert run(*arguments).json["added"] == 41
    assert said(Person(other))[::-1] == said(me)
    revision = other.refresh().log.revision
    assert run(*arguments).json["unchanged"] == 41 and other.refresh().log.revision == revision
    Person(other).undo()
    assert not len(Person(other).seen.spoken_of())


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
    assert said(Person(small), [7, 8, 9]) == [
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
    assert Person(small, "B").seen.codes(FULL_TEXT)[:3].tolist() == [1, 3, 0]


def test_rayyan_notes_name_each_reviewer(small, run, tmp_path):
    notes = (
        'Cited by 3 | RAYYAN-INCLUSION: {"A"=>"Maybe", "B"=>"Excluded"} | RAYYAN-LABELS: tides,moon | '
        'RAYYAN-EXCLUSION-REASONS: wrong population | USER-NOTES: {"B"=>["Too young"]}'
    )
    path = table(
        tmp_path / "articles.csv", ["key", "title", "pubmed_id", "notes"], ["rayyan-1", "?", 102, notes]
    )
    assert run("review", "import", path, "--json").json["reviewers"] == ["A", "B"]
    assert said(Person(small), [2]) == [({ABSTRACT: ("maybe", "", False)}, "", ("tides", "moon"))]
    assert said(Person(small, "B"), [2])[0][:2] == (
        {ABSTRACT: ("exclude", "wrong population", False)},
        "Too young",
    )
    assert "one name will not do" in run("review", "import", path, "--reviewer", "C").err


def test_a_file_overrules_a_decision_only_when_asked(small, run, tmp_path):
    Person(small).decide([0], "include")
    path = table(tmp_path / "mine.csv", ["PMID", "Title", "Verdict"], [100, "Report", "No"])
    assert "--column" in run("review", "import", path).err
    assert run("review", "import", path, "--column", "verdict", "--json").json["kept"] == 1
    assert len(Person(small).seen.includes()) == 1
    run("review", "import", path, "--column", "verdict", "--replace")
    assert not len(Person(small).seen.includes())


def test_a_table_of_ids_and_decisions_alone(small, run, tmp_path):
    (tmp_path / "ids.csv").write_text("id;Decision\n101;Include\n\n102;no\n")
    assert run("review", "import", "ids.csv").code == 0
    assert Person(small).seen.codes()[:3].tolist() == [0, 1, 3]


def test_one_bad_decision_stops_the_import_and_says_where(small, run, tmp_path):
    path = table(tmp_path / "bad.csv", ["pmid", "title", "decision"], [100, "R", "yes"], [101, "R", "hmm"])
    result = run("review", "import", path)
    assert result.code == 1 and "line 3" in result.err and small.refresh().log.revision == 0


def test_of_two_rows_for_one_record_the_include_holds(small, run, tmp_path):
    rows = [[100, "R", 0, "First"], [100, "R", 1, "Second"]]
    run(
        "review",
        "import",
        table(tmp_path / "twice.csv", ["pmid", "title", "included", "asreview_note"], *rows),
    )
    assert said(Person(small), [0]) == [({ABSTRACT: ("include", "", False)}, "Second\nFirst", ())]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        (
            [
                "ASReview_irrelevant",
                'asreview_note: "Two\\nlines"',
                "asreview_tag_rct: 1",
                'asreview_user_name: "B"',
            ],
            ({ABSTRACT: ("exclude", "", False)}, "Two\nlines", ("rct",)),
        ),
        (
            ["ASReview_relevant", 'RAYYAN-INCLUSION: {"B"=>"Maybe"}'],
            ({ABSTRACT: ("maybe", "", False)}, "", ()),
        ),
    ],
)
def test_decisions_that_another_tool_added_to_our_export_are_read(a, b, run, tmp_path, notes, expected):
    a.decide([0], "include")
    a.decide([1], "maybe")
    ours = run("export", "--decision", "include", "--decision", "maybe").out
    assert ours.count("N1  - ASReview_relevant\n") == 2
    theirs = ours.replace("N1  - ASReview_relevant\n", "".join(f"N1  - {note}\n" for note in notes), 1)
    (tmp_path / "back.ris").write_text(theirs)
    result = run("review", "import", "back.ris", "--json").json
    assert (result["added"], result["unchanged"], result["kept"]) == (1, 1, 0) and said(b, [0]) == [expected]


def test_asreview_1_has_its_notes_in_a_numbered_column(a, run, tmp_path):
    headers = ["pmid", "title", "included", "exported_notes_1", "asreview_ranking"]
    run(
        "review",
        "import",
        table(tmp_path / "one.csv", headers, [100, "R", 1, "Check", 1], [101, "R", "", "", 2]),
    )
    assert said(a, [0, 1]) == [({ABSTRACT: ("include", "", False)}, "Check", ()), ({}, "", ())]


def test_covidence_writes_a_file_for_each_decision(a, run, tmp_path):
    headers = ["Title", "Authors", "Published Year", "Covidence #", "Study", "Notes", "Tags"]
    notes = [
        "",
        "",
        "Exclusion reason: Wrong setting; Ask them",
        "Exclusion reason: Full text not available; ",
        "",
    ]
    files = {}
    for n, name in enumerate(["irrelevant", "select", "excluded", "excluded", "included"]):
        row = [f"Report {n} on the tides", "", 2000 + n, f"#{n}", "", notes[n], "pilot" if n == 4 else ""]
        files.setdefault(tmp_path / f"review_7_{name}_csv_20240101120000.csv", []).append(row)
    assert run("review", "import", *(table(path, headers, *rows) for path, rows in files.items())).code == 0
    flow = run("review", "prisma", "--json").json
    assert [flow[box] for box in ("excluded", "sought", "not_retrieved", "included")] == [1, 4, 1, 1]
    assert flow["reasons"] == {"Wrong setting": 1}
    assert (a.remarks(2).note, a.remarks(4).tags) == ("Ask them", ("pilot",))
    assert not run("review", "status", "--json").json["stopping"]["reached"]


def test_a_reference_managers_group_is_one_decision(a, run, tmp_path):
    for n, name in enumerate(["Included.ris", "not included.ris"]):
        (tmp_path / name).write_text(f"TY  - JOUR\nTI  - Report {n} on the tides\nER  - \n")
    assert run("review", "import", "Included.ris").code == 0
    assert "--decision" in run("review", "import", "not included.ris").err
    run("review", "import", "not included.ris", "--decision", "exclude")
    assert a.seen.codes()[:2].tolist() == [1, 3]


@pytest.mark.parametrize("title", ["", "What would you change?"])
def test_a_row_number_does_not_put_a_decision_on_another_text(run, tmp_path, title):
    for name, text in ("north", "The nurses were kind"), ("south", "I was given the wrong drug"):
        run("import", table(tmp_path / f"{name}.csv", ["id", "title", "text"], [1, title, text]), "-p", name)
    run("review", "set", 1, "include", "-p", "south")
    for command in ("review", "export", "decisions.csv"), ("export", "records.csv"):
        run(*command, "-p", "south")
        assert run("review", "import", command[-1], "-p", "north", "--json").json["unmatched"] == ["line 2"]
