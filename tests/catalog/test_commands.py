import subprocess
import sys

import pytest

from tests.catalog.made import BLOOD, EYE, LUNG, SKIN, analysis, publish, publish_selection


def ids(result):
    return [row["id"] for row in result.json]


def test_json_follows_the_contract(made, run):
    assert run("levels", "--json").json[1] == {"name": "1", "threshold": 0.9, "clusters": 3, "largest": 1}
    lung = run("themes", "--json").json[0]
    assert lung == run("show", "t1", "--json").json
    assert (lung["id"], lung["name"], lung["core"]) == ("T1", "Lung", 18)
    assert lung["documents"] == [f"r{number}" for number in range(20)]
    assert lung["terms"][0] == {"term": "lung!!t", "alpha": 100, "weight": 3, "text": "lung", "share": None}
    first, *_, last = run("documents", "--theme", "T1", "--json").json
    assert first == {"id": "r0", "title": "Report 0", "year": 1980, "score": 9, "member": "core"}
    assert last["member"] == "near"


def test_themes_are_listed_by_level_order_and_query(made, run):
    assert ids(run("themes", "--top", 2, "--json")) == ["T1", "T2"]
    assert ids(run("themes", "--level", "OVERVIEW", "--json")) == ["G1"]
    assert ids(run("themes", "--sort", "growth", "--top", 1, "--json")) == ["T3"]
    assert ids(run("themes", "--match", "cell", "--sort", "size", "--json")) == ["T1", "T3"]
    publish_selection(made, analysis([SKIN, EYE]), "Some")
    assert ids(run("themes", "--in", "s1", "--json")) == ["S1.T1", "S1.T2"]
    assert "Eye" in run("show", "S1.C1").out


def test_tables_show_sizes_trends_terms_and_differences(made, run):
    listing = run("themes")
    assert listing.out.splitlines()[1].split()[:3] == ["T1", "20", "18"] and "×4.8" in listing.out
    assert "In no theme: 20 of 60" in listing.err
    assert "20 records: 18 core, 2 near" in run("show", "T1").out
    assert "lung cell!!p" in run("show", "T1", "--raw").out
    assert "retina" in next(line for line in run("show", "C1").out.splitlines() if line.startswith("T2"))


def test_records_are_listed_without_a_build(unbuilt, run):
    assert len(run("documents", "--json").json) == 60
    assert ids(run("documents", "--match", "IL-2", "--years", "1992-", "--type", "Review", "--json")) == [
        "r50"
    ]
    assert "thematic build" in run("themes").err and "Retina" in run("show", "r20").out


def test_a_record_can_be_read(made, run):
    assert run("show", "r19").out.splitlines()[2:] == [
        "Lung cell. Pneumonia. Drug. Eye. Retina. Drug.",
        "",
        "Published: Odd; 1984; Journal Article",
        "MeSH: Retinitis",
        "Themes: T2 Eye; T1 Lung (near)",
    ]
    assert run("show", "r19", "--json").json["themes"] == ["T2", "T1"]


@pytest.mark.parametrize("command", ["themes", "documents"])
def test_an_empty_result_is_no_error(made, run, command):
    result = run(command, "--match", "absent", "--json")
    assert (result.code, result.json) == (0, []) and "matches" in result.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("show T99", "T99"),
        ("themes --level 9", "no level"),
        ("themes --in S4", "S4"),
        ("themes --match (a", "bracket"),
        ("documents --years soon", "range of years"),
        ("documents --core", "none is named"),
        ("edit T1", "what to change"),
        ("edit --star", "Name the theme"),
        ("merge T1", "two or more"),
        ("why nobody T1", "nobody"),
        ("builds --restore 5", "no build 5"),
    ],
)
def test_bad_input_gets_one_line(made, run, command, message):
    result = run(*command.split())
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_edits_are_made_listed_and_undone(made, run):
    odd = "[/b] \x1b[2Jbenzo[a]pyrene"
    assert run("edit", "T2", "--name", odd, "--star", "--json").json["name"] == odd
    for command in (["themes", "--starred"], ["show", "T2"], ["edit"], ["why", "r20"], ["senses", "retina"]):
        printed = run(*command).out
        assert "[/b]" in printed and "benzo[a]pyrene" in printed and "\x1b" not in printed
    assert run("merge", "T1", "T3", "--json").json["themes"] == ["T1", "T3"]
    assert "merge T1, T3" in run("undo").err
    assert ids(run("themes", "--json")) == ["T1", "T2", "T3"]
    run("redo")
    assert ids(run("themes", "--json")) == ["M1", "T2"]


def test_builds_lists_changes_and_restores(made, run):
    publish(made, analysis([LUNG, BLOOD, SKIN]))
    assert "1 new, 0 changed, 1 gone" in run("builds").out
    assert [change["name"] for change in run("builds", "--json").json["changes"]["gone"]] == ["Eye"]
    run("builds", "--restore", 1)
    assert ids(run("themes", "--json")) == ["T1", "T2", "T3"]


def test_why_senses_and_query(made, run):
    why = run("why", "r16", "T2", "--json").json
    assert why["score"] == sum(term["weight"] for term in why["matching"]) > why["cutoff"]
    assert why["others"] == [{"id": "T1", "name": "Lung", "core": True}]
    assert run("why", "r16", "T2").out.count("passes the cutoff") == 1
    assert [(row["id"], row["best"]) for row in run("senses", "cell", "--doc", "r3", "--json").json] == [
        ("T1", True),
        ("T3", False),
    ]
    query = run("query", "T2")
    assert "[mh]" in query.out and "precision 1.00, recall 1.00" in query.err


def test_browsing_imports_nothing_heavy(made):
    script = """
import sys
from contextlib import suppress
from thematic_tui.cli import main
for command in "levels", "themes", "themes --match eye", "show C1", "documents --theme T1", "builds":
    with suppress(SystemExit):
        main([*command.split(), "-p", sys.argv[1]])
sys.exit(" ".join({"scipy", "numba", "sklearn", "textual"} & sys.modules.keys()) or None)
"""
    done = subprocess.run([sys.executable, "-c", script, made.folder.path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Report 19" in done.stdout
