#!/usr/bin/python3
"""Natural Tune and Hard Tune beside x42's fat1, on made-up singers and on
those under CORPUS. All figures are cents, and lower is better."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "host"))
import singing  # noqa: E402
from harness import read, run, write  # noqa: E402

FAT1 = "http://gareus.org/oss/lv2/fat1"
FAT1_LATENCY_FRAMES = 1056


def fat1(samples, filter_seconds):
    padded = np.pad(samples, (0, FAT1_LATENCY_FRAMES))
    run("lv2file", "-i", write("in.wav", padded), "-o", "out.wav",
        "-p", f"filter:{filter_seconds}", FAT1)
    return read("out.wav")[FAT1_LATENCY_FRAMES:, 0]


def voices():
    for cents in 30, 50, 70, 80:
        swing = np.sin(2 * np.pi * 5.5 * singing.times(2))
        yield f"vibrato of {cents}", singing.sing(64.3 + cents / 100 * swing)
    yield from singing.singers()


def scores(sung, natural, hard):
    return (*singing.tuning_scores(sung, singing.contour(natural)),
            np.nanmean(singing.cents_off(singing.contour(hard))))


def main():
    has_peer = FAT1 in run("lv2ls").stdout
    print(f"{'':18}{'Held notes: centre off':>24}{'shape changed':>24}"
          f"{'Hard: mean off':>24}\n{'':18}"
          + 3 * f"{'sung':>10}{'Resynth':>8}{'fat1':>6}")
    for name, samples in voices():
        sung = singing.contour(samples)
        rows = [scores(sung, samples, samples),
                scores(sung, singing.play(samples, "--preset", "Natural Tune"),
                       singing.play(samples, "--preset", "Hard Tune")),
                scores(sung, fat1(samples, 0.1), fat1(samples, 0.02))
                if has_peer else [np.nan] * 3]
        print(f"{name:18}" + "".join("{:10.1f}{:8.1f}{:6.1f}".format(*column)
                                     for column in zip(*rows)))


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    main()
