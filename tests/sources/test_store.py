"""Ids, sources, updates and search."""

import shutil
import sqlite3
from dataclasses import replace

import pytest

from engine.errors import CancelledError, InputError, NotFoundError, ProjectError, ThematicError
from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from engine.store import records_intake
from tests.sources.pubmed_server import article, article_set

RECORDS = [
    Record("a", "IL-2 and AIDS", "Interleukin therapy.", 1990, ("Müller, A",), "Blood", ("Humans",)),
    Record("b", "Computer aided design", "Of 5'-AMP and IL-2.", 2000, publication_types=("Review",)),
    Record("c", "Benzo(a)pyrene", "Smoking or therapies.", keywords=("tar",), extra={"label": "1"}),
]


@pytest.fixture
def small(empty):
    empty.importing.add_records(RECORDS, "first.csv")
    return empty


def found(project, query, **filters):
    return "".join(project.records.ids(project.records.search(query, **filters)[0]))


def test_records_come_back_whole_and_in_the_order_asked(small):
    records = Project.open(small.folder.path).records
    assert [batch for _, batch in records.batches([2, 0, 1], size=2)] == [
        [RECORDS[2], RECORDS[0]],
        [RECORDS[1]],
    ]
    assert (list(records.years()), list(records.numbers_of(["c", "?", "a"]))) == ([1990, 2000, 0], [2, -1, 0])
    with pytest.raises(NotFoundError, match="'zz'"):
        records.number_of("zz")


def test_an_id_is_the_column_the_pmid_the_doi_or_the_content_and_is_qualified_if_taken(small):
    new = [
        Record("a", "T1", pmid="1"),
        Record("", "T2", pmid="2", doi="10.1/b"),
        Record("", "T3", doi="10.1/c"),
    ]
    small.importing.add_records([*new, Record(title="T4")], "second.csv")
    ids = {title: name for name, title, _ in small.records.headlines(small.records.numbers())}
    assert [ids["T1"], ids["T2"], ids["T3"], len(ids["T4"])] == ["second:a", "2", "10.1/c", 13]


@pytest.mark.parametrize(
    ("query", "filters", "ids"),
    [
        ("IL-2", {}, "ab"),
        ("aids", {}, "a"),
        ("5'-AMP", {}, "b"),
        ('"smoking', {}, "c"),
        ("benzo(a)pyrene OR muller", {}, "ac"),
        ("therap* NOT tar", {}, "a"),
        ("NOT humans", {}, "bc"),
        ("title:IL-2", {}, "a"),
        ("IL-2", {"years": (1995, None)}, "b"),
        (None, {"journal": "blood"}, "a"),
        ("IL-2", {"publication_type": "review"}, "b"),
    ],
)
def test_search(small, query, filters, ids):
    assert "".join(sorted(found(small, query, **filters))) == ids


def test_a_title_ranks_first_and_a_query_without_words_is_explained(small):
    assert found(small, "IL-2") == "ab"
    with pytest.raises(ThematicError, match="no letters"):
        found(small, '"')


def test_search_follows_changes_and_survives_its_cache(small):
    assert found(small, "interleukin") == "a"
    small.importing.add_records([replace(RECORDS[0], abstract="Interleukin and cytokine therapy.")])
    assert found(small, "cytokine") == "a"
    small.importing.remove(2)
    assert found(small, "cytokine") == ""
    next(small.folder.cache.glob("search*")).write_bytes(b"damaged" * 1000)
    assert found(Project.open(small.folder.path), "interleukin") == "a"
    shutil.rmtree(small.folder.cache)
    assert found(small, "smoking") == "c"


def test_a_source_is_removed_and_comes_back_with_its_work(small):
    more = [RECORDS[0], Record("d", "Fourth")]
    small.importing.add_records(more, "second.csv")
    small.reviewing.decide([3], "include")
    assert small.importing.remove(2) == 1
    assert (len(small.records), list(small.records.numbers_of(["a", "d"]))) == (3, [0, -1])
    assert [source.name for source in small.importing.sources()] == ["first.csv"]
    assert small.importing.add_records(more, "third.csv").added == 1
    assert small.records.ids(small.reviewing.includes()) == ["d"]
    assert (small.importing.remove(1), small.importing.restore(1)) == (2, 2)


