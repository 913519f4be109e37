#!/usr/bin/python3
"""What Resynth sounds like, through `warpfx render`."""

import numpy as np
from scipy import optimize, signal

import harness
from shifter_scores import (EDGES, FRAMES, MIDDLE, RATE, TARGETS, TAU, TIME, Signals, harmonics,
                            kurtosis_db, line_hz, lines, off_lines_db, power_db, pre_echo_db,
                            resonances, sine, spectrogram, spectrogram_error_db, worst_scores)

SAW = 0.1 / np.arange(1, 9)


def play(samples, *options, **controls):
    """Mono samples come back without an axis of channels."""
    for symbol, value in controls.items():
        options += ("--set", f"{symbol}={value}")
    return harness.render("resynth", samples, "--backend", "cpu", *options).reshape(samples.shape)


def both_sides(samples):
    return np.stack([samples, samples], axis=1)


def note_hz(semitones_from_a):
    return 440 * 2 ** (semitones_from_a / 12)


def melody(semitones, levels, seconds, stretch=0):
    """Each note starts and ends within 5 ms."""
    time = np.arange(int(seconds * RATE)) / RATE
    edges = np.minimum(np.minimum(time, seconds - time) / 0.005, 1)
    multiples = np.arange(1, len(levels) + 1) ** (1 + stretch / 100)
    return np.concatenate([edges * (levels @ np.sin(TAU * np.outer(hz * multiples, time)))
                           for hz in note_hz(np.asarray(semitones))])


def lines_db(samples, frequencies):
    """A full-scale sine reads 0."""
    spectrum, full = lines(samples), lines(sine(1000))
    return np.array([power_db(spectrum[round(hz) - 6:round(hz) + 7], full) for hz in frequencies])


def assert_near(value, wanted, tolerance):
    assert np.all(np.abs(np.asarray(value) - wanted) <= tolerance), (value, wanted)


def assert_only_lines(samples, frequencies, rest_db=-40):
    assert off_lines_db(samples, frequencies) < rest_db, off_lines_db(samples, frequencies)
    assert_near([1200 * np.log2(line_hz(samples, hz, 6) / hz) for hz in frequencies], 0, 1)


def test_shifts_meet_the_scores():
    scores = worst_scores(lambda samples, semitones: play(samples, pitch=semitones),
                          [(201, -12), (202, -5), (203, 7), (202, 12)])
    assert all(scores[name] <= target for name, target in TARGETS.items()), scores


def test_a_ringing_hit_has_no_echo_before_it_wherever_it_falls_in_a_hop():
    signals = Signals(201, 1)
    for delay in range(0, 256, 32):
        got = play(np.pad(EDGES * signals.mono["drums"], (delay, 0)), pitch=-12)
        assert pre_echo_db(got, signals.hits + delay, 0.5) < -55, delay


def test_a_voice_starts_with_the_waveform_that_it_had():
    """Its pulses then fall where those of the lower note would."""
    for hz in 90, 104:
        source, lower = (np.pad(harmonics(pitch, np.full(30, 0.02)), (8000, 0))
                         for pitch in (hz, hz / 2))
        likeness = signal.correlate(play(source, pitch=-12)[MIDDLE], lower[MIDDLE])[RATE - 450:]
        assert_near(np.argmax(likeness[:900]) - 449, 0, 100)


def test_a_faint_noise_before_a_note_is_not_taken_for_its_start():
    source, lower = (np.pad(harmonics(hz, np.full(30, 0.02)), (8000, 0)) for hz in (100, 50))
    noise = np.random.default_rng(1).standard_normal(len(source))
    source += 1e-5 * noise
    source[7700:7900] += 3e-3 * noise[:200]
    likeness = signal.correlate(play(source, pitch=-12)[MIDDLE], lower[MIDDLE])[RATE - 450:]
    assert_near(np.argmax(likeness[:900]) - 449, 0, 100)


