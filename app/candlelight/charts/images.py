"""Chart specifications as image files, with no browser and no network."""

import vl_convert

from candlelight.charts.theme import CONFIG, MUTED, Spec

PRINT_PPI = 200


def svg(spec: Spec, label: str = "") -> str:
    """`label` is set small in a corner."""
    if label:
        corner = {"anchor": "end", "orient": "bottom", "color": MUTED, "fontSize": 10, "fontWeight": "normal"}
        spec = {"title": {"text": label, **corner}} | spec
    return vl_convert.vegalite_to_svg(spec, config=CONFIG, allowed_base_urls=[])


def pdf(drawing: str) -> bytes:
    return vl_convert.svg_to_pdf(drawing)


def png(drawing: str) -> bytes:
    return vl_convert.svg_to_png(drawing, ppi=PRINT_PPI)
