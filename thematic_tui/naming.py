"""What a new project is called, and the projects that were opened last."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from engine.store.folder import is_project, write_atomically

_RECENT = 12


def name_for_files(paths: Sequence[Path]) -> str:
    name = "" if str(paths[0]) == "-" else paths[0].resolve().name
    return name.lstrip(".").partition(".")[0] or "records"


def name_for_query(query: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"\[[^\]]*\]|\b(AND|OR|NOT)\b", " ", query).lower())
    return "-".join(words[:4])[:60] or "pubmed"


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
