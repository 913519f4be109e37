#!/usr/bin/python3
"""Resynth on partials that lie too close for its window, and on noise."""

import numpy as np
from scipy import ndimage, signal

import harness
from shifter_scores import (EDGES, FRAMES, MIDDLE, RATE, TIME, harmonics,
                            line_hz, off_lines_db, power_db, sine, spectrogram)
from test_resynth import assert_near, lines_db, play

SAW = 0.15 / np.arange(1, 17)
NUMBERS = np.arange(1, 17)


def test_the_harmonics_of_a_31_hz_note_stay_in_tune():
    for pitch in -5, 4, 12:
        got = play(EDGES * harmonics(31, SAW), pitch=pitch)
        wanted = 31 * 2 ** (pitch / 12) * NUMBERS
        found = [line_hz(got, hz, 6) for hz in wanted]
        assert_near(1200 * np.log2(found / wanted), 0, 2)
        assert off_lines_db(got, wanted) < -45


def test_a_held_note_is_clean_under_hiss_and_over_a_rumble():
    """The hiss lets each frame sound for two hops."""
    white = np.random.default_rng(1).standard_normal(FRAMES)
    above, below = (signal.butter(8, hz, kind, fs=RATE, output="sos")
                    for hz, kind in ((9000, "high"), (4000, "low")))
    hiss = 0.003 * signal.sosfilt(above, white)
    for hz, rumble, most_db in ((41, 0, -55), (220, 0.05, -80),
                                (220, 0.05 + 0.03 * sine(9), -78)):
        source = EDGES * harmonics(hz, SAW[:8]) + hiss + rumble
        got = play(source, pitch=5) - rumble
        wanted = hz * 2 ** (5 / 12) * NUMBERS[:8]
        rest_db = off_lines_db(signal.sosfiltfilt(below, got), wanted)
        assert rest_db < most_db, (hz, rest_db)
        assert_near(lines_db(got, wanted), 20 * np.log10(SAW[:8]), 0.03)


def test_only_faint_sound_above_hearing_is_left_out():
    ratio = 2 ** (5 / 12)
    for hz, level, stays in ((19800, 1e-3, True), (22000, 0.03, True),
                             (22000, 1e-3, False)):
        source = EDGES * (0.3 * sine(500) + level * sine(hz / ratio))
        gain_db = lines_db(play(source, pitch=5), [hz]) - 20 * np.log10(level)
        assert abs(gain_db) < 0.1 if stays else gain_db < -40, (hz, gain_db)


def test_a_low_fifth_is_clean_at_live():
    chord = harmonics(82.41, SAW) + harmonics(123.47, SAW, 1)
    got = play(EDGES * chord, pitch=12, window="live")
    assert off_lines_db(got, np.outer([164.82, 246.94], NUMBERS).ravel()) < -35


def test_notes_in_different_channels_do_not_pull_each_other():
    for notes, pitch in (((110, 130.81), -12), ((146.83, 164.81), 5),
                         ((220, 233.08), 7), ((55, 58.27), 12)):
        pair = np.stack([EDGES * harmonics(hz, SAW) for hz in notes], axis=1)
        for side, hz in zip(play(pair, pitch=pitch).T, notes):
            wanted = hz * 2 ** (pitch / 12)
            assert_near(1200 * np.log2(line_hz(side, wanted) / wanted), 0, 1)
            assert off_lines_db(side, wanted * NUMBERS) < -24, notes


def test_a_low_note_between_the_speakers_stays_there():
    note = EDGES * harmonics(41, SAW)
    hiss = 0.01 * np.random.default_rng(1).standard_normal((FRAMES, 2))
    left, right = play(np.c_[note, 0.5 * note] + hiss, pitch=5)[MIDDLE].T
    assert power_db(right - 0.5 * left, right) < -14


def test_a_low_note_is_not_heard_after_its_end():
    """The long window still sees it."""
    got = play(harmonics(41, SAW) * (TIME < 0.7) + 1e-3 * sine(3000), pitch=7)
    assert power_db(got[36000:38400], got[24000:26400]) < -35


def test_high_sines_whose_lobes_overlap_stay_clean():
    """They are above the long window's band."""
    got = play(EDGES * 0.1 * (sine(5000) + sine(5045)), pitch=-7)
    assert off_lines_db(got, np.array([5000, 5045]) * 2 ** (-7 / 12)) < -45


def test_the_notes_of_an_impure_fifth_are_not_locked_to_each_other():
    fifth = harmonics(220, SAW[:8], 220) + harmonics(330.9, SAW[:8], 330.9)
    got, wanted = play(EDGES * fifth, pitch=-12), 110 * np.array([1, 2, 4, 5])
    found = [line_hz(got, hz, 6) for hz in wanted]
    assert_near(1200 * np.log2(found / wanted), 0, 0.5)


def test_a_tiny_shift_of_a_dense_sound_keeps_its_fine_structure():
    white = np.random.default_rng(1).standard_normal(FRAMES)
    filters = signal.butter(6, 600, fs=RATE, output="sos")
    dense = signal.sosfilt(filters, white) + 0.3 * sine(3000)
    got = play(0.2 * dense, pitch=-0.03)
    before, after = (spectrogram(x, 4096)[:, :60] for x in (0.2 * dense, got))
    error_db = power_db(after - before, before)
    assert error_db < -22, error_db


def peakiness_db(samples):
    """2.5 for Gaussian noise; more is heard as whistling."""
    power = spectrogram(samples[MIDDLE], 4096)[:, 100:900] ** 2
    return -10 * np.mean(np.log10(power / ndimage.uniform_filter1d(power, 41)))


def test_noise_stays_noise():
    noise = 0.1 * np.random.default_rng(1).standard_normal(FRAMES)
    for pitch in -7, 4, 12:
        got = play(noise, pitch=pitch)
        assert_near(peakiness_db(got), peakiness_db(noise), 0.5)


def test_noise_with_a_low_cut_gains_no_rumble():
    low_cut = signal.butter(8, 120, "high", fs=RATE, output="sos")
    white = 0.05 * np.random.default_rng(1).standard_normal(4 * RATE)
    for pitch in 4, 12:
        got = play(signal.sosfilt(low_cut, white), pitch=pitch)
        hz, power = signal.periodogram(got, RATE / 2 ** (pitch / 12), "hann")
        rumble = power[hz < 80].mean() / power[(hz > 160) & (hz < 320)].mean()
        assert 10 * np.log10(rumble) < -24, (pitch, 10 * np.log10(rumble))


def test_a_tone_in_loud_noise_stays_a_tone():
    noise = 0.1 * np.random.default_rng(1).standard_normal(FRAMES)
    got = play(noise + 0.05 * sine(1000), pitch=12)[MIDDLE]
    line = np.max(np.abs(np.fft.rfft(got))[1995:2006]) * 2 / len(got)
    assert line > 0.025, line


if __name__ == "__main__":
    harness.main(globals())
