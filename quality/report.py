"""A run as one HTML file."""

from importlib.resources import files

import jinja2

from .evaluation import Evaluation


def html_report(run: Evaluation) -> str:
    template = (files(__package__) / "report.html").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True).from_string(template).render(run=run)
