import sys
from dataclasses import replace

import pytest

from engine.errors import CancelledError
from engine.jobs import Job
from engine.project import Project
from engine.settings import DEFAULT
from sample_data import SAMPLE
from tests.themes.made import planted, written_about

IN_WAVES = replace(DEFAULT, sample=100)
SUBJECTS = dict.fromkeys(("cancer", "skin cancer", "malaria", "asthma", "sepsis", "gout", "rickets"), 45)


def new_project(path, records):
    project = Project.open(path, create=True)
    project.add(records)
    return project


def seen(project):
    return [(theme.name, theme.terms, theme.members) for theme in project.themes()]


def stopping_after_a_wave(action):
    def on_progress(progress):
        if progress.stage == "Finding themes" and progress.total and progress.done > progress.total / 2:
            action(job)

    job = Job(on_progress)
    return job


def test_a_stopped_build_is_partial_and_resumes_to_the_same_themes(tmp_path):
    whole, stopped = (new_project(tmp_path / name, written_about(SUBJECTS)) for name in "ab")
    whole.build(IN_WAVES)
    with pytest.raises(CancelledError):
        stopped.build(IN_WAVES, job=stopping_after_a_wave(Job.cancel))
    stopped = Project.open(tmp_path / "b")
    assert stopped.snapshot.catalog.partial
    assert 0 < len(stopped.themes()) < len(whole.themes())

    done = []
    stopped.build(
        IN_WAVES, job=Job(lambda now: now.stage == "Finding themes" and done.append(now.done / now.total))
    )
    assert done[0] > 1 / 3
    assert not stopped.snapshot.catalog.partial
    assert seen(stopped) == seen(whole)


@pytest.mark.parametrize("action", [Job.cancel, lambda _: sys.exit()])
def test_a_stopped_or_dead_rebuild_leaves_the_last_good_one(tmp_path, action):
    project = new_project(tmp_path / "p", written_about(SUBJECTS))
    project.build()
    before = seen(project)
    with pytest.raises((CancelledError, SystemExit)):
        project.build(IN_WAVES, job=stopping_after_a_wave(action))
    assert seen(Project.open(tmp_path / "p")) == before


@pytest.mark.parametrize("records", [planted(8, 45), written_about(SUBJECTS)])
def test_added_records_join_the_themes_which_stay_as_they_were(tmp_path, records):
    added = records[::9]
    project = new_project(tmp_path / "p", [record for record in records if record not in added])
    project.build()
    project.kmeans(4)
    before = project.themes()
    project.add(added)
    for old, new in zip(before, project.themes(), strict=True):
        assert (new.id, new.name, new.terms) == (old.id, old.name, old.terms)
        assert set(old.members) <= set(new.members)
        assert [score > new.cutoff for score in new.scores] == [n < new.core for n in range(len(new.members))]
    assert {len(theme.members) for theme in project.themes() if not theme.parent} <= {45, 90}
    for level in "overview", "k-means", "4":
        assert len({each for theme in project.themes(level) for each in theme.members}) == len(records)


def test_a_new_record_with_the_subject_only_in_its_title_joins(tmp_path):
    records = written_about(SUBJECTS)
    project = new_project(tmp_path / "p", records)
    project.build()
    project.add([replace(records[0], id="new", title="Cancer of the skin and gout", abstract="")])
    assert {theme.name for theme in project.themes() if "new" in theme.members} == {
        "Cancer",
        "Skin cancer",
        "Gout",
    }


def test_records_whose_text_changes_are_placed_again(tmp_path):
    records = [replace(record, id="", doi=f"10.0000/{record.id}") for record in planted(8, 40)]
    project = new_project(tmp_path / "p", records)
    project.build()
    sizes = [len(theme.members) for theme in project.themes()]
    project.add([replace(r, abstract=r.abstract + " More words.") for r in records])
    assert [len(theme.members) for theme in project.themes()] == sizes


def test_a_selection_is_a_collection_of_its_own(project):
    group = project.themes("overview")[0]
    selection = project.analyse(group.members, group.name)
    themes = project.themes(within=selection)
    assert project.snapshot.catalog.selection(selection).report["documents"] == len(group.members)
    assert len(themes) > 1
    assert all(set(theme.members) <= set(group.members) for theme in themes)


def test_the_build_command(run):
    report = run("build", SAMPLE, "--themes", 12, "--set", "terms=25", "--json").json
    assert (report["documents"], report["themes"]) == (2000, 12)
    assert report["stages"]["seeds"].keys() == {"seconds", "cpu_seconds"}
    assert {len(theme["terms"]) for theme in run("themes", "--json").json} == {25}
    assert "members" in run("show", "T1").out
    assert run("analyse", "--years", "1990-1995", "--json").json["id"] == "S1"
    for arguments in ["--preset", "x"], ["--set", "terms"], ["missing.csv"], ["--unignore", "x"]:
        failed = run("build", *arguments)
        assert (failed.code, len(failed.err.splitlines())) == (1, 1)


def test_ignored_words_outlive_a_build(run, tmp_path):
    new_project(tmp_path / "p.themes", written_about(SUBJECTS)).close()

    def has_malaria(*options):
        assert run("build", *options).code == 0
        return "Malaria" in run("themes").out

    assert [has_malaria("--ignore", "Malaria"), has_malaria(), has_malaria("--unignore", "malaria")] == [
        False,
        False,
        True,
    ]


def test_a_collection_too_small_says_so_and_can_be_read(run, tmp_path):
    (tmp_path / "few.csv").write_text("title,abstract\nLung,One abstract.\nLiver,Another abstract.\n")
    built = run("build", "few.csv")
    assert (built.code, "No theme formed. There are too few records" in built.err) == (0, True)
    assert len(run("documents", "--json").json) == 2
