"""Input past a stated limit is refused, and nothing outside a file is ever read."""

import gzip
from itertools import product
from string import ascii_uppercase

import pytest

from engine.errors import InputError
from engine.sources import limits
from engine.sources.reading import Reading
from tests.sources.pubmed_server import article, article_set
from tests.sources.writers import xlsx, zipped


def test_entities_are_never_resolved(read, saved):
    secret = saved("SECRET", "secret.txt")
    entities = f'[<!ENTITY a SYSTEM "{secret.as_uri()}"> <!ENTITY b "SECRET">]>'
    text = article_set(article(1, "&a;"), article(2, "&b;"), article(3, "&amp;&#946;"))
    records, findings = read(
        text.replace("<!DOCTYPE PubmedArticleSet>", f"<!DOCTYPE PubmedArticleSet {entities}")
    )
    assert [record.title for record in records] == ["&β"]
    assert ["never resolved" in rejection.reason for rejection in findings.rejected] == [True, True]


@pytest.mark.parametrize(
    "content",
    [
        article_set(article(1, "<i>" * 300 + "</i>" * 300)),
        '{"title": "A", "x": ' + "[" * 300 + "]" * 300 + "}",
        '[{"title": ' + "[" * 100_000,
        "@misc{a, title = " + "{" * 300 + "}" * 300 + "}",
    ],
    ids=["xml", "json", "json past Python's stack", "bibtex"],
)
def test_deep_nesting_is_refused(read, content):
    with pytest.raises(InputError, match="nested deeper"):
        read(content)


@pytest.mark.parametrize(
    "start", ["PMID- 1\nAB  - ", 'title,abstract\nA,"', "<PubmedArticle>", '[{"title": "', "@misc{a, title={"]
)
def test_an_endless_record_is_refused(read, start):
    with pytest.raises(InputError, match="longer than the limit"):
        read(start + (" x" * 500 + "\n") * (limits.RECORD_CHARACTERS // 900))


def test_a_book_length_record_is_read(read):
    [record], _ = read('title,abstract\nA,"' + "word " * 1_000_000 + '"\n')
    assert len(record.abstract) > 4_000_000


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.jsonl": content})])
def test_an_archive_that_unpacks_too_far_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_GRACE", 100_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(gzip.compress(pack(b'{"title": "A"}\n' + b" " * 9_000_000)))


def test_archives_nest_only_so_deep(read):
    content = b"title\nOne\n"
    for _ in range(limits.ARCHIVE_DEPTH):
        content = zipped({"inner.csv": content})
    assert read(content)[0][0].title == "One"
    with pytest.raises(InputError, match="nested deeper"):
        read(gzip.compress(content))


def test_a_stray_far_cell_takes_no_room(read):
    records, findings = read(xlsx({"A1": "title", "A2": "One", "A900000": "Two", "XFD1048576": "x"}))
    assert [record.title for record in records] == ["One", "Two"]
    assert len(findings.rejected) == 1


def test_a_sheet_of_nearly_nothing_but_empty_cells_is_refused(read, monkeypatch):
    monkeypatch.setattr("engine.sources.sheets._FREE_CELLS", 100)
    diagonal = {f"{a}{b}{n}": "x" for n, (a, b) in enumerate(product("ABC", ascii_uppercase), 2)}
    with pytest.raises(InputError, match="cells"):
        read(xlsx({"A1": "title", **diagonal}))


def test_an_archive_past_its_limit_is_refused_before_any_row_is_read(saved):
    rows = iter(Reading(saved(gzip.compress(b"title,abstract\n") + gzip.compress(b"a,b\n" * 2_500_000) * 30)))
    with pytest.raises(InputError, match="unpacks to more than"):
        next(rows)
