#!/usr/bin/env python3
"""How much of the machine warpfx render uses: whole processes, from memory to
memory. An argument names another recording, of 16-bit stereo."""

import os
import resource
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
WARPFX = BUILD / "bin/warpfx"
ONE_VOICE = "resynth pitch=7"
CHOIR = ("resynth pitch=7 voices=64 detune=20 harmony_1_level=0 "
         "harmony_2_level=0 harmony_3_level=0 harmony_3_interval=4")
COMPRESSORS = "bank resolution=24 dynamics=2 threshold=-50"
DENOISE = "denoise mode=adaptive"
MANY_CORES = len(os.sched_getaffinity(0)) >= 8
FILES, LONG_SECONDS = (48, 3600) if MANY_CORES else (4, 600)


def write_loop(path, source, seconds):
    with wave.open(source) as clip, wave.open(path, "w") as loop:
        loop.setparams(clip.getparams())
        audio = clip.readframes(clip.getnframes())
        left = seconds * clip.getframerate() * 4
        while left > 0:
            loop.writeframesraw(audio[:left])
            left -= len(audio)
    return path


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, effect, *arguments, repeats=2):
    """Prints the quickest run, and how many cores it kept busy."""
    label, *settings = effect.split()
    controls = [f"--set={setting}" for setting in settings]
    runs = []
    for _ in range(repeats):
        subprocess.run(["rm", "-rf", "out", "out.wav"], check=True)
        start, cpu_start = time.perf_counter(), cpu_seconds()
        subprocess.run([WARPFX, "render", label, *arguments, *controls,
                        "--clip"],  # A file that clips is rendered twice
                       check=True, stdin=subprocess.DEVNULL)
        runs.append((time.perf_counter() - start, cpu_seconds() - cpu_start))
    seconds, cpu = min(runs)
    print(f"{name:52} {seconds:7.2f} s {cpu / seconds:5.1f} cores", flush=True)


def measure_each_way(name, effect, path, backends=("auto",)):
    for backend in backends:
        measure(f"{name}, {backend}", effect, path, "out.wav",
                "--backend", backend)


def main(recording):
    devices = subprocess.check_output([WARPFX, "devices"], text=True)
    gpus = ["cuda"] if " 0  CUDA" in devices else []
    subprocess.run([WARPFX, "render", "flacsize", recording, "clip.wav"],
                   check=True, stdout=subprocess.DEVNULL)
    song = write_loop("song.wav", "clip.wav", 300)
    measure_each_way("One voice, 5 min", ONE_VOICE, song)
    measure("The same on one thread", ONE_VOICE, song, "out.wav", "-j", "1",
            repeats=1)
    os.mkdir("songs")
    for number in range(FILES):
        os.link(song, f"songs/{number}.wav")
    measure(f"{FILES} such files, auto", ONE_VOICE, "-o", "out", "songs",
            repeats=1)
    minute = write_loop("minute.wav", "clip.wav", 60)
    measure_each_way("Choir, 1 min", CHOIR, minute, ["auto", "cpu", *gpus])
    long = write_loop("long.wav", "clip.wav", LONG_SECONDS)
    for name, effect in ("240 compressors", COMPRESSORS), ("Denoise", DENOISE):
        measure_each_way(f"{name}, {LONG_SECONDS // 60} min", effect, long)


if __name__ == "__main__":
    source = Path(sys.argv[1] if sys.argv[1:] else BUILD / "demo/clip.flac")
    source = source.resolve()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.chdir(folder)
        main(source)
