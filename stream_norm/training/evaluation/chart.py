"""Precision against recall, as inline SVG."""

import math
from collections.abc import Mapping, Sequence

from stream_norm.training.evaluation.markup import Markup, element
from stream_norm.training.scoring import Scores

_WIDTH, _HEIGHT = 520, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 500, 16, 330


def precision_recall_chart(curves: Sequence[Mapping[str, Scores]]) -> Markup:
    """Each curve maps the name of a point to its scores, and is drawn in the style `series-N`."""
    # With nothing proposed there is no precision to plot.
    curves = [{name: point for name, point in curve.items() if point.proposed} for curve in curves]
    points = [point for curve in curves for point in curve.values()]
    recalls = _ticks([point.recall for point in points])
    precisions = _ticks([point.precision for point in points])

    def x(recall: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (recall - recalls[0]) / (recalls[-1] - recalls[0]), 1)

    def y(precision: float) -> float:
        return round(
            _BOTTOM - (_BOTTOM - _TOP) * (precision - precisions[0]) / (precisions[-1] - precisions[0]), 1
        )

    marks = [
        element("text", "Recall (%)", x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 8, text_anchor="middle"),
        element(
            "text",
            "Precision (%)",
            x=-(_TOP + _BOTTOM) / 2,
            y=16,
            text_anchor="middle",
            transform="rotate(-90)",
        ),
    ]
    for tick in recalls:
        marks.append(element("line", x1=x(tick), x2=x(tick), y1=_TOP, y2=_BOTTOM))
        marks.append(element("text", tick, x=x(tick), y=_BOTTOM + 18, text_anchor="middle"))
    for tick in precisions:
        marks.append(element("line", x1=_LEFT, x2=_RIGHT, y1=y(tick), y2=y(tick)))
        marks.append(element("text", tick, x=_LEFT - 8, y=y(tick) + 4, text_anchor="end"))
    for number, curve in enumerate(curves):
        line = " ".join(f"{x(point.recall)},{y(point.precision)}" for point in curve.values())
        dots = (
            element("circle", element("title", name), cx=x(point.recall), cy=y(point.precision), r=4)
            for name, point in curve.items()
        )
        marks.append(element("g", element("polyline", points=line), *dots, class_=f"series-{number}"))
    label = "Precision against recall"
    return element("svg", *marks, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=label)


def _ticks(percentages: Sequence[float]) -> range:
    low, high = min(percentages, default=0), max(percentages, default=100)
    step = next(step for step in (1, 2, 5, 10, 20) if high - low <= 7 * step)
    first = min(math.floor(low / step) * step, 100 - step)
    return range(first, max(math.ceil(high / step) * step, first + step) + 1, step)
