"""Charts as static SVG, so that a page needs no script, and prints as it looks.

They are drawn in a process of their own: vl-convert's JavaScript engine aborts its process where memory is limited.
"""

import json
import sys
import warnings
from collections.abc import Sequence
from subprocess import PIPE, Popen
from typing import Any

from evenlens.errors import EvenlensWarning
from evenlens.report.blocks import Chart

_WIDTH = 400  # legible when scaled to a phone, and two fit side by side on paper
_INK, _FAINT = "#1b1f24", "#e8ebee"
_FRAME: dict[str, Any] = {
    "width": _WIDTH,
    "autosize": {"type": "fit-x", "contains": "padding"},
    "padding": {"left": 16, "right": 10, "top": 5, "bottom": 5},  # room for labels in a wider font than was measured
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


_PROGRAM = """
import json, sys, vl_convert
json.dump([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in json.load(sys.stdin)], sys.stdout)
"""


def draw(charts: Sequence[Chart]) -> dict[Chart, str]:
    """Each chart's SVG; or a warning and none, if they can't be drawn."""
    if not charts:
        return {}
    specs = json.dumps([_FRAME | chart.build() for chart in charts]).encode()
    with Popen([sys.executable, "-P", "-c", _PROGRAM], stdin=PIPE, stdout=PIPE, stderr=PIPE) as done:
        drawn, errors = done.communicate(specs)
    if done.returncode:
        last = errors.decode(errors="replace").strip().rpartition("\n")[2][:200]
        message = f"The report has no charts, because vl-convert stopped with status {done.returncode}: {last}"
        warnings.warn(f"{message}\nTo add them, run `evenlens report` with no limit on memory.", EvenlensWarning, 2)
        return {}
    return dict(zip(charts, json.loads(drawn), strict=True))
