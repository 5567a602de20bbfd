from dataclasses import replace

import numpy as np
import pytest

from engine.catalog import searching
from engine.catalog.selecting import name_of
from engine.corpus.query.filters import year_range
from engine.errors import ThematicError
from tests.catalog.made import BLOOD, EYE, LUNG, SKIN, analysis, publish, theme


def found(project, query, *level):
    return [row.id for row, _ in searching.themes(project.snapshot.catalog, query, *level)]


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
        ("x.* OR \\d", ""),
        ("ret?na OR bl#od", "T2 T3"),
        ("lung NEAR/3 drug", "T1"),
        ("pulmonary inflammation", "T1"),
        ('"pulmonary inflammation"', ""),
    ],
)
def test_themes_match_as_documents(made, query, ids):
    assert found(made, query) == ids.split()


def test_a_search_of_themes_says_what_it_added_and_what_it_cannot_do(made):
    [note] = searching.notes(made.snapshot.catalog, "pulmonary inflammation")
    assert "pneumonia" in note
    for query in "title:lung", "lung[mh]", "country:Japan":
        with pytest.raises(ThematicError, match="records have and themes do not"):
            found(made, query)


def test_themes_rank_by_the_p_norm_of_their_alphas(made):
    cell, drug = {"T1": 70 / 90, "T2": 0, "T3": 1}, {"T1": 1, "T2": 1, "T3": 0}
    either = {row.id: score for row, score in searching.themes(made.snapshot.catalog, "cell OR drug")}
    assert either == pytest.approx({t: ((cell[t] ** 2 + drug[t] ** 2) / 2) ** 0.5 for t in cell})
    assert next(iter(either)) == "T1"
    [(_, both)] = searching.themes(made.snapshot.catalog, "cell drug")
    assert both == pytest.approx(1 - ((1 - cell["T1"]) ** 2 / 2) ** 0.5)


def test_a_long_phrase_is_held_by_its_pairs(unbuilt):
    whole = theme("a", "pneumocystis carinii!!p,carinii pneumonia!!P,kaposi sarcoma!!p", range(5))
    publish(unbuilt, analysis([whole, theme("b", "carinii pneumonia!!p", range(5, 9))]))
    assert found(unbuilt, '"Pneumocystis carinii pneumonia"') == ["T1"]
    assert found(unbuilt, '"Kaposi’s sarcoma"') == ["T1"]


def test_names_notes_and_my_themes_are_searched_and_hidden_ones_are_not(made):
    made.edit("T3", name="Transfusion", note="For chapter two")
    made.save(replace(SKIN, id="", kind="grown"))
    made.edit("T2", hidden=True)
    assert found(made, "transfusion chapter") == ["T3"]
    assert found(made, "rash OR retina") == ["M1"]
    assert found(made, "eye", "overview") == ["G1"]


def test_a_record_picks_the_sense_of_a_term(made):
    assert [each.theme.id for each in searching.senses(made.snapshot.catalog, "cell")] == ["T3", "T1"]
    best, other = searching.senses(made.snapshot.catalog, "cell", 3)
    assert (best.theme.id, best.fit, other.fit) == ("T1", 12 / 4, 0)
    assert "cell!!t" not in [term.term for term in best.context]


def test_why_adds_the_matching_weights(made):
    why = searching.why(made.snapshot.catalog, 19, "T1")
    assert (why.status, why.score, why.cutoff, why.missing) == ("near", 15, 4, ())
    assert [(row.id, core) for row, core in why.others] == [("T2", True)]
    outside = searching.why(made.snapshot.catalog, 45, "T1")
    assert (outside.status, [term.term for term in outside.matching]) == ("outside", ["cell!!t"])
    assert "3.0, short of the cutoff of 4.0" in outside.verdict
    assert searching.why(made.snapshot.catalog, 3, replace(LUNG, locked=np.array([3]))).status == "locked"
    assert (
        searching.why(
            made.snapshot.catalog, 3, replace(EYE, recipe={"lock_out": made.snapshot.corpus.keys([3])})
        ).status
        == "locked out"
    )


def test_a_record_in_no_theme_is_explained_by_the_nearest(unbuilt):
    publish(unbuilt, analysis([BLOOD, replace(EYE, members=EYE.members + 30)]))
    assert searching.first_theme(unbuilt.snapshot.catalog, 25).name == "Eye"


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
    assert made.snapshot.select(**selection).tolist() == list(numbers)


def test_a_selection_has_a_name(made):
    assert (
        name_of(
            made.snapshot.catalog,
        )
        == "All records"
    )
    assert name_of(made.snapshot.catalog, theme="T2", match="drug", years=(1990, 9999)) == "Eye, drug, 1990–"
    assert name_of(made.snapshot.catalog, years=(1990, 1990)) == "1990"


def test_years_are_read_as_people_write_them():
    spans = list(map(year_range, ["1991", "1990-1995", "1995 – 1990", "1990:", "-1995"]))
    assert spans == [(1991, 1991), (1990, 1995), (1990, 1995), (1990, 9999), (1, 1995)]
    for wrong in ("", "-", "91", "19901995", "last year"):
        with pytest.raises(ThematicError, match="range of years"):
            year_range(wrong)
