#!/usr/bin/python3
"""Draws docs/images/speed.png from the table of peers in docs/performance.md. Needs matplotlib."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent

section = (DOCS / "performance.md").read_text().split("## Against the peers")[1].split("\n#")[0]
rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]
tasks, peers, _, _, times, _ = zip(*rows)

figure, axes = plt.subplots(figsize=(9, 6.5), layout="constrained")
bars = axes.barh([f"{task}: {peer}" for task, peer in zip(tasks, peers)],
                 [float(ratio) - 1 for ratio in times], left=1, color="#3b7dbf")
axes.bar_label(bars, [f"{ratio}×" for ratio in times], padding=3)
axes.set(xscale="log", xlim=(1, 120), xlabel="Times as fast as the peer")
axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
axes.invert_yaxis()
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "images/speed.png", dpi=100)
