#!/usr/bin/env python3
"""warpfx flac beside flac: sizes over CORPUS, and whole processes with MD5 on, from memory.

The work on all cores grows with their number: 16 get 48 tracks of five minutes, and an hour.
With --full, flac -8ep takes all of that hour too, rather than a twelfth.
With --speed, only the main speeds are timed, which takes 16 cores about a minute.
"""

import json
import os
import re
import resource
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
SIMD = os.environ.get("WARPFX_SIMD", "")
BRIEF = "--speed" in sys.argv


def print_sizes():
    paths = recordings()
    print(f"{'level':8}{'flac':>12}{'warpfx':>12}{'in all':>9}{'each file':>20}")
    for level in range(10):
        ours, theirs = our_sizes(level, paths), their_sizes("8ep" if level == 9 else level, paths)
        each = [100 * (a / b - 1) for a, b in zip(ours, theirs)]
        print(f"{'9, 8ep' if level == 9 else level:<8}{sum(theirs):12}{sum(ours):12}"
              f"{100 * (sum(ours) / sum(theirs) - 1):+8.3f}%"
              f"{min(each):+9.2f}% to{max(each):+6.2f}%")


def print_longer_searches():
    paths = [path for path in recordings() if path.match("music-*-16-*")]
    for options in ["-9"], ["-9e"], ["-9", "--lax"]:
        before = processor_seconds()
        files = json.loads(output_of(WARPFX, "size", "--json", "--backend=cpu", *options, *paths))
        print(f"16-bit music, {' '.join(options):10}{sum(file['meter_bytes'] for file in files):12}"
              f"{processor_seconds() - before:8.2f} s")


def music(bits):
    """The stereo PCM of the recordings named music at this depth, or of the demo's clip."""
    clip = WARPFX.parents[1] / "demo/clip.flac"
    paths = [path for path in recordings() if path.match(f"music-*-{bits}-*")]
    if not paths:
        return output_of("sox", clip, "-b", str(bits), "-t", "raw", "-")
    return b"".join(output_of(FLAC, "-d", "-c", "--force-raw-format", "--endian=little",
                              "--sign=signed", path) for path in paths)


