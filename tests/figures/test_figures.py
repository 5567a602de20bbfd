import re
from itertools import combinations, pairwise

import matplotlib
import pytest
from lxml import etree
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from engine.figures.brief import FIGURES
from engine.figures.flowchart import flowchart
from engine.project import Project
from engine.records import Record
from engine.review.prisma import prisma
from tests.figures.conftest import AWKWARD, ids, words_in


def screen(project):
    project.review(ids(range(8)), "include")
    project.review(ids(range(8, 50)), "exclude")
    project.review(ids(range(3)), "include", stage="full-text")
    project.review(ids(range(3, 5)), "exclude", AWKWARD, "full-text")
    project.review("r5", "not-retrieved", stage="full-text")


def update(project, run):
    """The first source becomes the previous version. A database and a citation search follow."""
    assert run("review", "update").code == 0
    for number, kind in (2, "database"), (3, "other"):
        project.add(
            [Record(f"{kind}{n}", f"A {kind} finding {n}") for n in range(4)] + [project.record("r1")]
        )
        assert run("review", "search", number, "--database", f"Some {kind}", "--kind", kind).code == 0
        project.review([f"{kind}0", f"{kind}1"], "include")
        project.review(f"{kind}2", "exclude")
        project.review(f"{kind}0", "include", stage="full-text")


@pytest.mark.parametrize("kind", FIGURES)
def test_no_text_is_cut_off_too_small_or_on_top_of_another(project, kind):
    best = project.themes()[0]
    project.edit(best.id, name="A very long name " * 11)
    project.review(best.members[:30], "include")
    project.review(best.members[:5], "exclude", "A very long reason " * 10, "full-text")
    for width in None, 85:
        figure = project.figure(kind, width=width)
        canvas = FigureCanvasAgg(figure)
        drawn = []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Text, "draw", lambda text, renderer, drawn=drawn: drawn.append(text))
            canvas.draw()
        texts = [text for text in drawn if text.get_visible() and text.get_text()]
        boxes = {text: text.get_window_extent().padded(-2) for text in texts}
        assert len(texts) > 5 and min(text.get_size() for text in texts) >= 7
        inside = figure.bbox.contains
        assert [text for text, box in boxes.items() if not (inside(*box.min) and inside(*box.max))] == []
        upright = [text for text in texts if text.get_rotation() % 90 == 0]
        assert [(a, b) for a, b in combinations(upright, 2) if boxes[a].overlaps(boxes[b])] == []


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<?xml"), ("PDF", b"%PDF"), ("png", b"\x89PNG")])
def test_the_ending_tells_the_format_and_a_file_is_kept(made, run, tmp_path, ending, start):
    path = tmp_path / f"map.{ending}"
    assert run("figure", "map", path, "--width", 85).code == 0
    first = path.read_bytes()
    assert first.startswith(start) and b"/Type3" not in first
    assert "exists" in run("figure", "map", path).err
    assert run("figure", "map", path, "--width", 85, "--force").code == 0 and path.read_bytes() == first


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("pie a.svg", "There is no figure 'pie'"),
        ("map a.docx", "must end in .svg"),
        ("map a.svg --width 5", "mm wide"),
        ("map a.svg --match nowhere", "no records"),
        ("map a.svg --theme rest", "No theme holds"),
        ("map a.svg --colour nonsense", "No record has 'nonsense'"),
        ("recall a.svg", "ana has read none"),
        ("trends a.svg --years 1980", "all of one date"),
        ("gap a.svg --focus Nonsense", "no focus 'Nonsense'"),
    ],
)
def test_what_cannot_be_drawn_says_why(made, run, tmp_path, arguments, cause):
    result = run("figure", *arguments.split())
    assert result.code and cause in result.err and not list(tmp_path.glob("a.*"))


@pytest.mark.parametrize("kind", ["map", "trends", "heatmap", "prisma"])
def test_text_stays_text(made, tmp_path, kind):
    made.edit("T1", name=AWKWARD)
    made.edit("T2", name="Bell\x07 \u202eturned")
    screen(made)
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path"}):
        made.figure(kind, width=400, focus="Journals").savefig(tmp_path / "a.svg")
    words = words_in(tmp_path / "a.svg")
    assert AWKWARD in words and "\u202e" not in words


