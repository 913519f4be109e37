#!/usr/bin/python3
"""The aarch64 build, under the emulator, gives what this machine's own build gives."""

import os

import harness
from harness import run

ARM_WARPFX = (*os.environ["ARM_EMULATOR"].split(), os.environ["ARM_WARPFX"])


def test_each_plugin_sounds_the_same():
    samples = harness.music(2, 0.5)
    harness.write("side.wav", samples[::-1])
    for name, *options in [("resynth", "--set=pitch=5", "--set=voices=3"),
                           ("resynth", "--set=pitch=-3", "--set=formant=on", "--set=snap=70",
                            "--set=stretch=5", "--set=blur=0.2", "--set=partials=200"),
                           ("bank", "--set=band_500=9", "--set=dynamics=compress"),
                           ("vocoder", "--sidechain=side.wav"), ("split",)]:
        wanted = harness.render(name, samples, *options)
        run(*ARM_WARPFX, "render", "-f", name, "render-in.wav", "arm.wav", "--tail=0", *options,
            timeout=300)
        error = harness.error_db(harness.read("arm.wav"), wanted)
        print(f"# {name}: {error:.0f} dB")
        assert error < -100, (name, error)


def test_flac_has_the_same_bytes():
    harness.write("in.wav", harness.music(2, 0.5), "PCM_24")
    for level in ("-0", "-5", "-8", "-9"):
        run(harness.WARPFX, "flac", level, "-f", "-o", "own.flac", "in.wav")
        run(*ARM_WARPFX, "flac", level, "-f", "-o", "arm.flac", "in.wav", timeout=300)
        run("cmp", "own.flac", "arm.flac")


harness.main(globals())
