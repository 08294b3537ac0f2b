"""A self-contained HTML report of a fitted model."""

from robustge.report.page import write_report

__all__ = ["write_report"]
