#!/usr/bin/python3
"""Resynth beside Rubber Band and Csound: speed, and scores on formulas.

With --full, the scores cover more seeds and shifts.
"""

import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "host"))
from harness import RATE, WARPFX, read, run, write
from shifter_scores import TARGETS, worst_scores

FULL = "--full" in sys.argv
CASES = ([(seed, shift) for seed in (201, 202, 203) for shift in (-12, -5, 4, 7, 12)] if FULL
         else [(201, -12), (202, 12)])


def resynth(window):
    return lambda semitones, info: [
        WARPFX, "render", "-f", "resynth", "in.wav", "out.wav", "--backend=cpu",
        "--set", f"pitch={semitones}", "--set", f"window={window}"]


def rubber_band(engine):
    return lambda semitones, info: [
        "rubberband", "-q", engine, "-R", "-p", semitones, "in.wav", "out.wav"]


def csound(semitones, info):
    return ["csound", "-dWf", "-m0", "--nopeaks", "-r", info.samplerate, "--ksmps=64",
            "-i", "in.wav", "-o", "out.wav", f"--omacro:CHANNELS={info.channels}",
            f"--omacro:RATIO={2 ** (semitones / 12)}", f"--smacro:SECONDS={info.duration + 0.1}",
            HERE / "pvsadsyn.csd"]


SHIFTERS = {"Resynth": resynth("normal"), "Resynth, Live": resynth("live"),
            "Resynth, Fine": resynth("fine")}
if shutil.which("rubberband"):
    SHIFTERS.update({"Rubber Band R3": rubber_band("-3"), "Rubber Band R2": rubber_band("-2")})
if shutil.which("csound"):
    SHIFTERS["Csound pvsadsyn"] = csound


def shift(command, samples, semitones, rate=RATE):
    run(*command(semitones, soundfile.info(write("in.wav", samples, rate=rate))))
    got = read("out.wav")[:len(samples)]
    return np.pad(got, ((0, len(samples) - len(got)), (0, 0)))


def processor_seconds(command, samples):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    shift(command, samples, 5)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_speeds():
    print(f"{'8 s of stereo noise':20}{'% of a core':>12}{'times Resynth':>15}")
    noise = np.random.default_rng(1).uniform(-0.2, 0.2, (8 * RATE, 2))
    loads = {name: min(processor_seconds(command, noise) for _ in range(2)) / 8
             for name, command in SHIFTERS.items()}
    for name, load in loads.items():
        print(f"{name:20}{100 * load:12.2f}{load / loads['Resynth']:15.1f}")


def print_scores():
    print(f"\n{'Worst scores':20}" + "".join(f"{name:>11}" for name in TARGETS))
    for name, command in SHIFTERS.items():
        scores = worst_scores(lambda samples, semitones: shift(command, samples, semitones), CASES)
        print(f"{name:20}" + "".join(f"{value:11.2f}" for value in scores.values()))


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    print_speeds()
    print_scores()
