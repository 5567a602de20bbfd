import shutil
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import CancelledError
from engine.index import concepts, segments, updating
from engine.index.builder import build_index
from engine.index.current import index_of, merged_index, records_with, scores
from engine.index.segments import SegmentKind, pieces_of
from engine.jobs import Job
from engine.project import Project
from engine.records import Record

both_kinds = pytest.mark.parametrize("paper", [False, True])


@pytest.fixture
def records(sample_records):
    return [replace(record, pmid="", doi="") for record in sample_records[:300]]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "MOST_TEXTS", 70)
    monkeypatch.setattr(segments, "_SMALL", 10)
    monkeypatch.setattr(updating, "PATCHED_FROM", 100)
    monkeypatch.setattr(updating, "MOST_PATCHED", 0.1)
    monkeypatch.setattr(updating, "_ROOM", 0.3)
    with Project.open(tmp_path / "p.themes", create=True) as project:
        yield project


def contents(index, corpus):
    """All of an index, with ids for record numbers."""
    _, *postings = index.postings(np.arange(len(index.keys)))
    arrays = [index.traits, index.lengths, index.doc_terms, index.doc_counts, index.doc_marks, index.words]
    texts = index.texts(range(len(index.keys)))
    return (
        corpus.ids(index.numbers),
        texts,
        [array.tobytes() for array in (*arrays, *postings, *index.shares)],
    )


def holders(index):
    """Each term's records with their counts, which the documents' own rows must agree with."""
    by_term, by_doc = {}, {}
    for term, text in enumerate(index.texts(range(len(index.keys)))):
        _, docs, counts, _ = index.postings([term])
        assert (np.diff(docs.astype(int)) > 0).all()
        if len(docs):
            by_term[text] = dict(zip(index.numbers[docs].tolist(), counts.tolist(), strict=True))
    for doc in np.flatnonzero(index.live):
        counts = index.doc_counts[index.doc_starts[doc] : index.doc_starts[doc + 1]]
        for text, count in zip(index.texts(index.terms_of(doc)), counts.tolist(), strict=True):
            by_doc.setdefault(text, {})[index.numbers[doc]] = count
    assert by_term == by_doc
    return by_term


def fresh(corpus, paper):
    return build_index(corpus.batches(), paper=paper)


def titles(records):
    return {"lengths": np.array([len(record.title) for record in records])}


@both_kinds
@pytest.mark.parametrize("in_files", [False, True])
def test_an_index_does_not_depend_on_its_segments(project, records, paper, in_files, monkeypatch):
    monkeypatch.setattr(concepts, "SAMPLE_WORDS", 15_000)
    monkeypatch.setattr(updating, "_MOST_IN_MEMORY", 0 if in_files else 10**6)
    for part in records[200:], records[:30], records[30:200]:
        project.add(part)
        index_of(project.snapshot.corpus, paper=paper)
    project.remove_source(2)
    corpus = project.snapshot.corpus
    expected = contents(fresh(corpus, paper), corpus)
    assert contents(merged_index(corpus, Job(), paper, 2), corpus) == expected
    corpus.cache.forget()
    monkeypatch.setattr(updating, "merged", None)
    assert contents(index_of(corpus, paper=paper), corpus) == expected


@both_kinds
def test_a_small_change_is_patched_in(project, records, paper, monkeypatch):
    project.add(records[:270])
    project.add(records[270:280])
    before = index_of(project.snapshot.corpus, paper=paper)
    known = holders(before)
    monkeypatch.setattr(updating, "merged", None)
    project.remove_source(2)
    project.join(records[0].id, records[1].id)
    # Copies of known texts have known terms, whatever a merge would learn from them.
    project.add(
        [
            Record(id=f"c{n}", title=r.title, abstract=r.abstract, mesh=r.mesh, keywords=r.keywords)
            for n, r in enumerate(records[5:25])
        ]
    )
    corpus = project.snapshot.corpus
    index = index_of(corpus, paper=paper)
    assert sorted(index.numbers[index.live]) == corpus.numbers.tolist()
    found, copies = holders(index), corpus.numbers_of([f"c{n}" for n in range(20)]).tolist()
    assert len(set(copies) - set(range(280))) == 20
    for text, had in known.items():
        expected = {number: count for number, count in had.items() if 1 < number < 270}
        expected |= {copy: had[5 + n] for n, copy in enumerate(copies) if 5 + n in had}
        assert {number: count for number, count in found.get(text, {}).items() if number > 1} == expected
    assert holders(before) == known
    term = next(text for text in found if "!!" in text)
    assert np.flatnonzero(scores(corpus, [(term, 1, 2)])).tolist() == sorted(found[term])


