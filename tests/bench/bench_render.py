#!/usr/bin/python3
"""warpfx render as a whole process: every factory preset, then files from a second to an hour."""

import os
import sys
import tempfile
import time
from pathlib import Path

import soundfile

sys.path.insert(0, str(Path(__file__).parents[1] / "host"))
import harness
from harness import CLIP, RATE, WARPFX

LENGTHS_SECONDS = (0, 1, 360, 3600)
HOUR_PLUGINS = ("resynth", "bank", "flacsize")


def measure(name, path, preset, repeats):
    """The quickest run's seconds, and its peak memory in MB."""
    side_chain = ("--sidechain", path) if name == "vocoder" else ()
    command = ("/usr/bin/time", "-f%M", "-omemory", WARPFX, "render", name, path, "out.wav",
               "--preset", preset, *side_chain)
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        harness.run(*command, timeout=600)
        runs.append((time.perf_counter() - start, int(Path("memory").read_text()) / 1000))
        os.remove("out.wav")
    return min(runs)


def write_looped_clip(seconds):
    clip = soundfile.read(CLIP, dtype="int16")[0]
    with soundfile.SoundFile("in.wav", "w", RATE, 2, "PCM_16") as file:
        for start in range(0, seconds * RATE, len(clip)):
            file.write(clip[:seconds * RATE - start])
    return "in.wav"


def main():
    seconds = soundfile.info(CLIP).duration
    print(f"{f'{seconds} s of stereo, FLAC to WAV':51} {'ms':>9} {'x real time':>12}")
    for label in harness.labels():
        for preset in harness.presets(label) if harness.channels(label) == 2 else ():
            took, _ = measure(harness.family(label), CLIP, preset, 2)
            print(f"{label:18} {preset:32} {took * 1000:9.1f} {seconds / took:12.0f}", flush=True)

    print(f"\n{'First preset, WAV to WAV':26}", *(f"{name:>12} {'MB':>4}" for name in HOUR_PLUGINS))
    for seconds in LENGTHS_SECONDS:
        path = write_looped_clip(seconds)
        rows = [measure(name, path, next(iter(harness.presets(f"{name}_stereo"))),
                        repeats=1 if seconds > 1 else 9)
                for name in HOUR_PLUGINS]
        print(f"{f'{seconds} s' if seconds else 'start-up (no frames)':26}",
              *(f"{took:10.3f} s {megabytes:4.0f}" for took, megabytes in rows), flush=True)


with tempfile.TemporaryDirectory(dir=harness.BUILD) as folder:
    os.chdir(folder)
    main()
