from dataclasses import replace

import numpy as np
import pytest

from engine.errors import ThematicError
from engine.records import Record
from engine.services.searching import year_range
from engine.themes.pubmed import best_clauses, field, written
from tests.catalog.made import BLOOD, EYE, LUNG, SKIN, analysis, theme


def found(project, query, *level):
    return [row.id for row, _ in project.searching.themes(query, *level)]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("cell", "T3 T1"),
        ("CELLS", "T3 T1"),
        ("cel", ""),
        ("ell", ""),
        ("t", ""),
        ("retin*", "T2"),
        ("retinitis!", "T2"),
        ("lung cell!!p", "T1"),
        ("drug NOT lung", "T2"),
        ("NOT drug", "T3"),
        ("(eye OR blood) AND cell", "T3"),
        ('"lung cell"', "T1"),
        ('"cell lung"', ""),
        ('"lung pneumonia"', ""),
        ("IL-2", "T3"),
        ("the eye and retina", "T2"),
        ("[/b] OR x.* OR \\d", ""),
    ],
)
def test_themes_match_as_documents(made, query, ids):
    assert found(made, query) == ids.split()


def test_themes_rank_by_the_p_norm_of_their_alphas(made):
    cell, drug = {"T1": 70 / 90, "T2": 0, "T3": 1}, {"T1": 1, "T2": 1, "T3": 0}
    either = {row.id: score for row, score in made.searching.themes("cell OR drug")}
    assert either == pytest.approx({t: ((cell[t] ** 2 + drug[t] ** 2) / 2) ** 0.5 for t in cell})
    assert next(iter(either)) == "T1"
    [(_, both)] = made.searching.themes("cell drug")
    assert both == pytest.approx(1 - ((1 - cell["T1"]) ** 2 / 2) ** 0.5)


def test_a_long_phrase_is_held_by_its_pairs(unbuilt):
    whole = theme("a", "pneumocystis carinii!!p,carinii pneumonia!!P,kaposi sarcoma!!p", range(5))
    unbuilt.catalog.publish(analysis([whole, theme("b", "carinii pneumonia!!p", range(5, 9))]))
    assert found(unbuilt, '"Pneumocystis carinii pneumonia"') == ["T1"]
    assert found(unbuilt, '"Kaposi’s sarcoma"') == ["T1"]


def test_names_notes_and_my_themes_are_searched_and_hidden_ones_are_not(made):
    made.curating.edit("T3", name="Transfusion", note="For chapter two")
    made.curating.save(replace(SKIN, id="", kind="grown"))
    made.curating.hide("T2")
    assert found(made, "transfusion chapter") == ["T3"]
    assert found(made, "rash OR retina") == ["M1"]
    assert found(made, "eye", "overview") == ["G1"]


def test_a_record_picks_the_sense_of_a_term(made):
    assert [each.theme.id for each in made.searching.senses("cell")] == ["T3", "T1"]
    best, other = made.searching.senses("cell", 3)
    assert (best.theme.id, best.fit, other.fit) == ("T1", 12 / 4, 0)
    assert "cell!!t" not in [term.term for term in best.context]


def test_why_adds_the_matching_weights(made):
    why = made.searching.why(19, "T1")
    assert (why.status, why.score, why.cutoff, why.missing) == ("near", 15, 4, ())
    assert [(row.id, core) for row, core in why.others] == [("T2", True)]
    outside = made.searching.why(45, "T1")
    assert (outside.status, [term.term for term in outside.matching]) == ("outside", ["cell!!t"])
    assert "3.0, short of the cutoff of 4.0" in outside.verdict
    assert made.searching.why(3, replace(LUNG, locked=np.array([3]))).status == "locked"
    assert made.searching.why(3, replace(EYE, recipe={"lock_out": ["r3"]})).status == "locked out"


def test_a_record_in_no_theme_is_explained_by_the_nearest(unbuilt):
    unbuilt.catalog.publish(analysis([BLOOD, replace(EYE, members=EYE.members + 30)]))
    assert unbuilt.searching.first_theme(25).name == "Eye"


@pytest.mark.parametrize(
    ("selection", "numbers"),
    [
        ({}, range(60)),
        ({"new": True}, []),
        ({"theme": "T3", "top": 3}, [50, 49, 48]),
        ({"theme": ["T1", "T2"]}, range(30)),
        ({"theme": "T1", "core": True}, range(18)),
        ({"theme": "T1", "match": "retina", "journal": "even"}, [16, 18]),
        ({"theme": "T1", "match": "absent"}, []),
        ({"theme": "T3", "past_cutoff": True, "top": 12}, [*range(50, 40, -1), 0, 1]),
        ({"years": (1994, None)}, [56, 57, 58]),
        ({"years": 1981}, [4, 5, 6, 7]),
        ({"theme": "rest", "years": (1, 1987)}, [30, 31]),
        ({"theme": "all", "publication_type": "review"}, range(0, 60, 10)),
    ],
)
def test_records_are_chosen_by_all_that_is_given(made, selection, numbers):
    assert made.searching.select(**selection).tolist() == list(numbers)


def test_a_selection_has_a_name(made):
    assert made.searching.name_of() == "All records"
    assert made.searching.name_of(theme="T2", match="drug", years=(1990, 9999)) == "Eye, drug, 1990–"
    assert made.searching.name_of(years=(1990, 1990)) == "1990"


def test_years_are_read_as_people_write_them():
    spans = list(map(year_range, ["1991", "1990-1995", "1995 – 1990", "1990:", "-1995"]))
    assert spans == [(1991, 1991), (1990, 1995), (1990, 1995), (1990, 9999), (1, 1995)]
    for wrong in ("", "-", "91", "19901995", "last year"):
        with pytest.raises(ThematicError, match="range of years"):
            year_range(wrong)


def test_clauses_are_chosen_for_precision_and_recall():
    postings = [np.arange(0, 10), np.arange(10, 100), np.r_[10:20, 100:200], np.r_[20:30, 200:300]]
    clauses, hits = best_clauses(postings, np.arange(30))
    assert hits.tolist() == list(range(30))
    assert written(clauses, dict(enumerate("abcd"))) == "a OR (b AND (c OR d))"


def test_terms_are_written_as_pubmed_spells_them():
    holders = [Record(title="Kaposi's sarcoma", mesh=("*Skin/pathology",), keywords=('"Odd*" one',))]
    assert field("kaposi sarcoma!!P", holders) == """("kaposi sarcoma"[ti] OR "kaposi's sarcoma"[ti])"""
    assert field("sarcoma!!t", holders) == '"sarcoma"[tiab]'
    assert field("skin!pathology", holders) == '"skin/pathology"[mh:noexp]'
    assert field('"odd*" one!', holders) == '"odd one"[ot]'


def test_a_pubmed_query_is_measured_on_the_collection(made):
    assert made.searching.pubmed_query("T2") == ('"eye"[tiab]', 15, 15, 15)
    assert sorted(made.searching.select(match=made.searching.pubmed_query("C1").query)) == [*range(30)]
    some = made.searching.pubmed_query(replace(EYE, members=np.arange(20, 32)))
    assert (some.precision, some.recall) == (10 / 15, 10 / 12)
    with pytest.raises(ThematicError, match="no terms"):
        made.searching.pubmed_query("all")
