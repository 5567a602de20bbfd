"""Every command gives a blind reviewer the same, whichever way the other voted."""

import re
import shutil

from engine.export.formats import FORMATS
from engine.project import Project
from engine.review import full_texts
from engine.review.decisions import FULL_TEXT
from tests.review.conftest import Person, first_themes

COMMANDS = [
    *(f"review {name} --json" for name in ("status", "prisma", "methods", "export", "includes", "conflicts")),
    *(f"review list {name}" for name in ("studies", "exclusions", "sought", "waiting --stage full-text")),
    "review status",
    "review bulk {theme} --dry-run",
    "show {theme} --json",
    "labels {theme} --focus decision",
    "focus list",
    *(f"documents --match {query}" for query in ("decision:include", "tag:design=trial", "reason:Small")),
    *(f"export --format csv --decision {way}" for way in ("include", "undecided --stage full-text", "bulk")),
    *(f"export --format {name} --theme {{theme}}" for name in FORMATS if name not in ("xlsx", "mentions")),
    "query --includes",
]


def test_no_command_depends_on_a_vote_that_the_reviewer_has_not_matched(project, run, tmp_path):
    theme = first_themes(project)[0]
    mine, theirs = theme.members[:4].tolist(), theme.members[4:12].tolist()
    Person(project).decide(mine, "include")
    Person(project, "B").decide(mine, "include")
    outputs = []
    for world, (kept, dropped) in enumerate([(theirs[:6], theirs[6:]), (theirs[7:], theirs[:7])]):
        path = shutil.copytree(project.folder.path, tmp_path / str(world) / "copy.themes")
        with Project.open(path) as copy:
            other = Person(copy, "B")
            other.decide(dropped, "exclude", "Small")
            other.remark(kept, decision="include", note="Keep", tags=["design=trial"])
            other.decide(kept, "include", stage=FULL_TEXT)
            other.apply(full_texts.link(other.review, "B", kept, "One trial"))
        results = {each: run(*each.format(theme=theme.id).split(), "-p", path) for each in COMMANDS}
        assert not [each for each, result in results.items() if result.code and "--match" not in each]
        # Figures name their parts at random.
        outputs.append(
            {each: re.sub(r"\b[mp][0-9a-f]{10}\b", "", str(result)) for each, result in results.items()}
        )
    assert [each for each in COMMANDS if outputs[0][each] != outputs[1][each]] == []
