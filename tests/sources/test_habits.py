"""What vendors do to single fields, with invented records."""

import json

import pytest

from engine.corpus.matching.citation import Citation
from engine.corpus.matching.pairs import judge
from engine.errors import InputError
from engine.records import Record
from engine.sources.citation_lines import parts_of
from engine.sources.details import details
from engine.sources.fields import doi_in, split_authors, split_run_together
from engine.sources.findings import Findings
from engine.sources.text import text_blocks
from tests.sources.test_vendors import LAYOUTS, TEXT
from tests.sources.writers import TEXT_WRITERS, xlsx

RULE = "_" * 60


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Van Reed, Al", ["Van Reed, Al"]),
        ("Van de Pond, Bea H.", ["Van de Pond, Bea H."]),
        ("Al Reed, Bea Pond", ["Al Reed", "Bea Pond"]),
        ("Reed A., Pond B.", ["Reed A.", "Pond B."]),
        ("Reed A.Pond B. C.O'Toad D.", ["Reed A.", "Pond B. C.", "O'Toad D."]),
        ("Reed, A.Pond, B.", ["Reed, A.", "Pond, B."]),
        ("A. B.Reed Jr.", ["A. B.Reed Jr."]),
    ],
)
def test_names_in_one_cell(cell, names):
    assert split_authors(cell) == names


def test_springers_names_run_together(read):
    assert split_run_together("Al McReedB. C. PondÉva Toad") == ["Al McReed", "B. C. Pond", "Éva Toad"]
    (record,), _ = read("Item Title,Item DOI,Authors,Content Type\nFrogs,10.1/f,Al ReedBea Pond,Chapter\n")
    assert record.authors == ("Al Reed", "Bea Pond") and details(record)["reference_type"] == "CHAP"


@pytest.mark.parametrize(
    "written", ["10.1/a%3C1%3E_b", "10.1/A&lt;1&gt;_b", r"10.1/a<1>\_b", "https://x.org/10.1/a<1>_b/abstract"]
)
def test_a_doi_is_the_same_however_it_was_copied(written):
    assert doi_in(written) == "10.1/a<1>_b"


def test_cells_that_stand_for_less_than_they_hold(read):
    (record,), _ = read(
        "Title,Author,Journal,Date,Volume,Number,Start page,Abstract,URL,is_retracted\n"
        'Frogs,Al Reed 0002; ...,Marsh Notes,="1/24/2019",0,3,0,They sang. Copyright of Marsh Notes is the '
        "property of nobody. (Copyright applies to all Abstracts.),https://doi.org/10.1/f,True\n"
    )
    assert (record.abstract, record.authors, record.doi) == ("They sang.", ("Al Reed",), "10.1/f")
    assert record.publication_types == ("Retracted Publication",)
    found = details(record)
    assert (found["date"], found["issue"]) == ("2019-01-24", "3") and not {"volume", "pages"} & set(found)


def test_a_trials_markdown_becomes_text(read):
    (record,), _ = read("NCT Number,Study Title,Brief Summary\nNCT00000001,Frogs,\\<5\\*10\\^5 frogs\n")
    assert record.abstract == "<5*10^5 frogs"


def test_proquests_paragraphs_headlines_and_full_texts(read):
    first, second = read(
        f"{RULE}\n\nFrogs: a count\n\nAuthor: Reed, Al\n\n"
        "Publication info: Marsh Notes ; Lima  Vol. 3, Iss. 1,  (Jan 2019): 4-9.\n\n"
        "Abstract: We went.\nResults: They sang.\n\n"
        f"{RULE}\n\nToads\n\nAbstract: None available.\n\nFull text: They hid.\n\nTitle: Toads\n\n"
        "Publication title: Pond Times; Lima\n"
    )[0]
    assert (first.title, first.abstract) == ("Frogs: a count", "We went. Results: They sang.")
    assert (first.journal, first.year, first.extra["pages"]) == ("Marsh Notes", 2019, "4-9")
    assert (second.title, second.abstract, second.journal) == ("Toads", "They hid.", "Pond Times")


