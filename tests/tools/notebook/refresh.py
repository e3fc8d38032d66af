"""Run notebooks and store their outputs: `python -m tests.tools.notebook.refresh [FILE...]`."""

import base64
import io
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import nbformat
from nbclient import NotebookClient
from PIL import Image

from tests.tools.notebook.jupyter import PATIENCE, ROOT, isolated

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def execute(notebook, folder):
    """Run a notebook's cells with this Python, in the empty `folder`."""
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=5 * PATIENCE,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    with mock.patch.dict(os.environ, isolated(folder / ".jupyter")):
        os.environ.pop("MPLBACKEND", None)  # the kernel then draws into the notebook
        return client.execute()


def _smaller(png):
    """Return a picture with a palette. It is exact unless it has more than 256 colours."""
    image, file = Image.open(io.BytesIO(base64.b64decode(png))), io.BytesIO()
    if image.convert("RGBA").getextrema()[3][0] == 255:
        image = image.convert("RGB")
        if image.getcolors() or "Matplotlib" in image.info.get("Software", ""):
            image = image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def shrink(notebook):
    """Keep one form of each picture, and drop the widgets, which mean nothing without a kernel."""
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
            for output in cell.outputs:
                if png := output.get("data", {}).get("image/png"):
                    output.data = {
                        "image/png": _smaller(png),
                        "text/plain": output.data["text/plain"],
                    }
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(shrink(execute(nbformat.read(path, 4), Path(folder))), path)
