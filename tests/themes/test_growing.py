import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.catalog import growing, searching
from engine.catalog.ranking import ranking
from engine.errors import NotFoundError
from engine.index.current import index_of, scores
from engine.jobs import Job
from engine.project import Project
from engine.records import Record
from engine.settings import PAPER
from engine.themes.growing.recipe import Changes, Recipe
from tests.themes.made import planted, presence


def project_of(folder, records):
    project = Project.open(folder / "p.themes", create=True)
    project.add(records)
    return project


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    """Twelve subjects, a record that is about two of them, and one that is about none."""
    records = planted(12, 40)
    both = Record("both", f"{records[0].title} {records[1].title}", records[0].abstract + records[1].abstract)
    return project_of(tmp_path_factory.mktemp("twelve"), [*records, both, Record("odd", "Nothing alike")])


def paper(name, subject, *details):
    """Its words are of its own, but for its subject and the details."""
    own = " ".join(f"{name}x{word}" for word in range(30))
    sentences = [f"It was about the {each}, as it should be." for each in (subject, subject, *details)]
    return Record(name, f"{subject.capitalize()} in {name}y", " ".join([*sentences, own]))


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    review = "systematic review (SR)", "databases", "searched systematically", "pooled estimates", "SR"
    stents, rehab = ("troponin", "stents", "angioplasty"), ("troponin", "rehabilitation", "exercise")
    mesh = paper("mesh", "bone regeneration", "titanium", "grafts", *review, *review)
    records = [
        *(paper(f"stent{n}", "myocardial infarction", *stents) for n in range(10)),
        *(paper(f"rehab{n}", "myocardial infarction", *rehab) for n in range(6)),
        *(paper(f"failure{n}", "heart failure", "heart", "diuretics", "oedema") for n in range(20)),
        *(paper(f"panic{n}", "panic attack", "anxiety", "fear") for n in range(10)),
        *(paper(f"bone{n}", "bone regeneration", "titanium", "scaffolds", "grafts") for n in range(6)),
        *(paper(f"review{n}", "systematic review", *review) for n in range(40)),
        replace(mesh, title="Bone regeneration: a systematic review"),
        *(paper(f"gout{n}", "gout", "urate", "troponin") for n in range(3)),
        *(paper(f"inflamed{n}", "pancreatitis", "lipase") for n in range(5)),
        *(paper(f"duct{n}", "pancreatic ducts", "secretion") for n in range(5)),
        paper("lone", "sailing knots", "stray phrase"),
        paper("other", "baking bread", "stray phrase"),
        *planted(4, 30),
    ]
    return project_of(tmp_path_factory.mktemp("clinic"), records)


def grown(project, *documents, **recipe):
    return growing.grow(project.snapshot.catalog, Recipe(documents, **recipe))


def steered(project, theme, **step):
    growth = growing.steer(project.snapshot.catalog, theme, **step)
    assert growth.formed, growth.reason
    return growth.themes[0]


def ids(project, theme):
    return project.snapshot.corpus.ids(theme.members)


def kinds(project, theme):
    return {name.rstrip("0123456789") for name in ids(project, theme)}


def subjects(project, theme):
    return {int(name[1:]) % 12 for name in ids(project, theme) if name[0] == "r"}


def texts(theme):
    return [term.text.lower() for term in theme.terms]