def test_a_saw_or_a_square_wave_an_octave_down_peaks_under_4_db_higher():
    for hz in 55, 110, 220, 1000:
        for step in 1, 2:
            wave = sum(0.2 * sine(hz * n) / n for n in range(1, 20000 // hz, step))[:RATE // 2]
            got = play(np.pad(wave, (3000, 0)), pitch=-12)
            assert np.max(np.abs(got)) < np.max(np.abs(wave)) * 10 ** (4 / 20), (hz, step)


def test_side_lobes_stay_with_their_sine():
    """Between these pairs, the upper sine's side lobes form a peak in some frames."""
    for low_hz, high_hz in (167.94, 454.95), (157.51, 420.14):
        pair = 0.1 * EDGES[:, None] * np.stack([sine(low_hz), sine(high_hz)], axis=1)
        got = play(pair, pitch=-11.3)
        assert off_lines_db(got[:, 1], [high_hz * 2 ** (-11.3 / 12)]) < -100


def test_a_faint_sine_is_no_side_lobe():
    got = play(EDGES * (0.3 * sine(500) + 3e-4 * sine(800)), pitch=5)
    assert_near(lines_db(got, [800 * 2 ** (5 / 12)]), 20 * np.log10(3e-4), 0.5)


def test_music_shifted_up_and_back_is_close_to_the_original():
    """One trip's phases hang on the last bit, so this takes the mean of three."""
    music = harness.music(2, 6) / 2
    trips = [play(play(music, pitch=up), pitch=-up) for up in (4, 5, 6)]
    errors = np.mean([[spectrogram_error_db(lambda _: back, music, frames) for frames in (4096, 256)]
                      for back in trips], axis=0)
    assert errors[0] < -18 and errors[1] < -7.5, errors


def test_pitch_reaches_two_octaves_in_every_window():
    for window, pitch in ("live", 24), ("normal", -24), ("fine", 0.37):
        got = play(EDGES * harmonics(330, SAW), window=window, pitch=pitch)
        assert_only_lines(got, 330 * 2 ** (pitch / 12) * np.arange(1, 9), -60)


def test_a_fast_sweep_keeps_its_course_at_fine():
    scores = worst_scores(lambda samples, semitones: play(samples, pitch=semitones, window="fine"),
                          [(201, 12), (202, 12), (203, 12)])
    assert scores["chirp"] < -36, scores


def test_a_held_note_keeps_its_waveform_through_a_change_of_pitch():
    pulses = harmonics(140, np.full(30, 0.02))
    got = play(pulses, "--automate", "pitch=0:-5,0.1:-5,0.11:3")
    assert_near(kurtosis_db(got), kurtosis_db(pulses), 0.5)


def test_a_low_gliding_voice_keeps_its_pitch_and_its_waveform_at_live():
    scores = worst_scores(lambda samples, semitones: play(samples, pitch=semitones, window="live"),
                          [(201, -12), (201, 12)])
    assert scores["voice"] < -21 and scores["pulse_loss"] < 0.8, scores


def test_a_gliding_voice_keeps_its_waveform_at_fine():
    got = play(EDGES * Signals(201, 1).mono["voice"], pitch=-12, window="fine")
    assert_near(kurtosis_db(got), kurtosis_db(Signals(201, 0.5).mono["voice"]), 1.5)


def test_frequency_shift_moves_every_partial_alike_and_drops_negative_ones():
    tone = EDGES * harmonics(200, SAW)
    assert_only_lines(play(tone, frequency_shift=57), 200 * np.arange(1, 9) + 57)
    assert_only_lines(play(tone, frequency_shift=-330, pitch=-12), 100 * np.arange(4, 9) - 330)


def test_stretch_moves_the_overtones_and_not_the_fundamental():
    for stretch in -20, 30:
        got = play(EDGES * harmonics(220, SAW), stretch=stretch)
        assert_only_lines(got, 220 * np.arange(1, 9) ** (1 + stretch / 100))


def test_a_note_with_a_weak_fundamental_is_stretched_from_its_start():
    notes, oboe = [-9, -2, -5, 3, -7, 0, -4, 2], [0.02, 0.2, 0.1, 0.1, 0.05, 0.03, 0.02]
    got = play(melody(notes, oboe, 0.25), stretch=22)
    error_db = spectrogram_error_db(lambda _: got, melody(notes, oboe, 0.25, stretch=22), 4096)
    assert error_db < -10.5, error_db


def test_a_note_without_its_fundamental_stays_whole_when_a_harmonic_fades():
    """So do a piano's, since each has several strings."""
    lasting = np.array([2, 3, 4, 5, 7])
    tone = harmonics(124, [0, 0.1, 0.05, 0.05, 0.04, 0, 0.02])
    got = play(EDGES * (tone + 0.03 * np.exp(-TIME / 0.1) * sine(6 * 124)), stretch=22)
    assert_near(lines_db(got, 124 * lasting ** 1.22), lines_db(tone, 124 * lasting), 0.5)


def vowel(hz, formants, tilt=0):
    """At a tilt of 1, the source falls by 6 dB an octave."""
    numbers = np.arange(1, 5000 // hz)
    response = resonances(hz * numbers, formants, [90] * 3) / numbers ** tilt
    return EDGES * harmonics(hz, 0.02 * np.abs(response), np.angle(response))


def fitted_formants(samples, hz, guess, tilt=0):
    """Those of the three resonances that best explain the levels of a vowel's harmonics."""
    frequencies = hz * np.arange(1, 3200 // hz)
    levels = lines_db(samples, frequencies) + 20 * tilt * np.log10(frequencies / hz)

    def misfit(fit):
        return 20 * np.log10(np.abs(resonances(frequencies, fit[:3], fit[3:6]))) + fit[6] - levels

    return np.sort(optimize.least_squares(misfit, [*guess, 150, 150, 150, -30]).x[:3])


def test_formants_stay_within_three_percent():
    vowels = np.array([[700, 1220, 2600], [400, 2000, 2550], [270, 2290, 3010], [300, 870, 2240]])
    for hz, formants in [*zip((110, 140, 130, 120), vowels), *zip((200, 220, 200), vowels)]:
        source = vowel(hz, formants)
        for pitch in -7, -3, 4, 7:
            got = play(source, pitch=pitch, formant="on")
            ratio = 2 ** (pitch / 12)
            found = fitted_formants(got, hz * ratio, formants * ratio ** 0.3)
            assert_near(found / formants, 1, 0.03)
            assert_near(power_db(got[MIDDLE], source[MIDDLE]), 0, 0.5)


def test_formants_on_neighbouring_harmonics_stay_apart():
    for hz, formants in (200, [570, 840, 2410]), (220, [837, 1169, 2852]), (258, [483, 1356, 1668]):
        for pitch in -7, 4:
            got = play(vowel(hz, formants), pitch=pitch, formant="on")
            assert_near(fitted_formants(got, hz * 2 ** (pitch / 12), formants) / formants, 1, 0.01)


def test_the_formants_of_a_high_vowel_are_found_within_100_ms():
    early = signal.windows.kaiser(RATE // 10, 10)
    vowels = (287, [818, 2092, 2707]), (279, [833, 2027, 2934]), (233, [704, 1079, 2416])
    for hz, formants in vowels:
        got = play(vowel(hz, formants, tilt=1), pitch=4, formant="on")[RATE // 10:RATE // 5]
        shifted_hz = hz * 2 ** (4 / 12)
        frequencies = shifted_hz * np.arange(1, 3200 // shifted_hz)
        levels = np.fft.rfft(got * early, RATE)[frequencies.round().astype(int)]
        wanted = resonances(frequencies, formants, [90] * 3) / frequencies
        assert_near(np.std(20 * np.log10(np.abs(levels / wanted))), 0, 0.7)


def test_a_formant_is_rebuilt_from_harmonics_90_db_down():
    formants = np.array([577, 878, 2639])
    got = play(vowel(100, formants, tilt=1), pitch=-7, formant="on")
    assert_near(fitted_formants(got, 100 * 2 ** (-7 / 12), formants, tilt=1) / formants, 1, 0.03)


def test_uneven_harmonics_are_not_taken_for_formants():
    """A reed's harmonics are uneven. A false resonance would lift one over all its neighbours."""
    levels_db = -30 - np.arange(40) + np.random.default_rng(1).uniform(-6, 6, 40)
    got = play(EDGES * harmonics(200, 10 ** (levels_db / 20)), pitch=-12, formant="on")
    found = lines_db(got, 100 * np.arange(2, 41))
    between, around = found[1::2], np.maximum(found[:-1:2], found[2::2])
    assert np.max(between - around) < 2, between - around


def test_the_missing_harmonics_of_a_square_wave_are_not_taken_for_formants():
    numbers = np.arange(1, 60)
    square = EDGES * harmonics(187, 0.2 * (numbers % 2) / numbers)
    odd = numbers[2:20:2]
    for pitch, formant_shift in (7, 0), (-5, 0), (0, 3), (0, -12):
        got = play(square, pitch=pitch, formant="on", formant_shift=formant_shift)
        errors = lines_db(got, 187 * 2 ** (pitch / 12) * odd) + 20 * np.log10(odd)
        assert_near(errors, np.median(errors), 2)


def test_the_gaps_between_the_harmonics_of_a_high_note_are_not_taken_for_formants():
    numbers = np.arange(1, 7)
    for hz, pitch in (1760, 4), (2640, -5), (3500, -5):
        got = play(EDGES * harmonics(hz, 0.2 / numbers), pitch=pitch, formant="on")
        inside = numbers[1:4]  # Beyond the first and the last harmonic, no slope is known
        errors = lines_db(got, hz * 2 ** (pitch / 12) * inside) + 20 * np.log10(inside)
        assert_near(errors, np.median(errors), 2)


def test_no_partial_of_a_bell_or_a_pure_chord_is_lost_in_a_gap():
    random = np.random.default_rng(4)
    for ratios in [1, 1.26, 1.5], [1, 3, 5.04], [1, 2.756, 5.404, 8.933], [1, 2, 4, 8]:
        for noise in 0, 3e-4:
            frequencies = random.uniform(300, 900) * np.array(ratios)
            chord = sum(random.uniform(0.03, 0.06) * sine(hz) for hz in frequencies)
            source = EDGES * chord + noise * random.standard_normal(FRAMES)
            for pitch in -7, 4, 7:
                got = lines_db(play(source, pitch=pitch, formant="on"),
                               frequencies * 2 ** (pitch / 12))
                assert_near(got, lines_db(source, frequencies), 10)


def test_a_dull_tone_over_faint_noise_stays_steady_when_formants_are_kept():
    noise = 1e-4 * np.random.default_rng(3).standard_normal(FRAMES)
    for hz in 82.4, 110, 220:
        got = play(EDGES * harmonics(hz, [0.3, 0.05, 0.02]) + noise, pitch=-5, formant="on")
        assert_only_lines(got, hz * 2 ** (-5 / 12) * np.arange(1, 4), -55)


def test_a_shifted_voice_has_the_harmonics_of_one_that_sings_that_note():
    """A voice has five formants, and a source that falls by 6 dB an octave."""
    def levels(hz, formants):
        frequencies = hz * np.arange(1, 5000 // hz)
        response = resonances(frequencies, [*formants, 3600, 4500], [90, 100, 140, 200, 250])
        return 0.02 * np.abs(response) / np.hypot(1, frequencies / 150)

    for formants, pitch in ([700, 1220, 2600], 4), ([400, 2000, 2550], -5), ([530, 1840, 2480], 7):
        got = play(EDGES * harmonics(220, levels(220, formants)), pitch=pitch, formant="on")
        hz = 220 * 2 ** (pitch / 12)
        wanted_db = 20 * np.log10(levels(hz, formants)[:int(3200 / hz)])
        errors = lines_db(got, hz * np.arange(1, len(wanted_db) + 1)) - wanted_db
        assert_near(errors, np.median(errors), 1)


def test_formant_shift_moves_the_formants_and_not_the_pitch():
    formants = np.array([600, 1200, 2300])
    for shift in -3, 2:
        got = play(vowel(110, formants), formant_shift=shift)
        assert_near(fitted_formants(got, 110, formants) / formants / 2 ** (shift / 12), 1, 0.03)
        assert off_lines_db(got, 110 * np.arange(1, 46)) < -50


def test_each_harmony_has_its_interval_level_and_pan():
    got = play(both_sides(EDGES * 0.1 * sine(440)), pitch=2,
               harmony_1_interval=4, harmony_1_level=-6, harmony_1_pan=-100,
               harmony_2_interval=7, harmony_2_level=0, harmony_2_pan=100,
               harmony_3_interval=-12, harmony_3_level=-20)
    for channel, semitones, levels in ((0, [2, 6, -10], [-20, -23, -40]),
                                       (1, [2, 9, -10], [-20, -17, -40])):
        frequencies = note_hz(np.array(semitones))
        assert_only_lines(got[:, channel], frequencies, -60)
        assert_near(lines_db(got[:, channel], frequencies), levels, 0.1)


def test_unison_keeps_its_loudness_at_any_count_and_detune():
    music = harness.music(2, 4)
    for voices, detune in (2, 25), (3, 10), (8, 0), (16, 50), (64, 25), (64, 100):
        assert_near(power_db(play(music, voices=voices, detune=detune, gain=-6), music), -6, 1.5)


def test_unison_is_as_loud_before_its_voices_have_drifted_apart():
    tone = EDGES * 0.1 * sine(100)
    for voices in 2, 3, 4, 5, 18, 19, 64:
        assert_near(power_db(play(tone, voices=voices, detune=0.01), tone), 0, 0.2)


def test_unison_fills_the_detune_and_no_more():
    got = play(EDGES * 0.1 * sine(4000), voices=64, detune=50)
    spectrum, reach = lines(got), 4000 * (2 ** (50 / 1200) - 1)
    quarters = np.linspace(4000 - reach - 4, 4000 + reach + 4, 5).round().astype(int)
    assert_near([power_db(spectrum[a:b], spectrum) for a, b in zip(quarters, quarters[1:])], -6, 2)
    assert power_db(spectrum[quarters[0] - 4:quarters[-1] + 4], spectrum) > -0.001


def test_unison_voices_never_line_up():
    envelope = np.abs(signal.hilbert(play(0.1 * sine(2000), voices=16, detune=50)))[MIDDLE]
    likeness = signal.correlate(*2 * [envelope - envelope.mean()])[RATE - 1:]
    assert np.max(likeness[2000:24000]) < 0.6 * likeness[0]


def test_a_humanised_voice_wanders_even_without_detune():
    got = play(0.1 * sine(4000), humanise=100, detune=0)
    hz = np.diff(np.unwrap(np.angle(signal.hilbert(got)))[MIDDLE][::480]) * 100 / TAU
    assert 0.5 < np.std(1200 * np.log2(hz / 4000)) < 5, hz


def test_spread_widens_a_mono_sound():
    noise = both_sides(0.05 * np.random.default_rng(1).standard_normal(FRAMES))
    likeness = [np.corrcoef(play(noise, voices=8, spread=spread).T)[0, 1]
                for spread in (0, 50, 100)]
    assert likeness[0] > 0.9999 and likeness[0] > likeness[1] > likeness[2] + 0.1, likeness


def test_snap_moves_a_note_with_its_harmonics_by_the_amount():
    tone = EDGES * harmonics(note_hz(-11.3), SAW)  # A flat A sharp
    for wanted, controls in ((-11, dict(snap=100)), (-11.15, dict(snap=50)),
                             (-12, dict(snap=100, scale="major")),
                             (-11, dict(snap=100, scale="major", key="F")),
                             (-11 + 12 * np.log2(432 / 440), dict(snap=100, tuning=432)),
                             (-4, dict(snap=100, pitch=7))):
        assert_only_lines(play(tone, **controls), note_hz(wanted) * np.arange(1, 9))


def test_a_note_without_its_fundamental_snaps_and_stays_in_step():
    for lowest in 2, 3, 4:
        numbers = np.arange(lowest, 25)
        tone = harmonics(note_hz(-21.4), np.r_[np.zeros(lowest - 1), np.full(len(numbers), 0.02)])
        assert_only_lines(play(EDGES * tone, snap=100, scale="major"), note_hz(-21) * numbers)
        got = play(tone, "--automate", "pitch=0:-5,0.1:-5,0.11:3")
        assert_near(kurtosis_db(got), kurtosis_db(tone), 0.5)


def test_snap_tunes_each_note_of_a_chord_by_itself():
    chord = sum(harmonics(note_hz(note), SAW[:4]) for note in (-9.3, -5.65, -1.7))
    got = play(EDGES * chord, snap=100, scale="major")
    wanted = note_hz(np.array([-9, -5, -2]))
    # Only Fine tells the fifth's octave from the root's twelfth.
    unshared = np.r_[wanted, 2 * wanted[:2]]
    assert_near([1200 * np.log2(line_hz(got, hz, 6) / hz) for hz in unshared], 0, 1)
    got = play(EDGES * chord, snap=100, scale="major", window="fine")
    assert off_lines_db(got, np.outer(wanted, np.arange(1, 5)).ravel()) < -25


def test_the_triads_preset_finds_the_fifth_of_each_note_of_the_scale():
    """That of B is F, from whichever side the melody comes."""
    notes = np.array([-9, -7, -5, -4, -2, 0, 2, 3, 2])
    fifths = np.array([-2, 0, 2, 3, 5, 7, 8, 10, 8])
    for off in -0.15, 0.15:
        got = play(melody(notes + off, [0.2], 0.25), "--preset", "Triads In C")
        for part, hz in zip(np.split(got, len(notes)), note_hz(fifths)):
            level = 2 * np.abs(np.mean(part * np.exp(1j * TAU * hz * TIME[:len(part)])))
            assert_near(20 * np.log10(level / 0.2), -7, 2)


def test_snap_flattens_the_vibrato_of_a_breathy_voice():
    breath = 0.001 * np.random.default_rng(1).standard_normal(FRAMES)
    voice = harmonics(note_hz(-12 + 0.4 * sine(5.5)), 0.1 / np.arange(1, 21)) + breath
    assert off_lines_db(voice, 220 * np.arange(1, 21)) > -10
    assert off_lines_db(play(EDGES * voice, snap=100), 220 * np.arange(1, 21)) < -25


def test_snap_does_not_trill_between_two_notes():
    wavering = harmonics(note_hz(0.45 + 0.15 * sine(5, np.pi)), SAW)
    assert off_lines_db(play(EDGES * wavering, snap=100), 440 * np.arange(1, 9)) < -25


def test_freeze_holds_a_sound_steady_and_follows_the_pitch():
    melody = both_sides(np.where(TIME < 0.22, harmonics(220, SAW), harmonics(300, SAW))) * [1, -0.5]
    got = play(melody, "--automate", "freeze=0:0,0.1:0,0.101:1", pitch=7)
    assert_only_lines(got[:, 0], 220 * 2 ** (7 / 12) * np.arange(1, 9), -50)
    assert_near(power_db(got[MIDDLE], melody[MIDDLE]), 0, 0.2)
    assert power_db(got[MIDDLE, 1] + 0.5 * got[MIDDLE, 0], got[MIDDLE, 1]) < -60


def test_freeze_in_silence_waits_for_a_sound():
    got = play(np.where((TIME > 0.05) & (TIME < 0.2), 0.3 * sine(500), 0), freeze="on")
    assert_near(lines_db(got, [500]), 20 * np.log10(0.3), 0.5)


def test_freeze_in_silence_takes_the_sound_and_not_the_noise_before_it():
    hiss = 0.003 * np.random.default_rng(1).standard_normal(FRAMES)
    melody = np.where(TIME > 0.15, 0.3 * sine(np.where(TIME < 0.4, 500, 800)), 0)
    got = play(hiss + melody, freeze="on")
    assert_near(lines_db(got, [500]), 20 * np.log10(0.3), 0.5)


def test_freeze_in_silence_takes_a_note_that_is_no_louder_than_the_rumble():
    got = play(0.1 * sine(30) + 0.1 * sine(500) * (TIME > 0.2) * (TIME < 0.5), freeze="on")
    assert_near(lines_db(got, [500]), -20, 0.5)


def test_blur_fades_in_the_time_that_is_set():
    got = play(np.where(TIME < 0.5, 0.3 * sine(500), 0), blur=2)
    assert_near(power_db(got[RATE * 12 // 10:][:4800], got[RATE * 7 // 10:][:4800]), -15, 0.5)
    assert_near(power_db(got[RATE * 4 // 10:][:2400], 0.3 * sine(500)[:2400]), 0, 1)


def test_a_blurred_melody_is_stretched_and_snapped_note_by_note():
    notes = np.array([3, 10, 7, 15, 5, 12, 8, 14])
    sung = notes + np.random.default_rng(1).uniform(-0.3, 0.3, len(notes))
    for ideal, controls in ((melody(sung, SAW, 0.25, stretch=22), dict(stretch=22, blur=2)),
                            (melody(notes, SAW, 0.25), dict(snap=100, scale="major", blur=0.5))):
        got = play(melody(sung, SAW, 0.25), **controls)
        error_db = spectrogram_error_db(lambda _: got, play(ideal, blur=controls["blur"]), 4096)
        assert error_db < -17, (controls, error_db)


def test_a_short_blur_keeps_the_level_of_each_steady_partial():
    tone = EDGES * harmonics(257, SAW)
    for pitch in 0, 5:
        got = play(tone, blur=0.25, pitch=pitch)
        levels = lines_db(got, 257 * 2 ** (pitch / 12) * np.arange(1, 9))
        assert_near(levels, 20 * np.log10(SAW), 0.3)


def test_the_level_holds_while_a_freeze_starts_and_ends():
    switches = "freeze=0:0,0.4:0,0.401:1,0.8:1,0.801:0,1.2:0,1.201:1,1.5:1,1.501:0"
    for hz, pitch in (440, 0), (440, -4), (440, 3), (333, 3), (1234, -4):
        tone = 0.3 * np.sin(TAU * hz * np.arange(2 * RATE) / RATE)
        envelope = np.abs(signal.hilbert(play(tone, "--automate", switches, pitch=pitch)))
        assert_near(20 * np.log10(envelope[RATE // 5:-RATE // 5] / 0.3), 0, 0.5)


def test_only_the_strongest_partials_stay():
    tone = EDGES * harmonics(300, [0.02, 0.2, 0.05, 0.1, 0.01, 0.15])
    assert_only_lines(play(tone, partials=3), [600, 1200, 1800], -60)
    assert_only_lines(play(tone, partials=1, pitch=12), [1200], -60)


def test_two_partials_of_like_strength_do_not_take_turns():
    got = play(EDGES * 0.1 * (sine(500) * (1 + 0.1 * sine(4)) + sine(900)), partials=1)
    assert min(off_lines_db(got, [hz]) for hz in (500, 900)) < -60


def test_the_highest_frequency_counts_after_the_shift():
    got = play(EDGES * harmonics(300, SAW), pitch=12, max_frequency=2000)
    assert_only_lines(got, [600, 1200, 1800], -60)


def test_mix_and_gain_blend_with_the_aligned_input():
    music = harness.music()
    wet, blend = play(music, pitch=3), play(music, pitch=3, mix=25, gain=-6)
    assert harness.error_db(blend, 10 ** (-6 / 20) * (0.25 * wet + 0.75 * music)) < -100


def test_the_output_nulls_again_within_two_seconds():
    music = harness.music(2, 3.5)
    got = play(music, "--automate", "pitch=0:5,1:-3,1.01:0", "--automate", "voices=0:4,1:4,1.01:1")
    assert harness.error_db(got[:RATE], music[:RATE]) > -6
    assert harness.error_db(got[3 * RATE:], music[3 * RATE:]) < -120


def test_the_level_holds_while_the_pitch_leaves_and_returns():
    tone = 0.3 * np.sin(TAU * 440 * np.arange(3 * RATE) / RATE)
    got = play(tone, "--automate", "pitch=0:0,0.3:0,0.31:7,0.8:-5,1:0")
    assert_near(20 * np.log10(np.abs(signal.hilbert(got))[RATE // 5:-RATE // 5] / 0.3), 0, 1)


def test_a_sudden_start_does_not_pop():
    for pitch in -12, 7:
        got = play(0.25 * sine(200), pitch=pitch)[:RATE]
        assert np.max(np.abs(got)) < 0.25 * 10 ** (2 / 20)
        treble = spectrogram(np.pad(got, 512), 512)[:-8, 32:]
        assert np.max(treble) / 128 < 10 ** (-60 / 20)


def test_moved_formants_make_no_pop_where_a_dull_tone_is_cut():
    numbers = np.arange(1, 9)
    tone = harmonics(700, 0.2 / numbers ** 3, numbers ** 2)[:9000]
    for controls in dict(formant_shift=-12), dict(pitch=12, formant="on"):
        assert np.max(np.abs(play(tone, **controls))) < np.max(np.abs(tone)) * 10 ** (4 / 20)


def test_a_sound_after_silence_is_shifted_as_if_it_were_the_first():
    music = harness.music(2, 0.512)
    pause = np.zeros_like(music)
    for controls in dict(pitch=5, formant="on", snap=100, voices=3), dict(pitch=-3, partials=20):
        first, _, again, rest = np.split(play(np.r_[music, pause, music, pause], **controls), 4)
        assert harness.error_db(again, first) < -100
        assert not np.any(rest[RATE // 5:])


def test_mono_sounds_like_one_side_of_stereo():
    music = harness.music(1, 1)
    for controls in dict(pitch=5, formant="on"), dict(pitch=-3, blur=0.3):
        both = play(np.c_[music, np.zeros_like(music)], **controls)
        assert harness.error_db(play(music, **controls), both[:, :1]) < -120
        assert not np.any(both[:, 1])


def test_an_offset_and_a_rumble_pass_once_and_unchanged():
    low = 0.1 + 0.05 * sine(6)
    harmonies = dict(harmony_1_level=0, harmony_2_level=0, harmony_3_level=0)
    for controls in (dict(pitch=5), harmonies, dict(pitch=-7, formant="on", **harmonies),
                     dict(formant_shift=-12), dict(voices=7), dict(voices=8, humanise=50)):
        got = play(low + harmonics(330, SAW), **controls)
        assert power_db(lines(got - low)[:20], lines(low)) < -50, controls


def test_a_surround_file_is_shifted_in_pairs_of_speakers():
    music = harness.music(2, 1)
    got = play(np.c_[music, music[::-1], music[:, ::-1]], pitch=3)
    pair = play(music, pitch=3)
    assert harness.error_db(got[:, [0, 1, 5, 4]], np.c_[pair, pair]) < -100
    assert harness.error_db(got[:, 3], play(music[::-1, 1], pitch=3)) < -100


if __name__ == "__main__":
    harness.main(globals())
