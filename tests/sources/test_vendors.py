"""Each vendor's layout, with invented records, and the kinds of fault that such layouts bring."""

import bz2
import csv
import io
import itertools
import json
from datetime import date

import numpy as np
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from engine.errors import InputError, NoTextColumnError
from engine.records import Record
from engine.sources.citation_lines import parts_of
from engine.sources.dates import date_in
from engine.sources.details import details
from engine.sources.fields import split_authors
from engine.sources.given import records_from
from engine.sources.markup import from_latex, without_markup
from engine.sources.report import Report
from tests.sources.pubmed_server import article, article_set
from tests.sources.writers import xlsx

TEXT = "Frogs sang more after rain."


def table(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def twice(form, between="\n"):
    return between.join(form.replace("№", str(number)) for number in (1, 2))


CITED = {"year": 2019, "authors": ("Reed, Al", "Pond, Bea"), "journal": "Marsh Notes"}
LAYOUTS = {
    "cochrane": twice(
        "Record #№ of 2\nID: CN-0№\nAU: Reed, Al\nAU: Pond, Bea\nTI: Frogs №\nSO: Marsh Notes\nYR: 2019\n"
        "KY: Humans[checkword]\nDOI: 10.1/f№\nAB: Frogs sang\nmore after rain.\n"
    ),
    "ovid labels": "Search Strategy:\n1 frogs (2)\n\n"
    + twice(
        "<№>\nAuthors\n  Reed, Al;  Pond, Bea\nTitle\n  Frogs №\nSource\n  Marsh Notes. 3(1):1-9, 2019 Mar.\n"
        f"Digital Object Identifier\n  https://dx.doi.org/10.1/f№\nAbstract\n  {TEXT}\n"
        "Link to the Ovid Full Text or citation:\nhttps://example.org/№\n"
    ),
    "embase labels": twice(
        "RECORD №\nTITLE\n  Frogs №\nAUTHOR NAMES\n  Reed, Al;  Pond, Bea\nSOURCE\n"
        "  Marsh Notes (2019) 3:1 (1-9)\n"
        f"ABSTRACT\n  {TEXT}\nDOI\n  10.1/f№\n"
    ),
    "embase rows": "SEARCH QUERY,frogs\n\n"
    + twice(
        table(
            *(["TITLE", "Frogs №"], ["AUTHOR NAMES", "Reed, Al", "Pond, Bea"], ["ABSTRACT", TEXT]),
            *(["SOURCE", "Marsh Notes (2019) 3:1 (1-9)"], ["DOI", "10.1/f№"]),
        ),
        "",
    ),
    "proquest": twice(
        f"{'_' * 60}\n\nFrogs №\n\nAuthor: Reed, Al; Pond, Bea\n\nAbstract: {TEXT}\n\nTitle: Frogs №\n\n"
        "Publication title: Marsh Notes\n\nPublication year: 2019\n\nDOI: 10.1/f№\n"
    )
    + f"\n{'_' * 60}\n\nContact us: see the terms\n",
    "ebsco text": twice(
        f"TI- Frogs №\nAU- Reed, Al\nAU- Pond, Bea\nSO- Marsh Notes\nYR- 2019\nPM- Mar, 2019\nAB- {TEXT}\n"
        "DO- 10.1/f№\n"
    ),
    "cnki": twice(
        "SrcDatabase-来源库: 期刊\nTitle-题名: Frogs №\nAuthor-作者: Reed, Al;Pond, Bea;\n"
        f"Source-文献来源: Marsh Notes\nSummary-摘要: {TEXT}\nPubTime-发表时间: 2019\nDOI-DOI: 10.1/f№\n"
    ),
    "scopus text": "Scopus\nEXPORT DATE: 1 May 2020\n\n"
    + twice(
        "Reed A., Pond B.\nAUTHOR FULL NAMES: Reed, Al (1000001); Pond, Bea (1000002)\n1000001; 1000002\n"
        "Frogs №\n(2019) Marsh Notes, 3 (1), pp. 1 - 9, Cited 2 times.\nDOI: 10.1/f№\n"
        f"https://example.org/№\n\nABSTRACT: {TEXT}\nSOURCE: Scopus\n"
    ),
    "ovid sheet": "ORN,VN,TI,SO,AU,AB,DO,IS\n"
    + twice(
        table(
            [
                "№",
                "Ovid",
                "Frogs №",
                "Marsh Notes. 3 (1) (pp 1-9), 2019.",
                "Reed, Al\n\nPond, Bea",
                TEXT,
                "10.1/f№",
                "1234-5678",
            ]
        ),
        "",
    ),
    "refworks table": "Authors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tAbstract\tDOI\n"
    + twice(f"Reed, Al;Pond, Bea\tFrogs №\tMarsh Notes\t2019\t{TEXT}\t10.1/f№"),
    "dotted columns": "display_name,abstract,authorships.author.display_name,"
    + "primary_location.source.display_name,"
    + "publication_date,ids.doi\n"
    + twice(f'Frogs №,{TEXT},"Reed, Al|Pond, Bea",Marsh Notes,2019-03-05,10.1/f№'),
    "json in cells": "title,abstract,authors,primary_location,year,doi\n"
    + twice(
        table(
            [
                "Frogs №",
                TEXT,
                "[{'name': 'Reed, Al'}, {'name': 'Pond, Bea'}]",
                '{"source": {"display_name": "Marsh Notes"}}',
                2019,
                "10.1/f№",
            ]
        ),
        "",
    ),
    "typed ids in wrapped records": json.dumps(
        [
            {
                "work": {
                    **{
                        "title": f"Frogs {n}",
                        "abstract": TEXT,
                        "year": 2019,
                        "journal": {"title": "Marsh Notes"},
                    },
                    "author": [{"family": "Reed", "given": "Al"}, {"family": "Pond", "given": "Bea"}],
                    "identifier": [
                        {"type": "issn", "id": "1234-5678"},
                        {"type": "doi", "value": f"10.1/f{n}"},
                    ],
                    "parts": [{"description": "An arm"}, {"description": "Another"}, {"title": "A third"}],
                }
            }
            for n in (1, 2)
        ]
    ),
    "jats": "<pmc-articleset>"
    + twice(
        "<article><front><journal-meta><journal-title>Marsh Notes</journal-title></journal-meta>"
        "<article-meta>"
        "<article-id pub-id-type='doi'>10.1/f№</article-id><title-group><article-title><italic>Frogs</italic>"
        "&nbsp;№<xref ref-type='fn'>*</xref></article-title></title-group><contrib-group>"
        "<contrib><name><surname>Reed</surname><given-names>Al</given-names></name></contrib>"
        "<contrib><name><surname>Pond</surname><given-names>Bea</given-names></name></contrib></contrib-group>"
        "<pub-date><year>2019</year></pub-date><abstract abstract-type='teaser'><p>No.</p></abstract>"
        "<abstract><title>Abstract</title><p>Frogs sang</p><p>more after rain.</p></abstract></article-meta>"
        "</front><back><ref><article-title>Toads</article-title></ref></back></article>"
    )
    + "</pmc-articleset>",
    "dublin core": '<OAI xmlns:dc="dc"><request>all</request><list>'
    + twice(
        "<record><metadata><dc:dc><dc:title>Frogs №</dc:title><dc:creator>Reed, Al</dc:creator>"
        f"<dc:creator>Pond, Bea</dc:creator><dc:description>{TEXT}</dc:description><dc:date>2019-03</dc:date>"
        "<dc:source>Marsh Notes</dc:source><dc:identifier type='doi'>10.1/f№</dc:identifier></dc:dc>"
        "</metadata></record>"
    )
    + "</list></OAI>",
    "zotero rdf": '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="x" '
    + 'xmlns:z="http://www.zotero.org/namespaces/export#">'
    + twice(
        '<Article><z:itemType>journalArticle</z:itemType><isPartOf rdf:resource="urn:№"/>'
        "<title>Frogs №</title>"
        "<authors><Person><surname>Reed</surname><givenName>Al</givenName></Person><Person><surname>Pond</surname>"
        f"<givenName>Bea</givenName></Person></authors><abstract>{TEXT}</abstract>"
        f"<date>March 2019</date></Article>"
        '<Journal rdf:about="urn:№"><title>Marsh Notes</title><identifier>DOI 10.1/f№</identifier></Journal>'
        "<z:Attachment><z:itemType>attachment</z:itemType><title>PDF</title></z:Attachment>"
    )
    + "</rdf:RDF>",
    "eric": twice(
        "OWN - ERIC\nTI  - Frogs №\nAU  - Reed, Al\nAU  - Pond, Bea\nJT  - Marsh Notes\n"
        f"AID - http://dx.doi.org/10.1/f№\nDP  - 2019\nAB  - {TEXT}\nISSN - ISSN-0000-0000\n"
    ),
    "bibtex with odd commas": twice(
        "@article{Reed,Jr.№\n,title = {Frogs №}\n,author = {Reed, Al and Pond, Bea}\n,journal = {Marsh Notes}"
        f"\n,year = 2019\n,abstract = {{{TEXT}}}\n,doi = {{10.1/f№}}\n}}"
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_two_papers(read, name):
    records, findings = read(LAYOUTS[name])
    assert [(record.title, record.abstract, record.doi) for record in records] == [
        (f"Frogs {number}", TEXT, f"10.1/f{number}") for number in (1, 2)
    ]
    assert {field: getattr(records[1], field) for field in CITED} == CITED
    assert not findings.rejected and not findings.truncated


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_cut_anywhere_gives_records_or_a_clear_error(read, name):
    for end in range(20, len(LAYOUTS[name]), 23):
        try:
            records, _ = read(LAYOUTS[name][:end])
        except InputError as error:
            assert "export.txt" in str(error)
        else:
            assert len(records) <= 2


@pytest.mark.parametrize("gap", ["\n", ""])
@pytest.mark.parametrize(
    ("tags", "end"),
    [
        (("TY  - JOUR", "TI  - T№", "AU  - A№", "AB  - B№."), "ER  - \n"),
        (("TY  - JOUR", "TI  - T№", "AU  - A№", "AB  - B№."), ""),
        (("%0 Book", "%T T№", "%A A№", "%X B№."), ""),
        (("PMID- №", "TI  - T№", "AU  - A№", "AB  - B№."), ""),
    ],
)
def test_records_part_whatever_the_order_of_their_tags(read, tags, end, gap):
    for order in itertools.permutations(tags):
        records, _ = read(twice("\n".join(order) + "\n" + end, gap))
        assert [(r.title, r.authors, r.abstract) for r in records] == [
            (f"T{n}", (f"A{n}",), f"B{n}.") for n in (1, 2)
        ], order


def test_records_may_differ_in_their_order_and_lack_their_type(read):
    records, _ = read("%0 Book\n%T One\n%X First.\n\n%X Second.\n%T Two\n\n%A Reed\n%T Three\n%0 Book\n")
    assert [(r.title, r.abstract, r.authors) for r in records] == [
        *(("One", "First.", ()), ("Two", "Second.", ()), ("Three", "", ("Reed",)))
    ]


def test_pubmeds_abstract_text(read):
    first = (
        "1. Marsh Notes. 2019 Mar 5;3(1):1-9. doi: 10.1/f1.\n\n[Frogs after\nrain].\n\n"
        "[Article in French]\n\n"
        "Reed A(1), van Pond BC(2); Marsh Group.\n\nAuthor information:\n(1)A marsh.\n(2)A pond.\n\n"
        "Comment in\n    Other. 2020;1:2.\n\nThey sang.\n\n2. They stopped.\n\nCopyright © 2019.\n\n"
        "DOI: 10.1/f1\nPMID: 11 [Indexed for MEDLINE]\n\nConflict of interest statement: None.\n\n\n"
    )
    (one, two), _ = read(first + "2. Marsh Notes. 2020;4:7.\n\nToads.\n\n[No authors listed]\n\nPMID: 12\n")
    assert (one.title, one.abstract) == ("[Frogs after rain].", "They sang. 2. They stopped.")
    assert (one.authors, one.extra["date"]) == (("Reed A", "van Pond BC", "Marsh Group"), "2019-03-05")
    assert (two.pmid, two.year, two.abstract, two.authors) == ("12", 2020, "", ())


def test_a_trial_is_one_record_under_its_register_number(read):
    arms = {"armGroups": [{"description": "Sang"}, {"description": "Silent"}]}
    parts = {"identificationModule": {"nctId": "NCT00000001", "briefTitle": "Frogs"}, "armsModule": arms}
    study = {"protocolSection": parts | {"statusModule": {"overallStatus": "COMPLETED"}}}
    register = (
        "<Trials><Trial><TrialID>NCT00000001</TrialID><Public_title>Frogs</Public_title></Trial></Trials>"
    )
    for text in (
        *map(json.dumps, (study, [study], {"studies": [study]})),
        register,
        "NCT Number,Study Title\nNCT00000001,Frogs",
    ):
        [record], _ = read(text)
        assert (record.id, record.title, record.extra["trial_ids"]) == ("NCT00000001", "Frogs", "NCT00000001")
    assert read(json.dumps(study))[0][0].extra["overallStatus"] == "COMPLETED"


@pytest.mark.parametrize(
    "around",
    [{"metadata": {"title": "My set"}}, {"description": "My set"}, {"title": "My feed", "version": 1}],
)
def test_what_describes_a_list_is_no_record(read, around):
    records, _ = read(json.dumps(around | {"data": [{"title": "One"}, {"title": "Two"}]}))
    assert [record.title for record in records] == ["One", "Two"]


@pytest.mark.parametrize("count", [2, 300])
def test_records_under_keys_of_their_own_within_an_answer(read, count):
    keyed = {str(n): {"title": f"T{n}"} for n in range(count)}
    records, _ = read(json.dumps({"header": {"type": "summary"}, "result": {"uids": list(keyed), **keyed}}))
    assert [(record.id, record.title) for record in records] == [(key, f"T{key}") for key in keyed]


def test_the_parts_of_a_listed_record_are_no_records(read):
    text = json.dumps([{"id": "7", "passages": [{"text": "One."}, {"text": "Two."}]}])
    with pytest.raises(NoTextColumnError, match=r"passages\.text"):
        read(text)
    assert [(r.id, r.abstract) for r in read(text, abstract="passages.text")[0]] == [("7", "One. Two.")]


def test_xml_whose_records_have_several_names_or_stand_in_a_feed(read):
    mixed = "<all><article><title>One</title></article><book><title>Two</title></book></all>"
    feed = (
        "<feed><title>Mine</title><entry><title>One</title></entry><entry><title>Two</title></entry></feed>"
    )
    for text in (mixed, feed):
        assert [record.title for record in read(text)[0]] == ["One", "Two"]


@pytest.mark.parametrize("key", ["", "a b", "a,b,c", 'M{\\"u}ller', "http://example.org/?a=1"])
@pytest.mark.parametrize("comma", [",\n", "\n, ", " ,\n\n"])
def test_bibtex_keys(read, key, comma):
    [record], _ = read(f"@misc{{{key}{comma}title = {{One}}{comma}year = 2019{comma}}}")
    assert (record.id, record.title, record.year) == (key, "One", 2019)


QUESTION = "What would you\nchange, if anything?"
SURVEYS = {
    "qualtrics": (["ResponseId", "Q1", "Q2"], ["Response ID", "Age?", QUESTION], ['{"ImportId":"a"}'] * 3),
    "qualtrics under a caption": (
        *(["My survey", "", ""], ["ResponseId", "Q1", "Q2"], ["Response ID", "Age?", QUESTION]),
        *(["", "", ""], ['{"ImportId":"a"}'] * 3),
    ),
    "qualtrics sheet": (["ResponseId", "Q1", "Q2"], ["Response ID", "Age?", QUESTION]),
    "surveymonkey": (["Respondent ID", "Q1", QUESTION], ["", "Response", "Open-Ended Response"]),
    "one row": (["Timestamp", "Q1", QUESTION],),
}


@pytest.mark.parametrize("name", SURVEYS)
def test_a_survey_is_read_by_its_question(read, name):
    rows = [*SURVEYS[name], ["R1", "30", "More seats"], ["R2", "40", "Less noise"]]
    cells = {
        f"{'ABC'[at]}{number}": cell for number, row in enumerate(rows, 1) for at, cell in enumerate(row)
    }
    for content in (table(*rows), xlsx(cells)):
        records, _ = read(content, abstract="what would you change if anything")
        assert [(r.abstract, r.extra["Q1"]) for r in records] == [("More seats", "30"), ("Less noise", "40")]


def test_a_survey_without_a_named_column_lists_its_questions(read):
    with pytest.raises(NoTextColumnError, match="Q2 What would you change"):
        read(table(*SURVEYS["qualtrics"], ["R1", "30", "More seats"]))


def test_a_persons_own_columns_keep_their_names(read):
    [record], _ = read("text,Date,source,type,country\nToo cold,2021-03-05,web,complaint,Peru\n")
    assert record.extra == {"Date": "2021-03-05", "source": "web", "type": "complaint", "country": "Peru"}
    assert (record.year, record.journal, details(record)["date"]) == (2021, "", "2021-03-05")


def test_a_title_is_found_under_a_name_that_is_not_listed_or_in_a_second_column(read):
    records, _ = read("Report Title,Job Title,Abstract (English)\nOne,Cook,Text\n")
    assert (records[0].title, records[0].abstract) == ("One", "Text")
    records, _ = read("Title,Official Title,Subject\nOne,First,a\n,Two,b\n")
    assert [record.title for record in records] == ["One", "Two"]


def test_an_import_tells_what_became_of_each_tag(read):
    _, findings = read("TY  - JOUR\nT1  - One\nN2  - Text.\nU1  - 123 [PMID]\nC1  - Mine\nC2  - \nER  - \n")
    report = Report()
    report.close(findings, 0, 0)
    assert report.mapping() == [
        "Fields: title (T1), abstract (N2), pmid (U1).",
        "Details: reference type (TY).",
        "Not used as a field: C1.",
    ]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (
            "<jats:title>Aim</jats:title><jats:p>We saw <jats:italic>Rana</jats:italic>.</jats:p>",
            "Aim We saw Rana.",
        ),
        ("<h4>Aim</h4>CO<sub>2</sub> rose (p &lt; 0.05).<br>It fell.", "Aim CO2 rose (p < 0.05). It fell."),
        ("&lt;p&gt;R&amp;amp;D in &#946; cells&lt;/p&gt;", "R&D in β cells"),
        (r"An $\varepsilon$-net for $5 or $6", "An ε-net for $5 or $6"),
        *(
            (same, same)
            for same in ("p < 0.05 and n > 3", "a<b and c>d", "if a <b> c", "x&y; <name> R&D &copy")
        ),
    ],
)
def test_markup_becomes_text(written, text):
    assert without_markup(written) == text == without_markup(text)


def test_latex_symbols_become_characters():
    assert (
        from_latex(r"$n \approx 10^3$, $\varepsilon\to\infty$ \textendash{} \unknown")
        == r"n ≈ 103, ε→∞ – \unknown"
    )


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Al Reed, Bea Pond and Cy Fen", ["Al Reed", "Bea Pond", "Cy Fen"]),
        ("Al Reed, Bea Pond, and Cy Fen", ["Al Reed", "Bea Pond", "Cy Fen"]),
        ("van Reed, Al and Pond, Bea", ["van Reed, Al", "Pond, Bea"]),
        ("Reed, A., Pond, B., & Fen, C.", ["Reed, A.", "Pond, B.", "Fen, C."]),
        ("Reed, A.; Pond, B. and Fen, C.", ["Reed, A.", "Pond, B.", "Fen, C."]),
        ("Reed, A.\n and Pond, B.", ["Reed, A.", "Pond, B."]),
        ("Reed A; Frog and Toad Study Group", ["Reed A", "Frog and Toad Study Group"]),
        ("Frog and Toad Society", ["Frog and Toad Society"]),
    ],
)
def test_lists_of_authors(cell, names):
    assert [name.strip() for name in split_authors(cell)] == names


