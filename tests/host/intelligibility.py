"""How well speech can be understood, from 0 to 1."""

import numpy as np
from scipy import signal

from harness import RATE


def stoi(clean, heard):
    """Taal, Hendriks, Heusdens and Jensen, "An algorithm for intelligibility
    prediction of time-frequency weighted noisy speech" (2011)."""
    hz, _, spectra = signal.stft(
        signal.resample_poly([clean, heard], 10000, RATE, axis=1),
        10000,
        nperseg=256,
        nfft=512,
    )
    powers = np.abs(spectra) ** 2
    powers = powers[..., powers[0].sum(0) > powers[0].sum(0).max() / 1e4]
    edges = np.searchsorted(
        hz + hz[1] / 2, 150 * 2 ** ((np.arange(16) - 0.5) / 3)
    )
    thirds = np.sqrt(np.add.reduceat(powers, edges, axis=1)[:, :-1])
    x, y = np.lib.stride_tricks.sliding_window_view(thirds, 30, axis=-1)

    def unit(rows):
        return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-30)

    x, y = unit(x), np.minimum(unit(y), unit(x) * (1 + 10 ** (15 / 20)))
    return np.mean(
        np.sum(
            unit(x - x.mean(-1)[..., None]) * unit(y - y.mean(-1)[..., None]),
            -1,
        )
    )
