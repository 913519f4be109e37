#!/usr/bin/env python3
"""warpfx flac beside flac: sizes over CORPUS, and whole processes with MD5 on, from memory.

The work on all cores grows with their number: 16 get 48 tracks of five minutes, and an hour.
With --full, flac -8ep takes all of that hour too, rather than a twelfth.
"""

import re
import shutil
import sys
import tempfile
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "host"))
from flac_peer import (CORES, FLAC, WARPFX, our_sizes, output_of, recordings, their_sizes, version)

RATE = 44100


def print_sizes():
    paths = recordings()
    print(f"{'level':8}{'flac':>12}{'warpfx':>12}{'in all':>9}{'each file':>20}")
    for level in range(10):
        ours, theirs = our_sizes(level, paths), their_sizes("8ep" if level == 9 else level, paths)
        each = [100 * (a / b - 1) for a, b in zip(ours, theirs)]
        print(f"{'9, 8ep' if level == 9 else level:<8}{sum(theirs):12}{sum(ours):12}"
              f"{100 * (sum(ours) / sum(theirs) - 1):+8.3f}%"
              f"{min(each):+9.2f}% to{max(each):+6.2f}%")


def music(bits):
    """The stereo PCM of the recordings named music at this depth, or of the demo's clip."""
    clip = WARPFX.parents[1] / "demo/clip.flac"
    paths = [path for path in recordings() if path.match(f"music-*-{bits}-*")]
    if not paths:
        return output_of("sox", clip, "-b", str(bits), "-t", "raw", "-")
    return b"".join(output_of(FLAC, "-d", "-c", "--force-raw-format", "--endian=little",
                              "--sign=signed", path) for path in paths)


def write_wav(path, pcm, bits, seconds):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, bits // 8, RATE, 0, "NONE", ""))
        size = round(seconds * RATE) * bits // 4
        for done in range(0, size, len(pcm)):
            file.writeframesraw(pcm[:size - done])
    return path


def seconds_for(commands, runs):
    """The best time for these commands, one on each core at a time, into an empty folder."""
    best = float("inf")
    for _ in range(runs):
        for old in Path(commands[0][-1]).parent.glob("*.flac"):
            old.unlink()
        start = time.perf_counter()
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda command: output_of(*command), commands))
        best = min(best, time.perf_counter() - start)
    return best


def back_ends():
    gpus = re.findall(r"^ *\d+ +(\w+) .*GiB$", output_of(WARPFX, "devices").decode(), re.M)
    return ["cpu", *dict.fromkeys(map(str.lower, gpus)), "auto"]


def print_one_core(folder, pcm):
    print("\nOne core, millions of samples a second")
    for bits in (16, 24):
        track = write_wav(folder / "track.wav", pcm[bits], bits, 120)
        for level in ("-5", "-8"):
            theirs = seconds_for([[FLAC, level, track]], 3)
            ours = seconds_for([[WARPFX, "flac", level, "-j1", "--backend", "cpu", track]], 3)
            print(f"{level} at {bits} bits: flac {240e-6 * RATE / theirs:6.1f}   "
                  f"warpfx {240e-6 * RATE / ours:6.1f}   {theirs / ours:.2f} times")


def print_race(title, theirs, options, paths):
    print(f"\n{title}\n  {'flac':14}{theirs:7.2f} s")
    for name in back_ends():
        ours = seconds_for([[WARPFX, "flac", *options, "--backend", name, *paths]], 2)
        print(f"  {'warpfx ' + name:14}{ours:7.2f} s   {theirs / ours:.1f} times", flush=True)


def print_all_cores(folder, pcm):
    first = write_wav(folder / "0.wav", pcm, 16, 300)
    tracks = [first, *(shutil.copy(first, folder / f"{i}.wav") for i in range(1, 3 * CORES))]
    print_race(f"{len(tracks)} tracks of five minutes at -8 on {CORES} cores",
               seconds_for([[FLAC, "-8", track] for track in tracks], 1), ["-8"], tracks)

    minutes, parts = 60 * CORES / 16, 1 if "--full" in sys.argv else 12
    threads = [f"-j{CORES}"] if version() >= "1.5" else []
    part = write_wav(folder / "part.wav", pcm, 16, 60 * minutes / parts)
    print_race(f"{minutes:g} minutes at -9, beside {' '.join(['-8ep', *threads])}" +
               (f" ({parts} times its time for 1/{parts})" if parts > 1 else ""),
               parts * seconds_for([[FLAC, "-8ep", *threads, part]], 1), ["-9"],
               [write_wav(folder / "long.wav", pcm, 16, 60 * minutes)])


print(f"flac {version()}")
if recordings() and "--speed" not in sys.argv:
    print_sizes()
with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
    audio = {bits: music(bits) for bits in (16, 24)}
    print_one_core(Path(name), audio)
    print_all_cores(Path(name), audio[16])
