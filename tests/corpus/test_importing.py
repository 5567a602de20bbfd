"""Ids, sources, updates, and imports that fail."""

import os
import pickle
import sqlite3
from dataclasses import replace

import pytest

from engine.corpus.importing import status
from engine.errors import CancelledError, InputError, NotFoundError
from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from tests.sources.pubmed_server import article, article_set

RECORDS = [
    Record("a", "IL-2 and AIDS", "Interleukin therapy.", 1990, ("Müller, A",), "Blood", ("Humans",)),
    Record("b", "Computer aided design", "Of 5'-AMP and IL-2.", 2000, publication_types=("Review",)),
    Record("c", "Benzo(a)pyrene", "Smoking or therapies.", keywords=("tar",), extra={"label": "1"}),
]
FOURTH = Record("d", "A fourth paper on aspirin", year=2001, authors=("Smith, J",), pmid="4")


@pytest.fixture
def small(empty):
    empty.add(RECORDS)
    return empty


def ids(project):
    corpus = project.refresh().corpus
    return corpus.ids(corpus.numbers)


def holds(project, word):
    return any(
        word.encode() in path.read_bytes() for path in project.folder.path.rglob("*") if path.is_file()
    )


def test_records_come_back_whole_and_in_the_order_asked(small):
    corpus = pickle.loads(pickle.dumps(Project.open(small.folder.path).snapshot.corpus))
    batches = [batch for _, batch in corpus.batches([2, 0, 1], size=2)]
    assert batches == [[RECORDS[2], RECORDS[0]], [RECORDS[1]]]
    assert (list(corpus.years), list(corpus.numbers_of(["c", "?", "a"]))) == ([1990, 2000, 0], [2, -1, 0])
    with pytest.raises(NotFoundError, match="'zz'"):
        corpus.number_of("zz")


def test_a_snapshot_does_not_see_later_changes(small):
    small.add(FOURTH)
    before = small.snapshot.corpus
    small.add(replace(FOURTH, abstract="Now with an abstract."), Record("e", "Fifth"))
    small.join("a", "b")
    assert (len(before), before.get(3), list(before.numbers_of(["b", "e"]))) == (4, FOURTH, [1, -1])
    assert small.record("d").abstract == "Now with an abstract."


def test_an_id_is_the_column_the_pmid_the_doi_or_the_content_and_is_qualified_if_taken(small):
    new = [Record("a", "T1", pmid="1"), Record("", "T2", pmid="2"), Record("", "T3", doi="10.1/c")]
    small.add(*new, Record(title="T4"))
    named = {title: name for name, title, _ in small.search()}
    assert [named["T1"], named["T2"], named["T3"], len(named["T4"])] == ["records:a", "2", "10.1/c", 13]


def test_a_record_without_a_title_is_listed_by_its_first_words(empty):
    empty.add_texts(["The nurses were kind. " * 50])
    assert empty.search()[0].title.startswith("The nurses were kind. The")


def test_a_source_is_removed_and_comes_back_with_its_work(small):
    small.add(FOURTH)
    small.review("d", "include")
    assert (small.remove_source(2), ids(small)) == (1, ["a", "b", "c"])
    assert small.add(FOURTH).added == 1
    assert small.snapshot.corpus.ids(small.snapshot.seen.includes()) == ["d"]
    assert (small.remove_source(1), small.restore_source(1)) == (3, 3)


def test_a_new_paper_does_not_inherit_a_removed_one_s_id(small):
    small.remove_source(1)
    small.add(Record("a", "Another paper"))
    assert ids(small) == ["records:a"]


def test_pubmed_updates_retractions_and_deletions_keep_decisions(empty, saved):
    def dated(text, year):
        return text.replace("<Article>", f"<DateRevised><Year>{year}</Year></DateRevised><Article>")

    first = saved(article_set(dated(article(1, "Old"), 2001), article(2, "Two")), "first.xml")
    empty.add(first)
    empty.review([1, 2], "include")
    retracted = dated(article(1, "New", "<PublicationType>Retracted Publication</PublicationType>"), 2005)
    report = empty.add(saved(article_set(retracted, "<DeleteCitation><PMID>2</PMID></DeleteCitation>")))
    assert (report.added, report.updated, report.deleted) == (0, 1, 1)
    assert empty.snapshot.corpus.flags([0, 1]) == [(False, True, False), (False, False, True)]
    assert list(empty.snapshot.seen.includes()) == [0, 1]
    empty.add(first)
    assert empty.record(1).title == "New"


