"""What is particular to each format."""

import gzip
import io
import json
import tarfile

import pytest

from engine.errors import InputError
from engine.sources import read_records
from engine.sources.reading import Reading
from tests.sources.pubmed_server import article, article_set
from tests.sources.writers import xlsx, zipped


def ris(*lines):
    return "\n".join(["TY  - JOUR", "TI  - A title", *lines, "ER  -\n"])


def titles(records):
    return [record.title for record in records]


@pytest.mark.parametrize(
    ("keywords", "mesh", "others"),
    [
        (["Asthma/*therapy", "wheeze"], ("Asthma/*therapy",), ("wheeze",)),
        (["*Ozone/ae [Adverse Effects]", "Child/"], ("*Ozone/adverse effects", "Child"), ()),
        (["Asthma [*prevention & control, psychology]"], ("Asthma/*prevention & control/psychology",), ()),
        (["Humans", "*Body Image", "Own words"], ("Humans", "*Body Image"), ("Own words",)),
        (["Animals", "Great Britain", "Rats"], ("Animals", "Great Britain", "Rats"), ()),
        (["*Body Image", "*Colon Disorders"], (), ("Body Image", "Colon Disorders")),
        (["*asthma/dt [Drug Therapy]", "HIV/AIDS"], (), ("asthma/dt [Drug Therapy]", "HIV/AIDS")),
    ],
)
def test_mesh_is_told_from_keywords_in_each_spelling(read, keywords, mesh, others):
    [record], _ = read(ris("KW  - " + "\n".join(keywords)))
    assert (record.mesh, record.keywords) == (mesh, others)


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["AN  - 123", "DP  - NLM"], "123"),
        (["AN  - 123", "DB  - Embase"], ""),
        (["ID  - 7", "DB  - PubMed"], ""),
        (["C2  - 123", "DB  - Scopus"], "123"),
        (["N1  - PMID: 123"], "123"),
        (["N1  - Comment on: A study. PMID: 123"], ""),
    ],
)
def test_a_number_is_a_pmid_only_where_the_record_says_so(read, lines, pmid):
    assert read(ris(*lines))[0][0].pmid == pmid


def test_ris_survives_what_vendors_and_editors_do(read):
    first = (
        "Record #1 of 3\n\nTY  -  JOUR\nTI - One\nN2  -\nAB\xa0\xa0– First.\nHIV - not a tag\nAB  - Second.\n"
    )
    records, findings = read(first + "\n" + ris() + "NL  - stray\nLink to: x\n\n3.\nTI  - Three\nER  -\n")
    assert titles(records) == ["One", "A title", "Three"]
    assert records[0].abstract == "First. HIV - not a tag\nSecond."
    assert not findings.rejected and not findings.truncated


def test_a_last_record_without_its_end_is_kept_and_reported(read):
    records, findings = read(ris() + "TY  - JOUR\nTI  - Two\n")
    assert titles(records) == ["A title", "Two"]
    assert findings.truncated[0].place == "line 4"


def test_medline_records_part_without_an_empty_line_or_without_a_pmid(read):
    records, _ = read("PMID- 1\nTI  - One\n\ufeffPMID- 2\nTI  - Two\n\nTI  - Three\n\nOID - x4\nTI  - Four\n")
    assert [(r.pmid, r.id, r.title) for r in records] == [
        *(("1", "", "One"), ("2", "", "Two"), ("", "", "Three"), ("", "x4", "Four"))
    ]


def test_xml_has_markup_sections_books_and_deletions(read):
    marked = article(1, "<i>TERT</i> <b>gene</b> CO<sub>2</sub>").replace(
        "<AbstractText", '<AbstractText Label="AIM"'
    )
    cited = "<ReferenceList><ArticleId IdType='doi'>10.1000/other</ArticleId></ReferenceList>"
    book = "<PubmedBookArticle><PMID>3</PMID><Book><BookTitle>A book</BookTitle></Book></PubmedBookArticle>"
    deleted = "<DeleteCitation><PMID>8</PMID><PMID>9</PMID></DeleteCitation>"
    records, findings = read(article_set(marked, article(2, "Two", cited), book, deleted))
    assert titles(records) == ["TERT gene CO2", "Two", "A book"]
    assert (records[0].abstract, records[1].doi) == ("AIM: Findings of study 1.", "")
    assert findings.deleted == ["8", "9"]


