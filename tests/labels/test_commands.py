import csv
import io

import pytest


@pytest.fixture
def theme(project):
    return project.snapshot.labelling().themes_for("pentamidine").themes[0][0].id


def test_labels(run, theme):
    labels = run("labels", theme, "--focus", "dRuGs", "--json").json
    assert "Pentamidine" in [label["label"] for label in labels]
    assert all(isinstance(label["documents"], int) for label in labels)
    assert [label["score"] for label in labels] == sorted((label["score"] for label in labels), reverse=True)
    table = run("labels", theme, "-f", "Drugs", "--top", 2).out.splitlines()
    assert table[0].split() == ["label", "score", "records", "share", "lift", "therapy", "adverse"]
    assert len(table) == 3
    assert run("labels", theme, "--json").json


def test_no_support_is_said(run, theme):
    result = run("labels", theme, "--focus", "authors", "--json")
    assert (result.code, result.json) == (0, [])
    assert "no label stands out" in result.err


def test_the_reverse_question_and_the_passages(run, theme):
    best = run("labels", "--label", "Pentamidine", "--json").json[0]
    passages = run("labels", theme, "--label", "pentamidine", "--json").json
    assert (best["id"], best["documents"]) == (theme, len(passages))
    assert all("«pentamidine" in each["passage"].lower().replace("*", "") for each in passages)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["labels"], "Give a theme's id"),
        (["labels", "T1", "--focus", "colours"], "The foci are General, Drugs"),
        (["labels", "T99999"], "no theme or cluster"),
        (["matrix", "--level", "mine"], "no clusters"),
        (["focus", "add"], "focus add NAME FILE"),
        (["focus", "add", "Mine", "missing.txt"], "missing.txt: No such file"),
        (["focus", "update", "missing.xml"], "missing.xml: No such file"),
    ],
)
def test_mistakes_get_one_line(run, project, arguments, message):
    result = run(*arguments)
    assert result.code == 1
    assert message in result.err and result.err.count("\n") == 1


def test_matrices(run, project, tmp_path):
    groups = project.snapshot.catalog.summaries("overview")
    header, *rows = csv.reader(io.StringIO(run("matrix", "--csv").out))
    assert header[:5] == ["id", "name", "records", "General", "Drugs"]
    assert [row[0] for row in rows] == [group.id for group in groups]
    assert "  Drugs " in run("matrix").out
    assert "█" in run("matrix", "--focus", "drugs").out

    arguments = ("matrix", "-f", "drugs", "--measure", "documents", "--top", 4, "-o", "heat.csv")
    assert run(*arguments).code == 0
    header, *rows = csv.reader(io.StringIO((tmp_path / "heat.csv").read_text("utf-8-sig")))
    heat = project.snapshot.labelling().heat_map("Drugs", columns=4)
    assert (header[3:], [list(map(int, row[3:])) for row in rows]) == (heat.labels, heat.documents.tolist())
    assert "exists" in run(*arguments).err


def test_k_means_clusters_are_labelled_like_any_other(run, project):
    table = run("matrix", "--level", "k-means", "--json").json
    drugs = table["columns"].index("Drugs")
    row = next(row for row in table["rows"] if row[drugs])
    labels = run("labels", row[0], "--focus", "drugs", "--top", 3, "--json").json
    assert "; ".join(label["label"] for label in labels) == row[drugs]


def test_own_foci(run, theme, tmp_path):
    (tmp_path / "mine.csv").write_text("=1+1\x1b[2J,pentamidine\n" + "# more\n" * 40)
    (tmp_path / "nothing.txt").write_text("xylophone\n")
    assert run("focus", "add", "mine.csv", "--json").json["labels"] == 1
    assert "matches nothing" in run("focus", "add", "Music", "nothing.txt").err
    assert "\x1b" not in run("labels", theme, "--focus", "MINE").out + run("matrix", "-f", "mine").out
    assert ",'=1+1" in run("matrix", "-f", "mine", "--csv").out
    assert run("focus", "remove", "music").code == 0
    foci = run("focus", "list", "--json").json
    assert [focus["name"] for focus in foci if focus["kind"] == "own"] == ["mine"]
    assert "National Library of Medicine" in foci[1]["source"]