@pytest.mark.parametrize(
    ("written", "day"),
    [
        *(
            (text, "2019-03-05")
            for text in ("2019 Mar 5", "2019/03/05/", "20190305", "5 March 2019", "5.3.2019")
        ),
        *((text, "2019-03-05") for text in ("March 5, 2019", "Tue, 5 Mar 2019 10:00:00 GMT", "43529")),
        *((text, "2019-03") for text in ("2019 Mar-Apr", "2019/03//", "03/2019", "March 2019")),
        *(("25/03/2019", "2019-03-25"), ("03/25/2019", "2019-03-25"), ("03/05/2019", ""), ("2019///", "")),
    ],
)
def test_whole_dates_and_no_guess_at_an_ambiguous_one(written, day):
    assert date_in(written) == day


def test_a_year_in_a_citation_is_not_its_pages():
    assert parts_of("J. Marsh Res. 12(3):1999-2004, 2018 Mar.") == {
        **{"journal": "J. Marsh Res", "volume": "12", "issue": "3", "pages": "1999-2004", "date": "2018 Mar"}
    }


def test_groups_books_and_untranslated_titles_in_medline_and_xml(read):
    (group, book), _ = read(
        "PMID- 1\nTI  - [Not Available].\nTT  - Grenouilles.\nCN  - Marsh Group\nFAU - Reed, Al\n"
        "AU  - Reed A\n"
        "SI  - ClinicalTrials.gov/NCT00000001\n\nPMID- 2\nBTI - Frogs\nFED - Pond, Bea\n"
    )
    assert (group.title, group.authors) == ("Grenouilles.", ("Marsh Group", "Reed, Al"))
    assert group.columns.items() >= {"group_authors": "Marsh Group", "trial_ids": "NCT00000001"}.items()
    assert book.columns == {"editors": "Pond, Bea", "reference_type": "BOOK"}
    people = "<AuthorList><Author><CollectiveName>Marsh Group</CollectiveName></Author></AuthorList>"
    [record], _ = read(article_set(article(1, "One", people)))
    assert record.extra["group_authors"] == "Marsh Group"