@pytest.mark.parametrize("bad", [article(2, "A <i>b"), article(2, "A & b"), article(2, "B")[:-20] + "\n"])
def test_one_bad_xml_record_is_rejected_with_its_line(read, bad):
    records, findings = read(article_set(article(1, "One"), bad, article(3, "Three")))
    assert titles(records) == ["One", "Three"]
    assert [rejection.place for rejection in findings.rejected] == ["line 5"]


def test_refworks(read):
    records, _ = read("RT Journal Article\nT1 One\nYR 2001\n\nRT Book\nT1 Two\n")
    assert [(record.title, record.year) for record in records] == [("One", 2001), ("Two", None)]


def test_endnote_xml(read):
    record = "<record><ref-type>17</ref-type><titles><title><style>One</style></title></titles>"
    [found], _ = read(f"<xml><records>{record}<dates><year>2001</year></dates></record></records></xml>")
    assert (found.title, found.year) == ("One", 2001)


@pytest.mark.parametrize(
    "text",
    [
        'Title,Abstract,Year\nOne,"a, b; c",2001\n',
        'My search;;\n\n;;\n ARTICLE TITLE ;abstract;Publication Year\n;;\nOne;"a, b; c";2001.0\nTotal;;1\n',
        "TI\tAB\tPY\nOne\ta, b; c\t4 Mar 2001\t\n",
        "sep=|\ntitle|abstract|date\nOne|a, b; c|03/04/01\ntitle|abstract|date\n",
        'title, abstract, date\nOne, "a, b; c", 36954',
    ],
)
def test_tables_as_people_save_them(read, text):
    records, findings = read(text)
    assert [(r.title, r.abstract, r.year) for r in records] == [("One", "a, b; c", 2001)]
    assert not findings.rejected and not findings.truncated


def test_a_stray_quote_or_comma_costs_one_row(read):
    records, findings = read('title,abstract\nOne,a\n"Two,b\nThree,c\nFour,"d, e"\nFive,f, g\n,\nSix,h\n')
    assert titles(records) == ["One", '"Two', "Three", "Four", "Six"]
    assert [rejection.place for rejection in findings.rejected] == ["line 6"]


def test_options_name_columns_and_the_others_are_kept(read):
    text = "ref,heading,title,stuff,label\n7,'=One,Dr,[No abstract available],1\n"
    [record], _ = read(text, id="REF", title="heading", abstract="stuff")
    assert (record.id, record.title, record.abstract) == ("7", "=One", "")
    assert record.extra == {"title": "Dr", "label": "1"}


def test_a_rounded_pmid_is_not_taken_for_one(read):
    records, findings = read("title,abstract,pmid\nA,a,1.2345678E+07\nB,b,1.23E+07\n")
    assert [record.pmid for record in records] == ["12345678", ""]
    assert "'1.23E+07' at line 3" in findings.notes[0]


def test_lists_in_one_cell(read):
    [record], _ = read(
        'title,authors,keywords\nA,"Author A.B., Other C.","Humans, Pneumonia, Viral, own words"\n'
    )
    assert record.authors == ("Author A.B.", "Other C.")
    assert (record.mesh, record.keywords) == (("Humans", "Pneumonia, Viral"), ("own words",))


def test_a_sheet_with_a_caption_and_numbers(read):
    [record], _ = read(xlsx({"B2": "My search", "B4": "Title", "C4": "PMID", "B5": "One", "C5": 123.0}))
    assert (record.title, record.pmid) == ("One", "123")


