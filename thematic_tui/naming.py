"""Naming and making a new project, and the projects that were opened last."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import ThematicError
from engine.project import Project
from engine.store.folder import is_project
from engine.store.scratch import write_atomically

_RECENT = 12


def name_for_files(paths: Sequence[Path]) -> str:
    name = "" if str(paths[0]) == "-" else paths[0].resolve().name
    return name.lstrip(".").partition(".")[0] or "records"


def name_for_query(query: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"\[[^\]]*\]|\b(AND|OR|NOT)\b", " ", query).lower())
    return "-".join(words[:4])[:60] or "pubmed"


@contextmanager
def new_or_open(path: Path) -> Iterator[Project]:
    """A project that was made for work which then failed is not left behind, unless that work can resume."""
    is_new = not path.exists()
    project = Project.open(path, create=True)
    try:
        yield project
    except ThematicError:
        if (
            is_new
            and not project.refresh().corpus.capacity
            and not any(any(project.folder.cache.path.glob(f"{work}-*")) for work in ("fetch", "import"))
        ):
            project.close()
            shutil.rmtree(path, ignore_errors=True)
        raise


def recent_projects() -> list[Path]:
    with suppress(OSError, ValueError, TypeError):
        listed = map(Path, json.loads(_recent_file().read_text(encoding="utf-8")))
        return [path for path in listed if is_project(path)]
    return []


def remember(project: Path) -> None:
    """Put a project at the top of the start screen's list, if the home folder allows."""
    latest = list(dict.fromkeys([project.resolve(), *recent_projects()]))[:_RECENT]
    with suppress(OSError):
        _recent_file().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomically(_recent_file(), json.dumps(list(map(str, latest))))


def _recent_file() -> Path:
    from platformdirs import user_state_path

    return user_state_path("thematic", False) / "recent.json"
