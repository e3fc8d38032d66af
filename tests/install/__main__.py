"""Installs gbaemu into new environments, and runs the demo from outside the checkout.

What is installed is the latest commit. It needs git and a package index. `windows` cross-compiles a
wheel and tests it under Wine, for which it needs `wine` and `micromamba`. `macos` only builds.
"""

import argparse
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from tests.install import platforms
from tests.install.environment import ROOT, Environment, run


def build(work, dist):
    """The sdist, and the wheel that is built from it."""
    run("git", "clone", "-q", ROOT, work / "clone")
    builder = Environment(work / "builder", sys.executable)
    builder.install("build")
    builder.python("-m", "build", "--quiet", "--outdir", dist, work / "clone")


def oldest_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [requirement.replace(">=", "==") for requirement in project["dependencies"]]


def run_tests(environment, sdist, wheel, pins):
    """The tests in the sdist, without the package that lies beside them."""
    environment.install(f"{wheel}[test]", *pins)
    with tarfile.open(sdist) as archive:
        wanted = [member for member in archive if member.name.split("/")[1:2] != ["gbaemu"]]
        archive.extractall(environment.folder, wanted, filter="data")
    environment.python(
        "-m", "pytest", "-q", cwd=environment.folder / sdist.name.removesuffix(".tar.gz")
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.install", description=__doc__)
    parser.add_argument("source", choices=["wheel", "sdist", "git", "windows", "macos"])
    parser.add_argument("--python", default=sys.executable, help="install for this interpreter")
    parser.add_argument("--oldest", action="store_true", help="the oldest declared dependencies")
    parser.add_argument("--tests", action="store_true", help="also run the tests on the wheel")
    parser.add_argument("--dist", type=Path, help="keep the sdist and wheel here, or reuse them")
    options = parser.parse_args()
    if options.tests and options.source != "wheel":
        parser.error("--tests goes with wheel")
    pins = oldest_dependencies() if options.oldest else []

    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        dist = (options.dist or work / "dist").resolve()
        if options.source == "windows":
            platforms.check_windows(work, dist)
            return
        if options.source == "macos":
            platforms.build_macos(work, dist)
            return
        if options.source != "git" and not any(dist.glob("*.whl")):
            build(work, dist)
        sources = {
            "wheel": next(dist.glob("*-cp311-abi3-*.whl"), None),
            "sdist": next(dist.glob("*.tar.gz"), None),
            "git": f"git+{ROOT.as_uri()}",
        }
        environment = Environment(work / "environment", options.python)
        environment.install(sources[options.source], *pins)
        environment.run_demo()
        if options.tests:
            run_tests(environment, sources["sdist"], sources["wheel"], pins)


if __name__ == "__main__":
    main()
