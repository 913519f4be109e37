"""Scores for any pitch shifter, against signals whose ideal shift is known.

Each signal is a formula in the ratio of frequencies: the input has ratio 1, and the ideal output
has the ratio of the shift. A shifter is a function from (samples, semitones) to as many samples,
at 48 kHz. Lower scores are better.
"""

import numpy as np
from scipy import fft, signal

RATE = 48000
FRAMES = RATE * 3 // 2
TIME = np.arange(FRAMES) / RATE
EDGES = signal.windows.tukey(FRAMES, 0.02)
MIDDLE = slice(RATE // 4, RATE * 5 // 4)
PAUSE = RATE // 5
LINE_WINDOW = signal.windows.kaiser(RATE, 16)
LINE_HZ = 6  # Half a line's width under that window
TAU = 2 * np.pi

# The manual's figures for Normal
TARGETS = {"cents": 0.005, "sine_spur": -92, "chord_spur": -20.5, "vibrato": -39, "chirp": -73,
           "voice": -29.5, "pulse_loss": 0.15, "pre_echo": -62, "stereo": -104, "alias": -141,
           "level": 0.005}


def power_db(part, whole):
    return 10 * np.log10((np.sum(np.abs(part) ** 2) + 1e-30) / np.sum(np.abs(whole) ** 2))


def sine(hz, phase=0.0):
    return np.sin(TAU * hz * TIME + phase)


def harmonics(hz, amplitudes, phases=0.0):
    """A tone whose fundamental is a number, or a curve in time."""
    turns = np.cumsum(np.broadcast_to(hz, FRAMES)) / RATE
    phases = np.broadcast_to(phases, len(amplitudes))
    return sum(amplitude * np.cos(TAU * number * turns + phase)
               for number, (amplitude, phase) in enumerate(zip(amplitudes, phases), 1))


def resonances(frequencies, formants, widths):
    return np.prod([1 / (1 - (frequencies / centre) ** 2 + 1j * frequencies * width / centre ** 2)
                    for centre, width in zip(formants, widths)], axis=0)


def lines(samples):
    """The spectrum of the middle second, in bins of 1 Hz."""
    return fft.rfft(samples[MIDDLE] * LINE_WINDOW)


def line_hz(samples, near_hz, reach_hz=20):
    """The exact frequency of the strongest line near a frequency."""
    first = max(round(near_hz - reach_hz), 1)
    level = np.log(np.abs(lines(samples)) + 1e-30)
    top = first + np.argmax(level[first:round(near_hz + reach_hz) + 1])
    around = np.arange(top - 4, top + 5)
    return np.average(around, weights=np.exp(2 * (level[around] - level[top])))


def off_lines_db(samples, frequencies):
    spectrum = lines(samples)
    distance = np.min(np.abs(np.arange(len(spectrum))[:, None] - np.array(frequencies)), axis=1)
    return power_db(spectrum[distance > LINE_HZ], spectrum)


def spectrogram(samples, frames):
    pieces = np.lib.stride_tricks.sliding_window_view(samples.astype(np.float32), frames, axis=0)
    window = signal.get_window("hann", frames).astype(np.float32)
    return np.abs(fft.rfft(pieces[::frames // 4] * window))


def spectrogram_error_db(got, wanted, frames, steps=()):
    """The least error over delays, which each of `steps` refines."""
    target = spectrogram(wanted, frames)

    def error(delay):
        return power_db(spectrogram(got(delay), frames) - target, target)

    best = 0
    for step in steps:
        best = min(range(best - 3 * step, best + 4 * step, step), key=error)
    return error(best)


def kurtosis_db(samples):
    power = np.abs(signal.hilbert(samples)[MIDDLE]) ** 2
    return 10 * np.log10(np.mean(power ** 2) / np.mean(power) ** 2)


class Signals:
    """The test signals of one seed, with every frequency times `ratio`."""

    def __init__(self, seed, ratio):
        draw = np.random.default_rng(seed).uniform
        self.sine_hz = ratio * draw([53, 300, 2000], [57, 900, 6000])
        self.mono = {f"sine{i}": 0.3 * sine(hz, draw(0, TAU)) for i, hz in enumerate(self.sine_hz)}

        notes = ratio * draw(130, 200) * 2 ** (np.array([0, 4, 7]) / 12)
        self.chord_hz = np.outer(notes, np.arange(1, 9)).ravel()
        self.mono["chord"] = sum(harmonics(hz, 0.06 / np.arange(1, 9), draw(0, TAU, 8))
                                 for hz in notes)

        vibrato_hz = ratio * draw(200, 300) * 2 ** (sine(draw(5, 6)) / 24)
        self.mono["vibrato"] = harmonics(vibrato_hz, 0.15 / np.arange(1, 13), draw(0, TAU, 12))
        self.mono["chirp"] = harmonics(ratio * (draw(200, 300) + draw(2000, 2800) * TIME), [0.3])
        voice_hz = ratio * draw(85, 110) * 2 ** (sine(draw(4, 6)) / 40 + TIME / 4)
        self.mono["voice"] = harmonics(voice_hz, 0.08 * np.arange(1, 41) ** -0.7)
        self.mono["alias"] = 0.3 * sine(draw(19000, 20000))

        self.hits = (RATE * (0.25 + 0.3 * np.arange(4) + draw(0, 0.03, 4))).astype(int)
        drums = 0.1 * sine(ratio * draw(90, 110))
        for start, decay_seconds in zip(self.hits, (0.001, 0.004, 0.012, 0.02)):
            time = TIME[:RATE // 4]
            ring = np.sin(TAU * ratio * draw(1000, 8000, (12, 1)) * time + draw(0, TAU, (12, 1)))
            envelope = np.exp(-time / decay_seconds) * -np.expm1(-time / 1e-4)
            drums[start:start + len(time)] += 0.04 * envelope * ring.sum(axis=0)
        self.mono["drums"] = drums

        self.panned_hz = ratio * np.array([150, 400, 1000, 2500, 6000]) * draw(1, 1.2, 5)
        self.pans = draw(0.3, 1, 5) * np.exp(1j * draw(0, TAU, 5))
        self.stereo = sum(0.07 * np.stack([sine(hz), abs(pan) * sine(hz, np.angle(pan))], axis=1)
                          for hz, pan in zip(self.panned_hz, self.pans))


def play_mono(shift, signals, semitones):
    """Shifts all signals in one take, each after a pause."""
    take = np.concatenate([np.pad(EDGES * part, (PAUSE, 0)) for part in signals.values()])
    parts = shift(take[:, None], semitones).reshape(len(signals), -1)
    return dict(zip(signals, parts[:, PAUSE:]))


def delay_of(got, wanted, reach=3000):
    """How late a sound is, going by its envelope."""
    def envelope(samples):
        power = np.square(samples)
        return signal.fftconvolve(power - power.mean(), signal.windows.hann(97), "same")

    likeness = signal.correlate(envelope(got), envelope(wanted), method="fft")
    return np.argmax(likeness[len(wanted) - 1 - reach:len(wanted) + reach]) - reach


def above_the_bass(drums, ratio):
    return signal.sosfilt(signal.butter(10, 500 * ratio, "high", fs=RATE, output="sos"), drums)


def pre_echo_db(drums, hits, ratio):
    treble = above_the_bass(drums, ratio)
    early = RATE * 3 // 1000
    return power_db([treble[hit - RATE * 60 // 1000:hit - early] for hit in hits],
                    [treble[hit - early:hit + RATE // 10] for hit in hits])


def stereo_error_db(pair, ideal):
    left, right = lines(pair[:, 0]), lines(pair[:, 1])
    bands = [slice(round(0.95 * hz), round(1.05 * hz)) for hz in ideal.panned_hz]
    return max(power_db(right[band] - pan * left[band], pan * left[band])
               for band, pan in zip(bands, ideal.pans))


def score(shift, seed, semitones):
    ratio = 2 ** (semitones / 12)
    source, ideal = Signals(seed, 1), Signals(seed, ratio)
    got = play_mono(shift, source.mono, semitones)
    delay = delay_of(*(above_the_bass(take["drums"], ratio) for take in (got, ideal.mono)))
    got = {name: np.roll(samples, -delay) for name, samples in got.items()}
    sines = [(got[f"sine{i}"], hz) for i, hz in enumerate(ideal.sine_hz)]
    found = [line_hz(samples, hz) for samples, hz in sines]
    scores = {
        "cents": np.max(np.abs(1200 * np.log2(found / ideal.sine_hz))),
        "sine_spur": max(off_lines_db(samples, [hz]) for (samples, _), hz in zip(sines, found)),
        "chord_spur": off_lines_db(got["chord"], ideal.chord_hz),
        "pulse_loss": abs(kurtosis_db(got["voice"]) - kurtosis_db(ideal.mono["voice"])),
        "pre_echo": pre_echo_db(got["drums"], ideal.hits, ratio),
        "stereo": stereo_error_db(shift(EDGES[:, None] * source.stereo, semitones), ideal),
        "level": max(abs(power_db(lines(got[name]), lines(ideal.mono[name])))
                     for name in ("sine0", "sine1", "sine2", "vibrato", "chirp")),
    }
    for name in ("vibrato", "chirp", "voice"):
        scores[name] = spectrogram_error_db(lambda more: np.roll(got[name], -more)[MIDDLE],
                                            ideal.mono[name][MIDDLE], 2048, (256, 64, 16, 4, 1))
    if 19000 * ratio > 1.02 * RATE / 2:
        scores["alias"] = power_db(got["alias"][MIDDLE], source.mono["alias"][MIDDLE])
    return scores


def worst_scores(shift, cases):
    """The worst of each score over (seed, semitones) pairs."""
    results = [score(shift, seed, semitones) for seed, semitones in cases]
    return {name: max(result[name] for result in results if name in result) for name in TARGETS}