def test_a_new_paper_does_not_inherit_a_removed_one_s_id(small):
    small.importing.remove(1)
    small.importing.add_records([Record("a", "Another paper")], "other.csv")
    assert small.records.ids(small.records.numbers()) == ["other:a"]


def test_pubmed_updates_retractions_and_deletions_keep_decisions(empty, saved):
    def dated(text, year):
        return text.replace("<Article>", f"<DateRevised><Year>{year}</Year></DateRevised><Article>")

    first = saved(article_set(dated(article(1, "Old"), 2001), article(2, "Two")), "first.xml")
    empty.importing.add([first])
    empty.reviewing.decide([0, 1], "include")
    retracted = dated(article(1, "New", "<PublicationType>Retracted Publication</PublicationType>"), 2005)
    report = empty.importing.add(
        [saved(article_set(retracted, "<DeleteCitation><PMID>2</PMID></DeleteCitation>"))]
    )
    assert (report.added, report.updated, report.deleted) == (0, 1, 1)
    assert empty.records.flags([0, 1]) == [(False, True, False), (False, False, True)]
    assert list(empty.reviewing.includes()) == [0, 1]
    empty.importing.add([first])
    assert empty.records.get(0).title == "New"


def test_added_records_join_the_themes_and_are_new(project, sample_records):
    theme = project.catalog.theme(project.catalog.summaries()[0].id)
    like = project.records.get(theme.members[0])
    project.importing.add_records([replace(like, id="late", title=like.title + " Again.")])
    number = project.records.number_of("late")
    assert number in project.catalog.theme(theme.id).members
    assert list(project.records.new()) == [number]
    assert [flags.new for flags in project.records.flags([0, number])] == [False, True]
    project.importing.mark_seen()
    assert not len(project.records.new())


def test_status_knows_a_file_by_its_content(empty, saved):
    empty.importing.add([saved("title\nOne\n", "a.csv")])
    assert empty.importing.status([saved("title\nOne\n", "moved.csv")]) == "same"
    assert empty.importing.status([saved("title\nTwo\n", "a.csv")]) == "changed"
    assert empty.importing.status([saved("title\nTwo\n", "b.csv")]) == "unknown"


def test_a_failed_or_cancelled_import_leaves_no_trace(small, saved, monkeypatch):
    monkeypatch.setattr(records_intake, "_COMMIT_SECONDS", -1)
    good, revision = saved("title,pmid\nFourth,4\n", "good.csv"), small.records.revision
    with pytest.raises(InputError):
        small.importing.add([good, saved("")])
    job = Job(lambda progress: progress.stage == "Finding duplicates" and job.cancel())
    with pytest.raises(CancelledError):
        small.importing.add([good], job)
    assert (small.records.revision, len(small.importing.sources())) == (revision, 1)
    assert list(small.records.numbers_of(["4"])) == [-1]
    assert small.importing.add([good]).added == 1
    assert small.records.db.one("SELECT count(*) FROM texts") == 4


def test_others_read_during_an_import_and_a_second_writer_is_told(small, monkeypatch):
    monkeypatch.setattr(records_intake, "_COMMIT_SECONDS", -1)
    monkeypatch.setattr("engine.store.records_writer._WAIT_SECONDS", 0)
    other = Project.open(small.folder.path)

    def arriving():
        yield from (Record(title=f"Paper {number}") for number in range(1500))
        assert found(other, "NOT zzz") == "abc"
        with pytest.raises(ProjectError, match="under way"):
            other.importing.remove(1)

    small.importing.add_records(arriving())
    assert len(other.records) == 1503


def test_no_path_is_stored(empty, saved, tmp_path):
    empty.importing.add([saved("title,pmid\nOne,1\n,2\n")])
    database = sqlite3.connect(empty.folder.path / "records.sqlite")
    assert str(tmp_path) not in "\n".join(database.iterdump())
