"""Recordings in noise, and what a noise reducer does to them."""

import functools
import itertools
from collections import namedtuple

import numpy as np
from scipy import fft, signal

import harness
import singing
from harness import RATE, level_db

PAUSE_FRAMES = 3 * RATE // 2  # Of noise alone, before and after
SNRS_DB = 5, 15, 25

Scores = namedtuple("Scores", "gain_db pause_db kurtosis")


@functools.cache
def recorded(word):
    found = [samples for _, samples in singing.recordings(word)]
    if not found:
        raise harness.Skip(f"CORPUS has no {word}")
    return found


def expect(name, values, least=-np.inf, most=np.inf):
    """Holds the mean of some recordings' values to its limits."""
    print(f"# {name}: {np.mean(values):.2f}, of", np.round(values, 1))
    assert least <= np.mean(values) <= most, name


def at_level(samples, db):
    return samples * 10**((db - level_db(samples)) / 20)


def noises(frames, seed):
    """Hiss, a mains buzz, a fan, and a rumble that swells, each at 0 dB."""
    random = np.random.default_rng(seed)
    hz, seconds = fft.rfftfreq(frames, 1 / RATE), np.arange(frames) / RATE

    def shaped(response):
        return at_level(
            fft.irfft(
                fft.rfft(random.standard_normal(frames)) * response, frames),
            0)

    def harmonics(lowest_hz, count):
        period = round(RATE / lowest_hz)
        turns = np.arange(period) / period
        wave = sum(
            np.sin(2 * np.pi * (n * turns + random.random())) / n
            for n in range(1, count))
        return at_level(np.resize(wave, frames), 0)

    air = hz / (hz + 50)
    swell = 10**(0.15 * np.sin(2 * np.pi * (seconds / 6 + random.random())))
    kinds = (shaped(1), harmonics(60, 25) + shaped(1) / 20,
             shaped(air / (hz + 800)) + harmonics(160, 5) / 2,
             shaped(air / np.sqrt(hz + 50) / (hz + 3000)) * swell)
    return [at_level(noise, 0) for noise in kinds]


def in_a_room(voice):
    """With a reverberation time of 0.6 s, 8 dB under the voice."""
    seconds = np.arange(RATE // 2) / RATE
    tail = np.random.default_rng(1).standard_normal(len(seconds))
    tail *= 1000**(-seconds / 0.6) * (seconds > 0.01)
    wet = signal.fftconvolve(voice, signal.lfilter([1], [1, -0.6], tail))
    return voice + at_level(wet[:len(voice)], level_db(voice) - 8)


def cases(recordings):
    """Each recording in each noise, at each SNR in turn: (clean, noisy)."""
    snrs_db = itertools.cycle(SNRS_DB)
    for seed, samples in enumerate(recordings):
        faded = samples * signal.windows.tukey(len(samples), 0.02)
        clean = np.pad(at_level(faded, -26), PAUSE_FRAMES)
        for noise in noises(len(clean), seed):
            yield clean, clean + at_level(noise, -26 - next(snrs_db))


def distortion_ratio_db(samples, clean):
    """The scale-invariant SDR of Le Roux and others (2019)."""
    target = clean * (samples @ clean) / (clean @ clean)
    return level_db(target) - level_db(samples - target)


def kurtosis(samples):
    """Of each bin's power over time; it rises as noise starts to twinkle."""
    hz, _, power = signal.spectrogram(samples, RATE, "hann", 1024, 512)
    power = power[(hz > 200) & (hz < 12000)]
    return np.mean(np.mean(power**2, 1) / np.mean(power, 1)**2)


def score(clean, noisy, got):
    """The rise in SDR, the last pause's fall, and its log kurtosis ratio."""
    body, pause = slice(PAUSE_FRAMES,
                        -PAUSE_FRAMES), slice(-RATE * 17 // 20, -RATE // 20)
    before_db, after_db = (distortion_ratio_db(one[body], clean[body])
                           for one in (noisy, got))
    return Scores(after_db - before_db,
                  level_db(noisy[pause]) - level_db(got[pause]),
                  np.log(kurtosis(got[pause]) / kurtosis(noisy[pause])))


def mean_scores(recordings, reduce):
    """The means over all cases, and the least gain."""
    rows = [
        score(clean, noisy, reduce(noisy))
        for clean, noisy in cases(recordings)
    ]
    return Scores(*np.mean(rows, 0)), min(row.gain_db for row in rows)
