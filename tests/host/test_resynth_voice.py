#!/usr/bin/python3
"""Resynth with its formants kept, on a solo voice and on what is none."""

import numpy as np
from scipy import signal

import harness
from shifter_scores import (EDGES, FRAMES, MIDDLE, RATE, TAU, TIME, harmonics,
                            line_hz, lines, off_lines_db, power_db, sine,
                            spectrogram)
from test_resynth import assert_near, lines_db, note_hz, play, vowel

AH = [700, 1220, 2600]


def noise(seed, level, above_hz=20):
    white = np.random.default_rng(seed).standard_normal(FRAMES)
    filters = signal.butter(4, above_hz, "high", fs=RATE, output="sos")
    return level * signal.sosfilt(filters, white)


SINGER = harmonics(220, 0.1 / np.arange(1, 13))
HISS = noise(2, 0.005, 4000)


def peak(samples):
    return np.max(np.abs(samples))


def keeps_hiss(got, source, seconds):
    """Only a solo does."""
    filters = signal.butter(8, 3000, "high", fs=RATE, output="sos")
    after, before = (signal.sosfilt(filters, x)[int(seconds * RATE):][:4800]
                     for x in (got, source))
    return harness.error_db(after, before) < -30


def test_a_voice_shifted_down_turns_no_breathier():
    for hz, pitch in (200, -12), (140, -5), (260, -7):
        source = vowel(hz, AH, tilt=1) + noise(1, 2e-4)
        got = play(source, pitch=pitch, formant="on")
        new_hz = hz * 2 ** (pitch / 12)
        before = off_lines_db(source, np.arange(hz, 6000, hz))
        after = off_lines_db(got, np.arange(new_hz, 6000, new_hz))
        assert after < before + 1, (hz, before, after)


def test_a_consonant_stays_as_it_is():
    hiss = HISS * ((TIME > 0.6) & (TIME < 0.8))
    word = vowel(150, AH, tilt=1) * ((TIME < 0.55) | (TIME > 0.85)) + hiss
    inside = slice(int(0.63 * RATE), int(0.77 * RATE))
    for pitch in -12, 7:
        got = play(word, pitch=pitch, formant="on")
        assert harness.error_db(got[inside], word[inside]) < -40


def test_the_consonants_of_harmonies_add_as_powers():
    word = np.where(TIME < 0.6, vowel(150, AH, tilt=1), noise(2, 0.003, 2000))
    harmonies = {f"harmony_{i}_{name}": 0
                 for i in (1, 2, 3) for name in ("level", "pan")}
    got = play(word, formant="on", **harmonies)
    inside = slice(int(0.65 * RATE), int(0.8 * RATE))
    assert_near(power_db(got[inside], word[inside]), 6, 1)


def test_a_voice_shifted_down_keeps_its_treble():
    source = EDGES * harmonics(200, 0.02 / np.sqrt(np.arange(1, 91)))
    got = play(source, pitch=-12, formant="on")
    treble = slice(12000, 17000)
    assert_near(power_db(lines(got)[treble], lines(source)[treble]), -1, 1)


def test_a_quick_low_voice_lands_on_its_pitch():
    hz = 95 * 2 ** (0.3 * sine(3))
    source = EDGES * harmonics(hz, np.full(40, 0.02))
    window = signal.windows.hann(3000)
    for pitch in -5, 7:
        got = play(source, pitch=pitch, formant="on")
        for number in 1, 4:
            turns = np.cumsum(number * hz * 2 ** (pitch / 12)) / RATE
            beat = signal.fftconvolve(got / np.exp(TAU * 1j * turns), window,
                                      "same")[MIDDLE]
            off_hz = np.diff(np.unwrap(np.angle(beat))) * RATE / TAU
            cents = 1731 * off_hz / (number * 95)
            assert np.std(cents) < 8, (pitch, number, np.std(cents))


def test_keeping_formants_adds_under_3_db_to_the_peak():
    pulses = EDGES * harmonics(220, np.full(40, 0.01))
    for source in (pulses, vowel(130, AH), harness.music(1, 2),
                   vowel(280, [300, 870, 2240], tilt=1)):
        for pitch in -24, -12, -5, 7:
            on, off = (peak(play(source, pitch=pitch, formant=formant)[MIDDLE])
                       for formant in ("on", "off"))
            assert on < max(off, peak(source)) * 10 ** (3 / 20), pitch


def test_an_accompaniment_is_shifted_in_tune():
    """It is 15 to 35 dB under the voice."""
    notes = note_hz(np.array([-8, -3, 4]))
    wanted = np.r_[notes, 220 * np.arange(1, 13)] * 2 ** (3 / 12)
    for level in 0.015, 0.005, 0.0015:
        source = SINGER + sum(level * sine(hz) for hz in notes)
        got = play(EDGES * source, pitch=3, formant="on")
        assert off_lines_db(got, wanted) < -60, level