@pytest.mark.parametrize(
    "seed",
    [
        {"documents": ("r3",)},
        {"documents": ("r3", "r15")},
        {"documents": ("r3",), "settings": PAPER},
        {"documents": ("r3",), "soft": True},
        {"text": "On S3W0 with s3w1, and s3w4."},
        {"text": planted(12, 1, seed=5)[3].abstract},
        {"terms": ("s3w2",)},
        {"terms": ("s3w0!!T", "unheard of")},
    ],
)
def test_any_seed_grows_its_subject_with_no_build(twelve, seed):
    corpus, growth = twelve.snapshot.corpus, growing.grow(twelve.snapshot.catalog, Recipe(**seed))
    theme = growth.themes[0]
    assert growth.formed
    assert subjects(twelve, theme) == {3}
    assert len(theme.members) >= 15
    assert set(theme.members) <= {*np.flatnonzero(scores(corpus, theme.terms) > theme.cutoff), *theme.locked}
    ranked = ranking(corpus, theme)[0]
    assert ranked[: len(theme.members)].tolist() == theme.members.tolist()
    assert sorted(ranked) == corpus.numbers.tolist()
    assert {int(name[1:]) % 12 for name in corpus.ids(ranked[:38])} == {3}


def test_a_record_with_two_subjects_offers_both(twelve):
    themes = grown(twelve, "both").themes
    assert [subjects(twelve, theme) for theme in themes] in ([{0}, {1}], [{1}, {0}])
    assert all(ids(twelve, theme)[0] == "both" for theme in themes)


def test_the_subject_comes_before_the_method(clinic):
    first, *others = grown(clinic, "mesh").themes
    assert (first.name, kinds(clinic, first)) == ("Bone regeneration", {"bone", "mesh"})
    assert [kinds(clinic, theme) for theme in others] == [{"review", "mesh"}]


def test_two_records_that_share_a_stray_phrase_are_no_theme(clinic):
    growth = grown(clinic, "lone")
    assert not growth.formed
    assert ids(clinic, growth.themes[0]) == ["other"]


def test_too_few_for_a_theme_gives_only_the_neighbours_on_the_subject(clinic):
    growth = grown(clinic, "gout0")
    assert not growth.formed
    assert "nearest neighbours" in growth.reason
    assert sorted(ids(clinic, growth.themes[0])) == ["gout1", "gout2"]


def test_seeds_that_are_all_of_their_subject_stay_on_it(clinic):
    theme = grown(clinic, "gout0", "gout1", "gout2").themes[0]
    assert (theme.name, kinds(clinic, theme)) == ("Gout", {"gout"})


def test_a_disease_is_no_form_of_its_organ(clinic):
    assert kinds(clinic, grown(clinic, text="pancreatitis").themes[0]) == {"inflamed"}


def test_no_theme_says_why_and_saves_nothing(twelve, run):
    result = run("grow", "--doc", "odd", "--json", "-p", twelve.folder.path)
    assert (result.code, result.json["formed"], result.json["name"]) == (0, False, "Nearest neighbours")
    assert "shares no term" in result.err
    assert not twelve.themes("mine")


@pytest.mark.parametrize("seed", [{"text": "heart attack"}, {"terms": ("heart attack",)}])
def test_typed_words_mean_what_the_vocabulary_says(clinic, seed):
    growth = grown(clinic, **seed)
    assert kinds(clinic, growth.themes[0]) == {"stent", "rehab"}
    assert "myocardial infarction" in growth.notes[0].lower()


def test_quotes_turn_synonyms_off(clinic):
    growth = grown(clinic, text='"heart attack"')
    assert not (growth.formed or growth.notes)


def test_typed_words_count_together(clinic):
    assert kinds(clinic, grown(clinic, text="exercise after a heart attack").themes[0]) == {"rehab"}


def test_a_term_that_no_record_has_whole_asks_for_all_of_its_words(clinic):
    assert kinds(clinic, grown(clinic, terms=("troponin exercise",)).themes[0]) == {"rehab"}


def test_a_ban_removes_the_words_forms_and_abbreviation_of_a_concept(clinic):
    before = grown(clinic, "mesh").themes[1]
    assert "systematic review" in texts(before) or "sr" in texts(before)
    after = steered(clinic, before, ban=["systematic reviews"])
    assert not [text for text in texts(after) if "system" in text or "review" in text or text == "sr"]
    assert (after.name, kinds(clinic, after)) == ("Bone regeneration", {"bone", "mesh"})


