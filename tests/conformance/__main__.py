"""Run the corpus's cases and print the passes by group, beside mGBA's."""

import argparse
import sys
import textwrap
from itertools import groupby
from pathlib import Path

from PIL import Image
from tqdm import tqdm

import gbaemu
from tests.benchmarks.harness import markdown_table
from tests.benchmarks.mgba import Mgba
from tests.conformance import corpus
from tests.conformance.checks import run_case
from tests.conformance.isolation import ProcessFailed, isolated


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.conformance", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the folder of ROMs, laid out as in cases.tsv")
    add("patterns", nargs="*", metavar="PATTERN", help="a group, or part of a case's name")
    add("-v", "--verbose", action="store_true", help="show the failing cases and what they print")
    add("--pictures", type=Path, metavar="DIR", help="save each case's last screen here")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for one case")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--update", action="store_true", help="record the results in expected.tsv")
    either("--mgba", action="store_true", help="run libmgba in place of gbaemu")
    options = parser.parse_intermixed_args()
    try:
        cases = corpus.select(corpus.CASES, options.patterns)
        cases = [case for case in cases if case.checks or options.pictures]
        for case in cases:
            case.rom(options.folder)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return options, cases


def judge(case, options):
    return run_case(case, (Mgba if options.mgba else gbaemu.GBA)(case.rom(options.folder)))


def run(case, options):
    try:
        result = isolated(judge, case, options, timeout=options.timeout)
    except ProcessFailed as error:
        tqdm.write(f"{case.name}: {error}")
        return 0
    if options.verbose and result.passes < case.checks:
        tqdm.write(f"{case.name}: {result.passes} of {case.checks}")
        tqdm.write(textwrap.indent(result.text, "    "))
    if options.pictures:
        path = options.pictures / f"{case.name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(result.screen).save(path)
    return result.passes


def table(cases, passes):
    def row(name, members):
        peers = [corpus.MGBA_PASSES.get(case.name) for case in members]
        return [
            name,
            f"{sum(case.checks for case in members):,}",
            f"{sum(passes[case.name] for case in members):,}",
            "-" if None in peers else f"{sum(peers):,}",
        ]

    rows = []
    for group, members in groupby(cases, lambda case: case.group):
        members = list(members)
        rows.append(row(group, members))
        rows += [row(f"- {case.title}", [case]) for case in members if case.check == "tally"]
    return markdown_table(["Group", "Checks", "Passed", "mGBA"], rows)


def main():
    options, cases = parse_arguments()
    passes = {case.name: run(case, options) for case in tqdm(cases, disable=None, leave=False)}
    cases = [case for case in cases if case.checks]
    print(table(cases, passes))
    if options.mgba:
        return 0

    expected = corpus.read_expected()
    changes = {case.name: passes[case.name] - expected.get(case.name, 0) for case in cases}
    for name, change in changes.items():
        if change < 0:
            print(f"FELL: {name}, from {expected[name]} to {passes[name]}")
    if options.update:
        corpus.write_expected(expected | {name: passes[name] for name in changes})
        return 0
    if risen := sum(change > 0 for change in changes.values()):
        print(f"{risen} cases did better than expected.tsv says; --update records that")
    return int(any(change < 0 for change in changes.values()))


if __name__ == "__main__":
    sys.exit(main())
