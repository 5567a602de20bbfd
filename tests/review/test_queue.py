import csv
import random

import numpy as np
import pytest
from engine.services.reviewing_session import Screening

from engine.review import queue


def two_themes(project):
    return [project.catalog.theme(row.id) for row in project.catalog.summaries()[:2]]


@pytest.mark.parametrize("limits", [{}, {"_CANDIDATES": 150, "_EXAMPLES": 4}])
def test_the_queue_puts_records_like_the_includes_first(project, monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(queue, name, value)
    wanted, unwanted = two_themes(project)
    reviewing, everything = project.reviewing, project.records.numbers()
    assert reviewing.learner.rank(everything) is None
    reviewing.decide(wanted.members[:3], "include")
    reviewing.decide(unwanted.members[:3], "exclude")
    ranked = reviewing.learner.rank(everything)
    assert sorted(ranked) == everything.tolist()
    assert np.isin(ranked[:20], wanted.members).mean() >= 0.9


def test_bulk_exclusions_maybes_and_other_reviewers_teach_nothing(project):
    wanted, unwanted = two_themes(project)
    reviewing, everything = project.reviewing, project.records.numbers()
    reviewing.decide(wanted.members[:2], "include")
    reviewing.decide(unwanted.members[:2], "exclude")
    before = reviewing.learner.rank(everything)
    reviewing.decide(unwanted.members[2:5], "maybe")
    reviewing.as_reviewer("B").decide(unwanted.members, "include")
    assert len(reviewing.bulk.exclude(wanted).numbers)
    assert reviewing.learner.rank(everything).tolist() == before.tolist()


def test_training_changes_the_next_record_and_not_the_one_on_show(project):
    wanted, _ = two_themes(project)
    screening = Screening(project.reviewing, project.catalog.theme("all"), at=int(wanted.members[0]))
    screening.decide("include")
    shown = screening.current
    screening.retrain()
    assert screening.current == shown
    screening.skip()
    assert screening.current in wanted.members


def test_includes_are_described_and_grown(project, run):
    wanted, _ = two_themes(project)
    assert "no record yet" in run("review", "includes").err
    project.reviewing.decide(wanted.members[:6], "include")
    assert len(run("review", "includes", "--json").json["documents"]) == 6
    grown = run("review", "includes", "--grow", "--json").json
    assert len(set(grown["documents"]) & set(project.records.ids(wanted.members))) > 6
    assert project.catalog.theme(grown["id"]).kind == "grown"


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
    assert result["wss95"] > 0.65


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