def test_embases_wrapped_lines_and_linked_pmid(read):
    (record,), _ = read(
        "RECORD 1\nTITLE\n  Frogs of \nthe marsh\nEMTREE MEDICAL INDEX TERMS\n  tree \nfrog; rain; \n"
        "MEDLINE PMID\n  12345 (http://example.org/12345)\n"
    )
    assert (record.title, record.keywords) == ("Frogs of the marsh", ("tree frog", "rain"))
    assert record.pmid == "12345"


def test_labelled_records_part_without_a_gap(read):
    records, _ = read("TI- Frogs\nAU- Reed, Al\nAB- They sang.\nTI- Toads\nAU- Pond, Bea\n")
    assert [(record.title, record.abstract) for record in records] == [("Frogs", "They sang."), ("Toads", "")]


def test_an_answers_suggestions_are_not_its_records(read):
    hits = [{"info": {"title": "Frogs", "authors": {"author": [{"@pid": "1", "text": "Al Reed"}]}}}]
    answer = {"status": {"text": "OK"}, "hints": {"c": [{"text": "a"}, {"text": "b"}]}, "hits": {"hit": hits}}
    (record,), _ = read(json.dumps({"result": answer}))
    assert (record.title, record.authors) == ("Frogs", ("Al Reed",))


def test_a_lone_xml_record_has_the_fields_beside_its_text(read):
    (record,), _ = read(
        "<records><rec><header><controlInfo><jinfo><jtl>Marsh Notes</jtl></jinfo><artinfo><tig><atl>Frogs"
        "</atl></tig><ab>They sang.</ab></artinfo></controlInfo></header></rec></records>"
    )
    assert (record.title, record.journal) == ("Frogs", "Marsh Notes")


def test_endnotes_own_fields_come_back_in_ris(empty, saved, tmp_path):
    empty.add(
        saved(
            '<xml><records><record><ref-type name="Book">6</ref-type><titles><title>Frogs</title></titles>'
            "<label>keep</label><custom1>wet\nER  - </custom1></record></records></xml>"
        )
    )
    empty.export(tmp_path / "out.ris")
    lines = (tmp_path / "out.ris").read_text().splitlines()
    assert {"TY  - BOOK", "LB  - keep", "C1  - wet ER  -"} <= set(lines)


def test_bibtex_has_a_suffix_before_the_given_names(empty, tmp_path, read):
    empty.add(Record("a", "Frogs", authors=("Reed, Al, Jr.",)))
    empty.export(tmp_path / "out.bib")
    written = (tmp_path / "out.bib").read_text()
    assert "{Reed, Jr., Al}" in written and read(written)[0][0].authors == ("Reed, Al, Jr.",)


@pytest.mark.parametrize(
    "line", ["Marsh Notes 3 (2019) 4-9", "(2019) Marsh Notes, 3, pp. 4-9", "Marsh Notes (2019) 3 (4-9)"]
)
def test_citations_in_one_line(line):
    assert parts_of(line) == {"journal": "Marsh Notes", "date": "2019", "volume": "3", "pages": "4-9"}


TITLE = "Type 2 calls and beta waves of tree frogs in the marshes of the lower river after heavy rain"


def paper(title=TITLE, authors=("Reed, Al",), journal="Marsh Notes", **place):
    extra = {"volume": "12", "issue": "4", "pages": "44"} | place
    return Citation(Record(title=title, year=2019, authors=authors, journal=journal, extra=extra))


@pytest.mark.parametrize(
    "odd",
    [
        {"volume": "Conference: 23rd Meeting of the Marsh Society"},
        {"volume": "4", "issue": "12"},
        {"issue": "(Reed A.) Ward 7, Marsh Hospital, Lima, Peru", "pages": ""},
        {"issue": "3-4", "pages": ""},
        {"issue": "03-Apr", "pages": ""},
        {"pages": "7p"},
        {"journal": "Embase", "pages": ""},
        {"authors": ("Marsh Study Group",)},
        {"authors": ("Рид, А.",)},
        {"title": TITLE[:75] + "…", "pages": ""},
        {"title": TITLE.replace("2", "II").replace("beta", "β"), "pages": ""},
        {"title": TITLE + " ORIGINAL (NON-ENGLISH) TITLE Les grenouilles", "pages": ""},
    ],
)
def test_one_odd_field_does_not_block_a_join(odd):
    assert judge(paper(), paper(**odd)).rule


