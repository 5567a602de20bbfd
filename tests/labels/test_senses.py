"""A word's sense is decided from its record, and then from its collection."""

import pytest

from engine.records import Record

TENNIS = "She won her first ATP title after a long match, in which both players served well until midnight."
BATTERY = "Lithium anodes were cycled in a solid electrolyte, and the electrodes kept their capacity."


@pytest.mark.parametrize(
    ("focus", "label", "wrong", "right"),
    [
        (
            "Anatomy",
            "Face",
            "Rural hospitals face a shortage of nurses, and health policy ignores primary health care.",
            "A rash spread over the face, eyelids and scalp, with erythema of the skin.",
        ),
        (
            "Anatomy",
            "Arm",
            "In each arm of the trial, chemotherapy with cisplatin prolonged survival in lung cancer.",
            "The arm was weak from the shoulder to the elbow after a fracture of the humerus.",
        ),
        (
            "Organisms",
            "Alnus",
            "We catalysed the Diels-Alder reaction of these alkenes.",
            "Leaves of alder, birch and willow fell on the soil of the forest.",
        ),
        ("Drugs", "Lithium", BATTERY, "Patients with bipolar disorder were treated with lithium."),
        (
            "Chemicals",
            "Adenosine Triphosphate",
            TENNIS,
            "Mitochondria make ATP by oxidative phosphorylation.",
        ),
        (
            "Organisms",
            "Mice",
            "The mouse and the keyboard stopped once the software and the modem were put on my computer.",
            "Each mouse was given lipopolysaccharide, and its macrophages and spleen were examined.",
        ),
        (
            "Genes",
            "EGFR",
            "The eGFR fell in chronic kidney disease.",
            "EGFR mutations in lung adenocarcinoma.",
        ),
        (
            "Genes",
            "PBRM1",
            "The PB1 gene of influenza A virus was sequenced.",
            "PBRM1 mutations in renal cancer.",
        ),
        (
            "Drugs",
            "Insulin",
            "Fasting raised glucagon and lowered insulin in the islets.",
            "They began insulin therapy.",
        ),
        (
            "Populations",
            "Adult",
            "Adult male rats were used.",
            "Adults and adolescents with asthma attended as outpatients.",
        ),
        ("Drugs", "Antiviral Agents", "The peptide has antiviral activity.", "They were given antivirals."),
        (
            "Genes",
            "CA2",
            "Ca2+ signalling and gene expression in neurons.",
            "CA2 mutations in osteopetrosis.",
        ),
        (
            "Populations",
            "Female",
            "Rats were given morphine, and the females drank more.",
            "Patients bitten by rats were given morphine, and the females recovered sooner.",
        ),
        (
            "Organisms",
            "Plants",
            "Sludge came from a chemical plant. The plant released cadmium into the soil.",
            "The plant took up cadmium from the soil into its roots and leaves.",
        ),
        (
            "Organisms",
            "Dogs",
            "The impacted canine was moved past the incisor and premolar in malocclusion of the maxilla.",
            "Canine rabies and feline distemper were studied in cats and foxes.",
        ),
        (
            "Diseases",
            "Depressive Disorder",
            "Glutamate caused synaptic depression in hippocampal neurons. The depression lasted an hour.",
            "Fluoxetine relieved depression and anxiety in bipolar disorder.",
        ),
        (
            "Genes",
            "CA1",
            "Expression of BDNF mRNA rose in area CA1 of the hippocampus.",
            "The CA1 gene was expressed in erythrocytes.",
        ),
        ("Diseases", "Influenza, Human", "Sputum grew H. influenzae.", "They were ill with influenza."),
        ("Organisms", "Mirabilis", "Urine grew P. mirabilis.", "U.S. mirabilis plants have showy flowers."),
        ("Chemicals", "Sodium", "They took pravastatin sodium.", "Serum sodium was low."),
        (
            "Anatomy",
            "Fruit",
            "Dietary intake of fruit, legumes and plant extracts rich in flavonoids was low.",
            "Flavonoids and anthocyanins gather in the fruit, plant leaves and plant roots of Vitis.",
        ),
        ("Symptoms", "Hypoxia", "Hypoxia drives the growth of tumours.", "She had dyspnea and hypoxia."),
        ("Procedures", "Mindfulness", "Mindfulness predicted sleep.", "They had mindfulness training."),
        ("Drugs", "Nicotine", "Nicotine use rose among pupils.", "They were offered nicotine patches."),
        (
            "Drugs",
            "Streptozocin",
            "Mice with streptozotocin-induced diabetes were fed.",
            "Streptozotocin chemotherapy shrank the insulinoma.",
        ),
        (
            "Drugs",
            "Becaplermin",
            "PDGF-BB-induced growth of muscle cells was measured.",
            "Patients with foot ulcers were treated with becaplermin.",
        ),
        (
            "Populations",
            "Surgeons",
            "We used the score of the Society of Thoracic Surgeons.",
            "We asked thoracic surgeons.",
        ),
        ("Populations", "Students", "We used a student's t-test.", "We tested a student's hearing."),
        ("Populations", "Refugees", "They found refuge.", "They found refugees."),
        ("Places", "Ontario", "We used the Western Ontario Shoulder Index.", "We live in Western Ontario."),
        ("Places", "Texas", "The strain was A/Texas/77.", "It spread in Texas and New Mexico."),
        (
            "Anatomy",
            "Spine",
            "Dendritic spines of neurons were counted, and each spine was measured.",
            "A fracture of the spine followed scoliosis and osteoporosis.",
        ),
        ("Chemicals", "Ethylene Glycol", "A gel of poly(ethylene glycol).", "He drank ethylene glycol."),
        (
            "Chemicals",
            "RNA, Small Cytoplasmic",
            "We used single-cell RNA sequencing (scRNA-seq).",
            "We found a small cytoplasmic RNA (scRNA).",
        ),
        (
            "Diseases",
            "Wounds and Injuries",
            "It spared the cells from injury.",
            "The crash caused an injury.",
        ),
        ("Diseases", "Motor Disorders", "Stroke left a motor impairment.", "Tics are motor disorders."),
        ("Places", "China", "We searched the China Biology Medicine disc.", "It is common in rural China."),
        ("Diseases", "Genomic Instability", "It guards genome stability.", "It causes genome instability."),
        ("Diseases", "Substance-Related Disorders", "On substance use.", "On substance use disorders."),
        (
            "Diseases",
            "Chemical and Drug Induced Liver Injury",
            "Liver injury is common in malaria.",
            "Liver injury followed an overdose of acetaminophen.",
        ),
    ],
)
def test_one_word_in_two_records(found, focus, label, wrong, right):
    assert label not in found(focus, wrong)
    assert label in found(focus, right)