def test_a_short_last_row_is_whole_where_others_are_short(read):
    records, findings = read("title,abstract,year\nOne,a,2001\nTwo,b\nThree,c")
    assert len(records) == 3 and not findings.truncated


@pytest.mark.parametrize("level", [1, 5, 9])
def test_any_level_of_bzip2(read, level):
    assert read(bz2.compress(b"title\nOne\n", level))[0][0].title == "One"


def test_text_that_leaves_ascii_late(read, monkeypatch):
    monkeypatch.setattr("engine.sources.archives._CHUNK", 1000)
    records, _ = read("title\nOne \x1b\n" + "A title\n" * 400 + "Grenouilles d’été\n")
    assert records[-1].title == "Grenouilles d’été"


def test_parquet(read):
    columns = {
        "title": Array(["One", "Two"], DataType.string()),
        "year": Array([2019, None], DataType.int64()),
    }
    write_parquet(Table.from_pydict(columns), file := io.BytesIO())
    records, _ = read(file.getvalue())
    assert [(record.title, record.year) for record in records] == [("One", 2019), ("Two", None)]
    with pytest.raises(InputError, match="Parquet file is truncated"):
        read(file.getvalue()[:-20])


def test_a_data_frames_rows():
    row = {"id": np.float64(7), "Title": "One", "abstract": float("nan"), "authors": np.array(["Reed, Al"])}
    row |= {"date": date(2019, 3, 5), "rating": np.int64(4), 0: True}
    extra = {"date": "2019-03-05", "rating": "4", "0": "true"}
    assert list(records_from([row, "A text", None])) == [
        *(Record("7", "One", "", 2019, ("Reed, Al",), extra=extra), Record(abstract="A text"), Record())
    ]
    with pytest.raises(NoTextColumnError, match="answer"):
        list(records_from([{"answer": "Yes"}]))