@pytest.mark.parametrize(
    "other",
    [
        {"issue": "SUPPL. 4", "pages": ""},
        {"issue": "5-6", "pages": ""},
        {"title": TITLE.replace("2", "III"), "pages": ""},
        {"authors": ("Toad, Cy",), "pages": ""},
    ],
)
def test_a_real_difference_still_does(other):
    assert not judge(paper(), paper(**other)).rule


@pytest.mark.parametrize("name", ["proquest", "embase labels", "scopus text", "ebsco text", "cnki"])
@pytest.mark.parametrize(("old", "new"), [("\n", " \n"), ("\n\n", "\n")])
def test_labelled_text_with_spaces_at_its_line_ends_or_without_gaps(read, name, old, new):
    records, _ = read(LAYOUTS[name].replace(old, new))
    assert [(record.title, record.abstract) for record in records] == [("Frogs 1", TEXT), ("Frogs 2", TEXT)]


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(
    "form", ["\x1b[1;32m{}\x1b[0m\x1b[K", "\x1b]8;;file:x\x1b\\{}\x1b]8;;\x07\x1b(B\x1b[m", "{}\0"]
)
def test_a_terminals_codes_and_padding_change_nothing(read, name, form):
    text = LAYOUTS[name]
    marked = "\n".join(form.format(line) if "Frogs" in line else line for line in text.split("\n"))
    assert marked != text
    assert read(marked)[0] == read(text)[0]


@pytest.mark.parametrize("writer", TEXT_WRITERS)
def test_colour_on_every_line(read, writer):
    text = writer([Record(title=f"Frogs {n}", abstract=TEXT, year=2019, pmid=str(n)) for n in (1, 2)])
    expected, _ = read(text)
    assert read("".join(f"\x1b[32m{line}\x1b[0m\r\n" for line in text.splitlines()))[0] == expected


def test_a_code_may_be_cut_by_the_end_of_a_block():
    start, rest = "Grenouilles d’été\n".encode() * 40, b"a\r\x1b[0m\n\x1b[1;32mb\x1b(B\x1b[m\r\n"
    for cut in range(len(rest)):
        text = "".join(text_blocks([start + rest[:cut], rest[cut:]], Findings("file")))
        assert text == start.decode() + "a\nb\n"


def test_colour_within_a_value_that_is_not_read_as_plain_text(read):
    coloured = "\x1b[32mFrogs\x1b[0m"
    assert read(json.dumps([{"title": coloured, "keywords": [coloured]}]))[0] == [
        Record(title="Frogs", keywords=("Frogs",))
    ]
    assert read(xlsx({"A1": "title", "A2": coloured.replace("\x1b", "_x001B_")}))[0] == [
        Record(title="Frogs")
    ]


def test_a_volume_that_a_data_frame_wrote_as_a_float(read):
    (record,), _ = read("title,journal,volume,issue\nFrogs,Marsh Notes,12.0,3.0\n")
    assert (record.extra["volume"], record.extra["issue"]) == ("12", "3")


def test_a_remark_beside_a_field_on_its_own_row(read):
    (record,), _ = read(
        'TITLE,Frogs,check\nAUTHOR NAMES,Reed A.,Pond B.\nABSTRACT,"They sang."\nMEDLINE PMID,7,check\n'
    )
    assert (record.title, record.pmid, record.authors) == ("Frogs", "7", ("Reed A.", "Pond B."))
    assert record.extra["beside TITLE"] == "check"


def test_json_lines_in_a_code_fence_are_not_taken_for_a_table(read):
    with pytest.raises(InputError, match="code fence"):
        read("```json\n" + '{"id": 1, "title": "Frogs", "abstract": "They sang."}\n' * 3 + "```\n")


@pytest.mark.parametrize("above", ["sep=,\n", "Visitors' survey,,\n,,\n", "Exported,today\n\n"])
def test_a_table_without_a_known_column_is_listed_by_its_header_not_its_caption(read, above):
    with pytest.raises(InputError, match="has Who, When, Answer"):
        read(above + "Who,When,Answer\n1,May,Too cold\n2,June,Too loud\n")
