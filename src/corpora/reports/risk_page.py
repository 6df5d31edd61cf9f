"""Risk scores as one self-contained page: a treemap for each score, and the table behind them."""

from corpora.model.risk import RiskResult
from corpora.reports.html import render_page
from corpora.reports.risk import EVIDENCE, SHOWN_MEASURES, headline
from corpora.reports.risk_treemap import treemap


def page(result: RiskResult) -> str:
    ranked = result.ranked
    return render_page(
        "risk.html.j2",
        name=result.root.name,
        headline=headline(result),
        result=result,
        ranked=ranked,
        ranks={file.path: rank for rank, file in enumerate(ranked, 1)},
        map=treemap(ranked),
        measures=SHOWN_MEASURES,
        evidence=EVIDENCE,
    )
