"""After any steps of two reviewers, the counts add up, match the exports, and tell a blind one nothing."""

import csv
import io
import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.errors import ThematicError
from engine.export.formats import write
from engine.export.request import Request
from engine.project import Project
from engine.review import bulk, full_texts, progress, searches, tables
from engine.review.decisions import ABSTRACT, FULL_TEXT, STAGES, Code
from engine.review.methods import methods
from engine.review.prisma import prisma
from engine.review.sitting import Sitting
from tests.review.conftest import Person, everything, numbered

RECORDS = 7
NUMBERS = st.lists(st.integers(0, RECORDS - 1), min_size=1, max_size=3, unique=True)
WAYS = {
    ABSTRACT: st.sampled_from(["include", "include", "maybe", "exclude", "exclude:Old", "duplicate", "bulk"]),
    FULL_TEXT: st.sampled_from(
        ["include", "maybe", "exclude:Old", "exclude:Small", "duplicate", "not-retrieved"]
    ),
}
# A vote has a second way, which it takes in the other world if the blind reviewer never votes on its record.
VOTES = st.one_of(
    st.tuples(st.sampled_from(["vote"] * 5 + ["settle"]), NUMBERS, st.just(stage), ways, ways)
    for stage, ways in WAYS.items()
)
RULES = [{"abstract_votes": 2}, {"full_text_votes": 2}, {"abstract_votes": 1}, {"twice": 50}]
OTHERS = st.one_of(
    st.tuples(st.sampled_from(["clear", "tag", "link", "pilot"]), NUMBERS),
    st.tuples(st.just("join"), NUMBERS),
    st.tuples(st.just("amend"), st.sampled_from(RULES)),
    st.tuples(st.sampled_from(["undo", "redo", "update", "other methods"])),
)
STEPS = st.lists(
    st.tuples(st.sampled_from("AB"), st.one_of(VOTES, VOTES, VOTES, OTHERS)), min_size=4, max_size=16
)


@pytest.fixture(scope="module")
def new_project(tmp_path_factory):
    """Two sources that overlap."""
    first = tmp_path_factory.mktemp("first") / "tides.themes"
    with Project.open(first, create=True) as project:
        project.add(numbered(5))
        project.add(numbered(4, first=3))
    return lambda: Project.open(
        shutil.copytree(first, tmp_path_factory.mktemp("copy") / first.name), reviewer="A"
    )


def take(person, kind, *details, flipped=()):
    corpus = person.project.snapshot.corpus
    if details and isinstance(given := details[0], list):
        details = (corpus.roots[given].tolist(), *details[1:])
    match kind, *details:
        case "vote" | "settle", numbers, stage, way, other_way:
            for part, number in zip(given, numbers, strict=True):
                decision, _, reason = (other_way if part in flipped else way).partition(":")
                if decision == "bulk" and kind == "vote":
                    person.apply(bulk.exclude(person.review, person.name, np.array([number]), "Off topic"))
                else:
                    act = person.decide if kind == "vote" else person.settle
                    act([number], decision.replace("bulk", "exclude"), reason, stage)
        case "clear", numbers:
            person.decide(numbers, "none")
        case "tag", numbers:
            person.remark(numbers, note="A note", tags=["design=trial"])
        case "link", numbers:
            with suppress(ThematicError):
                person.apply(full_texts.link(person.review, person.name, numbers, f"Study {numbers[0]}"))
        case "join", numbers:
            with suppress(ThematicError):
                person.project.join(*corpus.ids([numbers[0], corpus.roots[given[0] - 1]]))
        case "pilot", numbers:
            person.amend(pilot=corpus.keys(numbers))
        case "amend", changes:
            person.amend(**changes)
        case ("update",):
            person.amend(previous=[corpus.sources[0].key])
        case ("other methods",):
            person.apply(searches.describe(person.seen, [corpus.sources[1].number], kind="other"))
        case _:
            getattr(person, kind)()


def exported(seen, snapshot, format, numbers=None):
    file = io.StringIO()
    write(Request(snapshot, numbers, team=seen.team), format, file)
    return list(csv.DictReader(io.StringIO(file.getvalue().lstrip("\ufeff"))))


def assert_adds_up(flow):
    removed = flow.duplicates_joined + flow.already_screened + flow.duplicates_marked + flow.bulk_excluded
    assert flow.identified == removed + flow.to_screen and flow.duplicates_joined >= 0
    assert flow.to_screen == flow.unscreened + flow.withheld + flow.screened
    assert flow.screened == flow.excluded + flow.in_conflict + flow.sought
    assert flow.sought == flow.not_retrieved + flow.full_text_waiting + flow.assessed
    assert flow.assessed == flow.full_text_excluded + flow.included
    assert sum(flow.reasons.values()) == flow.full_text_excluded and flow.studies <= flow.included