def test_a_pin_moves_the_theme_to_the_records_that_have_it(clinic):
    narrow = steered(
        clinic, grown(clinic, text="stents after a heart attack").themes[0], pin=["rehabilitation"]
    )
    assert sorted(ids(clinic, narrow)) == [f"rehab{n}" for n in range(6)]
    assert "rehabilitation" in texts(narrow)
    assert narrow.name == "Myocardial infarction, rehabilitation"
    assert kinds(clinic, steered(clinic, narrow, release=["rehabilitation"])) == {"stent"}


def test_why_says_that_a_record_above_the_cutoff_was_too_far(clinic):
    theme = grown(clinic, text="exercise after a heart attack").themes[0]
    theme = steered(clinic, theme, widen=-1)
    [left_out, *_] = {f"rehab{n}" for n in range(6)} - set(ids(clinic, theme))
    why = searching.why(clinic.snapshot.catalog, clinic.snapshot.corpus.number_of(left_out), theme)
    assert why.status == "outside"
    assert "above the cutoff" in why.verdict
    assert "seed" in why.verdict


def test_the_papers_soft_em_gives_equation_3_12(twelve):
    theme = grown(twelve, "r3", soft=True, settings=PAPER).themes[0]
    index = index_of(twelve.snapshot.corpus, paper=True)
    holds = presence(index)[:, index.find_all(term.term for term in theme.terms)]
    pz = 1 / (1 + np.exp(theme.cutoff - holds @ [term.weight for term in theme.terms]))
    np.testing.assert_allclose(theme.probabilities[1:], pz[index.positions(theme.members[1:])], atol=1e-5)
    n_s, n_t = pz.sum(), holds.sum(axis=0)
    n_st = np.minimum(pz @ holds, np.minimum(n_t, n_s) - 1)
    p, q = n_st / n_s, (n_t - n_st) / (len(index) - n_s)
    assert np.log((1 - p) / (1 - q)).sum() == pytest.approx(-theme.cutoff, abs=1e-3)


def test_the_papers_theme_is_all_that_passes_the_cutoff_even_when_steered(twelve):
    theme = grown(twelve, "r3", settings=PAPER).themes[0]
    for each in theme, steered(twelve, theme, widen=-1, ban=["s3w0"]):
        above = np.flatnonzero(scores(twelve.snapshot.corpus, each.terms) > each.cutoff)
        assert set(each.members) == {*above, *each.locked}


def test_progress_names_the_round_terms_and_documents(twelve):
    details = []
    growth = growing.grow(
        twelve.snapshot.catalog, Recipe(("r3",)), Job(lambda now: details.append(now.detail))
    )
    theme = growth.themes[0]
    assert any(f"{len(theme.terms)} terms, {len(theme.members)} documents" in each for each in details)


def test_steering_holds_through_later_steps_and_can_be_released(twelve):
    first = grown(twelve, "r3").themes[0]
    gone = ids(twelve, first)[2]
    theme = steered(twelve, steered(twelve, first, lock_out=[gone]), lock_in=["r4"])
    changes = Changes.between(first, theme)
    assert twelve.snapshot.corpus.ids(changes.documents_came) == ["r4"]
    assert gone in twelve.snapshot.corpus.ids(changes.documents_went)
    assert gone not in ids(twelve, steered(twelve, theme, widen=1))
    freed = ids(twelve, steered(twelve, theme, release=[gone, "r4"]))
    assert gone in freed
    assert "r4" not in freed
    assert "s3w0" not in texts(steered(twelve, steered(twelve, theme, ban=["s3w0"]), widen=1))
    for step in {"pin": ["unheard"]}, {"release": ["r5"]}:
        with pytest.raises(NotFoundError):
            steered(twelve, theme, **step)