def write_wav(name, bits, seconds, rate=RATE):
    pcm, size = MUSIC[bits], round(seconds * rate) * bits // 4
    with wave.open(name, "wb") as file:
        file.setparams((2, bits // 8, rate, 0, "NONE", ""))
        for done in range(0, size, len(pcm)):
            file.writeframesraw(pcm[:size - done])
    return name


def on_all_cores(function, items):
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_for(commands, clock=time.perf_counter):
    """The time for these commands, one on each core at a time, into an empty folder."""
    on_all_cores(Path.unlink, Path("out").iterdir())
    start = clock()
    on_all_cores(lambda command: output_of(*command), commands)
    return clock() - start


def theirs(*arguments):
    return [FLAC, "--output-prefix=out/", *arguments]


def ours(backend, *arguments):
    return [WARPFX, "flac", "--backend", backend, "-o", "out", *arguments]


def print_one_core(title, *arguments):
    contenders = [(theirs(*arguments), ""), *((ours("cpu", "-j1", *arguments), simd)
                                              for simd in ("avx2", SIMD))]
    times_ms = [[] for _ in contenders]
    for _ in range(2 if BRIEF else 7):
        for times, (command, simd) in zip(times_ms, contenders):
            os.environ["WARPFX_SIMD"] = simd
            times.append(1000 * seconds_for([command], processor_seconds))
    peer, avx2, best = map(min, times_ms)
    print(f"{title:34}{peer:8.1f}{best:8.1f}{peer / best:7.2f}{avx2:8.1f}{peer / avx2:7.2f}")


def print_decoding(bits):
    name = f"coded{bits}.flac"
    output_of(FLAC, "-8", "-o", name, f"{bits}.wav")
    for title, option in ("-t", "-t"), ("-d", "-d"), ("-8 -V from FLAC", "-8V"):
        print_one_core(f"{title} at {bits} bits", option, name)


def print_other_inputs():
    output_of(FLAC, "-o", "in.flac", "16.wav")
    output_of("sox", "16.wav", "mono.wav", "remix", "1")
    output_of("sox", "-M", *4 * ["24.wav"], "wide.wav", "delay", *"00112233", "trim", "3", "30")
    print_one_core("-5, FLAC to FLAC", "in.flac")
    print_one_core("-5 -V", "-V", "16.wav")
    size = [WARPFX, "size", "-j1", "--backend", "cpu", "16.wav"]
    size_ms = 1000 * min(seconds_for([size], processor_seconds) for _ in range(7))
    print(f"{'-5, warpfx size':42}{size_ms:8.1f}")
    print_one_core("-5, mono", "mono.wav")
    print_one_core("-5, 30 s of 8 channels at 24 bits", "wide.wav")
    print_one_core("-5, 60 s at 96 kHz and 24 bits", write_wav("fast.wav", 24, 60, 96000))
    print_one_core("-5, one second", write_wav("second.wav", 16, 1))
    print_one_core("-5, 1,000 files of 0.25 s",
                   *(write_wav(f"short{i}.wav", 16, 0.25) for i in range(1000)))


def back_ends(bits):
    """Auto takes the first of the GPU's interfaces; in brief, one depth shows the others."""
    gpus = re.findall(r"^ *\d+ +(\w+) .*GiB$", output_of(WARPFX, "devices").decode(), re.M)
    names = list(dict.fromkeys(map(str.lower, gpus)))
    return ["cpu", *(names if not BRIEF else names[1:] if bits == 16 else []), "auto"]


def print_race(title, peer, bits, *arguments):
    print(f"\n{title}\n  {'flac':14}{peer:7.2f} s")
    for name in back_ends(bits):
        runs = 2 if name == "auto" or not BRIEF else 1
        before = processor_seconds()
        best = min(seconds_for([ours(name, *arguments)]) for _ in range(runs))
        print(f"  {'warpfx ' + name:14}{best:7.2f} s   {peer / best:.1f} times   "
              f"{(processor_seconds() - before) / runs:.1f} s of CPU", flush=True)


def print_all_cores(bits):
    write_wav("track0.wav", bits, 300)
    tracks = [f"track{i}.wav" for i in range(3 * CORES)]
    on_all_cores(lambda name: shutil.copy(tracks[0], name), tracks[1:])
    print_race(f"{len(tracks)} tracks of five minutes at {bits} bits and -8 on {CORES} cores",
               seconds_for([theirs("-8", track) for track in tracks]), bits, "-8", *tracks)
    on_all_cores(os.remove, tracks)

    minutes, parts = 60 * CORES / 16, 1 if "--full" in sys.argv else 12
    options = ["-8ep", f"-j{CORES}"] if version() >= "1.5" else ["-8ep"]
    part = write_wav("part.wav", bits, 60 * minutes / parts)
    print_race(f"{minutes:g} minutes at {bits} bits and -9, beside {' '.join(options)}" +
               (f" ({parts} times its time for 1/{parts})" if parts > 1 else ""),
               parts * seconds_for([theirs(*options, part)]), bits, "-9",
               write_wav("long.wav", bits, 60 * minutes))


print(f"flac {version()}")
if recordings() and not BRIEF:
    print_sizes()
    if any(path.match("music-*-16-*") for path in recordings()):
        print_longer_searches()
MUSIC = {bits: music(bits) for bits in (16, 24)}
with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
    os.chdir(folder)
    os.mkdir("out")
    print(f"\n{'One core, ms of CPU for 2 minutes':34}{'flac':>8}{'warpfx':>8}{'times':>7}"
          f"{'AVX2':>8}{'times':>7}")
    for depth in MUSIC:
        write_wav(f"{depth}.wav", depth, 120)
        for option in ["-5", "-8"] if BRIEF else [f"-{level}" for level in range(9)]:
            print_one_core(f"{option} at {depth} bits", option, f"{depth}.wav")
        print_decoding(depth)
    if not BRIEF:
        print_other_inputs()
    for depth in MUSIC:
        print_all_cores(depth)
