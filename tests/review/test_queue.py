import csv
import random

import numpy as np
import pytest

from engine.jobs import Job
from engine.records import Record
from engine.review import features, queue
from engine.review.learning import rank
from engine.review.simulation import Simulation, screen
from tests.review.conftest import Person, first_themes


@pytest.mark.parametrize("limits", [{}, {"_CANDIDATES": 150, "_EXAMPLES": 4}])
def test_the_queue_puts_records_like_the_includes_first(project, monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(queue, name, value)
    wanted, unwanted = first_themes(project)
    me, everything = Person(project), project.snapshot.corpus.numbers
    assert rank(me.seen, everything) is None
    me.decide(wanted.members[:3], "include")
    me.decide(unwanted.members[:3], "exclude")
    ranked = rank(me.seen, everything)
    assert sorted(ranked) == everything.tolist()
    assert np.isin(ranked[:20], wanted.members).mean() >= 0.9


def test_bulk_exclusions_maybes_and_other_reviewers_teach_nothing(project):
    wanted, unwanted = first_themes(project)
    me, everything = Person(project), project.snapshot.corpus.numbers
    me.decide(wanted.members[:2], "include")
    me.decide(unwanted.members[:2], "exclude")
    before = rank(me.seen, everything)
    me.decide(unwanted.members[2:5], "maybe")
    Person(project, "B").decide(unwanted.members, "include")
    assert len(me.exclude_in_bulk(wanted).numbers)
    assert rank(me.seen, everything).tolist() == before.tolist()


def made_up_words(chance, count):
    return ["".join(chance.choices("bcdfghklmnprstvz", k=8)) for _ in range(count)]


def work_saved(records, included):
    start = [int(included.argmax()), int(included.argmin())]
    order = screen(records, included, start, Job())
    return Simulation(list(order), np.cumsum(included[order])).work_saved()


def test_the_model_learns_a_criterion_that_cuts_across_subjects(monkeypatch):
    """A record's nearest neighbours share its subject, and only three words of its design decide."""
    chance = random.Random(0)
    subjects, designs = [made_up_words(chance, 12) for _ in range(12)], made_up_words(chance, 8)
    included = np.array([chance.random() < 0.2 for _ in range(300)])
    texts = (
        chance.sample(chance.choice(subjects), 10) + chance.sample(designs[:4] if label else designs[4:], 3)
        for label in included
    )
    records = [Record(abstract=" ".join(chance.sample(words, len(words)))) for words in texts]
    assert work_saved(records, included) > 0.65
    monkeypatch.setattr(queue, "_ridge", lambda similarity, *_: np.zeros(similarity.shape[1]))
    assert work_saved(records, included) < 0.45


@pytest.mark.parametrize(
    ("one", "like", "unlike"),
    [
        ({"abstract": "glomerulonephritis"}, {"abstract": "pyelonephritis"}, {"abstract": "arthrosis"}),
        ({"abstract": "heart failure"}, {"abstract": "heart failure"}, {"abstract": "failure heart"}),
        ({"abstract": "we tea were"}, {"abstract": "were we"}, {"abstract": "should it"}),
        ({"title": "tea"}, {"title": "tea"}, {"abstract": "tea"}),
        ({"abstract": "高血压研究"}, {"abstract": "治疗高血压"}, {"abstract": "糖尿病"}),
        ({"mesh": ("*Tea/toxicity",)}, {"keywords": ("tea",)}, {"mesh": ("Coffee/toxicity",)}),
        ({"authors": ("Okafor, Ngozi",)}, {"authors": ("Okafor N",)}, {"authors": ("Okafor B",)}),
        ({"publication_types": ("Review",)}, {"publication_types": ("review",)}, {}),
    ],
)
def test_each_view_makes_records_alike(one, like, unlike):
    rows = features.vectors([Record(**fields) for fields in (one, like, unlike, unlike)])
    similarity = (rows @ rows.T).toarray()[0]
    assert similarity[1] > similarity[2] + 0.05


def test_topics_bring_together_records_that_share_no_word():
    chance = random.Random(0)
    subjects = [made_up_words(chance, 6) for _ in range(80)]
    texts = [chance.sample(words, 4) for words in subjects for _ in range(6)]
    ends = [subjects[0][:3], subjects[0][3:], subjects[1][:3]]
    places = features.topics(features.vectors([Record(abstract=" ".join(words)) for words in ends + texts]))
    assert places[0] @ places[1] > 0.7 > places[0] @ places[2]


def test_includes_are_described_and_grown(project, run):
    wanted, _ = first_themes(project)
    assert "no record yet" in run("review", "includes").err
    Person(project).decide(wanted.members[:6], "include")
    assert len(run("review", "includes", "--json").json["documents"]) == 6
    grown = run("review", "includes", "--grow", "--json").json
    assert len(set(grown["documents"]) & set(project.snapshot.corpus.ids(wanted.members))) > 6
    assert project.theme(grown["id"]).kind == "grown"


def labelled_file(path, labels):
    """Records of four made-up subjects, of which every fourth is about the first."""
    chance = random.Random(1)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["record_id", "pubmedID", "title", "abstract", "Label"])
        for n, label in enumerate(labels):
            words = [f"{'wxyz'[n % 4]}{chance.choice('abcdefgh')}term" for _ in range(12)]
            rows.writerow([n, 500 + n, " ".join(words[:4]), " ".join(words[4:]), label])
    return path


def test_simulation_screens_every_record_once_and_saves_work(run, tmp_path):
    path = labelled_file(tmp_path / "review.csv", [int(n % 4 == 0) for n in range(120)])
    result = run("review", "simulate", path, "--labels", "label", "--start", "504,501", "--json").json
    assert result["order"][:2] == ["504", "501"]
    assert sorted(result["order"]) == [str(500 + n) for n in range(120)]
    includes = [place for place, pmid in enumerate(result["order"], 1) if int(pmid) % 4 == 0]
    assert result["wss95"] == pytest.approx(1 - includes[28] / 120 - 0.05)
    assert result["wss95"] > 0.65 and includes[28] < result["stop"] < 120


def test_a_simulation_takes_rows_without_text(run, tmp_path):
    path = labelled_file(tmp_path / "review.csv", [1, 0, 0, 1])
    path.write_text(path.read_text() + ",,,,\n9,509,,,1\n\n")
    result = run("review", "simulate", path, "--labels", "label", "--json").json
    assert (result["records"], result["includes"]) == (5, 3)


def test_a_label_has_no_effect_before_its_record_is_screened(run, tmp_path):
    def order(labels):
        path = labelled_file(tmp_path / "review.csv", labels)
        return run("review", "simulate", path, "--labels", "Label", "--start", "500,501", "--json").json[
            "order"
        ]

    labels = [int(n % 4 == 0) for n in range(120)]
    first = order(labels)
    for pmid in first[60:]:
        labels[int(pmid) - 500] ^= 1
    assert order(labels)[:60] == first[:60]


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ([1, 0], ["--labels", "title"], "Those that could be"),
        ([0, 0], ["--labels", "label"], "no record as an include"),
        ([1, "often"], ["--labels", "label"], "line 3"),
        ([1, 0], ["--labels", "label", "--start", "7"], "'7'"),
    ],
)
def test_a_simulation_names_what_is_wrong(run, tmp_path, labels, options, cause):
    result = run("review", "simulate", labelled_file(tmp_path / "review.csv", labels), *options)
    assert result.code == 1 and cause in result.err
