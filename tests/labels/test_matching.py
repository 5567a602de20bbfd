import pytest

from engine.errors import NotFoundError
from engine.labels import mesh, shipped
from engine.labels.foci import add_focus
from engine.labels.making.lists import listed, lists
from engine.labels.model import Use
from engine.records import Record

PCP = "Pneumonia, Pneumocystis"
COTRIMOXAZOLE = "Trimethoprim, Sulfamethoxazole Drug Combination"


@pytest.mark.parametrize(
    ("focus", "text", "labels"),
    [
        ("Drugs", "AZT was given", {"Zidovudine"}),
        ("Drugs", "azidothymidine or paracetamol", {"Zidovudine", "Acetaminophen"}),
        ("Drugs", "trimethoprim/sulphamethoxazole", {COTRIMOXAZOLE, "Trimethoprim", "Sulfamethoxazole"}),
        ("Drugs", "imatinib and beta-blockers", {"Imatinib Mesylate", "Adrenergic beta-Antagonists"}),
        ("Drugs", "Semaglutide, pembrolizumab, REMDESIVIR", {"semaglutide", "pembrolizumab", "remdesivir"}),
        ("Drugs", "efavirenz, apixaban, dolutegravir", {"efavirenz", "apixaban", "dolutegravir"}),
        ("Drugs", "water, DNA, glucose, cholesterol and histidine", set()),
        ("Drugs", "insulin resistance; the intercept; a reservoir", set()),
        ("Chemicals", "glucose and DNA", {"Glucose", "DNA"}),
        ("Chemicals", "this will lead to more", set()),
        ("Chemicals", "blood lead was high", {"Lead"}),
        ("Chemicals", "interferon-γ", {"Interferon-gamma"}),
        ("Diseases", "Pneumocystis carinii pneumonia", {PCP}),
        ("Diseases", "P. carinii pneumonias", {PCP}),
        ("Diseases", "Kaposi’s sarcoma", {"Sarcoma, Kaposi"}),
        ("Diseases", "breast cancers", {"Breast Neoplasms"}),
        ("Diseases", "type II diabetes", {"Diabetes Mellitus, Type 2"}),
        ("Diseases", "anaemia and tumours", {"Anemia", "Neoplasms"}),
        ("Diseases", "AIDS", {"Acquired Immunodeficiency Syndrome"}),
        ("Diseases", "it aids us, as HEARING AIDS do", set()),
        ("Diseases", "the heart. Failure is rare", set()),
        ("Symptoms", "chest pain and headaches", {"Chest Pain", "Headache"}),
        ("Symptoms", "ST depression and body weight", set()),
        ("Anatomy", "on the other hand, heart failure", set()),
        ("Organisms", "E. coli in guinea pigs and mice", {"Escherichia coli", "Guinea Pigs", "Mice"}),
        ("Organisms", "THE RAT LIVER", {"Rats"}),
        ("Organisms", "a CAT assay; rates rose in Turkey", set()),
        ("Places", "Turkey and the UK", {"Turkey", "United Kingdom"}),
        ("Places", "a turkey, fine china, a Guinea pig", set()),
        ("Populations", "children aged five", {"Child"}),
        ("Procedures", "CT scans and biopsies", {"Tomography, X-Ray Computed", "Biopsy"}),
        ("Genes", "BRCA1, p53, Sox2, EGFR and IL-6", {"BRCA1", "TP53", "SOX2", "EGFR", "IL6"}),
        ("Genes", "THE CAT WAS SET; PCP; eGFR; CCl4; IMPACT; insulin", set()),
        ("Genes", "mutations in WAS, and the insulin gene", {"WAS", "INS"}),
        ("Genes", "It WAS. Genes matter", set()),
    ],
)
def test_text(found, focus, text, labels):
    assert found(focus, text) == labels


def test_an_abbreviation_that_is_defined_otherwise_does_not_count_anywhere_in_its_record(found):
    title = "On TNF"
    assert found("Genes", "TNF was high.", title=title) == {"TNF"}
    assert found("Genes", "The total nitrogen flux (TNF) was high. TNF fell.", title=title) == set()
    assert found("Organisms", "The human immune deficiency virus (HIV) spread.") >= {"HIV"}
    assert found("Drugs", "Two drugs (AZT) were given.") == {"Zidovudine"}