@pytest.mark.parametrize("kind", ["map", "trends", "heatmap"])
def test_only_the_chosen_records_are_drawn(made, run, tmp_path, kind):
    assert run("figure", kind, "a.svg", "--years", "1988-", "--focus", "Journals").code == 0
    words = words_in(tmp_path / "a.svg")
    assert "Blood" in words and "Skin" in words and "From 27 records" in words
    assert "Eye" not in words and "Lung" not in words


def test_trends_count_the_members(made):
    [axes] = made.figure("trends", theme="T3").axes
    assert [(line.get_label(), line.get_ydata().tolist()) for line in axes.lines] == [("Blood", [3, 4, 3])]


def test_the_gap_map_counts_records_with_both_labels(made):
    [axes] = made.figure("gap", focus="Journals", rows="Publication types", years="-1984").axes
    rows, columns = (
        [label.get_text() for label in axis.get_ticklabels()] for axis in (axes.yaxis, axes.xaxis)
    )
    cells = {(rows[y], columns[x]): text.get_text() for text in axes.texts for x, y in [text.get_position()]}
    assert (cells["Review (2)", "Even"], cells["Review (2)", "Odd"]) == ("2", "–")


def test_anothers_decisions_are_drawn_only_for_the_team(made):
    made.review("r0", "exclude")
    Project.open(made.folder.path, reviewer="ben").review("r1", "include")
    for team, columns in (False, {"exclude"}), (True, {"exclude", "include"}):
        [axes] = made.figure("gap", focus="decision", rows="Journals", team=team).axes
        assert {label.get_text() for label in axes.get_xticklabels()} == columns


def test_the_recall_curve_follows_the_order_of_reading(made):
    for number, decision in enumerate(["exclude", "include", "exclude", "include", "exclude"]):
        made.review(f"r{number}", decision)
    assert made.figure("recall").axes[0].lines[0].get_xydata().tolist() == [[0, 0], [2, 1], [4, 2], [5, 2]]


def test_each_step_of_the_flow_adds_up(made, run, tmp_path):
    def total(box):
        counted = [(item.depth, re.search(r"=\s(\d+)\)$", item.text)) for item in box]
        is_headed = bool(box) and not counted[0][1]
        return sum(int(found[1]) for depth, found in counted if found and depth <= is_headed)

    screen(made)
    update(made, run)
    flows = prisma(made.refresh().seen)
    for arm, flow in zip(flowchart(flows).arms, (flows.databases, flows.other), strict=True):
        steps = [step for step in arm.steps if step]
        assert [total(a.main) - total(a.side) for a, _ in pairwise(steps)] == [
            total(b.main) for b in steps[1:]
        ]
        assert total(steps[-1].main) - total(steps[-1].side) == flow.included == 1
    assert run("figure", "prisma", "flow.svg").code == 0
    words = words_in(tmp_path / "flow.svg")
    assert "via other methods" in words and "Some other (n = 5)" in words
    assert (
        "previous version of review (n = 3)" in words and "Total studies included in review (n = 5)" in words
    )


def test_graphml_and_vosviewer_have_the_themes_and_their_links(made, run, tmp_path):
    made.edit("T1", name=AWKWARD + "\x07")
    made.merge_themes(["T3", "T4"], "Both")
    assert run("export", "themes.graphml").code == 0
    graph = etree.parse(tmp_path / "themes.graphml")
    nodes = {node.get("id"): {data.get("key"): data.text for data in node} for node in graph.iter("{*}node")}
    weights = {frozenset(edge.values()): float(edge[0].text) for edge in graph.iter("{*}edge")}
    assert {name: node["records"] for name, node in nodes.items()} == {"T1": "20", "T2": "15", "M1": "20"}
    assert nodes["T1"]["label"].startswith(AWKWARD) and {*nodes["T1"]} < {*graph.xpath("/*/*/@id")}
    assert weights[frozenset(("T1", "T2"))] > weights[frozenset(("T1", "M1"))]
    network = run("export", "--format", "vosviewer", "--years", "-1985").json["network"]
    assert [(item["id"], item["weights"]["Documents"]) for item in network["items"]] == [
        ("T1", 20),
        ("T2", 9),
    ]
    assert [{link["source_id"], link["target_id"]} for link in network["links"]] == [{"T1", "T2"}]
