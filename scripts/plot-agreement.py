"""Draws the Bland-Altman plots of docs/validation.md: plot-agreement.py TABLE PICTURE

The table comes from the accuracy test, which writes it where MYOFIELD_AGREEMENT says.
"""

import csv
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

COLUMNS = 4


def plot(table: Path, picture: Path) -> None:
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with table.open() as file:
        for row in csv.DictReader(file):
            pairs[row["measure"]].append((float(row["ours"]), float(row["expert"])))
    figure = Figure(figsize=(13, 6), layout="constrained")
    for place, measure in enumerate(sorted(pairs), 1):
        axes = figure.add_subplot(2, COLUMNS, place)
        errors = [ours - expert for ours, expert in pairs[measure]]
        bias, deviation = statistics.mean(errors), statistics.stdev(errors)
        axes.scatter([sum(pair) / 2 for pair in pairs[measure]], errors, s=16)
        axes.axhline(bias, color="black", linewidth=1)
        for limit in (bias - 1.96 * deviation, bias + 1.96 * deviation):
            axes.axhline(limit, color="grey", linewidth=1, linestyle="--")
        axes.set_title(f"{measure}: {bias:.1f} ± {deviation:.1f}")
        axes.set_xlabel("mean of both")
        axes.set_ylabel("Myofield minus expert")
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    plot(Path(sys.argv[1]), Path(sys.argv[2]))
