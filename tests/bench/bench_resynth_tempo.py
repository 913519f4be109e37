#!/usr/bin/python3
"""render --tempo beside the time stretchers that are installed: its speed, and
its scores on the first seconds of the music under CORPUS."""

import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "host"))
from harness import RATE, WARPFX, music, read, run, write  # noqa: E402
from stretch_scores import envelope_db, spectrum_db  # noqa: E402

TEMPOS = 0.5, 0.8, 1.25
COMMANDS = {
    "Resynth": f"{WARPFX} render -f resynth --backend=cpu --tempo={{tempo}}",
    "Rubber Band R3": "rubberband -q -3 -T {tempo}",
    "Rubber Band R2": "rubberband -q -2 -T {tempo}",
    "Signalsmith": "stretch --time={length}",
    "Bungee": "bungee -s {tempo}",
}


def stretch(command, samples, rate, tempo):
    """Returns the result, and the seconds of CPU time that it took."""
    write("in.wav", samples, rate=rate)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command.format(tempo=tempo, length=1 / tempo).split(), "in.wav",
        "out.wav")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (np.pad(read("out.wav"), ((0, rate), (0, 0))),
            sum(after[:2]) - sum(before[:2]))


def clips():
    corpus = os.environ.get("CORPUS")
    paths = sorted(Path(corpus).rglob("*.flac")) if corpus else []
    found = [soundfile.read(path, 130000, always_2d=True) for path in paths
             if "music" in str(path.relative_to(corpus))]
    return [(np.pad(samples / 2, ((rate // 5, rate // 5), (0, 0))), rate)
            for samples, rate in found or [(music(), RATE)]]


def mean_scores(command, recordings, tempo):
    rows = []
    for samples, rate in recordings:
        got = stretch(command, samples, rate, tempo)[0]
        rows.append([score(samples, got, rate, tempo)
                     for score in (spectrum_db, envelope_db)])
    return np.mean(rows, 0)


def main():
    recordings, song = clips(), np.resize(music(), (20 * RATE, 2)) / 2
    print(f"{'':16}{'Tempo':>6}{'spectrum, dB':>14}{'envelope, dB':>14}"
          f"{'CPU ms a second':>17}")
    for tempo in TEMPOS:
        for name, command in COMMANDS.items():
            if shutil.which(command.split()[0]):
                spectrum, envelope = mean_scores(command, recordings, tempo)
                seconds = stretch(command, song, RATE, tempo)[1]
                print(f"{name:16}{tempo:6}{spectrum:14.1f}{envelope:14.1f}"
                      f"{1000 * seconds * RATE / len(song):17.1f}")


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    main()
