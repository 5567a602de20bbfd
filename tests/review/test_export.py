import csv
import io
import re
from dataclasses import replace

import pytest
import rispy
from Bio import Medline

from engine.export.request import Request
from engine.export.tables import themes
from engine.index.current import terms_of
from engine.project import Project
from engine.records import Record
from engine.sources import read_records
from tests.review.conftest import Person, first_themes

AWKWARD = Record(
    title='=HYPERLINK("x") <script>alert(1)</script> β-blockers',
    abstract="First line\nER  - \nTY  - JOUR\u2028PMID- 5 " + "and so on " * 30 + "end",
    year=1999,
    authors=("Author, A", "Author, B"),
    journal="@Tides",
    mesh=("Humans", "Pentamidine/*adverse effects"),
    keywords=("spring tides",),
    publication_types=("Review", "Letter"),
    pmid="77",
    doi="10.1000/xyz",
    extra={"volume": "3", "issue": "2", "pages": "10-19"},
)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


@pytest.fixture
def awkward(small):
    small.add([AWKWARD, Record(id="plain", title="No identifiers")])
    Person(small).remark([40], decision="exclude", reason="Old; small", note="-2 points", tags=["ask"])
    Person(small).remark([41], note="PMID 100 is its follow-up")
    return small


@pytest.mark.parametrize("name", ["out.ris", "out.nbib", "out.csv", "out.jsonl"])
def test_records_come_back_whole_and_our_keywords_are_not_subjects(awkward, tmp_path, name):
    assert awkward.export(tmp_path / name) == 42
    *_, back, plain = read_records(tmp_path / name)
    flattened = replace(back, abstract=back.abstract.split(), keywords=back.subject_keywords, id="", extra={})
    assert flattened == replace(AWKWARD, abstract=AWKWARD.abstract.split(), extra={})
    assert AWKWARD.extra.items() <= back.extra.items()
    assert (plain.id, plain.pmid) == ("plain", "")


def test_other_readers_take_our_ris_and_medline(awkward, run):
    entries = rispy.loads(run("export").out)
    assert len(entries) == 42
    assert (entries[40]["title"], entries[40]["notes"]) == (
        AWKWARD.title,
        ["-2 points", "ASReview_irrelevant"],
    )
    assert entries[40]["abstract"].split() == AWKWARD.abstract.split()
    assert {"thematic:decision=exclude", "thematic:tag=ask"} < set(entries[40]["keywords"])
    medline = list(Medline.parse(io.StringIO(run("export", "--format", "medline").out)))
    assert len(medline) == 42
    assert (medline[40]["AB"].split(), medline[40]["MH"]) == (AWKWARD.abstract.split(), list(AWKWARD.mesh))


def test_theme_names_travel_but_are_never_indexed(project, run, tmp_path):
    row = project.snapshot.catalog.summaries()[0]
    project.edit(row.id, name="Zebra; quagga, okapi, tapir")
    for name in "theme.ris", "theme.nbib", "theme.csv":
        run("export", name, "--theme", row.id)
        assert (tmp_path / name).read_text(encoding="utf-8").count("quagga") == row.size
        again = Project.open(tmp_path / "again" / name, create=True)
        again.add(tmp_path / name)
        assert len(again.snapshot.corpus) == row.size
        assert not re.search("quagga|okapi|thematic", " ".join(terms_of(again.snapshot.corpus, 0)))


def test_no_cell_is_a_formula(awkward, run):
    for command in ("export", "--format", "csv"), ("review", "export"):
        cells = [cell for row in rows_of(run(*command).out) for cell in row.values()]
        assert f"'{AWKWARD.title}" in cells
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_records_are_chosen_by_decision_and_tag(awkward, run):
    run("review", "set", 105, 103, "plain", "include")
    result = run("export", "--format", "pmids", "--decision", "include")
    assert result.out == "103\n105\n" and "1 of the 3" in result.err
    assert run("export", "-f", "pmids", "--decision", "include", "--years", "2003", "--top", 1).out == "103\n"
    assert run("export", "-f", "pmids", "--tag", "Ask").out == "77\n"


def test_a_file_is_never_replaced_unasked(small, run, tmp_path):
    (tmp_path / "kept.ris").write_text("mine")
    assert "--force" in run("export", "kept.ris").err
    assert "no themes" in run("export", "kept.ris", "--format", "themes", "--force").err
    assert (tmp_path / "kept.ris").read_text() == "mine"
    assert run("export", "-o", "kept.ris", "--force").code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept.ris", "small.themes"]
    assert "--format" in run("export", "what.docx").err


def test_the_themes_table_counts_the_later_stage_and_each_by_name(project):
    me, theme = Person(project), first_themes(project)[0]
    me.decide(theme.members[:3], "include")
    me.decide(theme.members[:1], "exclude", "Too small", "full-text")
    headers, rows = themes(Request(project.snapshot))
    row = next(dict(zip(headers, row, strict=True)) for row in rows if row[0] == theme.id)
    stages = "", "abstract_", "full_text_"
    assert [(row[f"{stage}decided"], row[f"{stage}included"]) for stage in stages] == [(3, 2), (3, 3), (1, 0)]
