#!/usr/bin/python3
"""The equaliser beside ffmpeg's firequalizer, both within ffmpeg: the CPU time that each adds."""

import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "host"))
import harness
from harness import RATE, run, write

os.environ["LV2_PATH"] = str(harness.BUNDLE.parent)
SECONDS, LOOPS = 10, 30
INPUTS = harness.ports_of_type("bank_stereo", "Control", "Input")
THIRDS = [port["Symbol"] for port in INPUTS if port["Symbol"].startswith("band_")]
GAINS_DB = [-12 if third % 2 else 12 for third in range(len(THIRDS))]
SETTINGS = dict(zip(THIRDS, GAINS_DB), backend=1, meters=0)

# As LADSPA, since ffmpeg's LV2 filter looks up every port in every block.
OURS = f"ladspa=f={harness.LADSPA}:p=warpfx_bank_stereo:c=" + "|".join(
    map(str, harness.ladspa_values("bank_stereo", SETTINGS)))
THEIRS = "firequalizer=delay=0.17:fixed=on:gain_entry='%s'" % ";".join(
    f"entry({10 ** (1.3 + third / 10):.1f},{db})" for third, db in enumerate(GAINS_DB))


def cpu_seconds(source, graph, loops):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run("ffmpeg", "-stream_loop", loops - 1, "-i", source, "-af",
            f"aformat=fltp,asetnsamples=1024,{graph}", "-f", "null", "-")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return min(once() for _ in range(3))


def ns_per_frame(source, graph):
    """Without the start."""
    seconds = cpu_seconds(source, graph, LOOPS + 1) - cpu_seconds(source, graph, 1)
    return seconds * 1e9 / (LOOPS * SECONDS * RATE)


if not shutil.which("ffmpeg"):
    sys.exit(print("ffmpeg is not installed"))
with tempfile.TemporaryDirectory() as folder:
    noise = np.random.default_rng(1).uniform(-0.25, 0.25, (SECONDS * RATE, 2)).astype("f")
    source = write(f"{folder}/in.wav", noise)
    idle = ns_per_frame(source, "anull")
    for name, graph in ("EQ, meters off", OURS), ("  ffmpeg firequalizer, 0.17 s", THEIRS):
        print(f"{name:32}{ns_per_frame(source, graph) - idle:9.1f} ns a frame, in blocks of 1,024")