def test_bibtex_latex_macros_and_a_broken_entry(read):
    good = r"""@string{j = "Journal"}
@Article{a, title = {{\"U}ber $\beta$-{C}ells \& \emph{more}: 5% of $5}, journal = j # " A", year = 2001,
  author = "M{\"u}ller, A and others"}
"""
    records, findings = read(good + "@article{b, title = {Open,\n}\n@misc{c, title={Three}}")
    assert titles(records) == ["Über β-Cells & more: 5% of $5", "Three"]
    assert (records[0].journal, records[0].authors) == ("Journal A", ("Müller, A",))
    assert [rejection.place for rejection in findings.rejected] == ["line 4"]


@pytest.mark.parametrize(
    "value",
    [
        {
            "message": {
                "total": 2,
                "items": [{"title": ["One"], "issued": {"date-parts": [[2001]]}}, {"title": "Two"}],
            }
        },
        {"title": {"0": "One", "1": "Two"}, "year": {"0": 2001.0, "1": None}},
        {"title": ["One", "Two"], "year": [2001, None]},
        {"a": {"title": "One", "year": 2001}, "b": {"title": "Two"}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_that_wraps_its_records(read, value, indent):
    records, _ = read(json.dumps(value, indent=indent))
    assert [(record.title, record.year) for record in records] == [("One", 2001), ("Two", None)]


@pytest.mark.parametrize("form", ["{}\n{}\n{}\n", "[{},\n{},\n{}]"])
def test_one_bad_json_record_is_rejected(read, form):
    records, findings = read(form.format('{"title": "One\\ud800"}', '{"title": Two}', '{"title": "Three"}'))
    assert titles(records) == ["One\ufffd", "Three"]
    assert [rejection.place for rejection in findings.rejected] == ["line 2"]


MEMBERS = {
    "a.txt": b"# Summary\nBody, here.\n",
    "b.ris.gz": gzip.compress(ris().encode()),
    "c.png": b"\x89PNG\r\n\x1a\n\0\0",
    ".x": b"x",
}


@pytest.mark.parametrize("kind", ["folder", "zip", "tar"])
def test_folders_and_archives_hold_texts_and_exports(saved, kind):
    for name, content in MEMBERS.items():
        path = saved(content, f"all/{name}").parent
    if kind == "zip":
        path = saved(zipped(MEMBERS))
    elif kind == "tar":
        with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
            archive.add(path, "")
        path = saved(file.getvalue())
    reading = Reading(path)
    assert [(row.record.id, row.record.title) for row in reading] == [("a", "Summary"), ("", "A title")]
    assert [rejection.file for rejection in reading.findings.rejected] == [f"{path}/c.png"]


def test_links_that_lead_to_no_file_are_passed_over(saved):
    folder = saved(b"A title\nSome text.", "all/a.txt").parent
    for name, target in {"b.txt": "a.txt", "loop": "loop", "dangling": "gone", "up": ".."}.items():
        (folder / name).symlink_to(target)
    assert [row.record.id for row in Reading(folder)] == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("title,abstract\n", "no records"),
        ("Dear reader, this is a letter that says nothing.\n\nAbstract\nYours.", "no format"),
        ("<!DOCTYPE html><html></html>", "web page"),
        ("<a><b/></a>", "no element"),
        (b"%PDF-1.4\n\0\1\2" + bytes(range(256)), "not text"),
        ("ref,stuff\n1,title\n2,x\n", "no column is recognised"),
        ('{"ref": 1}', "no column is recognised"),
        ('```json\n[{"title": "A"}]\n```', "code fence"),
        ("123\n456\n", "list of numbers"),
        (zipped({"a": "b"})[:40], "truncated"),
        (gzip.compress(b"abc")[:11], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",  # an archive's bytes hold the time
)
def test_a_foreign_file_gets_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause) as caught:
        list(read_records(saved(content)))
    assert "export.txt" in str(caught.value)
