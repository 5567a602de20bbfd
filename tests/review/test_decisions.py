import numpy as np
import pytest
from engine.services.reviewing_session import Screening

from engine.errors import ThematicError
from engine.project import Project
from engine.records import Record
from engine.review.decisions import ABSTRACT, FULL_TEXT, Code


def reopened(project):
    return Project.open(project.folder.path)


def sitting(project, **options):
    return Screening(project.reviewing, project.catalog.theme("all"), **options)


def test_a_decision_belongs_to_the_record_the_reviewer_and_the_stage(small):
    mine, theirs = small.reviewing, small.reviewing.as_reviewer("B")
    mine.decide([1, 2], "include")
    mine.decide([2], "exclude", "4", FULL_TEXT)
    theirs.decide([1], "exclude")
    again = reopened(small).reviewing
    assert again.codes(ABSTRACT)[:3].tolist() == [Code.NONE, Code.INCLUDE, Code.INCLUDE]
    assert again.marks(np.arange(3)).tolist() == [Code.NONE, Code.INCLUDE, Code.EXCLUDE]
    assert again.remarks(2).verdicts[FULL_TEXT].reason == "Wrong outcome"
    assert again.progress(np.arange(10)) == (2, 1)
    assert theirs.includes().tolist() == []


def test_undo_and_redo_touch_only_the_reviewers_own_steps(small):
    mine, theirs = small.reviewing, small.reviewing.as_reviewer("B")
    mine.decide([0], "include")
    mine.remark([0], decision="maybe", note="Unsure", tags=["ask"])
    theirs.decide([5], "include")
    assert mine.undo().number == 0
    assert mine.remarks(0)[1:] == ("", ())
    assert (mine.includes().tolist(), theirs.includes().tolist()) == ([0], [5])
    mine.redo()
    assert mine.remarks(0)[1:] == ("Unsure", ("ask",))
    assert mine.redo() is None


def test_another_process_sees_each_step(small):
    watcher = reopened(small).reviewing
    assert not len(watcher.includes())
    small.reviewing.decide([3], "include")
    assert watcher.includes().tolist() == [3]
    small.reviewing.undo()
    assert not len(watcher.includes())


def test_decisions_are_synchronous(small):
    assert small.work._query("PRAGMA synchronous") == [(2,)]


@pytest.mark.parametrize(
    "bad", [{"decision": "perhaps"}, {"decision": "no", "reason": "12"}, {"decision": "no", "stage": "3"}]
)
def test_bad_input_changes_nothing(small, bad):
    with pytest.raises(ThematicError):
        small.reviewing.remark([0], **bad)
    assert small.work.revision == 0


def test_decisions_follow_records_that_are_joined(small):
    small.importing.add_records([Record(id="x", title="The same tides under another name")], "more")
    other = small.records.number_of("x")
    small.reviewing.decide([other], "include")
    small.reviewing.decide([0], "exclude")
    small.duplicates.join(0, other)
    joined = small.records.number_of("x")
    assert small.reviewing.includes().tolist() == [joined]
    small.reviewing.decide([joined], "exclude")
    assert not len(small.reviewing.includes())


def test_a_sitting_advances_and_brings_skipped_records_round(small):
    small.reviewing.decide(np.arange(4, 40), "exclude")
    screening = sitting(small)
    screening.skip()
    seen = []
    while screening.current is not None:
        seen.append(screening.current)
        screening.decide("include")
    assert seen == [1, 2, 3, 0]
    assert (screening.undo().number, screening.current) == (0, 0)
    screening.redo()
    assert screening.current is None


def test_going_back_and_forward_retraces_the_way(small):
    screening = sitting(small, at=7)
    screening.decide("include")
    screening.decide("exclude")
    screening.back(), screening.back()
    assert screening.current == 7
    screening.skip(), screening.skip()
    assert screening.current == 9
    later = sitting(reopened(small))
    assert later.current == 9
    assert later.back() and later.current == 8


def test_reopening_returns_to_the_theme_and_the_record(project):
    theme = project.catalog.theme(project.catalog.summaries()[1].id)
    screening = Screening(project.reviewing, theme)
    screening.decide("include")
    screening.skip()
    again = reopened(project).reviewing
    assert again.resume().id == theme.id
    assert Screening(again, again.resume()).current == theme.members[2]
    screening.close()
    assert reopened(project).reviewing.resume() is None


def test_a_search_is_resumed_with_its_records(project):
    found = project.indexing.describe(np.array([9, 4, 30]), "A search")
    Screening(project.reviewing, found).decide("maybe")
    resumed = reopened(project).reviewing.resume()
    assert (resumed.name, resumed.members.tolist()) == ("A search", found.members.tolist())


def test_only_includes_and_maybes_reach_the_full_text(small):
    for number, decision in enumerate(["exclude", "include", "duplicate", "maybe"]):
        small.reviewing.decide([number], decision)
    screening = sitting(small)
    screening.set_stage(FULL_TEXT)
    assert (screening.pool.tolist(), screening.current) == ([1, 3], 1)


def test_a_failed_write_leaves_the_record_on_show(small):
    screening = sitting(small)
    small.work._query("PRAGMA query_only = ON")
    with pytest.raises(ThematicError, match="Nothing was changed"):
        screening.decide("include")
    assert screening.current == 0 and not len(small.reviewing.includes())


def test_bulk_exclusion_takes_the_core_and_spares_the_decided_and_the_starred(project):
    reviewing, catalog = project.reviewing, project.catalog
    theme = next(t for row in catalog.summaries() if (t := catalog.theme(row.id)).core < len(t.members))
    reviewing.decide(theme.members[:1], "include")
    starred = project.curating.save(project.indexing.describe(theme.members[1:4]))
    project.curating.star(starred.id)
    bulk = reviewing.bulk.exclude(theme)
    assert (bulk.decided, bulk.starred) == (1, 3)
    assert set(np.flatnonzero(reviewing.marks() == Code.BULK)) == set(theme.members[4 : theme.core])
    assert len(reviewing.tracking.curve()) == 1
    reviewing.undo()
    assert reviewing.progress(theme.members) == (1, 1)


def test_bulk_exclusion_of_a_group_takes_only_the_cores_of_its_themes(project, run):
    group = project.catalog.theme(project.catalog.summaries("overview")[0].id)
    cores = {n for theme in map(project.catalog.theme, group.children) for n in theme.members[: theme.core]}
    taken = run("review", "bulk", group.id, "--json").json["excluded"]
    assert taken == len(cores & set(group.members)) < len(group.members)
    assert (
        run("review", "bulk", group.id, "--near", "--dry-run", "--json").json["excluded"]
        == len(group.members) - taken
    )
