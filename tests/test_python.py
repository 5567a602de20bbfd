"""The public API, as a notebook uses it."""

import gc
import inspect
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from engine import Project, Record, ThematicError, ThemeModel


@pytest.fixture(scope="module")
def texts(sample_records):
    return [f"{record.title} {record.abstract}" for record in sample_records]


@pytest.fixture(scope="module")
def model(texts):
    return ThemeModel(themes=20, threads=1).fit(texts[:1500])


def test_only_ids_cross_the_api(project):
    chosen = project.theme("T1").members[2:4]
    project.review(chosen, "include")
    assert sorted(project.snapshot.corpus.ids(project.snapshot.seen.includes())) == sorted(chosen)
    with pytest.raises(ThematicError, match="'3'"):
        project.review([3], "include")


def test_results_compare_and_print(project):
    first, second, *_ = project.themes()
    assert first == project.theme("t1") != second and len({first, project.theme("T1")}) == 1
    assert repr(first).startswith(f"<Theme T1 '{first.name}': {len(first.members)} records; ")
    assert "!" not in "".join(term.text for term in first.terms)


def test_files_records_frames_and_texts_are_added(tmp_path):
    (tmp_path / "a.csv").write_text("title\nFrom a file\n")
    frame = pd.DataFrame({"Title": ["From a frame", None], "Answer": ["Yes", "No"], "Year": [2020, np.nan]})
    with Project.open(tmp_path / "p", create=True) as project:
        project.add(tmp_path / "a.csv", Record(title="A record"))
        project.add(frame, columns={"abstract": "Answer"})
        project.add_texts(["A text", "A text"])
        listed = [(record.title, record.year) for record in project.search()]
    assert [title for title, _ in listed] == [
        "From a file",
        "A record",
        "From a frame",
        "No",
        *["A text"] * 2,
    ]
    assert listed[2:4] == [("From a frame", 2020), ("No", None)]
    with pytest.raises(ThematicError, match="closed"):
        project.search()


def test_themes_terms_members_and_labels_come_as_tables(project, monkeypatch):
    first = project.theme("T1")
    rows = {of: project.table(of, focus="Drugs", top=2) for of in ("themes", "terms", "members", "labels")}
    assert rows["themes"].iloc[0][["theme", "name", "size"]].tolist() == [
        "T1",
        first.name,
        len(first.members),
    ]
    assert rows["terms"].query("theme == 'T1'")["alpha"].tolist() == [term.alpha for term in first.terms]
    assert tuple(rows["members"].query("theme == 'T1'")["id"]) == first.members
    assert "Zidovudine" in set(rows["labels"]["label"])
    monkeypatch.setattr("engine.results.find_spec", lambda _: None)
    assert project.table()[0]["name"] == first.name


def test_two_sets_are_compared_however_they_are_named(project):
    by_name = project.compare("T1", "zidovudine")
    assert len(by_name) and by_name.equals(
        project.compare(project.theme("T1").members, project.search("zidovudine"))
    )


def test_reading_goes_on_while_another_process_holds_the_log(project):
    other = sqlite3.connect(project.folder.path / "work.sqlite", isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    project.remember("place", 1)
    assert project.themes() and project.search("zidovudine") and project.recall("place") == 1


@pytest.mark.parametrize("owner", [Project, ThemeModel])
def test_every_public_function_describes_its_parameters(owner):
    internal = {"apply", "adopt", "save", "remember", "recall", "set_output"}
    for name in (name for name in vars(owner) if not name.startswith(("_", "set_")) and name not in internal):
        if callable(function := getattr(owner, name)):
            parameters = inspect.signature(function).parameters.keys() - {"self"}
            undescribed = [p for p in parameters if f"`{p}`" not in function.__doc__] if parameters else []
            assert [p for p in undescribed if f" {p}: " not in function.__doc__] == [], name


def test_a_model_scores_its_own_core_above_one(model, texts):
    scores = model.transform(texts[:1500])
    assert scores.shape == (1500, len(model.get_feature_names_out())) and scores.shape[1] == 20
    for column, theme in enumerate(model.themes_):
        core = list(map(int, theme.members[: theme.core]))
        assert scores[core, column] == pytest.approx(
            np.divide(theme.scores[: theme.core], theme.cutoff), 1e-3
        )


def test_a_model_places_texts_that_it_has_not_seen(model, texts):
    names = [name.lower() for name in model.get_feature_names_out()]
    column, subject = 0, names[0].split(",")[0]
    unseen = model.transform(texts[1500:])[:, column]
    mentions = np.array([subject in text.lower() for text in texts[1500:]])
    assert unseen[mentions].mean() > 1 > 3 * unseen[~mentions].mean()
    assert not model.transform(["", None, "zzzz"]).any()


def test_a_model_clones_pickles_and_leaves_no_folder(model, texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform(texts[:9]), model.transform(texts[:9]))
    with pytest.raises(NotFittedError):
        clone(model).transform(texts)
    wanted = [
        names.lower().split(",")[0] in text.lower() for names in [model.themes_[0].name] for text in texts
    ]
    pipeline = make_pipeline(clone(model), LogisticRegression()).fit(pd.Series(texts[:1500]), wanted[:1500])
    assert pipeline.score(texts[1500:], wanted[1500:]) > 1 - np.mean(wanted)
    assert list(tmp_path.iterdir()) == []


def test_a_model_says_what_it_cannot_take():
    with pytest.raises(ThematicError, match="list of texts"):
        ThemeModel().fit("One text")


def test_a_build_leaves_the_garbage_collector_as_it_was(tmp_path, sample_records):
    usual = gc.get_threshold()
    with Project.open(tmp_path / "p.themes", create=True) as project:
        with pytest.raises(ThematicError):
            project.build()
        project.add(sample_records[:50])
        project.build()
    assert gc.get_threshold() == usual
