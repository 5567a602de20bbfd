import numpy as np
import pytest

from engine.records import Record
from engine.themes.model import Term
from engine.themes.names import Namer


def namer_of(texts, taken=()):
    records = [Record(title=f"Report {number}", abstract=text) for number, text in enumerate(texts)]
    return Namer(lambda numbers: [(numbers, [records[number] for number in numbers])], taken)


def name_of(terms, texts, taken=(), shares=None):
    ranked = [Term(term, 100 - place, 1) for place, term in enumerate(terms)]
    shares = np.array(shares or [1] * len(terms))
    return namer_of(texts, taken).name(ranked, np.ones(len(terms)), shares, np.arange(len(texts)))


@pytest.mark.parametrize(
    ("term", "phrase", "name"),
    [
        ("bowel syndrome!!p", "irritable bowel syndrome", "Irritable bowel syndrome"),
        ("disease control!!p", "Centers for Disease Control", "Centers for Disease Control"),
        ("quality!!t", "quality of life", "Quality of life"),
        (
            "steroidal anti!!p",
            "non-steroidal anti-inflammatory drugs",
            "Non-steroidal anti-inflammatory drugs",
        ),
        ("kaposi sarcoma!!p", "Kaposi's sarcoma", "Kaposi's sarcoma"),
    ],
)
def test_a_phrase_is_completed_from_the_records(term, phrase, name):
    texts = [f"We studied the {phrase}.", f"Is the {phrase} in doubt?", f"Few know about {phrase} at all."]
    assert name_of([term], texts) == name


def test_a_name_does_not_end_on_a_word_that_needs_another():
    texts = [
        f"An oral contraceptive containing {drug} was given." for drug in ("desogestrel", "iron", "zinc")
    ]
    texts += ["She took an oral contraceptive. An oral contraceptive is safe."] * 2
    assert name_of(["contraceptive containing!!p", "oral contraceptive!!p"], texts) == "Oral contraceptive"


def test_a_noun_stands_for_its_adjective():
    texts = [f"Esophageal {noun} and esophagitis were seen." for noun in ("ulcers", "pain", "spasm", "rings")]
    assert name_of(["esophageal!!t", "esophagitis!!t"], texts) == "Esophagitis"


def test_one_record_does_not_narrow_a_name():
    texts = ["Twin pregnancy. " * 20, "A risk in pregnancy.", "After pregnancy.", "The pregnancy was short."]
    assert name_of(["pregnancy!!t"], texts) == "Pregnancy"


def test_doses_and_units_are_passed_over():
    texts = [f"They had rizatriptan 10 mg for migraine, {when}." for when in ("once", "twice", "never")]
    terms = ["mg!!t", "rizatriptan 10!!p", "rizatriptan!!t", "migraine!!t"]
    assert name_of(terms, texts) == "Rizatriptan, migraine"


def test_a_name_that_is_taken_gains_a_subject():
    texts = ["On bone density, and on calcium.", "Calcium is for bone density."]
    assert name_of(["bone density!!p", "calcium!!t"], texts, ["Bone density"]) == "Bone density, calcium"


def test_a_phrase_that_half_of_the_records_lack_is_no_name_alone():
    texts = [
        "Of the cervical spine.",
        "The cervical spine is short.",
        "Of the lumbar spine.",
        "A lumbar spine.",
    ]
    terms = ["spine!!t", "cervical spine!!p", "lumbar spine!!p"]
    assert name_of(terms, texts, shares=[1, 0.9, 0.1]) == "Cervical spine"
    assert name_of(terms, texts, shares=[1, 0.5, 0.5]) == "Cervical spine, lumbar spine"


def test_a_phrase_is_not_narrowed_to_what_few_records_have():
    texts = ["After transluminal coronary angioplasty.", "Before transluminal coronary angioplasty."]
    terms = ["coronary angioplasty!!p", "transluminal coronary!!p"]
    assert name_of(terms, texts, shares=[0.9, 0.9]) == "Transluminal coronary angioplasty"
    assert name_of(terms, texts, shares=[0.9, 0.3]) == "Coronary angioplasty"
