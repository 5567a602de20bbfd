import unicodedata

import numpy as np
import pytest

from engine.index.builder import build_index
from engine.index.folding import keys_of
from engine.index.index import Index
from engine.index.notation import ALONE, HAS_ABSTRACT, HAS_MESH, IN_TITLE, KEYWORD, NOTICE, mark_terms
from engine.index.terms import forms_of, terms_in, terms_in_each
from engine.records import Record
from tests.themes.made import planted


def index_of(*records):
    records = [Record(abstract=each) if isinstance(each, str) else each for each in records]
    return build_index([(np.arange(len(records)), records)])


def frequencies(*records):
    index = index_of(*records)
    return dict(zip(index.written(range(len(index.keys))), index.frequency.tolist(), strict=True))


def row_of(index, number):
    (position,) = index.positions([number])
    span = slice(*index.doc_starts[position : position + 2])
    postings = zip(index.doc_counts[span].tolist(), index.doc_marks[span].tolist(), strict=True)
    return dict(zip(index.written(index.doc_terms[span]), postings, strict=True))


@pytest.mark.parametrize(
    "word", ["PM2.5", "SARS-CoV-2", "COVID-19", "PD-L1", "1,25-diol", "5-HT", "विद्यालय", "मरीज़", "ワクチン"]
)
def test_a_word_stays_whole(word):
    assert frequencies(*[f"With {word}."] * 2) == {word: 2}
    assert mark_terms(f"With {word}.", [f"{word}!!c"]) == [(5, 5 + len(word))]


@pytest.mark.parametrize(
    "phrase", ["type 2 diabetes", "T cell", "hepatitis B", "vitamin A", "quality of life", "Kaposi's sarcoma"]
)
def test_a_phrase_stays_whole(phrase):
    found = frequencies(*[f"With {phrase}."] * 2)
    assert [term for term in found if " " in term] == [phrase]


def test_a_long_phrase_is_one_term_beside_its_words():
    phrase = "receiver operating characteristic curve"
    index = index_of(*[f"A {phrase}."] * 3, "A curve.")
    row = row_of(index, 0)
    assert set(row) == {phrase, *phrase.split()}
    assert [term for term, (_, marks) in row.items() if marks & ALONE] == [phrase]
    whole, last = index.words_of(index.find_all([f"{phrase}!!c", "curve!!c"]))
    assert whole[3] == last[0] and not whole[4] and not last[1]


def test_a_phrase_that_also_stands_alone_is_kept_inside_a_longer_one():
    found = frequencies(*["In small cell lung cancer."] * 2, *["In lung cancer."] * 2)
    assert (found["lung cancer"], found["small cell lung cancer"]) == (4, 2)
    assert "cell lung" not in found


@pytest.mark.parametrize(
    "forms",
    [
        "cell,Cells",
        "therapy,therapies",
        "virus,viruses",
        "metastasis,metastases",
        "disease,diseases",
        "child,children",
        "abscess,abscesses",
        "RCT,RCTs",
        "tumor,tumours",
        "multicenter,multicentre",
        "fiber,fibres",
        "etiology,aetiology",
        "feces,faeces",
        "hyponatremia,hyponatraemia",
        "leukocyte,leucocytes",
        "sulfate,sulphate",
        "aging,ageing",
        "signaling,signalling",
        "counselor,counsellors",
        "program,programmes",
        "defenses,defence",
        "analog,analogues",
        "neighborhood,neighbourhood",
        "analyzer,analyser",
        "ionizing,ionising",
        "diarrheal,diarrhoeal",
        "estrogen,oestrogens",
        "dienestrol,dienoestrol",
        "gastroesophageal,gastrooesophageal",
        "methicillin,meticillin",
        "acyclovir,aciclovir",
        "IL6,IL-6",
        "PM2.5,PM₂.₅",
        f"naïve,{unicodedata.normalize('NFD', 'naïve')}",
    ],
)
def test_forms_of_one_word_are_one_term(forms):
    assert list(frequencies(*forms.split(",")).values()) == [2]


@pytest.mark.parametrize(
    "forms",
    ["gastroesophageal,gastro-oesophageal", "extraembryonic,extra-embryonic", "gray matter,grey matter"],
)
def test_a_spelling_has_the_same_key_in_one_word_as_in_two(forms):
    first, second = keys_of(forms.split(","))[0]
    assert first == second


@pytest.mark.parametrize(
    "words",
    ["AIDS,aid", "news,new", "basis,base", "Cas,case", "filling,filing", "scoured,scored", "leucine,leukine"],
)
def test_words_that_only_look_alike_stay_apart(words):
    assert not frequencies(*words.split(","))


def test_an_abbreviation_is_what_its_record_defines():
    index = index_of(
        Record(title="MS in adults", abstract="In multiple sclerosis (MS), MS relapses."),
        "By mass spectrometry (MS). MS is quick.",
        "For multiple sclerosis.",
        "For mass spectrometry.",
    )
    uses, marks = row_of(index, 0)["multiple sclerosis"]
    assert uses == 3 and marks & IN_TITLE
    assert set(row_of(index, 1)) == {"mass spectrometry", "mass", "spectrometry"}


