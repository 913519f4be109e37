#!/usr/bin/python3
"""screenshots.py MUSIC VOICE SINGER: takes the manual's pictures of the windows, in jalv.gtk3."""

import contextlib
import os
import sys
import time
from pathlib import Path

import harness
from desktop import desktop, window_in
from harness import run
from jack import background, eventually, jack_ports

MUSIC, VOICE, SINGER = (os.path.abspath(sys.argv.pop(1)) for _ in range(3))
CURVE = """Filter 1: ON LSC Fc 105 Hz Gain 5 dB Q 0.7
Filter 2: ON PK Fc 220 Hz Gain -3 dB Q 0.8
Filter 3: ON PK Fc 3200 Hz Gain -4 dB Q 2.5
Filter 4: ON PK Fc 8500 Hz Gain 4 dB Q 1.5
"""


@contextlib.contextmanager
def playing(path):
    """Yields the player's ports. It doesn't resample, so sox does."""
    copy = f"{len(os.listdir())}.wav"
    run("sox", path, "-r", harness.RATE, "-c", 2, copy)
    before = set(jack_ports())
    with background("sndfile-jackplay", "--loop=0", copy):
        yield sorted(eventually(lambda: len(new := set(jack_ports()) - before) == 2 and new))


def shoot(label, settings, seconds, main, side_chain=None, use=None, name=None):
    options = [word for setting in settings.split() for word in ("-c", setting)]
    with (desktop(), window_in("jalv.gtk3", label, *options) as window,
          contextlib.ExitStack() as players):
        window.feed(*players.enter_context(playing(main)))
        if side_chain:
            window.feed(*players.enter_context(playing(side_chain)), prefix="side")
        if use:
            use(window)
        window.leave()
        time.sleep(seconds)
        window.picture().save("shot.png")
    run("pngquant", "--force", "--nofs", "--speed", 1, "--output",
        harness.SOURCE / f"docs/images/window-{name or harness.family(label)}.png", "shot.png")


def test_resynth():
    shoot("resynth_stereo", "formant=1 snap=100 retune=30 key=10 scale=2", 7, SINGER)


def test_sound_design():
    def turn_the_page(window):
        _, top, right, _ = window.place("Page")
        window.drag((right - 40, top + 10))

    shoot("resynth_stereo", "pitch=5 stretch=20 blur=0.5 voices=4 gain=-3", 9, MUSIC, use=turn_the_page,
          name="design")


def test_bank():
    def load_and_draw(window):
        window.click("Load a curve")
        left, top, _, _ = window.place("Load a curve")
        time.sleep(0.5)
        window.drag((left + 50, top - 400))  # The first file
        time.sleep(0.5)
        window.drag((570, 215), (640, 205), (710, 205), (780, 232))

    os.mkdir("home")
    os.environ["HOME"] = os.path.abspath("home")
    Path("home/Headphones ParametricEQ.txt").write_text(CURVE)
    shoot("bank_stereo", "precision=3 dynamics=2 relative_to=1 threshold=-17 tilt=-2 range=6", 3,
          MUSIC, use=load_and_draw)


def test_denoise():
    run("sox", VOICE, "-r", harness.RATE, "-c", 1, "voice.wav")
    run("sox", "voice.wav", "noise.wav", "synth", "pinknoise", "synth", "sawtooth", "mix", 100)
    run("sox", "-m", "-v", 1, "voice.wav", "-v", 0.015, "noise.wav", "noisy.wav")
    shoot("denoise_mono", "mode=1", 6, "noisy.wav")


def test_vocoder():
    shoot("vocoder_stereo", "resolution=12 tilt=1.5", 2.2, MUSIC, VOICE)


def test_split():
    shoot("split_stereo", "merge_63=1 merge_125=1 merge_500=1 merge_1000=1 merge_16000=1", 3, MUSIC)


def test_flacsize():
    shoot("flacsize_stereo", "", 26, MUSIC)


harness.main(globals())