def test_added_records_join_the_themes_and_are_new(project):
    like = project.record(project.theme("T1").members[0])
    project.add(replace(like, id="late", title=f"Again: {like.title}", authors=("Other, A",), year=2020))
    corpus = project.snapshot.corpus
    assert "late" in project.theme("T1").members and corpus.ids(corpus.new) == ["late"]
    assert [flags.new for flags in corpus.flags([0, *corpus.new])] == [False, True]
    project.mark_seen()
    assert not len(project.snapshot.corpus.new)


def test_records_that_were_stopped_from_joining_themes_are_in_rest_until_they_do(project):
    like = project.record(project.theme("T1").members[0])
    job = Job(lambda progress: len(project.snapshot.corpus) > 2000 and job.cancel())
    report = project.add(Record("late", like.title, like.abstract, mesh=like.mesh), job=job)
    assert report.added == 1 and "late" in project.theme("rest").members
    project.add(FOURTH)
    assert "late" in project.theme("T1").members


def test_status_knows_a_file_by_its_content(empty, saved):
    empty.add(saved("title\nOne\n", "a.csv"))
    files = [("One", "moved.csv"), ("Two", "a.csv"), ("Two", "b.csv")]
    states = [status(empty.snapshot.corpus, [saved(f"title\n{row}\n", name)]) for row, name in files]
    assert states == ["same", "changed", "unknown"]


def test_a_failed_or_cancelled_import_leaves_no_trace(small, saved):
    rows = "".join(f"Wolfeschlegel {number},{number}\n" for number in range(1, 3000))
    good, revision = saved(f"title,pmid\n{rows}", "good.csv"), small.snapshot.corpus.revision
    with pytest.raises(InputError):
        small.add(good, saved(""))
    job = Job(lambda progress: progress.stage == "Finding duplicates" and job.cancel())
    with pytest.raises(CancelledError):
        small.add(good, job=job)
    assert small.refresh().corpus.revision == revision and not holds(small, "Wolfeschlegel")
    assert small.add(good).added == 2999


def test_what_a_killed_import_left_is_cleared_on_opening(small):
    left = small.folder.path / ".thematic-0123456789ab"
    left.mkdir()
    (left / "staged.sqlite").write_text("Wolfeschlegel")
    Project.open(small.folder.path)
    assert not holds(small, "Wolfeschlegel")


def test_others_read_and_write_while_a_file_is_being_read(small):
    other = Project.open(small.folder.path)

    def arriving():
        yield from (Record(title=f"Paper {number}") for number in range(1500))
        assert ids(other) == ["a", "b", "c"]
        other.join("a", "b")

    small.add(arriving())
    assert len(ids(other)) == len(ids(small)) == 1502


def test_no_path_is_stored(empty, saved, tmp_path):
    empty.add(saved("title,pmid\nOne,1\n,2\n"))
    database = sqlite3.connect(empty.folder.path / "records.sqlite")
    assert str(tmp_path) not in "\n".join(database.iterdump())


def test_every_file_follows_the_umask(tmp_path):
    before = os.umask(0o002)
    try:
        project = Project.open(tmp_path / "shared.themes", create=True)
        project.add(RECORDS)
        project.review("a", "include")
        project.search("therapy")
        project.backup(tmp_path / "copy.themes")
    finally:
        os.umask(before)
    assert [path for path in tmp_path.rglob("*") if not path.stat().st_mode & 0o020] == []


def test_a_project_whose_making_was_stopped_can_be_made_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("engine.migration.mark_as_current", lambda _: 1 / 0)
        Project.open(tmp_path / "new", create=True)
    assert Project.open(tmp_path / "new", create=True).add(RECORDS).added == 3


def test_a_project_of_any_name_is_found_afterwards(run, saved):
    run("import", saved("title\nOne\n", "a.csv"), "-p", "mine")
    assert run("documents", "--json").json[0]["title"] == "One"
