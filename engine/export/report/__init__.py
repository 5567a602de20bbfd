"""One HTML page that fetches nothing: the figures, the review, the methods and the themes."""

from engine.export.report.page import write_report

__all__ = ["write_report"]
