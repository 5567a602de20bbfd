import csv
import io

import lxml.html

from engine.project import Project
from engine.records import Record
from tests.figures.conftest import AWKWARD, ids


def report(run, *options):
    result = run("export", "--format", "html", *options)
    assert result.code == 0, result.err
    return lxml.html.fromstring(result.out)


def test_it_fetches_nothing_and_folds_open_to_sub_themes(project, run):
    themes = project.themes()
    child = next(theme for theme in themes if theme.parent)
    project.edit(child.id, name=AWKWARD)
    page = report(run)
    assert not page.xpath("//script | //img | //image | //link | //*[@src] | //b")
    names = page.xpath("//@id")
    assert len(set(names)) == len(names)
    assert sorted(page.xpath("//details/@id")) == sorted(theme.id for theme in themes)
    assert (
        AWKWARD in page.xpath(f"//details[@id='{child.parent}']//details[@id='{child.id}']")[0].text_content()
    )
    assert page.xpath("//figure[div/svg]/@id") == ["figure-map", "figure-trends", "figure-heatmap"]
    assert "creen" not in "".join(
        page.xpath("//title/text() | //h2/text() | //nav//text() | /html/body/p//text()")
    )


def test_a_review_lists_its_reports_with_links(tmp_path, run):
    project = Project.open(tmp_path / "small.themes", create=True)
    project.add(
        Record("a", "Tides", doi='10.1000/a"#b', authors=("Okafor, N",), year=2019),
        Record("b", "Winds", pmid="77"),
        Record("c", "Rain", doi="javascript:alert(1)"),
    )
    project.review(["a", "b", "c"], "include")
    project.review("a", "include", stage="full-text")
    project.review(["b", "c"], "exclude", AWKWARD, "full-text")
    page = report(run)
    included, excluded = (page.get_element_by_id(name).getnext() for name in ("included", "excluded"))
    assert "Okafor 2019" in included.text_content() and AWKWARD in excluded.text_content()
    links = page.xpath("//a[not(starts-with(@href, '#'))]/@href")
    assert links == ["https://doi.org/10.1000/a%22%23b", "https://pubmed.ncbi.nlm.nih.gov/77/"]
    assert page.xpath("//figure/@id") == ["figure-prisma", "figure-recall"]
    assert "by PMID, by DOI, by weighing all their fields, or by hand" in page.text_content()


def test_a_blind_reviewer_learns_nothing_of_the_others_votes(made, run):
    made.review(ids(range(5)), "include")
    ben, pages = Project.open(made.folder.path, reviewer="ben"), []
    for decision in "include", "exclude":
        ben.review(ids(range(10, 20)), decision)
        pages.append(run("export", "--format", "html").out)
    assert pages[0] == pages[1] != run("export", "--format", "html", "--team").out


def test_theme_tables_count_the_chosen_records(made, run):
    made.review(ids([16, 17]), "include")
    themes, terms, years, labels = (
        list(
            csv.DictReader(
                io.StringIO(run("export", "-f", name, "--focus", "journals", "--years", "1984-1985").out)
            )
        )
        for name in ("themes", "terms", "years", "labels")
    )
    assert [(row["id"], row["records"], row["included"]) for row in themes] == [
        ("T2", "8", "2"),
        ("T1", "4", "2"),
    ]
    assert terms[0]["term"] == "eye!!t"
    assert [(row["1984"], row["1985"]) for row in years] == [("4", "4"), ("4", "0")]
    assert [row["Even"] for row in labels] == ["4", "2"]
