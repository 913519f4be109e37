#!/usr/bin/python3
"""Denoise beside its peers: scores on the speech in CORPUS, and CPU time.

DENOISER='command {in} {out}' adds any other program. It gets a mono WAV file
whose first 1.5 seconds are noise alone. Where the package `pesq` is
installed, it also rates the speech, and the same spoken in a live room.
"""

import os
import resource
import shlex
import shutil
import tempfile

import numpy as np
from scipy import signal

import harness
from harness import RATE, WARPFX, level_db, run, write
from noise_scores import PAUSE_FRAMES, cases, in_a_room, mean_scores, recorded

try:
    from pesq import pesq
except ImportError:
    pesq = None

BANK = "--then bank --preset"
OURS = f"{shlex.quote(str(WARPFX))} render -f -j 1 --backend cpu --tail 0"
DENOISE = OURS + " denoise {in} {out}"
COMMANDS = {
    "Learnt":
    DENOISE + " --learn 0:1.5",
    "Learnt, Short":
    DENOISE + " --learn 0:1.5 --set precision=short",
    "Adaptive":
    DENOISE + " --preset Speech",
    "Podcast recipe":
    DENOISE + f" --learn 0:1.5 {BANK} dry-up-the-room {BANK} de-esser",
    "Hum and Hiss Gate":
    OURS + " bank {in} {out} --preset hum-and-hiss-gate",
    "afftdn":
    shutil.which("ffmpeg")
    and ("ffmpeg -y -i {in} -c:a pcm_f32le -af 'asendcmd=0 afftdn sn start,"
         "asendcmd=1.5 afftdn sn stop,afftdn=nr=20:nf={floor}' {out}"),
    "DENOISER":
    os.environ.get("DENOISER"),
}


def cpu_seconds(command, noisy):
    fields = {
        "in": write("in.wav", noisy),
        "out": "out.wav",
        "floor": round(level_db(noisy[:PAUSE_FRAMES]))
    }
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*shlex.split(command.format(**fields)))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def reduce(command, noisy):
    """With any delay undone."""
    cpu_seconds(command, noisy)
    got = harness.read("out.wav")[:len(noisy), 0]
    lag = signal.correlate(got, noisy)[len(noisy) - 1:][:RATE // 4].argmax()
    return np.pad(got[lag:], (0, len(noisy) - len(got) + lag))


def ns_per_sample(command, noisy):
    """Without the start."""
    short, long = (min(
        cpu_seconds(command, np.tile(noisy, count)) for _ in range(3))
                   for count in (1, 11))
    return (long - short) * 1e9 / (10 * len(noisy))


def mean_pesq(command, voices, room):
    ratings = []
    for clean, noisy in cases(voices) if pesq else ():
        got = reduce(command, room(clean) + noisy - clean)
        pair = (signal.resample_poly(one[PAUSE_FRAMES:-PAUSE_FRAMES], 1, 3)
                for one in (clean, got))
        ratings.append(pesq(RATE // 3, *pair, "wb"))
    return np.mean(ratings or np.nan)


def main():
    voices = recorded("speech")
    print(f"{len(voices):2} voices           gain  worst pauses kurtosis   ns"
          "  PESQ  room")
    for name, command in COMMANDS.items():
        if command:
            means, worst = mean_scores(voices, lambda x: reduce(command, x))
            ns = ns_per_sample(command, next(cases(voices))[1])
            print(f"{name:18} {means.gain_db:5.1f} {worst:6.1f} "
                  f"{means.pause_db:6.1f} {means.kurtosis:8.2f} {ns:4.0f}", *(
                      f"{mean_pesq(command, voices, room):5.2f}"
                      for room in (np.copy, in_a_room)))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    try:
        main()
    except harness.Skip as reason:
        print(reason)
