"""Records, tables and the report, as files that other programs read."""

from engine.export.formats import export

__all__ = ["export"]
