import numpy as np
import pytest

from engine.index.notation import mark_terms
from engine.index.terms import forms_of
from engine.records import Record
from tests.themes.made import index_of, planted


def terms_of(**fields):
    index = index_of([Record(**fields)] * 2)
    return set(index.texts(np.arange(len(index.keys))))


def test_title_words_and_phrases_are_also_text():
    assert terms_of(title="Carinii pneumonia", abstract="In the lung.") == {
        *("carinii!!t", "pneumonia!!t", "carinii pneumonia!!p", "lung!!t"),
        *("carinii!!T", "pneumonia!!T", "carinii pneumonia!!P"),
    }


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("a T cell", "t cell"),
        ("hepatitis B", "hepatitis b"),
        ("HIV-1", "hiv 1"),
        ("the nervous system", "nervous system"),
        ("trimethoprim-sulfamethoxazole", "trimethoprim sulfamethoxazole"),
        ("pneumonia (PCP)", "pneumonia pcp"),
        ("Kaposi's sarcoma", "kaposi sarcoma"),
        ("vitamin A", "vitamin a"),
    ],
)
def test_phrases_that_must_survive(text, phrase):
    assert f"{phrase}!!p" in terms_of(abstract=text)
    assert mark_terms(text, [f"{phrase}!!p"])


@pytest.mark.parametrize("text", ["lung. Liver", "lung, liver", "lung; liver", "lung and liver"])
def test_a_phrase_ends_with_its_clause_and_holds_no_stop_word(text):
    assert terms_of(abstract=text) == {"lung!!t", "liver!!t"}


def test_headings_with_and_without_qualifiers_and_stars():
    terms = terms_of(mesh=("*Lung", "Pentamidine/*adverse effects"), keywords=("Aerosol", "thematic:include"))
    assert terms == {
        *("lung!", "lung!*", "aerosol!"),
        *("pentamidine!", "pentamidine!adverse effects", "pentamidine!adverse effects*"),
    }


def test_function_words_of_another_language_go_only_from_its_texts():
    assert "die!!t" not in terms_of(abstract="Die Leber und die Lunge werden mit der Sonde untersucht.")
    assert "die!!t" in terms_of(abstract="The cells die in the first week of the infection.")


def test_a_term_of_one_record_is_dropped_and_the_rest_are_found_again():
    index = index_of([Record(abstract="lung liver"), Record(abstract="lung naïve"), Record(abstract="naïve")])
    assert index.find("liver!!t") == -1
    assert index.texts(index.find_all(["naïve!!t", "lung!!t"])) == ["naïve!!t", "lung!!t"]
    assert index.texts(forms_of(index, "LUNG")) == ["lung!!t"]


def test_a_subset_is_the_index_of_its_records():
    records = planted(4, 20)
    whole = index_of(records)
    subset, alone = whole.subset(whole.positions(np.arange(30))), index_of(records[:30])
    assert subset.texts(np.arange(len(subset.keys))) == alone.texts(np.arange(len(alone.keys)))
    assert subset.term_docs.tolist() == alone.term_docs.tolist()
