import numpy as np
import pytest

from engine.records import Record
from engine.themes.describing import describe
from engine.themes.model import Term
from engine.themes.names import Namer, capitalised
from tests.themes.made import index_of, written_about


def namer_of(text, mesh=()):
    return Namer(lambda numbers: [(numbers, [Record(abstract=text, mesh=mesh)])])


def ranked(*terms, shares=None):
    return [Term(term, 100 - n, 1, shares[n] if shares else 1) for n, term in enumerate(terms)]


@pytest.mark.parametrize(
    ("terms", "text", "name"),
    [
        (
            ["bowel!!T", "bowel syndrome!!p", "irritable bowel!!p"],
            "In irritable bowel syndrome.",
            "Irritable bowel syndrome",
        ),
        (["hiv 1!!P"], "Most have HIV-1.", "HIV-1"),
        (["zidovudine azt!!p"], "They took zidovudine (AZT).", "Zidovudine"),
        (["migraine!!T", "aspirin!!t"], "Aspirin is for migraine.", "Migraine, aspirin"),
        (["diabetes!!T", "diabetic!!t", "insulin!!t"], "", "Diabetes, insulin"),
        (["sarcoma, kaposi!*"], "As Kaposi said of this sarcoma.", "Kaposi sarcoma"),
    ],
)
def test_the_papers_terms_are_joined_and_written_as_a_record_has_them(terms, text, name):
    assert namer_of(text).name(ranked(*terms), 0) == name


def test_a_heading_keeps_its_symbols():
    assert (
        namer_of("", ("*HIV Protease Inhibitors",)).name(ranked("hiv protease inhibitors!"), 0)
        == "HIV protease inhibitors"
    )


def test_a_word_is_not_narrowed_to_a_phrase_that_half_of_its_records_lack():
    terms = "spine!!t", "cervical spine!!p"
    assert namer_of("").name(ranked(*terms, shares=[1, 0.9]), 0) == "Cervical spine"
    assert namer_of("").name(ranked(*terms, shares=[1, 0.5]), 0) == "Spine"


def test_a_name_that_is_taken_gains_a_subject_and_then_a_number():
    namer, terms = namer_of(""), ranked("bone density!!c", "calcium!!c")
    names = [namer.name(terms, 0) for _ in range(3)]
    assert names == ["Bone density", "Bone density, calcium", "Bone density, calcium (2)"]


@pytest.mark.parametrize("name", ["mRNA", "p53", "β-catenin", "e-cigarettes", "खेती"])
def test_a_first_letter_that_is_part_of_a_spelling_stays(name):
    assert capitalised(name) == name


def test_any_records_are_described_with_each_concept_once():
    records = written_about({"lung cancer": 20, "malaria": 30, "asthma": 30})
    theme = describe(index_of(records, paper=False), np.arange(20), None)
    assert theme.name.startswith("Lung cancer")
    assert [(term.text, term.share) for term in theme.terms if "cancer" in term.text] == [("lung cancer", 1)]