def test_steering_a_built_theme_steers_a_copy_with_undo(project, run):
    before = run("show", "T1", "--json").json
    narrower = run("steer", "T1", "--narrow", "--json").json
    wider = run("steer", "M1", "--widen", "--json").json
    assert (narrower["id"], wider["id"]) == ("M1", "M1")
    assert before["size"] > narrower["size"] < wider["size"]
    assert set(narrower["documents"]) < set(before["documents"])
    assert run("show", "T1", "--json").json == before
    run("undo")
    assert run("show", "M1", "--json").json["documents"] == narrower["documents"]


def test_a_built_theme_keeps_its_records_under_a_small_ban_and_loses_its_name_with_its_subject(project):
    theme = project.snapshot.catalog.theme("T1")
    assert len(steered(project, theme, ban=[theme.terms[-1].term]).members) >= 0.9 * len(theme.members)
    moved = steered(project, theme, ban=[theme.terms[0].term])
    assert theme.terms[0].text.lower() not in [moved.name.lower(), *texts(moved)]


def test_widening_loses_no_member(project):
    catalog, below = project.snapshot.catalog, 0
    for number in range(10, 40):
        theme = growing.grow(catalog, Recipe(documents=(f"sample-{number:04}",))).themes[0]
        if theme.cutoff is not None and (growth := growing.steer(catalog, theme, widen=1)).formed:
            wider = growth.themes[0]
            assert np.isin(theme.members, wider.members).all()
            below += len(wider.members) - wider.core
    assert below


def test_a_correction_is_most_like_the_papers_on_its_subject(tmp_path):
    notices = [
        Record(f"notice{n}", f"Correction and erratum: {subject}", publication_types=("Published Erratum",))
        for n, subject in enumerate(["glaucoma", *(f"other{n}x" for n in range(4))])
    ]
    papers = [paper(f"eye{n}", "glaucoma") for n in range(30)]
    catalog = project_of(tmp_path, [*notices, *papers, *planted(4, 30)]).snapshot.catalog
    theme = growing.grow(catalog, Recipe(documents=("notice0",))).themes[0]
    assert not any(term.lower().startswith(("correction", "erratum")) for term in theme.recipe["subject"])
    assert all(each.startswith("eye") for each in catalog.corpus.ids(ranking(catalog.corpus, theme)[0][1:9]))


def test_themes_of_format_1_can_be_steered(tmp_path):
    project = Project.open(shutil.copytree(Path(__file__).parents[1] / "formats" / "1", tmp_path / "old"))
    catalog = project.snapshot.catalog
    themes = [catalog.theme(row.id) for row in (*catalog.summaries("mine"), catalog.summaries()[0])]
    themes = [theme for theme in themes if theme.cutoff is not None]
    assert {theme.kind for theme in themes} == {"grown", "theme"}
    for theme in themes:
        wider = steered(project, theme, widen=1)
        assert len(wider.members) > len(theme.members)
        assert np.isin(theme.members, wider.members).all()
        assert set(wider.locked) == set(theme.locked)
        assert not {text.partition("!")[0] for text in theme.recipe.get("ban", ())}.intersection(texts(wider))
        assert len(ranking(catalog.corpus, theme)[0]) == len(catalog.corpus)


def test_the_grow_command(project, run):
    grown = run("grow", "--doc", "sample-0010", "--rank", 500, "--no-save", "--json").json
    assert grown["formed"]
    assert grown["already_in"]
    assert grown["documents"][0] == "sample-0010"
    assert len(grown["ranking"]) == 500
    assert grown["ranking"][: grown["size"] - 1] == grown["documents"][1:]
    assert not project.themes("mine")
    assert "kaposi" in run("grow", "--match", "kaposi", "--json").json["name"].lower()
    assert run("grow", "--match", "kaposi", "--json").json["name"].endswith("(2)")
    for arguments in [], ["--doc", "nowhere"]:
        failed = run("grow", *arguments)
        assert (failed.code, len(failed.err.splitlines())) == (1, 1)