def test_new_words_are_terms_at_once_and_a_build_merges_again(project, records):
    project.add(records)
    index_of(project.snapshot.corpus)
    project.add([Record(id=f"n{n}", title=f"Zorbapox outbreak {n}") for n in range(3)])
    corpus = project.snapshot.corpus
    assert corpus.ids(records_with(corpus, "zorbapox!!c")) == ["n0", "n1", "n2"]
    assert index_of(corpus).find("zorbapox outbreak!!c") == -1
    index = merged_index(corpus, Job(), False, 1)
    assert contents(index, corpus) == contents(fresh(corpus, False), corpus)
    assert index_of(corpus) is index


def test_a_change_too_large_for_the_room_is_merged(project, records, monkeypatch):
    monkeypatch.setattr(updating, "_ROOM", 0.001)
    project.add(records[:280])
    index_of(project.snapshot.corpus)
    project.add(records[280:])
    corpus = project.snapshot.corpus
    assert contents(index_of(corpus), corpus) == contents(fresh(corpus, False), corpus)


def test_only_missing_segments_are_made_and_small_ones_are_merged(project, records):
    read = []
    recipe = SegmentKind("titles", "1", lambda some: read.append(len(some)) or titles(some))

    def lengths():
        corpus = project.snapshot.corpus
        found = np.zeros(corpus.capacity, int)
        for piece in pieces_of(corpus, recipe):
            found[piece.numbers] = piece.arrays()["lengths"][piece.rows]
        assert found[corpus.numbers].tolist() == [len(corpus.get(n).title) for n in corpus.numbers]

    project.add(records[:200])
    lengths()
    assert sum(read) == 200 and max(read) <= 70
    read.clear()
    for first in range(200, 218, 2):
        project.add(records[first : first + 2])
        lengths()
    assert read == [2] * 8 + [9, 9] or read == [2] * 8 + [18]
    for damaged in (project.snapshot.corpus.cache.path / "titles").glob("*/lengths.npy"):
        damaged.write_bytes(b"")
    lengths()


def test_long_texts_make_smaller_segments(project, records, monkeypatch):
    monkeypatch.setattr(segments, "_MOST_CHARACTERS", 100_000)
    project.add(
        [replace(record, abstract=f"{n} " + "liver " * 5000) for n, record in enumerate(records[:12])]
    )
    pieces = pieces_of(project.snapshot.corpus, SegmentKind("titles", "1", titles))
    assert [len(piece.rows) for piece in pieces] == [3] * 4


def test_work_that_is_stopped_goes_on_from_its_segments(project, records):
    project.add(records)
    read, corpus = [], project.snapshot.corpus
    recipe = SegmentKind("titles", "1", lambda some: read.append(len(some)) or titles(some))
    job = Job(lambda progress: progress.done and job.cancel())
    with pytest.raises(CancelledError):
        pieces_of(corpus, recipe, job, threads=1)
    read.clear()
    assert sum(len(piece.rows) for piece in pieces_of(corpus, recipe)) == 300
    assert 0 < sum(read) <= 240


def test_processes_make_the_same_segments(project, records, monkeypatch):
    monkeypatch.setattr(segments, "WORTH_PROCESSES", 1)
    project.add(records)
    corpus = project.snapshot.corpus
    assert contents(merged_index(corpus, Job(), False, 2), corpus) == contents(fresh(corpus, False), corpus)


def test_the_cache_of_a_copy_that_went_its_own_way_is_not_used(project, records, tmp_path):
    project.add(records[:150])
    shutil.copytree(tmp_path / "p.themes", tmp_path / "q.themes")
    project.add(records[150:160])
    merged_index(project.snapshot.corpus, Job(), False, 1)
    with Project.open(tmp_path / "q.themes") as other:
        other.add(records[160:170])
        corpus = other.snapshot.corpus
        shutil.copytree(project.snapshot.corpus.cache.path, corpus.cache.path, dirs_exist_ok=True)
        assert contents(index_of(corpus), corpus) == contents(fresh(corpus, False), corpus)


def test_a_cache_that_cannot_be_written_only_costs_time(project, records):
    project.add(records)
    corpus = project.snapshot.corpus
    shutil.rmtree(corpus.cache.path)
    corpus.cache.path.touch()
    assert contents(index_of(corpus), corpus) == contents(fresh(corpus, False), corpus)
