"""What the manual needs as a site and not in the repository. mkdocs.yml names this file."""

import importlib
import logging
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from pygments.formatters import HtmlFormatter

MODULES = ["gbaemu", "gbaemu.affine", "gbaemu.rl"]
LAZY = {"gbaemu.rl": ["GBAParallelEnv"]}  # public, but left out of __all__ to spare an import
DOCS = Path(__file__).resolve().parents[1]
CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|\[([^][]+)\]\((\.\./[^)#\s]+)[^)]*\)", re.DOTALL)

log = logging.getLogger("mkdocs.hooks")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add a page of docstrings for each public module, and the colours of code."""
    for module in MODULES:
        page = _docstring_page(module)
        files.append(File.generated(config, f"docstrings/{module}.md", content=page))
    colours = HtmlFormatter(style="friendly").get_style_defs(".highlight")
    files.append(File.generated(config, "site/code.css", content=colours))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Turn each link that leaves docs/ into the file's path, since the site has only the manual."""

    def rewrite(match: re.Match[str]) -> str:
        label, link = match.groups()
        if link is None:  # code. In a table, GitHub needs its bars escaped and MkDocs does not
            return match[0] if match[0].startswith("```") else match[0].replace("\\|", "|")
        target = (DOCS / page.file.src_uri).parent.joinpath(link).resolve()
        if target.is_relative_to(DOCS):
            return match[0]
        if not target.exists():
            log.warning("%s links to %s, which does not exist", page.file.src_uri, link)
        path = target.relative_to(DOCS.parent).as_posix()
        return f"`{path}`" if path.endswith(label.strip("`")) else f"{label} (`{path}`)"

    return CODE_OR_LINK.sub(rewrite, markdown)


def _docstring_page(name: str) -> str:
    module = importlib.import_module(name)
    public = [*module.__all__, *LAZY.get(name, [])]
    members = [member for member in public if f"{name}.{member}" not in MODULES]
    introduction = f"These are the docstrings of `{name}`. [The API](../api.md) is the overview."
    entries = [f"::: {name}.{member}" for member in sorted(members, key=str.lower)]
    return "\n\n".join([f"# {name}", introduction, *entries])
