import shutil

import numpy as np
import pytest

from engine.errors import CancelledError, NotFoundError
from engine.jobs import Job
from engine.project import Project
from engine.records import Record


def theme_labels(project, theme_id, focus, top=20):
    return project.snapshot.labelling().labels(project.snapshot.catalog.theme(theme_id).members, focus, top)


def test_equation_1_by_hand(made):
    """Ten records, of which the first four are the cluster.

    pentamidine  3 of 4, and 4 of 10 overall: 0.75 × 0.75 / 0.4 = 1.40625
    aspirin      2 of 4, and 5 of 10 overall: 0.5 × 0.5 / 0.5 = 0.5
    heparin      2 of 4, but 6 of 10 overall: rarer here than elsewhere, so no label
    dapsone      1 of 4, and 1 of 10 overall: 0.625 would beat aspirin, but one mention is no support
    """
    cluster = [
        "pentamidine, pentamidine, aspirin",
        "pentamidine, aspirin",
        "pentamidine, heparin",
        "dapsone, heparin",
    ]
    rest = ["pentamidine, aspirin", "aspirin, heparin", "aspirin, heparin", "heparin", "heparin", "nothing"]
    project = made(*(Record(title=f"{at}, {text}") for at, text in enumerate(cluster + rest)))
    numbers = project.snapshot.corpus.numbers[:4]
    first, second = project.snapshot.labelling().labels(numbers, "Drugs")
    assert first[:5] == ("Pentamidine", pytest.approx(1.40625), 3, 0.75, pytest.approx(1.875))
    assert second[:5] == ("Aspirin", pytest.approx(0.5), 2, 0.5, pytest.approx(1))
    assert project.snapshot.labelling().labels(numbers, "general")[0][:3] == (
        "pentamidine",
        pytest.approx(1.40625),
        3,
    )


def test_sets_too_small_for_support_have_no_labels(made):
    project = made("aspirin", "aspirin", "nothing")
    for focus in project.snapshot.labelling().foci():
        for numbers in ([], project.snapshot.corpus.numbers[:1]):
            assert project.snapshot.labelling().labels(numbers, focus.name) == []


def test_an_empty_project_has_no_labels(tmp_path):
    labelling = Project.open(tmp_path / "empty.themes", create=True).snapshot.labelling()
    assert not any(labelling.labels([], focus.name) for focus in labelling.all_foci())


def test_ties_do_not_depend_on_the_order_of_the_records(made):
    texts = ["zidovudine, rituximab", "aspirin, abacavir"] * 2
    one, other = made(*texts, name="one"), made(*reversed(texts), name="other")
    labels = [
        project.snapshot.labelling().labels(project.snapshot.corpus.numbers, "Drugs")
        for project in (one, other)
    ]
    assert labels[0] == labels[1]
    assert [label.label for label in labels[0]] == ["Abacavir", "Aspirin", "Rituximab", "Zidovudine"]


def test_new_records_are_matched(made):
    project = made("aspirin", "nothing")
    assert len(project.snapshot.labelling().records_with("Drugs", "Aspirin")) == 1
    project.add([Record(id="new", title="Acetylsalicylic acid")])
    assert not project.snapshot.labelling().is_ready("Drugs")
    assert project.snapshot.corpus.ids(project.snapshot.labelling().records_with("Drugs", "Aspirin")) == [
        "r0",
        "new",
    ]


def test_cancelled_matching_leaves_nothing_half_done(made):
    project, job = made("aspirin", "aspirin"), Job()
    job.cancel()
    with pytest.raises(CancelledError):
        project.snapshot.labelling().prepare(job)
    assert not project.snapshot.labelling().is_ready("Drugs")
    assert len(project.snapshot.labelling().records_with("Drugs", "Aspirin")) == 2


def test_stored_rows_are_those_worked_out_one_by_one(project):
    ids = project.snapshot.catalog.require_built().ids
    project.snapshot.labelling().summarise()
    for focus in project.snapshot.labelling().foci():
        expected = [[each.label for each in theme_labels(project, id, focus.name, 6)] for id in ids]
        assert project.snapshot.labelling().row_labels(ids, focus.name) == expected
    stored = project.snapshot.labelling().row_labels(ids, "Drugs")
    assert any(stored)
    shutil.rmtree(project.snapshot.folder.cache.path)
    assert Project.open(project.snapshot.folder.path).snapshot.labelling().row_labels(ids, "Drugs") == stored


def test_every_record_behind_a_label_has_a_passage(project):
    theme = project.snapshot.catalog.theme(project.snapshot.catalog.summaries()[0].id)
    checked = 0
    for focus in project.snapshot.labelling().foci():
        for label in theme_labels(project, theme.id, focus.name, 2):
            numbers = project.snapshot.labelling().records_with(focus.name, label.label, theme.members)
            assert len(numbers) == label.documents
            assert (
                focus.name in ("Years", "Sources")
                or focus.kind == "column"
                or all(
                    project.snapshot.labelling().passages(number, focus.name, label.label)
                    for number in numbers[:10]
                )
            )
            checked += 1
    assert checked > 8


def test_the_reverse_question_agrees_with_the_labels(project):
    found = project.snapshot.labelling().themes_for("azt")
    assert (found.focus, found.label) == ("Drugs", "Zidovudine")
    scores = [label.score for _, label in found.themes]
    assert scores and scores == sorted(scores, reverse=True)
    for row, label in found.themes:
        assert label in theme_labels(project, row.id, "Drugs", 1000)
    with pytest.raises(NotFoundError, match="under any focus"):
        project.snapshot.labelling().themes_for("xylophone")


def test_the_heat_map_counts_the_records_behind_each_cell(project):
    heat = project.snapshot.labelling().heat_map("drugs", columns=5)
    assert len(heat.labels) == 5
    for row, counts, shares in zip(heat.rows, heat.documents, heat.share, strict=True):
        members = project.snapshot.catalog.theme(row.id).members
        expected = [
            len(project.snapshot.labelling().records_with("Drugs", label, members)) for label in heat.labels
        ]
        assert counts.tolist() == expected
        assert shares == pytest.approx(np.array(expected) / row.size)


def test_a_selection_is_its_own_background(project):
    group = project.snapshot.catalog.theme(project.snapshot.catalog.summaries("overview")[0].id)
    project.analyse(project.snapshot.corpus.ids(group.members), "part")
    catalog = project.snapshot.catalog.selection("S1")
    labels = project.snapshot.labelling(catalog).labels(catalog.records, "Diseases")
    assert labels and all(label.lift == pytest.approx(1) for label in labels)
    assert [label.documents for label in labels] == sorted(
        (label.documents for label in labels), reverse=True
    )
    assert max(label.lift for label in project.snapshot.labelling().labels(catalog.records, "Diseases")) > 1.1


def test_real_aids_records_without_mesh(shared, tmp_path):
    project = Project.open(tmp_path / "aids.themes", create=True)
    project.add(shared / "corpora" / "aids-1545.csv.gz")
    project.build()

    def drugs(subject):
        theme = next(row for row in project.snapshot.catalog.summaries() if subject in row.name.lower())
        return {label.label for label in theme_labels(project, theme.id, "Drugs")}

    assert drugs("pneumocystis") >= {"Pentamidine", "Trimethoprim"}
    assert "Ganciclovir" in drugs("cytomegalovirus")
