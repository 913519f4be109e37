#!/usr/bin/python3
"""warpfx render as a whole process: every factory preset, files from a second to an hour, and other
programs on the same job."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.signal
import soundfile

sys.path.insert(0, str(Path(__file__).parents[1] / "host"))
import harness
from harness import CLIP, RATE, WARPFX

LENGTHS_SECONDS = (0, 1, 360, 3600)
LONG_FAMILIES = ("resynth", "bank", "flacsize")
PEER_SECONDS = 120
LATENCY_SECONDS = 0.17  # The other programs' filters get the length of the bank's


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(*command, repeats=3, keep=False):
    """The quickest run. Unless `keep`, each writes a new file."""
    costs = []
    for _ in range(repeats):
        for path in () if keep else Path().glob("out.*"):
            path.unlink()
        start = time.perf_counter()
        harness.run("/usr/bin/time", "-f%U %S %M", "-ousage", *command, timeout=600)
        took = time.perf_counter() - start
        user, system, kilobytes = map(float, Path("usage").read_text().split())
        costs.append(Cost(took, user + system, kilobytes / 1000))
    return min(costs)


def render(label, path, preset):
    side_chain = ("--sidechain", path) if "vocoder" in label else ()
    return (WARPFX, "render", "-f", label, path, "out.wav", "--preset", preset, *side_chain,
            *harness.needed_options(label))


def write_looped_clip(path, seconds, channels=2):
    clip = soundfile.read(CLIP, dtype="int16")[0][:, :channels]
    with soundfile.SoundFile(path, "w", RATE, channels, "PCM_16") as file:
        for start in range(0, seconds * RATE, len(clip)):
            file.write(clip[:seconds * RATE - start])
    os.sync()  # Or the disk would still be busy with it
    return path


def time_presets():
    seconds = 8
    paths = {count: write_looped_clip(f"{count}.flac", seconds, count) for count in (1, 2)}
    print(f"{f'{seconds} s, FLAC to WAV':55} {'ms':>9} {'x real time':>12}")
    for label in harness.labels():
        for preset in harness.presets(label):
            path = paths[harness.channels(label)]
            took = measure(*render(label, path, preset), repeats=2).seconds
            print(f"{label:18} {preset:36} {took * 1000:9.1f} {seconds / took:12.0f}", flush=True)


def time_lengths():
    print(f"\n{'First preset, WAV to WAV':26}",
          *(f"{name:>12} {'MB':>4}" for name in LONG_FAMILIES))
    for seconds in LENGTHS_SECONDS:
        path = write_looped_clip("in.wav", seconds)
        costs = [measure(*render(name, path, next(iter(harness.presets(f"{name}_stereo")))))
                 for name in LONG_FAMILIES]
        print(f"{f'{seconds} s' if seconds else 'start-up (no frames)':26}",
              *(f"{cost.seconds:10.3f} s {cost.megabytes:4.0f}" for cost in costs), flush=True)


def equalisers(source, out):
    """Programs that lift 1 kHz by 3 dB: with the bank, meters off, or with a FIR of their own."""
    uri = harness.uri("bank_stereo")
    settings = {"band_1000": 3, "meters": 0}
    pairs = [f"{symbol}={value}" for symbol, value in settings.items()]
    values = [settings.get(port["Symbol"], port.get("Default", 0))
              for port in harness.ports_of_type("bank_stereo", "Control")]
    ffmpeg = ("ffmpeg", "-i", source, "-sample_fmt", "s16", "-af")
    return {
        "warpfx render": (WARPFX, "render", "-f", "bank", source, out, "--set", pairs[0]),
        "sox, the bank as LADSPA": ("sox", "-D", source, out, "ladspa", harness.LADSPA,
                                    "warpfx_bank_stereo", *values),
        "ffmpeg, the bank as LV2": (*ffmpeg, "lv2=p='%s':c=%s" % (uri.replace(":", r"\:"),
                                                                  "|".join(pairs)), out),
        "lv2file": ("lv2file", "-i", source, "-o", out,
                    *(f"-p{pair.replace('=', ':')}" for pair in pairs), uri),
        "lv2apply": ("lv2apply", "-i", source, "-o", out,
                     *(word for pair in settings.items() for word in ("-c", *pair)), uri),
        "sox fir": ("sox", "-D", source, out, "fir", "taps.txt"),
        "ffmpeg firequalizer": (*ffmpeg, f"firequalizer=delay={LATENCY_SECONDS}:gain_entry="
                                "'entry(800,0);entry(1000,3);entry(1250,0)'", out),
    }


def time_peers():
    np.savetxt("taps.txt", scipy.signal.firwin2(2 * round(LATENCY_SECONDS * RATE) + 1,
                                                [0, 800, 1000, 1250, RATE / 2],
                                                [1, 1, 2**0.5, 1, 1], fs=RATE))
    for extension in "wav", "flac":
        print(f"\n{f'Equalising {PEER_SECONDS} s, {extension} to {extension}':32}",
              f"{'s':>7} {'CPU s':>7} {'x ours':>7}")
        source = write_looped_clip(f"in.{extension}", PEER_SECONDS)
        commands = equalisers(source, f"out.{extension}")
        costs = {name: measure(*command) for name, command in commands.items()
                 if shutil.which(command[0])}
        costs["ours, replacing a file"] = measure(*commands["warpfx render"], keep=True)
        for name, cost in costs.items():
            print(f"{name:32} {cost.seconds:7.3f} {cost.cpu_seconds:7.2f}",
                  f"{cost.seconds / costs['warpfx render'].seconds:7.1f}", flush=True)


os.environ["LV2_PATH"] = str(harness.BUNDLE.parent)
with tempfile.TemporaryDirectory(dir=harness.BUILD) as folder:
    os.chdir(folder)
    for part in time_presets, time_lengths, time_peers:
        if all(word in part.__name__ for word in sys.argv[1:]):
            part()