def test_a_faint_tone_or_a_hum_is_shifted_beside_a_solo():
    for hz, level in (1450, 3e-4), (2900, 3e-4), (50, 0.01):
        word = SINGER * (TIME < 1.3) + HISS * (TIME > 1.3) + level * sine(hz)
        got = play(word, pitch=-5, formant="on")
        wanted = hz * 2 ** (-5 / 12)
        assert_near(1200 * np.log2(line_hz(got, wanted, 6) / wanted), 0, 1)
        assert_near(lines_db(got, [wanted]), 20 * np.log10(level), 1)
        assert keeps_hiss(got, word, 1.35), hz


def test_a_soft_kick_is_shifted_under_a_solo():
    age = np.maximum(TIME - 0.7, 0)
    kick = 0.01 * np.exp(-age / 0.02) * np.sin(TAU * 90 * age)
    got = lines(play(SINGER + kick, pitch=-5, formant="on"))[30:110]
    assert_near(30 + np.argmax(np.abs(got)), 90 * 2 ** (-5 / 12), 6)
    assert_near(power_db(got, lines(kick)[50:130]), 0, 3)


def test_an_accompaniment_is_remembered_for_a_phrase_and_no_longer():
    phrase = np.where(TIME < 1.3, SINGER, HISS)
    song = np.r_[phrase + 0.005 * sine(330) * (TIME < 0.5), phrase, phrase]
    got = play(song, pitch=-5, formant="on")
    assert not keeps_hiss(got, song, 2.85)
    assert keeps_hiss(got, song, 4.35)


def test_strings_are_shifted_in_tune_in_a_pause_of_the_voice():
    """A section has no steady partials, only narrow bands of sound."""
    notes = np.outer([262, 330, 392], [1, 2]).ravel()
    strings = sum(signal.lfilter(*signal.iirpeak(hz, hz / 40, RATE),
                                 noise(hz, 0.02)) for hz in notes)
    got = play(SINGER * (TIME < 0.8) + strings, pitch=3, formant="on")
    after, wanted = (spectrogram(x[RATE * 9 // 10:][:RATE // 2], 4096)
                     for x in (got, play(strings, pitch=3)))
    assert np.corrcoef(after.flat, wanted.flat)[0, 1] > 0.9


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


def test_new_harmonics_lie_between_uneven_ones():
    """No model of formants fits them, so none may count."""
    uneven = np.random.default_rng(2).uniform(-5, 5, 40)
    levels = 10 ** ((uneven - 30 - 0.7 * np.arange(40)) / 20)
    source = EDGES * harmonics(200, levels) + noise(1, 1e-4)
    got = play(source, pitch=-12, formant="on")
    found = lines_db(got, 100 * np.arange(2, 41))
    assert_near(found[1::2], (found[:-1:2] + found[2::2]) / 2, 0.5)


def test_a_square_wave_stays_steady_over_noise():
    numbers = np.arange(1, 20)
    square = EDGES * harmonics(187, 0.2 * (numbers % 2) / numbers)
    for level, most_db in (1e-4, -55), (1e-3, -35), (3e-3, -22.5):
        got = play(square + noise(1, level), pitch=-5, formant="on")
        assert off_lines_db(got, 187 * 2 ** (-5 / 12) * numbers) < most_db


def test_the_loudest_partials_of_a_church_bell_are_not_taken_for_a_note():
    draw = np.random.default_rng(4).uniform
    ratios = np.array([0.5, 1, 1.2, 1.5, 2, 2.5, 2.67, 3, 4, 5.33])
    partials = draw(400, 1200) * ratios
    bell = EDGES * sum(0.05 * 10 ** draw(-0.6, 0) * sine(hz)
                       for hz in partials) + noise(0, 3e-4)
    for pitch in -7, 4:
        got = play(bell, pitch=pitch, formant="on")
        assert_near(lines_db(got, partials * 2 ** (pitch / 12)),
                    lines_db(bell, partials), 8)


def test_a_consonant_follows_the_formant_shift():
    hiss = signal.lfilter(*signal.iirpeak(5000, 5, RATE), noise(2, 0.02))
    got = play(np.where(TIME < 1.1, SINGER, hiss), pitch=2, formant="on",
               formant_shift=-3)
    hz, power = signal.welch(got[RATE * 23 // 20:], RATE)
    assert_near(hz[np.argmax(power)], 5000 * 2 ** (-3 / 12), 250)


def test_a_chord_stays_steady():
    notes = np.array([196, 246.9, 293.7])
    chord = sum(harmonics(hz, 0.05 / np.arange(1, 13), hz) for hz in notes)
    got = play(EDGES * chord, pitch=5, formant="on")
    wanted = np.outer(notes * 2 ** (5 / 12), np.arange(1, 13))
    assert off_lines_db(got, wanted.ravel()) < -26


if __name__ == "__main__":
    harness.main(globals())
