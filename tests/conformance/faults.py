"""Lists the faults and crashes of public ROMs, each once for its place, for a person to read.

python -m tests.conformance.faults FOLDER games tonc
"""

import argparse
from collections import Counter
from pathlib import Path

from gbaemu import GBA, Crash
from gbaemu._debugging.fault_list import FaultList
from tests.conformance import corpus

FRAMES = 2400


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="+", help="parts of the names of cases")
    options = parser.parse_args()
    kinds = Counter()
    for case in corpus.select(corpus.CASES, options.cases):
        gba, faults = GBA(case.rom(options.folder)), FaultList()
        watches = gba.watch(faults.trigger), gba.watch(Crash(), keep=1)
        gba.play(case.inputs(FRAMES), render=False)
        for event in filter(faults.add, (event for watch in watches for event in watch.events)):
            kinds[event.kind] += 1
            print(f"{case.name}: {event}")
    print(f"{kinds.total()} places: {dict(kinds)}")


if __name__ == "__main__":
    main()
