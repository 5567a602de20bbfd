import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.catalog.selecting import having_words
from engine.corpus.query.fulltext import FullText
from engine.corpus.query.tree import QueryError
from engine.errors import ThematicError
from engine.project import Project
from engine.records import Record

RECORDS = [
    Record(
        "a",
        "Aspirin after myocardial infarction",
        "A randomised trial of hip and knee pain in women.",
        1991,
        ("Müller, K",),
        "Lancet",
        ("Myocardial Infarction/*drug therapy", "Aspirin/administration & dosage"),
        publication_types=("Randomized Controlled Trial",),
        pmid="12345678",
        doi="10.1016/s0140-6736(20)30183-5",
        extra={"language": "eng", "Country": "Japan", "rating": "5"},
    ),
    Record(
        "b",
        "Heart attacks and panic",
        "Randomized, with pain of the left hip. IL-2 and benzo(a)pyrene in a woman.",
        2005,
        mesh=("Heart", "Pain"),
        keywords=("Telemedicine",),
        pmid="23456789",
        extra={"Country": "United Kingdom", "rating": "2"},
    ),
    Record(
        "c",
        "Do not resuscitate (DNR) orders",
        "Hip pain after Nd:YAG lasers. C# or CO₂.",
        mesh=("Pain Measurement",),
    ),
    Record("d", "人工智能的发展", "東京タワーの歴史"),
    Record("e", "हिन्दी किताब", "भारत की भाषा"),
    Record("f", "हिन्दू कातिब", "Crohn’s disease", keywords=("human",), extra={"database": "Embase"}),
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    project = Project.open(tmp_path_factory.mktemp("query") / "p.themes", create=True)
    project.add(RECORDS)
    return project


def found(project, query):
    return "".join(sorted(hit.id for hit in project.search(query)))


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("hip aspirin OR lasers AND orders", "ac"),
        ("hip NOT aspirin OR panic", "bc"),
        ("(aspirin OR panic)AND(knee OR lasers)", "a"),
        ('NOT("hip pain" OR random*)', "def"),
        ('“left hi”* OR "quote left open', "b"),
        ("IL-2 benzo(a)pyrene", "b"),
        ("Do not resuscitate (DNR) orders", "c"),
        ("(aspirin or panic) and hip not knee", ""),
        ("(aspirin or panic) not (knee)", "b"),
        ("muller", "a"),
        ("author:MÜLLER", "a"),
        ("Nd:YAG C# co2", "c"),
        ("crohn's", "f"),
        ("title:(panic OR knee)", "b"),
        ('mesh:"drug therapy" OR keyword:telemedicine', "ab"),
        # Wildcards
        ("randomi?ed", "ab"),
        ("wom#n", "ab"),
        ("attack?", "b"),
        ("random$", "ab"),
        ("laser$1", "c"),
        ("*medicine", "b"),
        ('"myocard* infarct*"', "a"),
        ("unic?rn", ""),
        # Proximity
        ('"hip pain"[tiab:~0]', "c"),
        ('"hip pain"[tiab:~2]', "ac"),
        ('"hip pain"[Title/Abstract:~3]', "abc"),
        ('"hip knee pain"[tiab:~1]', "a"),
        ('"hip knee pain"[tiab:~0]', ""),
        ('"hip pain"~2', "ac"),
        ("hip NEAR/3 pain", "abc"),
        ("hip adj3 pain", "ac"),
        ("(hip or knee) adj1 (pain* or ache)", "ac"),
        ("pain NEXT hip", ""),
        ("(hip OR knee) N2 pain", "ac"),
        ("hip NEAR/2 unic?rn", ""),
        # PubMed
        ("telemedicine[tiab]", "b"),
        ("human[tiab]", ""),
        ("keyword:human", "f"),
        ("hip pain[tiab] OR aspirin [ti]", "ac"),
        ("(knee OR panic)[ti]", "b"),
        ("Pain[mh]", "b"),
        ('"Heart Diseases"[MeSH Terms]', "a"),
        ('"Heart Diseases"[mh:noexp]', ""),
        ('"Aspirin/administration and dosage"[mh]', "a"),
        ('"Aspirin/drug therapy"[mh]', ""),
        ("heart attack[majr]", "a"),
        ("aspirin[majr]", ""),
        ('"drug therapy"[sh]', "a"),
        ('("2000/01/01"[dp] : "3000"[dp])', "b"),
        ("1990:1995[dp] AND english[la] AND lancet[ta] AND trial[pt]", "a"),
        # Ovid, Embase, Scopus and Web of Science
        ("(hip pain or aspirin).ti,ab.", "ac"),
        ("randomi#ed.tw. not panic.ti.", "a"),
        ("exp Heart Diseases/ or Pain Measurement/", "ac"),
        ('exp "Heart Diseases"/ and *Myocardial Infarction/', "a"),
        ("Heart Diseases/", ""),
        ("hip adj pain.mp.", "c"),
        ("'hip pain':ti,ab OR 'heart diseases'/exp", "ac"),
        ("TITLE-ABS-KEY(hip W/2 pain) AND NOT TITLE(aspirin)", "c"),
        ("TS=(panic OR lasers)", "bc"),
        # Identifiers and columns
        ("12345678", "a"),
        ("12345678, 23456789", "ab"),
        ("PMID: 23456789", "b"),
        ("12345678[pmid] OR id:c", "ac"),
        ("https://pubmed.ncbi.nlm.nih.gov/12345678/", "a"),
        ("10.1016/S0140-6736(20)30183-5", "a"),
        ("https://doi.org/10.1016/S0140-6736(20)30183-5", "a"),
        ("COUNTRY:japan", "a"),
        ('country:"United Kingdom" hip', "b"),
        ("country:(Japan OR Uni*) NOT rating:>3", "b"),
        ("year:2000- OR journal:lanc", "ab"),
        # Synonyms
        ("heart attack", "ab"),
        ('"heart attacks"', "b"),
        ("hip NOT heart attack", "c"),
        ("title:(heart attacks)", "b"),
        # Other scripts
        ("智能", "d"),
        ("智发", ""),
        ("タワー", "d"),
        ("किताब", "e"),
        ("हिन्दी", "e"),
        ("हिन्*", "ef"),
    ],
)
def test_queries_find_what_they_say(small, query, ids):
    assert found(small, query) == ids


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "no letters"),
        ('"', "no letters"),
        ("*", "no letters"),
        ("a AND", "beside AND"),
        ("OR a", "beside OR"),
        ("(a NOT) b", "beside NOT"),
        ("NOT", "beside NOT"),
        ("(a b", "never closes"),
        ("a b)", "never opened"),
        ("a ( )", "no words"),
        ("hip AND medline[sb]", "only PubMed"),
        ("hip[tiab:2]", "After the colon"),
        ("hip[foo]", r"\[foo\]"),
        ("hip.zz.", "no syntax"),
        ("hip.nm.", "field code"),
        ("colour:red", "field colour.*country"),
        ("Country: Japan", "space after Country:"),
        ("hip -country:Japan", "write NOT country:Japan"),
        ("#1 AND #2", "search history"),
        ("or/1-4", "search history"),
        ("1 or 2 or hip.ti.", "search history"),
        ("exp Asthma/dt", "subheading"),
        ("hip PRE/2 pain", "any order"),
        ("a NEAR/2 b NEAR/2 c", "beside something"),
        ("hip NEAR/2", "beside NEAR/2"),
        ("PUBYEAR>2010", "no syntax"),
        ("AFFIL(oslo)", "no syntax"),
        ("a*b*c*d*e*f*g*h", "wildcards"),
        ("(" * 500 + "a b" + ")" * 500, "nests"),
        ("a " * 20_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_query_that_cannot_work_says_why(small, typed, message):
    with pytest.raises(QueryError, match=message):
        small.search(typed)


def test_a_search_says_what_it_added_and_ranks_the_typed_words_first(small):
    numbers, _, notes = small.snapshot.ranked(match="heart attacks")
    assert small.snapshot.corpus.ids(numbers) == ["b", "a"]
    assert notes == ("heart attacks also stands for: myocardial infarction. In quotes, it would not.",)
    assert "The operator is OR" in small.snapshot.ranked(match="hip or lasers").notes[-1]
    assert "write title:" in small.snapshot.ranked(match="TI hip").notes[-1]
    assert "write NEAR/3" in small.snapshot.ranked(match="hip SAME lasers").notes[-1]


def test_a_repeated_term_is_looked_up_once(small, monkeypatch):
    asked, texts = [], FullText.texts
    monkeypatch.setattr(FullText, "texts", lambda self, text: asked.append(text) or texts(self, text))
    assert found(small, "ra* " * 50 + "(ra* hi*) OR (hi* NOT ra*)") == "abc"
    assert len(asked) == 2


def test_decisions_are_a_column(small, tmp_path):
    project = Project.open(shutil.copytree(small.folder.path, tmp_path / "copy"))
    project.review(["a", "c"], "include")
    assert found(project, "decision:include NOT aspirin") == "c"


def test_a_filter_takes_words_as_they_are_typed(small):
    corpus = small.snapshot.corpus
    assert corpus.ids(having_words(corpus, 'hip (NOT "resus')) == ["c"]
    assert len(having_words(corpus, "*")) == len(corpus)


def test_search_follows_changes_reads_only_new_texts_and_survives_its_cache(small, tmp_path, monkeypatch):
    project = Project.open(shutil.copytree(small.folder.path, tmp_path / "copy"))
    assert found(project, "hip") == "abc"
    project.add([Record("g", "A new hip é")])
    corpus, read = project.snapshot.corpus, []
    monkeypatch.setattr("engine.corpus.query.fulltext.folded", lambda text: read.append(text) or text)
    assert found(project, "hip") == "abcg"
    assert read == ["A new hip é"]
    project.remove_source(corpus.sources[-1].number)
    assert found(project, "hip") == "abc"
    project.close()
    next(corpus.cache.path.glob("search*")).write_bytes(b"damaged" * 1000)
    assert found(Project.open(project.folder.path), "hip") == "abc"


PIECES = [
    *(
        "AND",
        "OR",
        "NOT",
        "(",
        ")",
        '"',
        "'",
        "*",
        "?",
        "#",
        "$",
        " ",
        " ",
        " ",
        "hip",
        "exp ",
        "-",
        "/",
        ":",
    ),
    *(
        "[tiab]",
        "[mh]",
        "[dp]",
        "[",
        ".ti.",
        "~2",
        " adj2 ",
        " NEXT ",
        "title:",
        "12345678",
        "智",
        "\0",
        "\ud800",
    ),
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_anything_typed_is_searched_or_gets_one_line(small, typed):
    try:
        assert set(found(small, typed)) <= set("abcdef")
    except ThematicError as error:
        assert "\n" not in str(error)
        assert "sqlite" not in str(error)