@pytest.mark.parametrize(
    ("focus", "label", "doubtful", "plain"),
    [
        ("Drugs", "Analgesics, Opioid", "Illicit opioids spread.", "Opioids eased the pain."),
        ("Drugs", "Imiquimod", "Mice had imiquimod-induced psoriasis.", "Imiquimod cleared the warts."),
        ("Chemicals", "Sodium sulfate", "We gave dextran sodium sulfate.", "We gave sodium sulfate."),
        ("Drugs", "Tetracycline", "Tetracycline is a pollutant of rivers.", "Tetracycline cured the acne."),
        ("Anatomy", "Dendrites", "Dendrites of lithium grew on graphite.", "Dendrites of neurons grew."),
        (
            "Genes",
            "SAT1",
            "The enterovirus had a SAT1 insert.",
            "In patients the SAT1 gene made spermine.",
        ),
        (
            "Procedures",
            "Immunosuppression Therapy",
            "Malaria causes immunosuppression.",
            "They had immunosuppression therapy.",
        ),
        ("Populations", "Central Asian People", "The Central Asian flyway.", "In Central Asian women."),
        ("Chemicals", "Dopamine", "It binds the dopamine receptor.", "It binds dopamine."),
        ("Procedures", "Coping Skills", "Their coping skills varied.", "They had coping skills training."),
        (
            "Anatomy",
            "Neck",
            "Angiography showed the carotid artery and the aneurysm neck after a subarachnoid hemorrhage.",
            "Angiography showed the carotid artery in the neck, and an aneurysm.",
        ),
    ],
)
def test_a_doubtful_use_counts_but_names_no_set(made, focus, label, doubtful, plain):
    texts = [f"{text} It was day {at}." for text in (doubtful, plain, "Nothing.") for at in range(3)]
    snapshot = made(*texts).snapshot
    labelling, numbers = snapshot.labelling(), snapshot.corpus.numbers
    assert label not in [each.label for each in labelling.labels(numbers[:3], focus)]
    assert label in [each.label for each in labelling.labels(numbers[3:6], focus)]
    assert label in [each.label for each in labelling.labels(numbers[:3], focus, by_count=True)]
    assert [row[2] for row in labelling.mentions(numbers, focus)[1]].count(label) == 6


