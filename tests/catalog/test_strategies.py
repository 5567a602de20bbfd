import re

import numpy as np
import pytest

from engine.catalog.strategies import strategy
from engine.errors import ThematicError
from engine.project import Project
from engine.records import Record

DRUGS, DESIGNS = ("Sumatriptan", "Naproxen", "Ibuprofen"), ("randomized", "randomised", "randomization")


def _record(number):
    """The first 60 are trials of a drug for migraine. The rest lack the design, or the disease."""
    disease = "migraine" if number < 180 else "asthma"
    design = DESIGNS[number // 3 % 3] if number < 60 or number >= 180 else "narrative"
    drug = DRUGS[number % 3]
    title = f"{drug} for {disease}: {design} note {number}"
    return Record(f"r{number}", title, f"On {disease} in cluster headache.", mesh=(drug, "Humans"))


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    project = Project.open(tmp_path_factory.mktemp("trials") / "p.themes", create=True)
    project.add([*map(_record, range(300)), Record("odd", "Quite another matter")])
    return project


@pytest.mark.parametrize("syntax", ["pubmed", "ovid"])
def test_blocks_find_records_that_they_were_not_made_from(trials, syntax):
    made = strategy(trials.snapshot.corpus, np.arange(0, 60, 2), syntax=syntax)
    assert sorted(trials.snapshot.select(match=made.query)) == [*range(60)]
    assert (len(made.blocks), made.found, made.recall, made.precision) == (2, 60, 1, 0.5)
    assert "random*" in made.query
    assert ('"Migraine Disorders"[mh]' if syntax == "pubmed" else 'exp "Migraine Disorders"/') in made.query


def test_phrases_and_headings_are_written_as_pubmed_wants_them(project):
    catalog = project.snapshot.catalog
    queries = [
        strategy(catalog.corpus, catalog.theme(row.id).members).query for row in catalog.summaries()[:4]
    ]
    term = r'(?:"[^"*&]+"\[mh\]|"[^"*]+ [^"*]+"\[tiab:~0\]|[^\s"*]{4,}\*\[tiab\]|[^\s"*]+\[tiab\])'
    block = rf"\({term}(?: OR {term})*\)"
    assert all(re.fullmatch(rf"{block}(?: AND {block})*", query) for query in queries)
    assert any("[tiab:~0]" in query for query in queries)


def test_the_command_lists_what_is_missed_at_the_recall_that_is_asked_for(trials, run):
    trials.review([*(f"r{number}" for number in range(60)), "odd"], "include")
    made = run("query", "--includes", "--json", "-p", trials.folder.path).json
    assert (made["missed"], made["right"], made["members"]) == (["odd"], 60, 61)
    shown = run("query", "--includes", "--recall", "90%", "--syntax", "Ovid", "-p", trials.folder.path)
    assert ".ti,ab,kf." in shown.out
    assert "odd  Quite another matter" in shown.err
    trials.review(["r299"], "include")
    for recall, missed in ("90", ["r299", "odd"]), ("0.98", ["odd"]):
        assert (
            run("query", "--includes", "--recall", recall, "--json", "-p", trials.folder.path).json["missed"]
            == missed
        )
    assert run("query", "--doc", "r1", "--doc", "r2", "--json", "-p", trials.folder.path).json["recall"] == 1


def test_one_paper_gives_a_search_for_its_subject(project):
    [paper, *_] = project.snapshot.select(match="title:retinitis title:ganciclovir")
    made = strategy(project.snapshot.corpus, np.array([paper]))
    assert made.recall == 1
    assert re.search("retiniti|ganciclovir|cytomegalovirus", made.query)


def test_what_cannot_be_searched_for_says_why(trials):
    corpus = trials.snapshot.corpus
    for numbers, options, message in (
        (corpus.numbers[:0], {}, "needs some records"),
        (corpus.numbers[:9], {"recall": 2}, "at most 100%"),
        (corpus.numbers[:9], {"syntax": "dialog"}, "pubmed and ovid"),
    ):
        with pytest.raises(ThematicError, match=message):
            strategy(corpus, numbers, **options)
