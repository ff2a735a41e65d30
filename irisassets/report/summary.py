"""The findings and the key charts as Markdown, for Dagster's UI. It never holds an eye image."""

import re

from irisassets.formats import markdown
from irisassets.report import charts, drawing
from irisassets.report.findings import findings
from irisassets.report.page import data_url
from irisassets.report.results import Results


def findings_as_markdown(results: Results) -> str:
    blocks = [f"> {_text(note)}" for note in results.notes]
    for finding in findings(results):
        blocks += [f"### {finding.question}", f"**{_text(finding.answer)}**"]
        blocks += [_text(said) if isinstance(said, str) else markdown(said) for said in finding.details]
    return "\n\n".join(blocks)


def plots_as_markdown(results: Results) -> str:
    """The first two charts that this grid has, of those that answer the most."""
    candidates = [
        next(charts.rejections(results), None),
        next(charts.error_rates(results, every_system=False), None) or charts.trade_off(results),
        next(charts.segmentation_errors(results), None),
        next(charts.metrics(results), None),
    ]
    return "\n\n".join(
        f"### {_text(chart.title)}\n\n![{chart.name}]({data_url(drawing.sheet(chart, 'png'), 'png')})"
        for chart in [chart for chart in candidates if chart and len(chart.rows)][:2]
    )


def _text(text: str) -> str:
    """Users' names stay text, so even our own backticks are dropped."""
    return re.sub(r"([\\*_\[\]<>|&!~#])", r"\\\1", " ".join(text.replace("`", "").split()))