def test_an_abused_drug_still_names_a_set_as_a_chemical(made):
    snapshot = made(*(f"Illicit cocaine spread on day {at}." for at in range(3)), "Nothing.").snapshot
    [label] = snapshot.labelling().labels(snapshot.corpus.numbers[:3], "Chemicals")
    assert label.label == "Cocaine"


def test_the_collection_settles_what_a_record_leaves_in_doubt(found):
    assert found("Drugs", "On lithium.", among=["They were treated with lithium."] * 20) == {"Lithium"}
    assert found("Drugs", "On lithium.", among=[BATTERY] * 20) == set()
    assert found("Chemicals", "ATP news", among=[TENNIS] * 20) == set()
    assert found("Chemicals", "ATP news", among=["Mitochondria make ATP."] * 20) == {"Adenosine Triphosphate"}


def test_labels_do_not_depend_on_how_the_records_arrived(made):
    texts = ["On lithium.", *(f"Case {at} was treated with lithium." for at in range(12))]
    whole, parted = made(*texts, name="whole"), made(texts[0], name="parted")
    assert len(parted.snapshot.labelling().records_with("Drugs", "Lithium")) == 0
    for first in (1, 7):
        parted.add(
            [Record(id=f"r{at}", title=f"Note {at}", abstract=texts[at]) for at in range(first, first + 6)]
        )
        parted.snapshot.labelling().prepare()
    tables = [
        list(each.snapshot.labelling().mentions(each.snapshot.corpus.numbers)[1]) for each in (whole, parted)
    ]
    assert tables[0] == tables[1]
    assert ["r0", "Drugs", "Lithium", "D008094"] in tables[0]
    for source in parted.snapshot.corpus.sources[1:]:
        parted.remove_source(source.number)
    assert len(parted.snapshot.labelling().records_with("Drugs", "Lithium")) == 0


@pytest.mark.parametrize(
    ("focus", "text", "labels"),
    [
        (
            "Diseases",
            "renal injury and hepatotoxicity",
            {"Kidney Diseases", "Chemical and Drug Induced Liver Injury"},
        ),
        (
            "Diseases",
            "breast, lung and ovarian cancer",
            {"Breast Neoplasms", "Lung Neoplasms", "Ovarian Neoplasms"},
        ),
        ("Diseases", "hand, foot, and mouth disease", {"Hand, Foot and Mouth Disease"}),
        ("Diseases", "hand, foot and mouth disease", {"Hand, Foot and Mouth Disease"}),
        ("Diseases", "hepatitis B or C", {"Hepatitis B", "Hepatitis C"}),
        ("Diseases", "carcinoma of the stomach", {"Stomach Neoplasms"}),
        ("Genes", "BRCA1/2, IL 6, interleukin-10 and TNFα", {"BRCA1", "BRCA2", "IL6", "IL10", "TNF"}),
        ("Genes", "PD-L1, HER2 and programmed cell death protein 1", {"CD274", "ERBB2", "PDCD1"}),
        ("Drugs", "lecanemab, Tylenol and Ozempic", {"lecanemab", "Acetaminophen", "semaglutide"}),
        ("Drugs", "Paxlovid", {"nirmatrelvir and ritonavir drug combination", "nirmatrelvir", "Ritonavir"}),
        ("Chemicals", "misuse of any substance (p < 0.05); a profile was prepared", set()),
        ("Procedures", "a trial", set()),
        ("Organisms", "a pulse of 250 μs", set()),
        ("Diseases", "the protease of SARS-CoV, and SARS-CoV-2", set()),
        ("Diseases", "chronic kidney disease, a chronic disease", {"Renal Insufficiency, Chronic"}),
        ("Diseases", "chronic obstructive pulmonary disease", {"Pulmonary Disease, Chronic Obstructive"}),
        ("Genes", "Insulin gene expression raised glucose uptake by 2 mg.kg-1.min-1", {"INS"}),
        ("Diseases", "the ganglion cell layer", set()),
        ("Chemicals", "Mice were given streptozotocin and nicotine.", {"Streptozocin", "Nicotine"}),
        ("Drugs", "Morphine eased the pain of those who had used heroin.", {"Morphine"}),
        ("Diseases", "hepatic toxicity", {"Chemical and Drug Induced Liver Injury"}),
        ("Chemicals", "oxygen consumption and bile acids", {"Oxygen", "Bile Acids and Salts"}),
    ],
)
def test_other_names(found, focus, text, labels):
    assert found(focus, text) == labels
