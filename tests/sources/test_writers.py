"""What goes out as RIS, MEDLINE, BibTeX or a workbook, as we and other readers see it."""

import io
import json
from dataclasses import replace

import bibtexparser
import pytest
import rispy
from Bio import Medline
from python_calamine import CalamineWorkbook

from engine.export.bibtex import Bibliography
from engine.export.medline import medline_text
from engine.export.ris import ris_text
from engine.records import Record
from engine.sources import read_records
from engine.sources.details import details

CHAPTER = Record(
    "c1",
    "Frogs & DNA: 5% of {them}_all @misc(x) \\input",
    "They sang.",
    2019,
    ("Reed, Al", "Frog and Toad Study Group"),
    "A handbook of marshes",
    keywords=("rain",),
    extra={
        **{
            "reference_type": "CHAP",
            "editors": "Pond, Bea; Fen, Cy",
            "series": "Wet places",
            "pages": "11-19",
        },
        **{"publisher": "Marsh Press", "publisher_place": "Fenby", "date": "2019-03-05", "edition": "2"},
        **{
            "isbn": "978-0-00-000000-2",
            "notes": "One note\nAnother",
            "group_authors": "Frog and Toad Study Group",
        },
    },
)
WRITERS = {"ris": ris_text, "medline": medline_text, "bibtex": lambda *pair: Bibliography().text(*pair)}
ORIGINALS = {
    "ris": "TY  - CPAPER\nT1  - One\nA1  - Reed, Al\nN2  - They sang.\n"
    "KW  - *Ozone/ae [Adverse Effects]\nrain\n"
    "C1  - Mine\nL1  - file:///a.pdf\nDO  - https://doi.org/10.1/F\nER  - \n\n",
    "medline": "PMID- 1\nOWN - NLM\nTI  - One\nAB  - They sang.\nFAU - Reed, Al\nAU  - Reed A\n"
    "AD  - A marsh.\n"
    "FAU - Pond, Bea\nAU  - Pond B\nAD  - A marsh.\nGR  - A grant\n\n",
    "bibtex": "@mastersthesis{Réed19,\n  title = {$\\alpha$ {Frogs}},\n  note = {In press},\n"
    "  file = {a.pdf},\n"
    "  abstract = {They sang.}\n}\n\n",
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_chapter_comes_back_with_every_detail(read, name):
    [back], _ = read(WRITERS[name](CHAPTER, {}))
    assert replace(back, extra={}, publication_types=()) == replace(CHAPTER, extra={})
    assert details(back) == CHAPTER.extra


@pytest.mark.parametrize("name", WRITERS)
def test_a_record_goes_out_as_it_came_but_for_what_has_changed(read, name):
    [record], _ = read(ORIGINALS[name])
    assert WRITERS[name](record, {}) == ORIGINALS[name]
    joined = replace(record, title="Better", abstract="Longer text.", year=2020, pmid="1")
    [back], _ = read(text := WRITERS[name](joined, {"decision": "include", "note": "Mine too"}))
    assert replace(back, extra={}, keywords=back.subject_keywords) == replace(joined, extra={}, id=back.id)
    assert back.extra["notes"].startswith("Mine too") and "thematic:decision=include" in back.keywords
    assert "a.pdf" in text or "A grant" in text
    assert "thematic:" not in WRITERS[name](back, {})


def test_fields_stand_where_reference_managers_look():
    book = Record(
        "b",
        "Frogs",
        journal="Frogs",
        pmid="7",
        authors=("Marsh Group",),
        extra=CHAPTER.extra | {"reference_type": "BOOK"},
    )
    assert {"TY  - BOOK", "A3  - Pond, Bea", "AU  - Marsh Group,", "M2  - PMID: 7"} < set(
        ris_text(book, {}).split("\n")
    )
    [entry] = rispy.loads(ris_text(CHAPTER, {}))
    assert (entry["secondary_authors"], entry["notes"]) == (["Pond, Bea", "Fen, Cy"], ["One note", "Another"])
    [entry] = Medline.parse(io.StringIO(medline_text(book, {})))
    assert (entry["BTI"], entry["CN"], entry["PT"], "TI" in entry) == (
        ["Frogs"],
        ["Marsh Group"],
        ["Book"],
        False,
    )


def test_bibtex_has_distinct_keys_and_no_live_latex():
    paper, bibliography = (
        Record("7", "One", year=2019, authors=("de Réed AB",), journal="J", pmid="7"),
        Bibliography(),
    )
    library = bibtexparser.parse_string(
        "".join(bibliography.text(each, {}) for each in (paper, paper, CHAPTER))
    )
    assert not library.failed_blocks
    assert [(entry.entry_type, entry.key) for entry in library.entries] == [
        *(("article", "Reed2019"), ("article", "Reed2019-2"), ("incollection", "c1"))
    ]
    assert library.entries[0]["author"] == "de Réed, A B"
    assert library.entries[2]["author"] == "Reed, Al and {Frog and Toad Study Group}"
    assert "\\input" not in library.entries[2]["title"]


def test_initials_are_parted_from_the_surname():
    paper = Record("a", "One", authors=("de Reed AB", "Pond J.-P.", "WHO"))
    assert rispy.loads(ris_text(paper, {}))[0]["authors"] == ["de Reed, A B", "Pond, J.-P.", "WHO"]


def test_a_tables_details_reach_a_bibliography(read):
    [record], _ = read(
        "Title,Source title,Art. No.,Document Type,Publisher\nOne,Marsh 2019,e12,Conference paper,Fen\n"
    )
    assert {"TY  - CONF", "C7  - e12", "PB  - Fen"} < set(ris_text(record, {}).split("\n"))


def test_a_workbook_holds_text_as_text_and_all_of_it(empty, tmp_path):
    long = "word " * 8000 + "end"
    empty.add(Record("007", "=1+1", long, 2019, extra={"country": "Peru"}))
    empty.export(tmp_path / "out.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    cells = dict(zip(*sheet.to_python(), strict=True))
    assert (cells["id"], cells["title"], cells["year"], cells["country"]) == ("007", "=1+1", 2019, "Peru")
    assert cells["abstract"] + cells["abstract, part 2"] == long


def test_tags_that_are_no_field_reach_a_table(empty, saved, tmp_path):
    empty.add(saved(ORIGINALS["ris"]))
    empty.export(tmp_path / "out.jsonl")
    cells = json.loads((tmp_path / "out.jsonl").read_text())
    assert (cells["ris tag C1"], cells["reference_type"], "@ris" in cells) == ("Mine", "CPAPER", False)


@pytest.mark.parametrize(("folder", "format"), [("ris", "ris"), ("medline", "medline")])
def test_real_exports_lose_no_line_and_come_back_the_same(shared, read, folder, format):
    for path in (shared / "formats" / folder).iterdir():
        records = list(read_records(path))
        again, _ = read(text := "".join(WRITERS[format](record, {}) for record in records))
        assert [replace(r, extra=r.columns) for r in again] == [replace(r, extra=r.columns) for r in records]
        tagged = [
            line for line in path.read_text("utf-8-sig").split("\n") if line[4:6] == "- " and line[6:].strip()
        ]
        whole = " ".join(text.split())
        assert not [line for line in tagged if " ".join(line.split()) not in whole]