def test_a_definition_cannot_contradict_a_term_that_the_vocabulary_does_not_spell_out(found, made, tmp_path):
    assert found("Genes", "anaplastic lymphoma kinase (ALK); programmed death ligand 1 (PD-L1)") == {
        "ALK",
        "CD274",
    }
    project = made(
        "Motor neurone disease (MND).", "Mean net density (MND).", "Post-exposure prophylaxis (PEP)."
    )
    (tmp_path / "mine.txt").write_text("PEP\nMotor neuron disease | MND\n")
    add_focus(project.snapshot.folder, "Mine", tmp_path / "mine.txt", [], replace=False)
    for label, ids in ("PEP", ["r2"]), ("Motor neuron disease", ["r0"]):
        assert project.snapshot.corpus.ids(project.snapshot.labelling().records_with("Mine", label)) == ids


def test_headings_and_keywords(found):
    assert found("Chemicals", mesh=("*Lead/blood",)) == {"Lead"}
    assert found("Diseases", mesh=("Pneumonia, Pneumocystis carinii/*drug therapy",)) == {PCP}
    assert found("Drugs", mesh=("Insulin Resistance",)) == set()
    assert found("Genes", mesh=("Genes, BRCA1", "Cats")) == {"BRCA1"}
    assert found("Symptoms", keywords=("chronic cough in winter", "thematic:fever")) == {"Chronic Cough"}


def test_passages_mark_text_defined_abbreviations_and_headings(made):
    abstract = "Pneumocystis carinii pneumonia (PCP) is grave. PCP recurs."
    project = made(Record(title="On PCP", abstract=abstract, mesh=("Humans", f"*{PCP}")), "PCP is a drug.")
    first, second = project.snapshot.corpus.numbers
    passages = project.snapshot.labelling().passages(first, "diseases", PCP.upper())
    assert sorted(passage[:4] for passage in passages) == [
        ("abstract", 0, 0, 30),
        ("abstract", 0, 32, 35),
        ("abstract", 0, 47, 50),
        ("mesh", 1, 0, 24),
        ("title", 0, 3, 6),
    ]
    assert project.snapshot.labelling().passages(second, "Diseases") == []


def test_a_combination_is_no_synonym_of_its_drugs(made):
    labelling = made("They took ritonavir.").snapshot.labelling()
    assert labelling.find("Norvir") == ("Drugs", "Ritonavir")
    with pytest.raises(NotFoundError):
        labelling.find("Paxlovid", "Drugs")


def test_qualifiers_tell_therapy_from_adverse_effects(made):
    headings = ["*therapeutic use", "therapeutic use/*adverse effects", "toxicity", "blood"]
    project = made(*(Record(mesh=(f"Pentamidine/{each}",)) for each in headings), "Pentamidine therapy.")
    numbers = project.snapshot.corpus.numbers
    [label] = project.snapshot.labelling().labels(numbers, "Drugs")
    assert (label.documents, label.therapy, label.adverse) == (5, 2, 2)
    adverse = project.snapshot.labelling().records_with("Drugs", "pentamidine", use=Use.ADVERSE)
    assert project.snapshot.corpus.ids(adverse) == ["r1", "r2"]


def test_spellings_of_a_field_are_one_label(made):
    project = made(
        *(Record(journal=name, authors=("A, B.", "A B")) for name in ("NOTES", "Notes", "", "Notes."))
    )
    numbers = project.snapshot.corpus.numbers
    assert [label[::2][:2] for label in project.snapshot.labelling().labels(numbers, "journals")] == [
        ("Notes.", 3)
    ]
    assert [label.documents for label in project.snapshot.labelling().labels(numbers, "authors")] == [4]
    assert project.snapshot.labelling().passages(numbers[0], "Journals") == [("journal", 0, 0, 5, "Notes.")]
    assert project.snapshot.labelling().passages(numbers[2], "Journals") == []


def test_the_shipped_files_are_small_and_the_lists_name_real_headings():
    assert sum(path.stat().st_size for path in shipped.DATA.iterdir()) <= 10_000_000
    drugs, known = lists("drugs"), {row.name for row in mesh.read_table(shipped.MESH)}
    headings = {
        *lists("terms")["more"],
        *lists("learnt")["more"],
        *listed(drugs["classes"]),
        *listed(drugs["named_in_full"]),
    }
    assert headings - known == set()
