"""Generated records read back the same, and no damage to a file gives a traceback."""

import gzip
import random
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.records import Record
from engine.sources import archives
from tests.sources import writers

WORDS = (
    *("virus", "Müller", "β-cell", "细胞", "IL-2", "5'-AMP", '"quoted"', "a,b", "p<0.05", "R&D", "50%", "$5"),
    *(
        "benzo[a]pyrene",
        "[/b]",
        "AB",
        "TI",
        "ER",
        "PT",
        "-",
        "=1+1",
        "x|y",
        "@misc",
        "%T",
        "<1.",
        "\U0001f9ec",
    ),
)
HEADINGS = (
    "*Pentamidine/adverse effects",
    "HIV Infections/*drug therapy/prevention & control",
    "Pneumonia, Viral",
)


def texts(longest):
    return st.lists(st.sampled_from(WORDS), max_size=longest).map(lambda words: " ".join(["Of", *words]))


def tuples(values):
    return st.lists(st.sampled_from(values), max_size=3, unique=True).map(tuple)


RECORDS = st.builds(
    Record,
    title=texts(30),
    abstract=st.just("") | texts(80),
    year=st.none() | st.integers(1800, 2100),
    authors=tuples(("Author, A", "Äuthor, B C", "van Author, D")),
    journal=st.sampled_from(("", "Journal A", "Revue B & C")),
    mesh=st.just(()) | tuples(HEADINGS).map(lambda headings: ("Humans", *headings)),
    keywords=tuples(("machine learning", "CD4/CD8 ratio", "β-cell")),
    pmid=st.integers(1, 40_000_000).map(str),
    doi=st.sampled_from(("", "10.1000/a(b)c-1", "10.12345/x.2")),
)
FIXED = [
    Record(
        "",
        f"Étude {n}",
        "Some text. " * 20 + "End.",
        2000,
        ("Author, A",),
        "J",
        HEADINGS,
        ("word",),
        (),
        str(n),
    )
    for n in range(1, 7)
]
each_format = pytest.mark.parametrize("write", writers.TEXT_WRITERS, ids=lambda write: write.__name__)


def essentials(records):
    return [replace(record, extra={}, publication_types=()) for record in records]


@each_format
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(records=st.lists(RECORDS, min_size=1, max_size=4))
def test_records_read_back_the_same(read, write, records):
    found, findings = read(write(records))
    assert essentials(found) == records
    assert not findings.rejected and not findings.truncated


@each_format
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\r", "").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\r", "").replace("\n", "\r").encode(),
        lambda text: text.replace("\r", "").replace("\n", "\r\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode("cp1252"),
        lambda text: gzip.compress(("\n\n" + text).encode()),
    ],
    ids=["bom-crlf", "cr", "cr-cr-lf", "utf-16", "cp1252", "gzip"],
)
def test_the_way_of_saving_changes_nothing(read, write, save):
    found, findings = read(save(write(FIXED)))
    assert essentials(found) == FIXED
    assert not findings.rejected and not findings.truncated


@each_format
def test_the_size_of_a_block_changes_nothing(read, write, monkeypatch):
    records = [replace(record, title=f"Study {record.pmid}") for record in FIXED]
    monkeypatch.setattr("engine.sources.formats._HEAD", 300)
    for size in (7, 64, 301):
        monkeypatch.setattr(archives, "_CHUNK", size)
        found, findings = read(write(records).replace("\r", "").replace("\n", "\r\n"))
        assert essentials(found) == records
        assert not findings.rejected and not findings.truncated


@each_format
def test_a_file_cut_inside_a_record_says_so_and_keeps_the_others(read, write):
    text = write(FIXED)
    cut = text[: text.rindex("Some text.") - 30]
    for content in (cut, gzip.compress(cut.encode())[:-8]):
        found, findings = read(content)
        assert essentials(found) == FIXED[:5]
        assert len(findings.rejected) == 1
        assert "truncated" in str(findings.truncated[0])


CONTAINERS = {
    "gzip": gzip.compress(writers.ris(FIXED).encode()),
    "zip": writers.zipped({"a.ris": writers.ris(FIXED), "b.csv": writers.table(FIXED)}),
    "xlsx": writers.xlsx({"A1": "title", "B1": "year", "A2": "One", "B2": 2001}),
}
FILES = {write.__name__: write(FIXED).encode() for write in writers.TEXT_WRITERS} | CONTAINERS


@pytest.mark.parametrize("name", FILES)
def test_damage_gives_records_or_a_clear_error(read, name):
    chance, readable = random.Random(name), 0
    for _ in range(60):
        content = bytearray(FILES[name])
        for _ in range(chance.randint(1, 3)):
            at, span = chance.randrange(len(content) + 1), chance.choice((0, 1, 1, 20, 10_000))
            content[at : at + span] = chance.choice(
                (b"", b'"', b"{", b"}", b"<", b"\n", b"\0", chance.randbytes(2))
            )
        try:
            found, _ = read(bytes(content))
        except InputError as error:
            assert "export.txt" in str(error) and "\n" not in str(error)
        else:
            readable += bool(found)
    assert readable or name == "xlsx"
