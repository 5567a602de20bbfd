"""import, sources and duplicates on the command line."""

from tests.sources.test_duplicates import PAPER, paper
from tests.sources.writers import ris


def test_import_accounts_for_every_record(run, saved):
    result = run(
        "import", saved("id,title,abstract\n1,One,Text\n1,One,Text\n2,,\n3,Three,\n", "a.csv"), "--json"
    )
    counts = {name: result.json[name] for name in ("read", "with_abstract", "added", "duplicates")}
    assert (result.code, counts) == (3, {"read": 4, "with_abstract": 2, "added": 2, "duplicates": 1})
    assert result.json["rejected"][0]["place"] == "line 4"
    assert "a.csv, line 4: it has no title" in result.err


def test_standard_input_and_named_columns(run):
    result = run("import", "-", "--title", "heading", stdin="heading,stuff\nOne,x\n")
    assert (result.code, run("documents", "--json").json[0]["title"]) == (0, "One")


def test_a_file_without_abstracts_says_how_to_get_them(run, saved):
    result = run("import", saved("PMID,Title\n1,One\n", "list.csv"))
    assert result.code == 0 and "Without an abstract: 1" in result.out
    assert "thematic fetch --ids" in result.err


def test_bad_input_is_one_line_and_leaves_no_project(run, saved, tmp_path):
    for path in (tmp_path / "missing.ris", saved("")):
        result = run("import", path)
        assert (result.code, result.err.count("\n")) == (1, 1) and path.name in result.err
    assert not list(tmp_path.glob("*.themes"))


def test_sources_are_listed_removed_and_restored(run, saved):
    run("import", saved("title\nOne\nTwo\n", "a.csv"), saved("title\nThree\n", "b.csv"))
    assert [(row["id"], row["name"], row["added"]) for row in run("sources", "--json").json] == [
        ("1", "a.csv", 2),
        ("2", "b.csv", 1),
    ]
    assert "a.csv" not in run("sources", "--remove", 1).out
    assert len(run("documents", "--json").json) == 1
    assert "a.csv" in run("sources", "--restore", 1).out
    assert "no source 9" in run("sources", "--remove", 9).err


def test_near_matches_are_listed_joined_and_split(run, saved):
    assert "duplicates --review" in run("import", saved(ris([PAPER, paper(year=2002)]))).err
    [match] = run("duplicates", "--json").json
    assert match["reason"] == "same title and first author"
    run("duplicates", "--join", *match["ids"])
    assert len(run("documents", "--json").json) == 1
    assert len(run("duplicates", "--joined", "--json").json) == 2
    assert run("duplicates", "--split", match["ids"][0], "--json").json == {"ids": match["ids"]}
    assert run("duplicates", "--json").json == []


def test_all_pairs_with_one_reason_are_joined_at_once(run, saved):
    rows = "".join(f"{{0}}{number},Title {number},Text {number}\n" for number in range(3))
    run("import", *(saved("id,title,abstract\n" + rows.format(name), f"{name}.csv") for name in "ab"))
    assert run("duplicates", "--join-all", "same title and abstract", "--json").json == {
        "ids": ["b0", "b1", "b2"]
    }
    assert len(run("documents", "--json").json) == 3
