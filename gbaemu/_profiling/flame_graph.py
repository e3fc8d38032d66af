"""A profile as a notebook shows it: HTML and SVG without scripts."""

import zlib
from html import escape

import numpy as np
from numpy.typing import NDArray

from gbaemu._profiling.call_tree import CallTree, Node
from gbaemu._profiling.functions import INTERRUPT

_WIDTH, _ROW, _LETTER = 760, 18, 6.7  # pixels
_PLOT, _MARGIN = 80, 36
_NARROWEST, _DEEPEST = 0.5, 40


def profile_html(
    tree: CallTree, summary: str, load: NDArray[np.float64], cells: list[list[str]]
) -> str:
    """Return the load of each frame, the flame graph and a table."""
    rows = "".join(
        "<tr>"
        + "".join(
            f'<{tag} style="padding:0 6px;text-align:{"right" if column else "left"}">'
            f"{escape(cell)}</{tag}>"
            for column, cell in enumerate(row)
        )
        + "</tr>"
        for tag, row in zip(["th"] + ["td"] * len(cells), cells, strict=False)
    )
    return (
        f"<div><p>{escape(summary)}</p>{_load_plot(load)}{_flames(tree)}<table>{rows}</table></div>"
    )


def _svg(label: str, height: float, shapes: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{label}" '
        f'viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" font-family="monospace" font-size="11" '
        f'style="display:block;max-width:100%;margin-bottom:8px">{"".join(shapes)}</svg>'
    )


def _load_plot(load: NDArray[np.float64]) -> str:
    """Where frames outnumber pixels, a bar is the worst of its frames."""
    if len(load) < 2:
        return ""
    room, top = _WIDTH - _MARGIN, 6
    groups = np.array_split(np.arange(len(load)), min(len(load), room // 2))
    width = room / len(groups)
    shapes = []
    for share in (0, 0.5, 1):
        y = top + _PLOT * (1 - share)
        shapes.append(
            f'<path d="M{_MARGIN} {y}H{_WIDTH}" stroke="currentColor" opacity=".2"/><text '
            f'x="{_MARGIN - 4}" y="{y + 4}" text-anchor="end" '
            f'fill="currentColor">{share:.0%}</text>'
        )
    for index, frames in enumerate(groups):
        frame = frames[load[frames].argmax()]
        height, color = _PLOT * load[frame], "#d9453d" if load[frame] >= 1 else "#4c8fd6"
        shapes.append(
            f'<rect x="{_MARGIN + index * width:.1f}" y="{top + _PLOT - height:.1f}" '
            f'width="{0.85 * width:.1f}" height="{height:.1f}" fill="{color}">'
            f"<title>frame {frame}: {load[frame]:.1%}</title></rect>"
        )
    caption = f"The load of each frame: at most {load.max():.1%}, in frame {load.argmax()}"
    shapes.append(
        f'<text x="{_MARGIN}" y="{top + _PLOT + 14}" fill="currentColor">{caption}</text>'
    )
    return _svg("The load of each frame", top + _PLOT + 20, shapes)


def _flames(tree: CallTree) -> str:
    """Callees hang below their callers. The width is the time in which the CPU did not sleep."""
    busy = max(tree.root.total + tree.dma, 1)
    scale, shapes, deepest = _WIDTH / busy, [], 0

    def box(name: str, cycles: int, start: int, depth: int, color: str) -> None:
        x, width, y = start * scale, cycles * scale, depth * _ROW
        letters = int((width - 4) / _LETTER)
        text = name if len(name) <= letters else f"{name[: letters - 1]}…" * (letters > 2)
        shapes.append(
            f"<g><title>{escape(name)}: {cycles:,} cycles, {cycles / busy:.1%} of the work</title>"
            f'<rect x="{x:.1f}" y="{y}" width="{max(width - 0.5, _NARROWEST):.1f}" '
            f'height="{_ROW - 1}" fill="{color}"/>'
            f'<text x="{x + 2:.1f}" y="{y + 12}" fill="#111">{escape(text)}</text></g>'
        )

    stack: list[tuple[Node, int, int, bool]] = [(tree.root, 0, 0, False)]
    while stack:
        parent, start, depth, in_interrupt = stack.pop()
        for node in parent.children:
            if node.total * scale < _NARROWEST or depth == _DEEPEST:
                break
            name, apart = tree.names[node.function], in_interrupt or node.function == INTERRUPT
            hue = (265 if apart else 15) + zlib.crc32(name.encode()) % 35
            box(name, node.total, start, depth, f"hsl({hue} 80% 74%)")
            stack.append((node, start, depth + 1, apart))
            start += node.total
            deepest = max(deepest, depth)
    if tree.dma:
        box("(DMA)", tree.dma, tree.root.total, 0, "hsl(150 50% 70%)")
    return _svg("A flame graph", (deepest + 1) * _ROW, shapes)
