"""Find the themes in a collection of documents.

The public names are imported on first use, so that opening a project does not load scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.errors import ThematicError
    from engine.jobs import Job
    from engine.model import ThemeModel
    from engine.project import Project
    from engine.records import Record

__all__ = ["Job", "Project", "Record", "ThematicError", "ThemeModel"]
_MODULES = dict(zip(__all__, ("jobs", "project", "records", "errors", "model"), strict=True))


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'engine' has no attribute '{name}'")
    return getattr(import_module(f"engine.{_MODULES[name]}"), name)
