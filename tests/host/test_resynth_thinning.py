#!/usr/bin/python3
"""The heaviest settings merge close partials, and sound like the others."""

import numpy as np
from scipy.signal import welch

import harness

CHOIR = ("pitch=7", "window=fine", "blur=0.2", "detune=20",
         "harmony_1_level=0", "harmony_2_level=0", "harmony_3_level=0")


def thirds_db(samples, voices):
    settings = [f"--set={text}" for text in (*CHOIR, f"voices={voices}")]
    sound = harness.render("resynth", samples, "--backend", "cpu", *settings)
    hz, power = welch(sound[:len(samples)], harness.RATE, nperseg=8192, axis=0)
    edges = np.searchsorted(hz, 200 * 2 ** (np.arange(20) / 3))
    return 10 * np.log10(np.add.reduceat(power.sum(axis=1), edges)[:-1])


def test_64_voices_have_the_spectrum_of_8_that_are_not_thinned():
    """On noise, since a unison's tones beat with a pattern of their own."""
    noise = np.random.default_rng(1).normal(0, 0.05, (4 * harness.RATE, 2))
    difference = thirds_db(noise, 64) - thirds_db(noise, 8)
    assert np.abs(difference).max() < 1.5, difference.round(1)


harness.main(globals())
