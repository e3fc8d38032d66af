"""Call the demo's own functions from Python: tabulate one, and check another against a model."""

from collections import Counter
from random import Random

from gbaemu import DEMO_ROM, GBA

TRIALS = 5000


def main() -> None:
    """Print what gems are worth, and how `clamp` behaves on random arguments."""
    gba = GBA(DEMO_ROM)
    gba.step(10)  # let the game set up its stack and variables

    points = [gba.call("gem_points", combo).value for combo in range(9)]
    print("points for gems in a row:", *points)

    random = Random(0)
    cycles: Counter[int] = Counter()
    for _ in range(TRIALS):
        value, low = random.randint(-1000, 1000), random.randint(-500, 0)
        high = low + random.randint(0, 1000)
        result = gba.call("clamp", value, low, high)
        # A register has no sign, so compare the low 32 bits.
        if (result.value - max(low, min(value, high))) % 2**32:
            raise SystemExit(f"clamp({value}, {low}, {high}) gave {result.value:#x}")
        cycles[result.cycles] += 1
    print(f"clamp is right on {TRIALS} inputs, in {min(cycles)} to {max(cycles)} cycles")


if __name__ == "__main__":
    main()
