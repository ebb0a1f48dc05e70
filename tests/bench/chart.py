"""Prints the summary of peers.py's results as Markdown, and draws the chart.

Usage: chart.py CHART.svg RESULTS.json...
"""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

TITLES = {
    "add_f32": "f32 add",
    "chained": "f32 add, chained",
    "mixed_add": "f32 + bf16",
    "add_u8": "u8 add, offset by 1",
    "bias_gelu": "bf16 bias + GELU",
    "sum": "f32 sum",
    "dot": "f32 dot",
}


def rows_of(results, case):
    return [r for r in results["rows"] if r["case"] == ("add_f32" if case == "chained" else case)]


def fastest_peer(row):
    return min((us, name) for name, us in row["us"].items() if not name.startswith("gridtune"))


def speedups(results, case, ours=None):
    ours = ours or ("gridtune chained" if case == "chained" else "gridtune")
    return [fastest_peer(row)[0] / row["us"][ours] for row in rows_of(results, case)]


def print_line(title, ratios, *rest):
    cells = [
        title,
        *(f"{ratio:.3f}" for ratio in ratios),
        f"**{geometric_mean(ratios):.3f}**",
        *rest,
    ]
    print("| " + " | ".join(cells) + " |")


def print_table(results):
    adds = rows_of(results, "add_f32")
    sizes = [f"2^{row['n'].bit_length() - 1}" for row in adds]
    print(f"\n### {results['device']}\n")
    print("| " + " | ".join(["case", *sizes, "mean", "GB/s at 2^28", "vs PyTorch at 2^26"]) + " |")
    print("|---" + "|--:" * (len(sizes) + 3) + "|")
    for case, title in TITLES.items():
        ours = "gridtune chained" if case == "chained" else "gridtune"
        large, largest = rows_of(results, case)[-2:]
        gbps = largest["bytes"] / largest["us"][ours] / 1e3
        against = large["us"]["PyTorch"] / large["us"][ours]
        print_line(title, speedups(results, case), f"{gbps:,.0f}", f"{against:.2f}")
    print_line("f32 add by bulk copy", speedups(results, "add_f32", "gridtune bulk copy"), "", "")
    mixed = [
        r["us"]["gridtune alternating"] / r["us"]["gridtune chained alternating"] for r in adds
    ]
    print_line("chained ÷ plain, between PyTorch's", mixed, "", "")
    together = geometric_mean(s for c in ("bias_gelu", "sum", "dot") for s in speedups(results, c))
    print(f"\nGELU, sum and dot together: {together:.3f}.")


def draw(path, all_results):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gridtune"})
    figure, panels = plt.subplots(1, len(all_results), figsize=(11, 4), sharey=True, squeeze=False)
    for panel, results in zip(panels[0], all_results, strict=True):
        for case, title in TITLES.items():
            sizes = [row["n"] for row in rows_of(results, case)]
            panel.plot(sizes, speedups(results, case), marker="o", markersize=3, label=title)
        panel.axhline(1, color="black", linewidth=0.8)
        panel.set_xscale("log", base=2)
        panel.set(title=results["device"], xlabel="elements")
    panels[0][0].set_ylabel("speed against the fastest peer")
    panels[0][0].legend(frameon=False, fontsize=8)
    figure.savefig(path, bbox_inches="tight", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    loaded = [json.loads(Path(path).read_text()) for path in sys.argv[2:]]
    for one in loaded:
        print_table(one)
    draw(sys.argv[1], loaded)
