"""Draws docs/images/peers.svg from the figures in docs/peers.csv, and prints their summary.

Usage: chart.py [RESULTS.json...], whose figures first replace those of the same cases there.
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[2] / "docs"
Figures = dict[str, dict[str, str]]


def speeds(row: dict[str, Any]) -> tuple[str, float]:
    """The case's name, and its speed against the best peer. Each benchmark has its own rows."""
    if "n" in row:
        peer = min(us for name, us in row["us"].items() if not name.startswith("gridtune"))
        return f"{row['case']} 2^{row['n'].bit_length() - 1}", peer / row["us"]["gridtune"]
    return row["case"], row["of_peer"] if "of_peer" in row else row["speed_against"][
        "the best peer"
    ]


def update(figures: Figures, results: Path) -> None:
    for case, speed in map(speeds, json.loads(results.read_text())["rows"]):
        if case in figures:
            figures[case]["speed"] = f"{speed:.3f}"
        else:
            print(f"{case} is left out, since peers.csv does not list it")


def groups(figures: Figures) -> Iterator[tuple[str, list[float]]]:
    for group in dict.fromkeys(row["group"] for row in figures.values()):
        yield group, [float(row["speed"]) for row in figures.values() if row["group"] == group]


def draw(figures: Figures) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gridtune"})
    figure, panel = plt.subplots(figsize=(7, 3.4))
    titles, most = [], 3
    for line, (group, own) in enumerate(groups(figures)):
        heights = [line + (number % 5 - 2) * 0.09 for number in range(len(own))]
        panel.scatter([min(speed, most) for speed in own], heights, s=16, alpha=0.6, color="C0")
        if beyond := ", ".join(f"{speed:.1f}" for speed in sorted(own) if speed > most):
            panel.annotate(f"at {beyond}", (1.04 * most, line), va="center", annotation_clip=False)
        panel.plot([geometric_mean(own)] * 2, [line - 0.33, line + 0.33], color="C1", linewidth=2)
        titles.append(f"{group} ({len(own)})")
        print(f"{titles[-1]}: {geometric_mean(own):.3f}x the peer, {min(own):.3f}x at worst")
    ticks = [0.8, 1, 1.25, 1.5, 2, 3]
    panel.axvline(1, color="black", linewidth=0.8)
    panel.set_xscale("log")
    panel.set_xticks(ticks, [f"{tick}" for tick in ticks])
    panel.minorticks_off()
    panel.set_yticks(range(len(titles)), titles)
    panel.invert_yaxis()
    panel.spines[["top", "right"]].set_visible(False)
    panel.set_xlabel("times as fast as the best peer: each case, and the geometric mean")
    metadata = {"Date": None, "Creator": None}
    figure.savefig(DOCS / "images/peers.svg", bbox_inches="tight", metadata=metadata)


def main(*results: str) -> None:
    with (DOCS / "peers.csv").open(newline="") as file:
        figures = {row["case"]: row for row in csv.DictReader(file)}
    for path in results:
        update(figures, Path(path))
    with (DOCS / "peers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["group", "case", "speed"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(figures.values())
    draw(figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
