"""Every notebook in notebooks/ runs, and reads well as it is stored."""

import re

import pytest

for module in "anywidget", "ipykernel", "matplotlib", "nbclient":
    pytest.importorskip(module, reason=f"needs {module}, of the extra 'dev'")

import nbformat  # noqa: E402

from tests.tools.notebook.refresh import NOTEBOOKS, WIDGET, execute  # noqa: E402

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@each_notebook
def test_it_runs_without_warnings(path, tmp_path):
    notebook = execute(nbformat.read(path, 4), tmp_path)
    warnings = [out.text for out in outputs(notebook) if "Warning" in out.get("text", "")]
    assert warnings == []


@each_notebook
def test_it_is_stored_with_small_outputs_that_need_no_kernel(path):
    """`python -m tests.tools.notebook.refresh` stores it so."""
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert path.stat().st_size < 500_000
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    kinds = {kind for output in outputs(notebook) for kind in output.get("data", {})}
    assert "image/png" in kinds
    assert WIDGET not in kinds
    for output in outputs(notebook):
        text = output.get("text", "") + output.get("data", {}).get("text/plain", "")
        assert not re.search(r"/(home|root|tmp|Users)/|site-packages|[A-Z]:\\", text)
