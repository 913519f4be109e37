"""Singers for the tests, made up or recorded, and how their pitch is measured.

Pitches are MIDI numbers. A contour has one for each of the times in `ticks()`.
"""

import os
from pathlib import Path

import numpy as np
import soundfile
from scipy import fft, ndimage, signal

import harness

RATE = harness.RATE
TICK_FRAMES = 240
TICKS_A_SECOND = RATE // TICK_FRAMES
SINGERS = "song", "soprano"  # Words in the names of their recordings


def play(samples, *options, **controls):
    """Mono samples come back without an axis of channels."""
    for symbol, value in controls.items():
        options += ("--set", f"{symbol}={value}")
    got = harness.render("resynth", samples, "--backend", "cpu", "--tail", 0,
                         *options)
    return got.reshape(samples.shape)


def recordings(*words):
    """Those under CORPUS with one of the words in their names, as mono."""
    corpus = os.environ.get("CORPUS")
    for path in sorted(Path(corpus).rglob("*.flac")) if corpus else []:
        if any(word in path.stem for word in words) and "@" not in path.stem:
            samples, rate = soundfile.read(path, always_2d=True)
            yield path.stem, signal.resample_poly(samples[:4 * rate, 0],
                                                  RATE, rate)


def singers():
    """The recordings that hold one voice, and not a band."""
    for name, samples in recordings(*SINGERS):
        if name != "song":
            yield name, samples


def times(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def ticks(samples):
    return np.arange(0, len(samples), TICK_FRAMES) / RATE


def hertz(pitch):
    return 440 * 2 ** ((np.asarray(pitch) - 69) / 12)


def sing(pitches):
    """A breathy "ah" with a pitch for each frame."""
    hz = hertz(pitches)
    turns = np.cumsum(hz) / RATE
    voice = 3e-4 * np.random.default_rng(1).standard_normal(len(hz))
    for number in range(1, int(4000 / hz.max())):
        level = sum(1 / np.hypot(1, (number * hz - formant) / 150)
                    for formant in (700, 1200, 2600))
        voice += 0.2 * level / number * np.sin(2 * np.pi * number * turns)
    return voice * signal.windows.tukey(len(hz), 0.02 * RATE / len(hz))


def contour(samples, low=43, high=84):
    """By Boersma's normalised autocorrelation; NaN where there is no pitch."""
    size = int(3 * RATE / hertz(low))
    lags = np.arange(int(RATE / hertz(high)), size // 3)
    window = signal.get_window("hann", size).astype("f4")
    padded = np.pad(samples.astype("f4"), (size // 2, size))
    frames = np.lib.stride_tricks.sliding_window_view(padded, size)
    frames = frames[:len(samples):TICK_FRAMES] * window

    def correlation(rows):
        power = np.abs(fft.rfft(rows, fft.next_fast_len(size * 3 // 2, True)))
        sums = fft.irfft(power ** 2)[..., :lags[-1] + 2]
        return sums / (sums[..., :1] + 1e-20)

    likeness = correlation(frames) / correlation(window)
    best = lags[np.argmax(likeness[:, lags] - 0.03 * np.log2(lags), 1)]
    rows = np.arange(len(best))
    before, top, after = (likeness[rows, best + i] for i in (-1, 0, 1))
    offset = (before - after) / np.minimum(2 * (before - 2 * top + after),
                                           -1e-9)
    pitch = 69 + 12 * np.log2(RATE / (best + np.clip(offset, -1, 1)) / 440)
    power = np.sum(frames ** 2, 1)
    is_clear = (top > 0.85) & (top > before) & (power > 1e-3 * power.max())
    return np.where(is_clear, pitch, np.nan)


def centre_of(pitches):
    """The mean over a cycle of vibrato, and NaN where that has a gap."""
    cycle = round(0.18 * TICKS_A_SECOND)
    return np.convolve(np.pad(pitches, cycle, constant_values=np.nan),
                       np.full(cycle, 1 / cycle), "same")[cycle:-cycle]


def held_ticks(pitches):
    """Whether the centre moves by under 2 semitones a second."""
    centre = centre_of(pitches)
    drift = np.abs(np.roll(centre, 5) - np.roll(centre, -5)) / 10
    leaps = np.abs(pitches - np.roll(pitches, 1)) > 1  # Errors of contour()
    return (drift < 2 / TICKS_A_SECOND) & (centre_of(1.0 * leaps) == 0)


def cents_off(pitches):
    """The distance from the nearest semitone."""
    return 100 * np.abs(pitches - np.round(pitches))


def tuning_scores(sung, tuned):
    """Means where a note is held, in cents: how far its centre is from a
    semitone, and how much vibrato and scoop it has lost or gained."""
    held = held_ticks(sung)
    change = np.where(np.abs(tuned - sung) < 2, tuned - sung, np.nan)
    held &= np.isfinite(centre_of(change))
    if not held.any():
        return np.full(2, np.nan)
    return np.array([cents_off(centre_of(tuned)[held]).mean(),
                     100 * np.abs(change - centre_of(change))[held].mean()])


def levels_db(samples, seconds=0.05):
    """Over sliding windows of this length, at each tick."""
    power = ndimage.uniform_filter1d(samples ** 2, round(seconds * RATE), 0)
    return 10 * np.log10(np.abs(power[::TICK_FRAMES]) + 1e-20)


def assert_near(value, wanted, tolerance):
    error = np.abs(np.asarray(value) - wanted)
    assert np.all(error <= tolerance), (np.max(error), value, wanted)
