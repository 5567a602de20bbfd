"""The default on records that dwell on named subjects."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from engine.catalog.areas import PACKED, areas_of
from engine.catalog.areas.__main__ import packed
from engine.index.sets import Sets
from engine.levels.group_names import group_names
from engine.levels.model import METHODS
from engine.records import Record
from engine.settings import DEFAULT
from engine.themes.endings import relatives
from engine.themes.gaps import part_the_records
from engine.themes.model import Theme
from engine.themes.subjects import definiteness
from tests.themes.made import analysis_of, entries, index_of, written_about

SUBJECTS = {
    "lung cancer": 30,
    "breast cancer": 30,
    "skin cancer": 20,
    "cancer": 30,
    "malaria": 80,
    "pregnancy": 60,
    "asthma": 30,
    "type 2 diabetes": 30,
    "sepsis": 30,
    "glaucoma": 30,
    "soil erosion": 30,
}


def by_name(analysis):
    return {theme.name: theme for theme in entries(analysis)}


@pytest.fixture(scope="module")
def records():
    return written_about(SUBJECTS)


@pytest.fixture(scope="module")
def analysis(records):
    return analysis_of(records)


def test_each_subject_is_one_theme_of_its_own_records(analysis, records):
    themes = by_name(analysis)
    assert themes.keys() == set(map(str.capitalize, SUBJECTS))
    for phrase in SUBJECTS.keys() - {"cancer"}:
        members = {records[number].id for number in themes[phrase.capitalize()].members}
        assert members == {f"{phrase} {number}" for number in range(SUBJECTS[phrase])}


def test_sub_themes_lie_under_the_broader_one_and_only_top_themes_are_clustered(analysis):
    cancer = by_name(analysis)["Cancer"]
    children = [analysis.themes[child] for child in cancer.children]
    assert {child.name for child in children} == {"Lung cancer", "Breast cancer", "Skin cancer"}
    assert {child.parent for child in children} == {cancer.id}
    for level in "overview", "2", "6":
        held = [row.children if row.kind != "theme" else [row.id] for row in entries(analysis, level)]
        assert sorted(each for some in held for each in some) == sorted(
            t.id for t in entries(analysis) if not t.parent
        )


def test_a_concept_counts_once_and_shares_are_of_the_members(analysis, records):
    theme = by_name(analysis)["Type 2 diabetes"]
    assert [term.text for term in theme.terms if "diabetes" in term.text] == ["type 2 diabetes"]
    for term in theme.terms:
        holders = sum(term.text in f"{records[n].title} {records[n].abstract}" for n in theme.members)
        assert term.share == holders / len(theme.members)


def test_the_cutoff_decides_the_core(analysis, records):
    for theme in entries(analysis):
        texts = [f"{record.title} {record.abstract}" for record in records]
        scores = np.array([sum(t.weight for t in theme.terms if t.text in text) for text in texts])
        assert sorted(theme.members[: theme.core]) == np.flatnonzero(scores > theme.cutoff).tolist()
        np.testing.assert_allclose(theme.scores, scores[theme.members])


def test_titles_other_forms_and_other_words_join_and_a_mention_does_not(records):
    field = list(dict.fromkeys(phrase.split()[-1] for phrase in SUBJECTS)).index("pregnancy")
    pregnant = [
        replace(r, abstract=r.abstract.replace(", ", ", pregnant, ", 1)) if "pregnancy" in r.id else r
        for r in records
    ]
    extra = [
        Record(id="title", title="Pregnancy"),
        *(Record(id="form", title=f"Pregnant at {age}") for age in range(3)),
        Record(id="words", title="Untitled", abstract=", ".join(f"near{field}to{n}x" for n in range(25))),
        Record(id="mention", title="On word1x", abstract="Of much, of pregnancy, and of more."),
    ]
    everything = pregnant + extra
    themes = by_name(analysis_of(everything))
    joined = {everything[number].id for number in themes["Pregnancy"].members}
    assert joined & {each.id for each in extra} == {"title", "form", "words"}
    assert "Pregnant" not in themes


def test_where_two_subjects_meet_there_is_a_sub_theme(records):
    both = [
        replace(r, title=f"{r.title}, with pregnancy", abstract=f"{r.abstract} In pregnancy, or pregnancy.")
        if r.id.startswith("malaria") and int(r.id.split()[1]) < 15
        else r
        for r in records
    ]
    themes = by_name(analysis_of(both))
    crossing = themes["Malaria and pregnancy"]
    assert (crossing.parent, len(crossing.members)) == (themes["Malaria"].id, 15)


def test_errata_and_series_form_no_theme_and_reach_no_name(records):
    labels = ["Erratum: {}", "Letter to the editor: {}", "Clinical rounds at Riverside: {}"]
    notices = [Record(title=labels[n % 3].format(record.title)) for n, record in enumerate(records[::4])]
    analysis = analysis_of(records + notices)
    names = " ".join(theme.name for theme in analysis.themes.values()).lower()
    assert not [word for word in ("erratum", "letter", "editor", "rounds", "riverside") if word in names]


def test_study_designs_are_the_last_group_and_in_no_subjects_table(records):
    trials = [
        replace(
            r,
            title=f"{r.title}: a meta-analysis",
            abstract=f"{r.abstract} A meta-analysis, with odds ratios.",
        )
        if n % 6 == 0
        else r
        for n, r in enumerate(records)
    ]
    analysis = analysis_of(trials)
    last = entries(analysis, "overview")[-1]
    assert (last.name, [analysis.themes[child].name for child in last.children]) == (
        METHODS,
        ["Meta-analysis"],
    )
    others = [theme for theme in entries(analysis) if theme.name != "Meta-analysis"]
    assert not [term for theme in others for term in theme.terms if term.text == "meta-analysis"]


def test_ignored_words_form_no_theme_and_reach_no_name_or_table(records):
    analysis = analysis_of(records, DEFAULT.changed({"ignored": "Cancers, soil erosion"}))
    said = [theme.name for theme in analysis.themes.values()]
    said += [term.text for theme in analysis.themes.values() for term in theme.terms]
    assert not [text for text in said if "cancer" in text.lower() or "soil erosion" in text.lower()]
    assert "Malaria" in by_name(analysis)


def test_a_group_holds_the_cores_of_its_themes(analysis):
    for group in entries(analysis, "overview"):
        for theme in map(analysis.themes.get, group.children):
            assert np.isin(theme.members[: theme.core], group.members).all()


def test_short_answers_without_titles_give_themes():
    answers = {
        "Breakfast": [
            "The breakfast was cold",
            "Lovely breakfast",
            "No fruit at breakfast",
            "Breakfast ends early",
        ],
        "Parking": ["Parking is hard", "No parking near the door", "We paid for parking", "Cheap parking"],
        "Pool": ["The pool was shut", "A warm pool", "Children liked the pool", "Leaves in the pool"],
    }
    texts = [
        text + end for some in answers.values() for text in some for end in (".", ", sadly", " again") * 2
    ]
    themes = by_name(analysis_of([Record(abstract=text) for text in texts]))
    assert [len(themes[name].members) for name in answers] == [24, 24, 24]
    assert "Sadly" not in themes


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["lung", "liver"], "too few records"),
        ([f"word{n}x" for n in range(20)], "No two records have a word in common"),
        (["lung cancer"] * 40, "too alike"),
        ([f"A study of the results of word{n}x" for n in range(20)], "name no subject"),
    ],
)
def test_where_no_theme_forms_the_cause_is_given(texts, cause):
    assert cause in analysis_of([Record(title=text) for text in texts]).report["why_no_themes"]


def test_mesh_names_a_group_only_if_it_knows_the_subjects():
    def group(names):
        nothing = np.zeros(0, np.int32)
        return [Theme(name, "theme", name, (), nothing, nothing, 0) for name in names.split(";")]

    heart = group("Heart failure;Aneurysms;Stroke;Hypertension;Aorta;Angioplasty;Tachycardia;Atherosclerosis")
    assert group_names([heart], areas_of) == ["Heart and blood vessels"]
    assert group_names([group("Modems;Fonts;Playoffs;Clutch;Widgets;Orbit;Tax;Printers")], areas_of) == [""]


def test_a_large_theme_has_more_say_in_a_groups_name_and_one_stray_theme_has_none():
    def name(sizes):
        members = {subject: np.arange(size) for subject, size in sizes.items()}
        return group_names([[Theme(n, "theme", n, (), m, m, 0) for n, m in members.items()]], areas_of)[0]

    eyes = dict.fromkeys(["Glaucoma", "Cataract", "Myopia", "Keratitis"], 10)
    heart = dict.fromkeys(["Heart failure", "Tachycardia", "Aorta"], 10)
    assert name(eyes | heart) == "Eyes; heart and blood vessels"
    assert name(eyes | heart | {"Heart failure": 900}) == "Heart and blood vessels; eyes"
    assert name(eyes | dict.fromkeys(["Aorta", "Asthma", "Psoriasis"], 10)) == "Eyes"


def test_the_packed_areas_are_up_to_date():
    with np.load(PACKED) as stored:
        assert all(np.array_equal(stored[name], made) for name, made in packed().items())


def test_hindi_names_are_whole_words():
    fields = ["नदी पानी नाव मछली पुल", "गाना संगीत ढोल बाँसुरी ताल", "रोटी चावल दाल सब्ज़ी नमक"]
    chance = np.random.default_rng(0)
    texts = [" ".join(chance.permutation(field.split())[:4]) for field in fields for _ in range(8)]
    names = by_name(analysis_of([Record(title=text) for text in texts]))
    words = {word for name in names for word in name.replace(",", "").split()}
    assert words <= set(" ".join(fields).split())
    assert all(words & set(field.split()) for field in fields)


@pytest.mark.parametrize(
    ("word", "forms", "derivatives", "strangers"),
    [
        ("diabetes", "diabetic", "diabetogenic", "diabolic"),
        ("children", "childhood", "", "chill"),
        ("radiation", "radiated", "", "rad"),
        ("protein", "", "proteinase", "pro protic"),
        ("fetus", "fetal", "", "fete"),
        ("care", "", "", "car caries"),
        ("microbiota", "microbiome", "", "microscope"),
        ("esophagus", "esophageal", "esophagectomy", ""),
    ],
)
def test_words_are_related_by_their_endings(word, forms, derivatives, strangers):
    words = sorted(f"{word} {forms} {derivatives} {strangers}".split())
    found = {words[place]: is_derived for place, is_derived in relatives(word, words)}
    assert found == dict.fromkeys([word, *forms.split()], False) | dict.fromkeys(derivatives.split(), True)


@pytest.mark.parametrize("in_titles", [False, True])
def test_two_names_give_one_theme_unless_titles_have_both(in_titles):
    def reworded(record):
        number = int(record.id.split()[-1])
        own, other = ("malaria", "paludism") if number < 80 else ("paludism", "malaria")
        title, abstract = (text.replace("first fever", own) for text in (record.title, record.abstract))
        if number % 2:
            abstract += f" Or {other}."
            title += f", {other}" if in_titles and number % 4 == 1 else ""
        return replace(record, title=title, abstract=abstract)

    subjects = {"first fever": 140, "other fever": 80, "asthma": 150, "sepsis": 150, "glaucoma": 150}
    records = [reworded(r) if "first" in r.id else r for r in written_about(subjects)]
    themes = by_name(analysis_of(records))
    assert ("paludism" in themes["Malaria"].subject[0]) != in_titles
    assert in_titles or set(themes["Malaria"].members) >= set(range(140))


def test_a_phrase_that_ends_in_ing_is_a_subject_though_it_mostly_modifies():
    records = written_about(SUBJECTS | {"machine learning": 20})
    records = [
        replace(r, abstract=r.abstract.replace("learning,", f"learning kind{n}x,")) if n % 4 else r
        for n, r in enumerate(records)
    ]
    assert "Machine learning" in by_name(analysis_of(records))


def test_a_short_word_that_others_lead_and_few_titles_have_is_least_definite():
    titles = ["Cholangitis", "Gout"] * 3 + ["Bile duct"]
    records = [
        Record(title=title, abstract=f"Cholangitis. Gout. Kind{n}x duct.") for n, title in enumerate(titles)
    ]
    index = index_of(records, paper=False)
    cholangitis, gout, duct = definiteness(index, index.find_all(["cholangitis!!c", "gout!!c", "duct!!c"]))
    assert cholangitis == gout == 1 and duct < 0.1


def test_a_symbol_is_definite_however_short():
    records = [Record(title=f"Gout {n}", abstract=f"Gout. Kind{n}x CA1.") for n in range(6)]
    index = index_of(records, paper=False)
    assert definiteness(index, index.find_all(["CA1!!c"])).tolist() == [1]


def test_groups_in_one_area_are_told_apart_by_two_different_subjects():
    def group(*names):
        return [Theme(name, "theme", name, (), np.arange(9), np.arange(9), 0) for name in names]

    rest = "Myopia", "Keratitis", "Uveitis", "Strabismus", "Amblyopia"
    groups = group("Glaucoma, surgery", "Glaucoma, drops", *rest), group("Cataract", "Retina", *rest)
    assert group_names(groups, areas_of) == ["Eyes: glaucoma, myopia", "Eyes: cataract, retina"]


@pytest.mark.parametrize("in_title", [3, 0])
def test_bare_words_give_their_themes_with_or_without_a_subject_in_the_title(in_title):
    """As text is after cleaning for another tool: it has no stop words and no punctuation."""
    chance = np.random.default_rng(0)

    def words(field, own, general):
        some = [f"field{field}word{each}x" for each in chance.integers(30, size=own)]
        return " ".join(some + [f"general{each}x" for each in chance.integers(3000, size=general)])

    records = [Record(str(n), words(n % 10, in_title, 5), words(n % 10, 20, 40)) for n in range(300)]
    themes = entries(analysis_of(records))
    assert {frozenset(theme.members.tolist()) for theme in themes[:10]} == {
        frozenset(range(field, 300, 10)) for field in range(10)
    }
    assert (len(themes) > 20) == bool(in_title)


@pytest.mark.parametrize(("size", "step", "parts"), [(10, 10, True), (10, 3, False), (30, 10, True)])
def test_small_themes_that_overlap_much_do_not_part_a_collection(size, step, parts):
    cores = Sets.of([np.arange(first, first + size) for first in range(0, 300 - size + 1, step)])
    assert part_the_records(cores, 300) == parts


def test_random_words_give_no_theme():
    chance = np.random.default_rng(0)
    texts = (" ".join(f"general{each}x" for each in chance.integers(3000, size=80)) for _ in range(300))
    assert not entries(analysis_of([Record(str(n), f"Note {n}", text) for n, text in enumerate(texts)]))


def test_a_vast_subject_is_a_theme_only_if_its_records_are_alike(monkeypatch):
    records = written_about(SUBJECTS | {"malaria": 250})
    assert {"Malaria", "Asthma"} <= by_name(analysis_of(records)).keys()
    monkeypatch.setattr("engine.themes.discovery._LOOSE", np.inf)
    assert by_name(analysis_of(records)).keys() & {"Malaria", "Asthma"} == {"Asthma"}


@pytest.mark.parametrize("fields", [5, 7])
def test_a_few_broad_subjects_are_each_one_group(fields):
    subjects = {f"kind{kind}x field{field}x": 25 for field in range(fields) for kind in range(3)}
    records = written_about(subjects)
    groups = entries(analysis_of(records), "overview")
    assert len(groups) == fields
    for group in groups:
        assert Counter(records[n].id.split()[1] for n in group.members).most_common(1)[0][1] >= 70


def test_a_keyword_alone_makes_a_member_only_if_indexers_chose_it_or_there_is_no_abstract(records):
    extra = [
        Record(id="author", title="On word1x", abstract="Of word2x.", keywords=("Malaria",)),
        Record(id="taken up", title="On word2x", abstract="Of malaria.", keywords=("Malaria",)),
        Record(id="indexer", title="On word3x", abstract="Of word2x.", mesh=("*Malaria",)),
        Record(id="bare", title="On word4x", keywords=("Malaria",)),
    ]
    everything = records + extra
    joined = {everything[number].id for number in by_name(analysis_of(everything))["Malaria"].members}
    assert joined & {each.id for each in extra} == {"taken up", "indexer", "bare"}
