"""A scene as the plain data that the browser shows."""

from typing import Any

import numpy as np

from gbaemu._graphics import Frame, PixelReport, prose
from gbaemu._graphics.colors import Color, expand
from gbaemu._tools.inspector.changes import as_code
from gbaemu._tools.inspector.scene import Scene


def describe(scene: Scene, panel: dict[str, Any]) -> dict[str, Any]:
    """Return what every tab shows, around the open tab's own data."""
    request, subject = scene.request, scene.subject
    outlined = request.outlines or request.tab == "sprites"
    return {
        "serial": request.serial,
        "tab": request.tab,
        "heading": subject.heading,
        "values": subject.values(request.y, scene.sprite),
        "varying": subject.varying,
        "outlines": _outlines(scene.frame) if outlined else [],
        "report": _report(scene.report),
        "code": as_code(scene.changes),
        "panel": panel,
    }


def _outlines(frame: Frame) -> list[dict[str, Any]]:
    return [
        # JSON has no NaN, which is where a matrix without an inverse puts the corners.
        {"sprite": n, "box": box.tolist(), "corners": [] if np.isnan(c).any() else c.tolist()}
        for n, box, c in frame.outlines().tolist()
    ]


def _css(color: Color | None) -> str | None:
    return None if color is None else f"#{bytes(map(expand, color)).hex()}"


def _report(report: PixelReport) -> dict[str, Any]:
    sections = [
        {"title": section.title, "lines": section.lines, "color": _css(section.color)}
        for section in prose._sections(report)
    ]
    return {
        "headline": prose._headline(report),
        "color": _css(report.color),
        "order": list(report.order),
        "sections": sections,
    }
