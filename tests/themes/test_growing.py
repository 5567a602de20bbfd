import numpy as np
import pytest

from engine.errors import NotFoundError
from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from engine.themes.recipe import Recipe
from tests.themes.made import planted


@pytest.fixture
def unbuilt(tmp_path):
    """Twelve subjects, a record that is about two of them, and one that is about none."""
    records = planted(12, 40)
    both = Record("both", f"{records[0].title} {records[1].title}", records[0].abstract + records[1].abstract)
    project = Project.open(tmp_path / "p.themes", create=True)
    project.importing.add_records([*records, both, Record("odd", "Nothing alike")])
    return project


def subjects(project, theme):
    return {int(name[1:]) % 12 for name in project.ids(theme) if name[0] == "r"}


def texts(theme):
    return [term.term for term in theme.terms]


@pytest.mark.parametrize(
    "seed",
    [
        {"documents": "r3"},
        {"documents": ["r3", "r15"]},
        {"documents": "r3", "preset": "paper"},
        {"documents": "r3", "soft": True},
        {"text": "On S3W0 with s3w1, and s3w4."},
        {"terms": "s3w2"},
        {"terms": ["s3w0!!T", "unheard of"]},
    ],
)
def test_any_seed_grows_its_subject_with_no_build(unbuilt, seed):
    growth = unbuilt.grow(**seed)
    theme = growth.themes[0]
    assert growth.formed
    assert subjects(unbuilt, theme) == {3}
    assert len(theme.members) >= 35
    assert Project.open(unbuilt.folder.path).ids(theme) == unbuilt.ids(unbuilt.theme("M1"))
    above = np.flatnonzero(unbuilt.indexing.scores(theme.terms) > theme.cutoff)
    assert set(theme.members) == {*above, *theme.locked}
    ranked = unbuilt.growing.ranking(theme)[0]
    assert ranked[np.isin(ranked, theme.members)].tolist() == theme.members.tolist()


def test_a_record_with_two_subjects_offers_both(unbuilt):
    themes = unbuilt.grow("both").themes
    assert sorted(min(subjects(unbuilt, theme)) for theme in themes) == [0, 1]
    assert all(unbuilt.ids(theme)[0] == "both" for theme in themes)


def test_no_theme_says_why_and_saves_nothing(unbuilt, run):
    result = run("grow", "--doc", "odd", "--json")
    assert (result.code, result.json["formed"], result.json["name"]) == (0, False, "Nearest neighbours")
    assert "shares no term" in result.err
    assert not unbuilt.themes("mine")


def test_the_papers_soft_em_gives_equation_3_12(unbuilt):
    theme = unbuilt.grow("r3", soft=True, preset="paper").themes[0]
    index = unbuilt.indexing.index()
    holds = index.matrix().toarray()[:, index.find_all(texts(theme))] > 0
    pz = 1 / (1 + np.exp(theme.cutoff - holds @ [term.weight for term in theme.terms]))
    np.testing.assert_allclose(theme.probabilities[1:], pz[index.positions(theme.members[1:])], atol=1e-5)
    n_s, n_t = pz.sum(), holds.sum(axis=0)
    n_st = np.minimum(pz @ holds, np.minimum(n_t, n_s) - 1)
    p, q = n_st / n_s, (n_t - n_st) / (len(index) - n_s)
    assert np.log((1 - p) / (1 - q)).sum() == pytest.approx(-theme.cutoff, abs=1e-3)


def test_progress_names_the_round_terms_and_documents(unbuilt):
    details = []
    unbuilt.growing.grow(Recipe(("r3",)), Job(lambda now: details.append(now.detail)))
    assert any("round" in each and "30 terms, 40 documents" in each for each in details)


def test_steering_holds_through_later_steps_and_can_be_released(unbuilt):
    def steer(theme, **step):
        return unbuilt.growing.steer(theme, **step).themes[0]

    first = unbuilt.grow("r3").themes[0]
    theme = steer(steer(first, ban=["s3w0"], lock_out=["r15"]), pin=["s3w19"], lock_in=["r4"])
    assert not {"s3w0!!t", "s3w0!!T"} & set(texts(theme))
    assert "s3w19!!t" in texts(theme)
    changes = unbuilt.growing.changes(first, theme)
    assert unbuilt.records.ids(changes.documents_came) == ["r4"]
    assert "r15" in unbuilt.records.ids(changes.documents_went)
    assert "s3w0!!t" in changes.terms_went
    assert set(unbuilt.ids(steer(theme, release=["r15", "r4"]))) == set(unbuilt.ids(first))
    with pytest.raises(NotFoundError):
        steer(theme, pin=["unheard"])
    assert "no commoner" in unbuilt.growing.steer(theme, pin=["s7w0"]).reason


def test_steering_a_built_theme_steers_a_copy_with_undo(project, run):
    before = run("show", "T1", "--json").json
    narrower = run("steer", "T1", "--narrow", "--json").json
    wider = run("steer", "M1", "--widen", "--json").json
    assert (narrower["id"], wider["id"]) == ("M1", "M1")
    assert before["core"] > narrower["core"] < wider["core"]
    assert run("show", "T1", "--json").json == before
    run("undo")
    assert run("show", "M1", "--json").json["documents"] == narrower["documents"]


def test_the_grow_command(project, run):
    grown = run("grow", "--doc", "sample-0010", "--rank", 50, "--no-save", "--json").json
    assert grown["formed"]
    assert grown["already_in"]
    assert grown["documents"][0] == "sample-0010"
    assert len(grown["ranking"]) == 50
    assert "sample-0010" not in grown["ranking"]
    assert not project.themes("mine")
    assert "kaposi" in run("grow", "--match", "kaposi", "--json").json["name"].lower()
    for arguments in [], ["--doc", "nowhere"]:
        failed = run("grow", *arguments)
        assert (failed.code, len(failed.err.splitlines())) == (1, 1)
