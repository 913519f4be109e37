#!/usr/bin/python3
"""The factory presets, as hosts read them, on the demo's clip and on a recording from CORPUS."""

import itertools
import os
import re
from pathlib import Path

import numpy as np
import soundfile

import harness
from harness import WARPFX, level_db, run, write

FEWEST = {"resynth": 10, "bank": 10}
QUIETEST_DB, LOUDEST_DB = -18, 6  # Relative to the input
HIGHEST_PEAK_DB = 12
LEAST_DIFFERENCE_DB = -40


def recordings():
    yield harness.music(2, 3), harness.RATE
    corpus = sorted(Path(os.environ["CORPUS"]).glob("*.flac")) if os.environ.get("CORPUS") else []
    for path in [path for path in corpus if "music" in path.name][:1]:
        samples, rate = soundfile.read(path, always_2d=True)
        yield samples[:3 * rate, [0, -1]], rate


def test_each_preset_sets_every_sound_control_and_not_the_back_end():
    for label in harness.labels():
        presets = harness.preset_values(label)
        assert len(presets) >= FEWEST.get(harness.family(label), 3), label
        inputs = {port["Symbol"] for port in harness.ports_of_type(label, "Control", "Input")}
        sound = inputs - {"enabled", "backend", "meters", "measure", "reset",
                          "control_timing", "freewheeling", "learn", "listen"}
        for link, values in presets.items():
            assert set(values) == sound, link


def in_noise(samples, rate):
    """After half a second of the noise alone."""
    padded = np.pad(samples, ((rate // 2, 0), (0, 0)))
    return padded + np.random.default_rng(1).normal(0, samples.std() / 3, padded.shape)


def check_family(name, samples, rate):
    samples = in_noise(samples, rate) if name == "denoise" else samples
    side_chain = ("--sidechain", write("side.wav", samples[::-1], rate=rate))
    results = {}
    for preset, link in harness.presets(f"{name}_stereo").items():
        values = harness.preset_values(f"{name}_stereo")[link]
        learn = ("--learn", "0:0.5") if name == "denoise" and not values["mode"] else ()
        done = run(WARPFX, "render", "-f", name, write("in.wav", samples, rate=rate), "out.wav",
                   "--tail=0", "--preset", preset, *learn,
                   *(side_chain if name == "vocoder" else ()))
        out = harness.read("out.wav")
        assert np.isfinite(out).all(), preset
        gain_db = level_db(out.reshape(len(out), -1, 2).sum(axis=1)) - level_db(samples)
        assert QUIETEST_DB < gain_db < LOUDEST_DB, (preset, gain_db)
        assert 20 * np.log10(np.abs(out).max() / np.abs(samples).max()) < HIGHEST_PEAK_DB, preset
        results[preset] = out, re.findall(r"size_mb +(\S+)", done.stdout)
    for (one, (a, a_size)), (other, (b, b_size)) in itertools.combinations(results.items(), 2):
        assert a_size != b_size or harness.error_db(a, b) > LEAST_DIFFERENCE_DB, (one, other)


def test_each_preset_is_finite_at_a_sane_level_and_unlike_the_others():
    for samples, rate in recordings():
        for name in sorted({harness.family(label) for label in harness.labels()}):
            check_family(name, samples, rate)


harness.main(globals())
