"""Plot the episodes that ppo.py wrote. This needs no PyTorch."""

import csv
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

WINDOW = 20


def plot(path: Path) -> Figure:
    """Return a figure with a dot for each episode, and a running mean for each policy."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    figure = Figure(figsize=(7, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    for policy, color in {"PPO": "#c2337a", "random": "#54708c"}.items():
        steps, scores = np.array(
            [(int(row["step"]), int(row["score"])) for row in rows if row["policy"] == policy]
        ).T
        means = [scores[max(0, end - WINDOW) : end].mean() for end in range(1, len(scores) + 1)]
        axes.scatter(steps, scores, s=7, color=color, alpha=0.3, linewidths=0)
        axes.plot(steps, means, color=color, label=f"{policy}, mean of {WINDOW} episodes")
    axes.set(xlabel="steps of 4 frames", ylabel="score of an episode (at most 2,000 frames)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


if __name__ == "__main__":
    plot(Path(__file__).with_name("ppo.csv")).savefig("ppo.png")
