import csv
import io

import numpy as np
import pytest
from scipy.stats import fisher_exact

from engine.catalog.comparing import TERM, compare, records_behind
from engine.corpus import columns
from engine.corpus.ranges import Scale
from engine.errors import ThematicError
from engine.project import Project
from tests.labels.test_matrix_screen import Opener
from tests.tui.pilot import press, screen_text, showing
from thematic_tui.screens.compare import CompareScreen

COMPLAINTS = ("The wifi kept dropping", "Street noise at night", "Breakfast was cold", "Parking cost a lot")
ODD_NAME = 'Guest\'s "type"); --'


@pytest.fixture
def survey(tmp_path):
    """Two in three of Japan's answers are about wifi, and as many of the UK's about noise."""
    with (tmp_path / "survey.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "Country", "rating", "nights", "visited", ODD_NAME])
        for at in range(240):
            subject = at % 2 if at % 3 else 2 + at // 6 % 2
            country = ("Japan", "UK")[at % 2] if at else "JAPAN"
            when = f"2024-{at // 20 + 1:02}-{at % 20 + 1:02}"
            guest = ("Maria Lopez", "one guest", "a child")[at // 30 % 3]
            text = f"{COMPLAINTS[subject]} in room {at}, and so {guest} was not happy"
            writer.writerow(
                [at, text, country, at % 5 + 1, at % 60, when, "work; leisure" if at % 7 else "work"]
            )
    project = Project.open(tmp_path / "survey.themes", create=True)
    project.add(tmp_path / "survey.csv")
    return project


def having(project, column, value):
    return columns.having(project.snapshot.corpus, column, value)


@pytest.mark.parametrize(
    ("column", "value", "count"),
    [
        ("country", "japan", 120),
        ("COUNTRY", "U*", 120),
        ("country", "France", 0),
        ("rating", "4", 48),
        ("rating", ">=4", 96),
        ("rating", "2-4", 144),
        ("nights", "10–19", 40),
        ("nights", "<5", 20),
        ("visited", "2024-03", 20),
        ("visited", "2024-03-05", 1),
        ("visited", "2024-01..2024-06", 120),
        ("visited", ">2024-11", 20),
        (ODD_NAME, "leisure", 205),
        ("source", "survey.csv", 240),
    ],
)
def test_any_column_filters(survey, column, value, count):
    assert len(having(survey, column, value)) == count


def test_any_column_is_a_focus_and_a_side_of_a_heat_map(survey):
    labelling, japan = survey.snapshot.labelling(), having(survey, "country", "Japan")
    assert having(survey, "colour", "red") is None
    assert [label[::2][:2] for label in labelling.labels(japan, "country")] == [("Japan", 120)]
    heat = labelling.heat_map("nights", rows="country")
    assert heat.labels == [f"{start}–{start + 9}" for start in range(0, 60, 10)]
    assert [row.name for row in heat.rows] == ["Japan", "UK"]
    assert heat.documents.tolist() == [[20] * 6] * 2


def test_the_foci_are_those_that_the_collection_has(survey, project):
    for each in survey, project:
        each.snapshot.labelling().prepare()
    offered, medical = (
        {focus.name for focus in each.snapshot.labelling().foci()} for each in (survey, project)
    )
    assert offered >= {"General", "Names", "Country", "rating", "visited"}
    assert not offered & {"Genes", "Drugs", "Journals", "Authors"}
    assert medical >= {"Drugs", "Diseases", "Journals"} and "Names" not in medical


def test_the_whole_collection_is_labelled_by_count(survey, project):
    labelling = survey.snapshot.labelling()
    assert [label.label for label in labelling.labels(labelling.records, "names")] == ["Maria Lopez"]
    assert [label.documents for label in labelling.labels(labelling.records, ODD_NAME)] == [240, 205]
    labelling = project.snapshot.labelling()
    general = [label.label.lower() for label in labelling.labels(labelling.records, "general", 200)]
    assert len(general) == 200 and not {"results", "study", "ci"}.intersection(general)


def test_decisions_are_a_focus(survey):
    survey.review([str(at) for at in range(0, 40, 2)], "include")
    labelling = survey.snapshot.labelling()
    [label] = labelling.labels(having(survey, "country", "Japan"), "decision")
    assert (label.label, label.documents) == ("include", 20)


@pytest.mark.parametrize(
    ("values", "ranges"),
    [
        (["1", "2.0", "2", "1,5"], ["1", "2", "2", "1.5"]),
        (["$1,200", "$30"], ["1200", "30"]),
        (["25/03/2024", "04/03/2024"], ["2024-03-25", "2024-03-04"]),
        (["03/25/2024", "03/04/2024"], ["2024-03-25", "2024-03-04"]),
        (["2021-03", "2021-04-02T10:00"], ["2021-03", "2021-04"]),
    ],
)
def test_numbers_and_dates_as_people_write_them(values, ranges):
    assert Scale.of(values, np.ones(len(values), int)).ranges() == ranges


def test_an_outlier_does_not_widen_every_range():
    ranges = Scale.of([*map(str, range(100)), "1000000", "n/a"], np.ones(102, int)).ranges()
    assert (ranges[0], ranges[-2:]) == ("0–19", [">=100", ""])


def test_a_comparison_lists_what_differs_and_nothing_after_shuffling(survey):
    labelling = survey.snapshot.labelling()
    japan, uk = (having(survey, "country", country) for country in ("Japan", "UK"))
    comparison = compare(labelling, japan, uk)
    assert {each.kind for each in comparison.differences} == {TERM}
    wifi, noise = (
        next(each for each in comparison.differences if word in each.name) for word in ("wifi", "noise")
    )
    assert (wifi.first, wifi.second, noise.first, noise.second) == (80, 0, 0, 80)
    assert len(records_behind(labelling, comparison, noise)) == 80
    assert compare(labelling, labelling.records, uk).sizes == (120, 120)
    for seed in range(5):
        shuffled = np.random.default_rng(seed).permutation(labelling.records)
        assert compare(labelling, shuffled[:120], shuffled[120:]).differences == []
    with pytest.raises(ThematicError, match="same records"):
        compare(labelling, uk, uk)


def test_the_commands(survey, run):
    rows = run("compare", "country:Japan", "--json").json
    assert {row["more_in"] for row in rows if "wifi" in row["name"]} == {"first"}
    assert "noise" in run("compare", "country:Japan", "country:UK").out
    assert "by more than chance" in run("compare", "rating:1", "rating:2").err
    assert "No record matches" in run("compare", "country:France").err
    assert run("labels", "all", "-f", "rating", "--sort", "count", "--json").json[0]["documents"] == 48
    assert "Japan" in run("matrix", "--rows", "country", "--focus", "visited").out


def test_the_mentions_are_those_that_the_labels_count(project, run, tmp_path):
    assert run("export", "mentions.csv", "--format", "mentions").code == 0
    rows = list(csv.DictReader(io.StringIO((tmp_path / "mentions.csv").read_text("utf-8-sig"))))
    labelling = project.snapshot.labelling()
    for label in labelling.labels(labelling.records, "Drugs", 5):
        assert label.documents == sum((row["focus"], row["label"]) == ("Drugs", label.label) for row in rows)
    assert {row["concept"] for row in rows if row["label"] == "Zidovudine"} == {"D015215"}


async def test_the_screen_opens_the_records_behind_a_row(survey):
    sides = [(country, having(survey, "country", country)) for country in ("Japan", "UK")]
    first = Opener(CompareScreen(survey.snapshot.labelling(), *sides))
    async with showing(first, size=(80, 24)) as pilot:
        text = screen_text(pilot.app)
        assert "Japan (120) against UK (120)" in text and "wifi" in text and "80  67%" in text
        await press(pilot, "enter")
    [(name, numbers)] = first.results
    assert name.endswith("in Japan") and len(numbers) == 80


def table(tmp_path, name, header, rows):
    with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    project = Project.open(tmp_path / "tables.themes", create=True)
    project.add(tmp_path / name)
    return project


def test_values_are_found_as_they_are_typed(tmp_path):
    places = ("Côte d’Ivoire", "São Tomé", "Sao Tome", "Japan")
    rows = [
        [f"Answer {at}", places[at % 4], ("02134", "10001")[at % 2], f"{at % 28 + 1} March 2024"]
        for at in range(40)
    ]
    project = table(tmp_path, "odd.csv", ["text", "Home country", "zip", "when"], rows)
    for column, value, count in (
        ("home_country", "cote d'ivoire", 10),
        ("home country", "SAO*", 20),
        ("when", "2024 Q1", 40),
        ("when", "<5 Mar 2024", 8),
    ):
        assert len(having(project, column, value)) == count
    assert columns.column(project.snapshot.corpus, "zip").names == ["02134", "10001"]
    for column, cause in ("when", "no bound"), ("Home country", "neither numbers nor dates"):
        with pytest.raises(ThematicError, match=cause):
            having(project, column, ">abc")


def test_a_column_that_few_rows_fill_and_one_with_the_name_of_a_detail(tmp_path):
    rows = [[f"Answer {at}", "yes" if at == 1 else "", ("wifi", "noise")[at % 2]] for at in range(700)]
    project = table(tmp_path, "sparse.csv", ["text", "flagged", "issue"], rows)
    assert len(having(project, "flagged", "yes")) == 1
    assert "issue" in columns.sorting(project.snapshot.corpus)


def test_vendors_names_for_language_are_one_column(tmp_path):
    for name, header in ("a.csv", "Language of Original Document"), ("b.csv", "Article Language"):
        rows = [[f"Work {at} of {name}", f"Li{at}, A.", ("English", "French")[at % 2]] for at in range(10)]
        project = table(tmp_path, name, ["Title", "Authors", header], rows)
    assert len(having(project, "language", "french")) == 10
    assert len(having(project, "Article Language", "french")) == 5
    assert [name for name in columns.sorting(project.snapshot.corpus) if "anguage" in name] == ["language"]


def test_numbers_that_are_mostly_small_get_widening_ranges():
    values = [0, 1, 2, 3, 4, 7, 9, 12, 15, 30, 45, 70, 90, 150]
    counts = np.array([300, 200, 100, 50, 50, 30, 30, 20, 20, 10, 10, 10, 10, 30])
    ranges = Scale.of(list(map(str, values)), counts).ranges()
    assert list(dict.fromkeys(ranges)) == ["0", "1", "2–4", "5–9", "10–19", "20–49", "50–99", ">=100"]


def test_a_set_may_be_any_query_of_decisions(survey, run):
    survey.review([str(at) for at in range(60)], "include")
    result = run("compare", "decision:include AND country:Japan", "country:UK")
    assert "(30) against country:UK (120)" in result.err


def test_a_greeting_is_no_name(made):
    texts = [f"Hi, room {at} had Okafor {at} and Mr {at}. Oh, {at}." for at in range(30)]
    labelling = made(
        *texts, "They said Hi to us.", *(f"Nothing on day {at}." for at in range(60))
    ).snapshot.labelling()
    names = {label.label for label in labelling.labels(labelling.records, "names")}
    assert any("Okafor" in name for name in names) and not names & {"Hi", "Oh", "Mr"}


def test_the_chance_is_fishers(survey):
    first, second = np.split(np.argsort(np.arange(240) % 2 + np.arange(240) / 150), [100])
    numbers = survey.snapshot.corpus.numbers
    differences = compare(survey.snapshot.labelling(), numbers[first], numbers[second]).differences
    assert differences
    for each in differences:
        cells = [[each.first, 100 - each.first], [each.second, 140 - each.second]]
        one_sided = min(fisher_exact(cells, side).pvalue for side in ("less", "greater"))
        assert each.chance == pytest.approx(2 * one_sided, rel=1e-6, abs=0)


def test_a_value_that_leads_only_by_chance_is_no_label(survey):
    labelling = survey.snapshot.labelling()
    some = labelling.records[:41]
    assert labelling.labels(some, "country") == []
    assert [label.documents for label in labelling.labels(some, "country", by_count=True)] == [21, 20]


def test_names_stay_right_when_a_patched_index_is_merged_again(survey, monkeypatch):
    monkeypatch.setattr("engine.index.updating.PATCHED_FROM", 0)
    survey.build()
    survey.add_texts([f"The zebra crossing at gate {number} was a zebra crossing." for number in range(5)])
    for _ in range(2):
        assert [label.label for label in survey.labels("all", "names")] == ["Maria Lopez"]
        survey.build()