@settings(max_examples=25)
@given(STEPS)
def test_prisma_adds_up_and_each_count_is_what_its_export_lists(new_project, steps):
    with new_project() as project:
        for name, step in steps:
            take(Person(project, name), *step)
        now, me = project.snapshot, Person(project)
        for flows in prisma(me.seen), prisma(me.team):
            columns = [flow for flow in (flows.databases, flows.other) if flow]
            for flow in flows.whole, *columns:
                assert_adds_up(flow)
            for name in flows.whole.as_json().keys() - {"reasons"}:
                assert getattr(flows.whole, name) == sum(getattr(flow, name) for flow in columns)
            assert flows.total_studies == flows.whole.studies + (flows.previous or [0])[0]

        # In an update, the diagram is of the new records.
        team, flow = me.team, flows.whole
        rows = now.corpus.rows()
        old = rows.records[rows.sources == now.corpus.sources[0].number] if flows.previous else []
        new = np.setdiff1d(now.corpus.numbers, old)

        def count(stage, *decisions, seen=team, among=new):
            rows = exported(seen, now, "csv", seen.having(among, decisions, stage))
            if "undecided" not in decisions and stage == FULL_TEXT and "conflict" not in decisions:
                assert {row["thematic_full_text_decision"] for row in rows} <= {*decisions}
            return len(rows)

        assert flow.unscreened == count(ABSTRACT, "undecided")
        assert flow.duplicates_marked == count(ABSTRACT, "duplicate")
        assert (flow.bulk_excluded, flow.excluded) == (
            count(ABSTRACT, "bulk"),
            count(ABSTRACT, "exclude") - flow.bulk_excluded,
        )
        assert flow.in_conflict == count(ABSTRACT, "conflict")
        assert flow.sought == count(ABSTRACT, "include", "maybe")
        assert flow.not_retrieved == count(FULL_TEXT, "not-retrieved")
        assert flow.full_text_waiting == count(FULL_TEXT, "undecided", "maybe", "conflict")
        assert (
            flow.full_text_excluded
            == count(FULL_TEXT, "exclude", "duplicate")
            == len(exported(team, now, "exclusions", new))
        )
        assert flow.included == count(FULL_TEXT, "include")
        studies = [row["study"] for row in exported(team, now, "studies")]
        assert (flows.total_reports, flows.total_studies) == (len(studies), len(set(studies)))
        for stage in STAGES:
            counts = me.seen.counts(stage)
            counts["exclude"] += counts["bulk"]
            for decision in "include", "maybe", "exclude", "undecided":
                assert counts[decision] == count(stage, decision, seen=me.seen, among=now.corpus.numbers)

        with Project.open(project.folder.path) as reopened:  # folded at once, and not step by step
            assert prisma(Person(reopened).team).as_json() == flows.as_json()


def shown(project):
    """All that A's screens, commands and exports are made of, without times."""
    now, seen = project.snapshot, Person(project).seen
    records = [
        [
            (name, [(v.decision, v.reason, v.by) for v in said.verdicts.values()], said[1:])
            for name, said in seen.remarks(n).items()
        ]
        for n in now.corpus.numbers.tolist()
    ]
    sitting = Sitting(seen, everything(project), {}, at=now.corpus.numbers[0])
    order = [sitting.upcoming()]
    sitting.set_stage(FULL_TEXT)
    return {
        "records": records,
        "sitting": (order, sitting.current, sitting.pool.tolist()),
        "counts": [seen.counts(stage) for stage in STAGES],
        "waiting": seen.waiting(),
        "columns": repr(seen.columns()),
        "team": (seen.reviewers, progress.votes_cast(seen), progress.agreements(seen)),
        "stopping": (progress.curve(seen).tolist(), progress.stopping(seen)),
        "prisma": prisma(seen).as_json(),
        "methods": methods(seen),
        "tables": (tables.included_studies(seen), tables.full_text_exclusions(seen)),
        "export": exported(seen, now, "csv"),
    }


@settings(max_examples=40)
@given(STEPS)
@example([("B", ("vote", [1], ABSTRACT, "duplicate", "include")), ("A", ("join", [1]))])
@example([("B", ("settle", [1], ABSTRACT, "duplicate", "exclude")), ("B", ("join", [1]))])
def test_nothing_shown_to_a_blind_reviewer_depends_on_a_vote_that_they_have_not_matched(new_project, steps):
    with new_project() as one, new_project() as other:
        for name, step in steps:
            take(Person(one, name), *step)
        roots = one.snapshot.corpus.roots
        mine = {stage: votes.votes["A"][roots] for stage, votes in Person(one).seen.stages.items()}
        for name, step in steps:
            is_theirs = name == "B" and step[0] in ("vote", "settle")
            flipped = np.flatnonzero(mine[step[2]] == Code.NONE) if is_theirs else ()
            take(Person(other, name), *step, flipped=flipped)
        assert shown(one) == shown(other)
