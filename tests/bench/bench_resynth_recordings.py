#!/usr/bin/python3
"""Resynth beside the pitch shifters that are installed, on the first seconds
of the music and the speech under CORPUS. Praat is the module parselmouth."""

import importlib.util
import os
import shutil
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "host"))
from harness import RATE, WARPFX, read, run, write  # noqa: E402
from intelligibility import stoi  # noqa: E402
from stretch_scores import envelope_db, spectrum_db  # noqa: E402

SHIFTS = -12, -5, -0.32, 4, 12
SPEECH_SHIFTS = -5, 4

# The command, and what makes it keep formants
COMMANDS = {
    "Resynth": (f"{WARPFX} render -f resynth --backend=cpu --set=pitch={{}}",
                "--set=formant=on"),
    "Signalsmith": ("stretch --semitones={}", None),
    "Bungee": ("bungee --pitch={}", None),
    "Rubber Band R3": ("rubberband -q -3 -p {}", "-F"),
}


def command_shifter(command):
    def shift(samples, semitones):
        write("in.wav", samples)
        run(*command.format(semitones).split(), "in.wav", "out.wav")
        return np.pad(read("out.wav"), ((0, RATE), (0, 0)))[:len(samples)]
    return shift


def psola(samples, semitones):
    praat = importlib.import_module("parselmouth")
    call = praat.praat.call
    job = call(praat.Sound(samples.T, RATE), "To Manipulation", 0.01, 60, 600)
    pitch = call(job, "Extract pitch tier")
    call(pitch, "Multiply frequencies", 0, 99, 2 ** (semitones / 12))
    call([pitch, job], "Replace pitch tier")
    return call(job, "Get resynthesis (overlap-add)").values.T


def clips(corpus, word):
    for path in sorted(corpus.rglob("*.flac")):
        if word in str(path.relative_to(corpus)):
            samples, rate = soundfile.read(path, always_2d=True)
            samples = signal.resample_poly(samples[:3 * rate], RATE, rate)
            yield np.pad(samples / 2, ((RATE // 5, RATE // 5), (0, 0)))


def music_scores(shift, samples, semitones):
    """Resampled to its old pitch, the result is a change of tempo."""
    ratio = Fraction(2 ** (semitones / 12)).limit_denominator(2000)
    got = signal.resample_poly(shift(samples, semitones), ratio.numerator,
                               ratio.denominator)
    return [score(samples, got, RATE, float(1 / ratio))
            for score in (spectrum_db, envelope_db)]


def print_speech(name, shift, speech):
    score = np.mean([stoi(samples[:, 0], shift(samples, semitones)[:, 0])
                     for samples in speech for semitones in SPEECH_SHIFTS])
    print(f"{name:16}speech with its formants kept: STOI {score:.3f}")


def main(corpus):
    music, speech = list(clips(corpus, "music")), list(clips(corpus, "speech"))
    for name, (command, formants) in COMMANDS.items():
        if not shutil.which(command.split()[0]):
            continue
        shift = command_shifter(command)
        rows = [music_scores(shift, samples, semitones)
                for samples in music for semitones in SHIFTS]
        if rows:
            spectrum, envelope = np.mean(rows, 0)
            print(f"{name:16}music: spectrum {spectrum:.1f} dB, "
                  f"envelope {envelope:.1f} dB", flush=True)
        if speech and formants:
            shift = command_shifter(f"{command} {formants}")
            print_speech(name, shift, speech)
    if speech and importlib.util.find_spec("parselmouth"):
        print_speech("Praat's PSOLA", psola, speech)


if os.environ.get("CORPUS"):
    folder = Path(os.environ["CORPUS"]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(folder)
