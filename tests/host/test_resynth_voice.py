#!/usr/bin/python3
"""Resynth with its formants kept, on a solo voice and on what is none."""

import numpy as np
from scipy import signal

import harness
from shifter_scores import (
    EDGES,
    FRAMES,
    MIDDLE,
    RATE,
    TAU,
    TIME,
    harmonics,
    lines,
    off_lines_db,
    power_db,
    sine)
from test_resynth import assert_near, note_hz, play, vowel

AH = [700, 1220, 2600]


def noise(seed, level, above_hz=20):
    white = np.random.default_rng(seed).standard_normal(FRAMES)
    filters = signal.butter(4, above_hz, "high", fs=RATE, output="sos")
    return level * signal.sosfilt(filters, white)


def test_a_voice_shifted_down_turns_no_breathier():
    for hz, pitch in (200, -12), (140, -5), (260, -7):
        source = vowel(hz, AH, tilt=1) + noise(1, 2e-4)
        got, new_hz = play(source, pitch=pitch,
                           formant="on"), hz * 2 ** (pitch / 12)
        before = off_lines_db(source, np.arange(hz, 6000, hz))
        after = off_lines_db(got, np.arange(new_hz, 6000, new_hz))
        assert after < before + 1, (hz, before, after)


def test_a_consonant_stays_as_it_is():
    hiss = noise(2, 0.005, 4000) * ((TIME > 0.6) & (TIME < 0.8))
    word = vowel(150, AH, tilt=1) * ((TIME < 0.55) | (TIME > 0.85)) + hiss
    inside = slice(int(0.63 * RATE), int(0.77 * RATE))
    for pitch in -12, 7:
        assert harness.error_db(
            play(
                word,
                pitch=pitch,
                formant="on")[inside],
            word[inside]) < -40


def test_the_consonants_of_harmonies_add_as_powers():
    word = np.where(TIME < 0.6, vowel(150, AH, tilt=1), noise(2, 0.003, 2000))
    got = play(
        word, formant="on", **
        {f"harmony_{i}_{name}": 0 for i in (1, 2, 3)
         for name in ("level", "pan")})
    inside = slice(int(0.65 * RATE), int(0.8 * RATE))
    assert_near(power_db(got[inside], word[inside]), 6, 1)


def test_a_voice_shifted_down_keeps_its_treble():
    source = EDGES * harmonics(200, 0.02 / np.sqrt(np.arange(1, 91)))
    got = play(source, pitch=-12, formant="on")
    assert_near(
        power_db(
            lines(got)[
                12000:17000], lines(source)[
                12000:17000]), -1, 1)


def test_a_quick_low_voice_lands_on_its_pitch():
    hz = 95 * 2 ** (0.3 * sine(3))
    for pitch in -5, 7:
        got = play(
            EDGES *
            harmonics(
                hz,
                np.full(
                    40,
                    0.02)),
            pitch=pitch,
            formant="on")
        for number in 1, 4:
            wanted = np.exp(
                TAU * 1j * np.cumsum(number * hz * 2 ** (pitch / 12)) / RATE)
            beat = signal.fftconvolve(
                got / wanted,
                signal.windows.hann(3000),
                "same")[MIDDLE]
            cents = 1731 * np.diff(np.unwrap(np.angle(beat))
                                   ) * RATE / (TAU * number * 95)
            assert np.std(cents) < 8, (pitch, number, np.std(cents))


def test_keeping_formants_adds_under_3_db_to_the_peak():
    pulses = EDGES * harmonics(220, np.full(40, 0.01))
    for source in pulses, vowel(
            130, AH), vowel(
            280, [300, 870, 2240],
            tilt=1), harness.music(
            1, 2):
        for pitch in -24, -12, -5, 7:
            peaks = [
                np.max(
                    np.abs(
                        play(source, pitch=pitch, formant=formant)[MIDDLE]))
                for formant in ("on", "off")]
            assert peaks[0] < max(peaks[1], np.max(
                np.abs(source))) * 10 ** (3 / 20), pitch


def test_a_voice_with_accompaniment_is_not_taken_for_a_solo():
    """The accompaniment would then stay where it is."""
    notes = note_hz(np.array([-8, -3, 4]))
    source = EDGES * (harmonics(220, 0.1 / np.arange(1, 13)) +
                      sum(0.015 * sine(hz) for hz in notes))
    got = play(source, pitch=3, formant="on")
    assert off_lines_db(
        got, np.r_[notes, 220 * np.arange(1, 13)] * 2 ** (3 / 12)) < -35


def test_a_missing_harmonic_is_not_made_up_of_noise():
    levels = 0.1 / np.arange(1, 30) * (np.arange(1, 30) != 8)
    source = EDGES * harmonics(200, levels) + noise(1, 1e-3)
    got = play(source, pitch=12, formant="on")
    assert off_lines_db(got, 400 * np.arange(1, 16)) < -22


def test_a_harmonic_keeps_its_source_while_the_correction_wavers():
    phases = np.random.default_rng(1).uniform(0, 6, 59)
    hz = 220 * 2 ** ((0.3 + 0.03 * sine(5.5)) / 12)
    source = EDGES * harmonics(hz, 0.03 / np.sqrt(np.arange(1, 60)), phases)
    got = play(source, snap=100, formant="on")
    assert off_lines_db(got, 220 * np.arange(1, 62)) < -35


def test_the_formant_of_a_creak_is_not_taken_for_its_pitch():
    pulses = np.zeros(FRAMES)
    gaps = np.random.default_rng(1).integers(350, 750, 20)
    pulses[np.r_[np.arange(0, 28800, 320), 28800 + np.cumsum(gaps)]] = 1
    word = sum(signal.lfilter(*signal.iirpeak(hz, hz / 70, RATE), pulses * g)
               for hz, g in ((150, 4), (720, 9), (1300, 2)))
    spectrum = np.fft.rfft(play(word, pitch=7, formant="on")[30000:36000])
    assert power_db(spectrum[120:150], spectrum[75:105]) < -10


def test_a_clarinet_keeps_its_weak_even_harmonics():
    numbers = np.arange(1, 20)
    levels = np.where(numbers % 2, 0.2, 0.006) / numbers
    got = play(EDGES * harmonics(187, levels), pitch=-5, formant="on")
    assert off_lines_db(got, 187 * 2 ** (-5 / 12) * numbers[::2]) < -25


def test_a_chord_stays_steady():
    notes = np.array([196, 246.9, 293.7])
    chord = sum(harmonics(hz, 0.05 / np.arange(1, 13), hz) for hz in notes)
    got = play(EDGES * chord, pitch=5, formant="on")
    wanted = np.outer(notes * 2 ** (5 / 12), np.arange(1, 13))
    assert off_lines_db(got, wanted.ravel()) < -26


if __name__ == "__main__":
    harness.main(globals())
