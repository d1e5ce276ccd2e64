"""Charts as static SVG, so that a page needs no script, and prints as it looks."""

from typing import Any

import vl_convert

from evenlens.report.blocks import Chart

_WIDTH = 400  # legible when scaled to a phone, and two fit side by side on paper
_INK, _FAINT = "#1b1f24", "#e8ebee"
_FRAME: dict[str, Any] = {
    "width": _WIDTH,
    "autosize": {"type": "fit-x", "contains": "padding"},
    "background": "transparent",
    "config": {
        "aria": False,  # the figure around it carries one description instead of one for each mark
        "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # one set of metrics; vl-convert lays out by the first
        "view": {"stroke": None},
        "scale": {"bandWithNestedOffsetPaddingInner": 0.22, "bandWithNestedOffsetPaddingOuter": 0.1},
        "axis": {
            "labelFontSize": 12,
            "titleFontSize": 12,
            "titleFontWeight": "normal",
            "labelColor": _INK,
            "titleColor": _INK,
            "gridColor": _FAINT,
        },
        "legend": {"orient": "top", "labelFontSize": 12, "labelColor": _INK, "labelLimit": 150, "offset": 8},
    },
}


def draw(chart: Chart) -> str:
    return vl_convert.vegalite_to_svg(_FRAME | chart.build(), allowed_base_urls=[])
