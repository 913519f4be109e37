#!/usr/bin/python3
"""screenshots.py MUSIC VOICE: takes the manual's pictures of the windows, in jalv.gtk3."""

import contextlib
import os
import sys
import time

import harness
from desktop import desktop, window_in
from harness import run
from jack import background, eventually, jack_ports

MUSIC, VOICE = (os.path.abspath(sys.argv.pop(1)) for _ in range(2))


@contextlib.contextmanager
def playing(path):
    """Yields the player's ports. It doesn't resample, so sox does."""
    copy = f"{len(os.listdir())}.wav"
    run("sox", path, "-r", harness.RATE, "-c", 2, copy)
    before = set(jack_ports())
    with background("sndfile-jackplay", "--loop=0", copy):
        yield sorted(eventually(lambda: len(new := set(jack_ports()) - before) == 2 and new))


def shoot(label, settings, seconds, main, side_chain=None, stroke=()):
    options = [word for setting in settings.split() for word in ("-c", setting)]
    with (desktop(), window_in("jalv.gtk3", label, *options) as window,
          contextlib.ExitStack() as players):
        window.feed(*players.enter_context(playing(main)))
        if side_chain:
            window.feed(*players.enter_context(playing(side_chain)), prefix="side")
        if stroke:
            window.drag(*stroke)
        window.leave()
        time.sleep(seconds)
        window.picture().save("shot.png")
    run("pngquant", "--force", "--nofs", "--speed", 1, "--output",
        harness.SOURCE / f"docs/images/window-{harness.family(label)}.png", "shot.png")


def test_resynth():
    shoot("resynth_stereo", "pitch=5 formant=1 snap=100 key=9 scale=2 harmony_1_level=-12 "
          "harmony_1_interval=12 harmony_1_pan=-40 voices=4", 9, MUSIC)


def test_bank():
    shoot("bank_stereo", "dynamics=2 threshold=-36 tilt=-3 ratio=4 range=12", 3, MUSIC,
          stroke=[(56, 262), (115, 205), (175, 185), (265, 215), (380, 250), (470, 232), (590, 212),
                  (680, 240), (770, 205), (860, 180), (945, 190)])


def test_vocoder():
    shoot("vocoder_stereo", "resolution=12 tilt=1.5", 2.2, MUSIC, VOICE)


def test_split():
    shoot("split_stereo", "merge_63=1 merge_125=1 merge_500=1 merge_1000=1 merge_16000=1", 3, MUSIC)


def test_flacsize():
    shoot("flacsize_stereo", "", 26, MUSIC)


harness.main(globals())
