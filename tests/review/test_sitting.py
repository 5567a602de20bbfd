import numpy as np

from engine.review.decisions import FULL_TEXT
from engine.review.sitting import Sitting, interrupted, listed, open_place
from engine.themes.model import Term
from tests.review.conftest import Person, everything, first_themes


def in_list_order(person, **options):
    sitting = Sitting(person.seen, everything(person.project), person.project.snapshot.log.places, **options)
    sitting.set_learning(False)
    return sitting


def decide(person, sitting, decision):
    number, following = sitting.current, sitting.upcoming()
    person.decide([number], decision, stage=sitting.stage)
    sitting.seen = person.seen
    sitting.move(following)
    return number


def to_the_end(person, sitting):
    return [decide(person, sitting, "maybe") for _ in iter(lambda: sitting.current, None)]


def test_skipped_records_come_round_at_the_end(a):
    a.decide(range(4, 40), "exclude")
    sitting = in_list_order(a)
    sitting.skip()
    assert to_the_end(a, sitting) == [1, 2, 3, 0]


def test_the_pilot_comes_first_and_records_that_have_their_votes_last(small, a, b):
    a.decide(range(5, 40), "exclude")
    b.decide([0, 3], "include")
    a.amend(pilot=small.snapshot.corpus.keys([3, 2]))
    assert to_the_end(a, in_list_order(a)) == [3, 2, 4, 1, 0]


def test_going_back_and_forward_retraces_the_way(small, a):
    sitting = in_list_order(a, at=7)
    decide(a, sitting, "include"), decide(a, sitting, "exclude")
    sitting.back(), sitting.back()
    assert sitting.current == 7
    sitting.skip(), sitting.skip()
    later = Sitting(a.seen, everything(small), sitting.places(sitting.current))
    assert later.current == 9 and not later.learning
    assert later.back() and later.current == 8


def test_a_theme_or_a_search_is_resumed_with_its_records(project):
    seen, catalog = Person(project).seen, project.snapshot.catalog
    for theme in (
        first_themes(project)[1],
        listed("", "A search", np.array([9, 4, 30]), (Term("tide", 1, 1),)),
    ):
        resumed = interrupted(seen, catalog, dict([open_place("A", theme)]))
        assert (resumed.name, resumed.members.tolist()) == (theme.name, theme.members.tolist())
    assert interrupted(seen, catalog, dict([open_place("A", None)])) is None


def test_only_includes_and_maybes_reach_the_full_text(a):
    for number, decision in enumerate(["exclude", "include", "duplicate", "maybe"]):
        a.decide([number], decision)
    sitting = in_list_order(a)
    sitting.set_stage(FULL_TEXT)
    assert (sitting.pool.tolist(), sitting.current) == ([1, 3], 1)


def test_new_records_are_not_shown_until_the_queue_has_ranked_them(a):
    a.decide([0], "include")
    sitting = Sitting(a.seen, listed("new", "New records", np.arange(30, 40), (Term("tide", 1, 1),)), {})
    assert sitting.awaits_ranking and sitting.current is None
    sitting.ranking = np.arange(39, 29, -1)
    sitting.move_on()
    assert sitting.current == 39 and sitting.is_picked