def test_an_abbreviation_that_is_a_function_word():
    index = index_of(
        "In acute lymphoblastic leukemia (ALL), ALL is rare in all.", "In acute lymphoblastic leukemia."
    )
    assert row_of(index, 0)["acute lymphoblastic leukemia"][0] == 2


def test_the_commoner_of_two_names_stands_for_both():
    defined = ["In coronavirus disease 2019 (COVID-19).", "In hepatocellular carcinoma (HCC)."] * 2
    index = index_of(
        *defined,
        *["In COVID-19."] * 4,
        "In coronavirus disease 2019.",
        "In HCC, a carcinoma that is hepatocellular.",
        "In HCC.",
    )
    terms = np.concatenate([forms_of(index, typed) for typed in ("Coronavirus disease 2019", "hcc")])
    assert index.written(terms) == ["COVID-19", "hepatocellular carcinoma"]
    assert index.abbreviations(terms) == ["coronavirus disease 2019", "HCC"]
    assert index.frequency[terms].tolist() == [7, 3]  # three letters alone could mean anything


def test_a_short_form_that_is_also_a_term_is_found_as_itself():
    index = index_of(*["In coronary artery disease (CAD)."] * 9, *["With CAD software."] * 2)
    assert index.frequency[index.find_all(["CAD!!c", "coronary artery disease!!c"])].tolist() == [2, 9]
    assert index.written(forms_of(index, "cad")) == ["coronary artery disease", "CAD"]


def test_unspaced_text_gives_its_words():
    found = frequencies("今天股市大跌", "股市上涨了", "東京の地震", "地震が来た")
    assert (found["股市"], found["地震"]) == (2, 2)
    assert mark_terms("今天股市大跌", ["股市!!c"]) == [(2, 4)]


def test_a_term_is_written_as_running_text_has_it():
    assert "lung cancer" in frequencies(*[Record(title="Lung Cancer")] * 3, "On lung cancer.")


def test_keywords_stars_and_traits():
    records = [
        Record(title="Liver", keywords=("Livers",), publication_types=("Letter",)),
        Record(abstract="The liver.", mesh=("*Liver",), keywords=("livers",)),
    ]
    index = index_of(*records)
    assert row_of(index, 0)["liver"][1] & KEYWORD and row_of(index, 1)["liver"][1] & KEYWORD
    assert index.traits[index.positions([0, 1])].tolist() == [NOTICE, HAS_ABSTRACT | HAS_MESH]
    concept, heading = index.words[index.find_all(["liver!!c", "livers!"])]
    assert concept.tolist() == heading.tolist()


def test_typed_and_pasted_words_are_found():
    index = index_of(*["In AIDS or type 2 diabetes, mice die."] * 2)
    assert index.written(forms_of(index, "aids")) == ["AIDS"]
    assert index.written(forms_of(index, "Type-2 Diabetes")) == ["type 2 diabetes"]
    assert index.written(forms_of(index, "mouse!!t")) == ["mice"]
    assert not len(forms_of(index, "unheard of")) and not len(forms_of(index, ""))
    terms, counts = terms_in(index, Record(abstract="A mouse, and more mice."))
    assert (index.written(terms), counts.tolist()) == (["mice"], [2])
    assert index.written(index.words_starting(["diab", "ai"])).count("diabetes") == 1


@pytest.mark.parametrize("paper", [False, True])
def test_records_have_the_same_terms_outside_an_index_as_in_it(sample_records, paper):
    records = sample_records[:50]
    index = build_index([(np.arange(50), records)], paper=paper)
    starts, terms = terms_in_each(index, records)
    for number, position in enumerate(index.positions(np.arange(50))):
        assert sorted(terms[starts[number] : starts[number + 1]]) == index.terms_of(position).tolist()


def test_marking_follows_plurals_and_abbreviations():
    text = "Stem cells (SCs) divide. An SC, or a stem. Cell."
    assert [text[a:b] for a, b in mark_terms(text, ["stem cell!!c"])] == ["Stem cells", "SCs", "SC"]


def test_an_index_is_whole_after_storing_and_in_a_subset():
    whole = index_of(*planted(4, 20))
    subset = Index.from_arrays(whole.arrays()).subset(whole.positions(np.arange(30)))
    assert row_of(subset, 3).items() <= row_of(whole, 3).items()
    _, docs, counts, marks = subset.postings(subset.find_all(["s3w0!!c"]))
    assert (counts[subset.numbers[docs] == 3], marks[subset.numbers[docs] == 3]) == row_of(whole, 3)["s3w0"]


@pytest.mark.parametrize("texts", [[], [""], ["the"], ["(AB)", "\n\0\ud800 ' - 1.", "😀"]])
def test_records_without_terms(texts):
    index = index_of(*texts)
    assert (len(index), len(index.keys), index.find("a!!c"), len(forms_of(index, "lung"))) == (
        len(texts),
        0,
        -1,
        0,
    )
