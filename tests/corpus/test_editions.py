"""Tables that cite no papers: two respondents are two records, and a new edition updates its rows."""

import pytest

QUESTION = "What would you change here?"
ANSWERS = [f"Answer {number} is about the {word} on the ward" for number, word in enumerate("abcdefghij")]


def survey(answers, first=1):
    return "id,title,text\n" + "".join(f"{n},{QUESTION},{text}\n" for n, text in enumerate(answers, first))


def texts(project):
    return [record.abstract for _, batch in project.snapshot.corpus.batches() for record in batch]


@pytest.mark.parametrize("second", ["site2.csv", "other/site1.csv"])
def test_another_file_s_row_replaces_none(empty, saved, second):
    empty.add(saved(survey(["Parking is too expensive"]), "site1.csv"))
    empty.add(saved(survey(["I was given the wrong drug"]), second))
    assert texts(empty) == ["Parking is too expensive", "I was given the wrong drug"]


def test_rows_are_not_joined_for_saying_the_same(empty, saved):
    assert empty.add(saved("text\nGood\nGood\nNothing\n", "a.csv")).added == 3
    assert empty.add(saved("text\nGood\nNothing\nNoise\n", "b.csv")).added == 3


def test_within_one_file_an_id_joins_only_a_line_that_is_repeated_whole(empty, saved):
    lines = [f"{n},{QUESTION},{text}" for n in (1, 1000001) for text in ("Parking", "Parking", "Food")]
    empty.add(saved("\n".join(["id,title,text", *lines])))
    assert sorted(texts(empty)) == ["Food", "Food", "Parking", "Parking"]


def test_stock_answers_at_the_same_row_numbers_do_not_make_an_edition(empty, saved):
    empty.add(saved(survey(["Nothing"] * 30 + ["Parking"]), "north.csv"))
    assert empty.add(saved(survey(["Nothing"] * 30 + ["Food"]), "south.csv")).added == 31


def test_the_same_rows_again_add_nothing_however_they_are_saved(empty, saved):
    empty.add(saved("text,country\nGood,UK\nGood,UK\nGood,Japan\n", "a.csv"))
    report = empty.add(saved("text;country\r\nGood;UK\r\nGood;UK\r\nGood;Japan\r\n", "renamed.csv"))
    assert (report.added, report.duplicates) == (0, 3)
    assert empty.snapshot.corpus.rows().repeated.tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize("name", ["survey.csv", "survey-v2.csv"])
def test_a_new_edition_updates_its_rows_and_adds_the_new(empty, saved, name):
    empty.add(saved(survey(ANSWERS), "survey.csv"))
    edited = ["Parking", *ANSWERS[1:], "Late"]
    report = empty.add(saved(survey(edited), name))
    assert (report.added, report.updated, texts(empty)) == (1, 1, edited)


def test_an_edition_that_is_numbered_anew_keeps_each_answer_with_its_record(empty, saved):
    empty.add(saved(survey(ANSWERS), "survey.csv"))
    report = empty.add(saved(survey([*ANSWERS[:7], *ANSWERS[8:]]), "survey.csv"))
    assert (report.added, texts(empty)) == (0, ANSWERS)


def test_of_two_like_answers_an_edition_keeps_the_right_one(empty, saved):
    rest = "".join(f"{text},UK\n" for text in ANSWERS)
    empty.add(saved(f"text,country\nGood,Japan\nGood,UK\n{rest}", "a.csv"))
    empty.add(saved(f"text,country\nGood,UK\n{rest}", "a.csv"))
    assert empty.remove_source(1) == 1 and empty.snapshot.corpus.get(1).extra == {"country": "UK"}
    assert not empty.snapshot.corpus.live[0]
