"""How well a change of tempo keeps a recording, as errors in dB.

Each compares a spectrogram of the input with one of the output at the same
moments of the music. Magnitudes are compressed like loudness, and gain is
free.
"""

import numpy as np
from scipy import fft, ndimage, signal

HIGHEST_HZ = 15000


def powers(samples, size, centres):
    """By time, channel and bin."""
    padded = np.pad(samples.astype("f4"), ((size // 2, size), (0, 0)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, 0)
    window = signal.get_window("hann", size).astype("f4")
    return np.abs(fft.rfft(frames[np.round(centres).astype(int)] * window))**2


def distance_db(wanted, got):
    wanted, got = (np.ravel(power ** 0.3).astype("f8")
                   for power in (wanted, got))
    likeness = (wanted @ got) ** 2 / (wanted @ wanted) / (got @ got)
    return 10 * np.log10(1 - likeness + 1e-6)


def spectrum_db(source, stretched, rate, tempo):
    """Over about 80 ms, which shows smeared and spurious partials."""
    size = fft.next_fast_len(int(0.08 * rate / tempo ** 0.5), True)
    centres = np.arange(0, len(source) - 1, 0.02 * rate)
    bins = slice(30 * size // rate + 1, HIGHEST_HZ * size // rate)
    return distance_db(powers(source, size, centres)[..., bins],
                       powers(stretched, size, centres / tempo)[..., bins])


def envelope_db(source, stretched, rate, tempo):
    """Over 6 ms in octaves from 700 Hz, which shows smeared hits."""
    size = int(0.006 * rate)
    centres = np.arange(0, len(source) - 1, 0.003 * rate)
    edges = np.searchsorted(fft.rfftfreq(size, 1 / rate),
                            700 * 2 ** np.arange(5))

    def envelopes(samples, times):
        power = powers(samples, size, times).sum(1)
        return ndimage.convolve1d(np.add.reduceat(power, edges, 1)[:, :-1],
                                  np.ones(3), 0)

    return distance_db(envelopes(source, centres),
                       envelopes(stretched, centres / tempo))
