#!/usr/bin/python3
"""Each of Resynth's presets does what its line says, to a made-up singer and
to the voices and instruments under CORPUS. test_resynth_tuning.py has those
that tune."""

import functools

import numpy as np
from scipy import ndimage, signal

import harness
from harness import RATE, level_db
from singing import (TICK_FRAMES, TICKS_A_SECOND, contour, hertz, levels_db,
                     recordings, sing, singers, times)
from singing import play as play_with

INSTRUMENTS = "sax", "flute", "oboe", "trumpet", "violin", "cello"
CHORDS = "guitar", "piano"


def made_up():
    time = times(2)
    return "made up", sing(57 + 3 * (time > 1) + 0.2 * np.sin(35 * time))


@functools.cache
def voices():
    return [made_up(), *singers(), *recordings("speech")]


@functools.cache
def solos():
    return voices() + list(recordings(*INSTRUMENTS))


def everything():
    return solos() + list(recordings(*CHORDS))


def play(samples, preset, **controls):
    return play_with(samples, "--preset", preset, **controls)


def stereo(samples):
    return np.stack([samples, samples], 1)


def claim(name, value, low, high):
    assert low <= value <= high, (name, value)


def interval(samples, got, expected):
    """The median of their difference in pitch."""
    after = contour(got, low=43 + expected, high=84 + expected)
    return np.nanmedian(after - contour(samples))


def spectrum(samples, frames=8192):
    return signal.welch(samples, RATE, nperseg=frames, axis=0)


def shift_of(samples, got, frames=4096, semitones=np.arange(-13, 25, 0.1)):
    """Of these shifts, the one by which the spectra are most alike. So short
    a window as 160 frames shows only the resonances."""
    grid = np.arange(62, 111, 0.1)  # 300 Hz to 5 kHz
    (hz, before), (_, after) = (signal.welch(part, RATE, nperseg=frames,
                                             nfft=16384)
                                for part in (samples, got))
    wanted = np.interp(hertz(grid), hz, before ** 0.2)
    moved = np.interp(hertz(grid + semitones[:, None]), hz, after ** 0.2)
    moved -= moved.mean(1, keepdims=True)
    return semitones[np.argmax(moved @ wanted / np.linalg.norm(moved, axis=1))]


def test_the_octaves_move_a_sound_with_its_resonances():
    for name, samples in everything():
        for preset, wanted in ("Octave Down", -12), ("Octave Up", 12):
            got = play(samples, preset)
            claim(name, shift_of(samples, got) - wanted, -0.15, 0.15)
            claim(name, level_db(got) - level_db(samples), -1, 1)


def test_live_octaver_has_the_input_at_once_and_both_octaves():
    preset = "--preset", "Live Octaver"
    assert harness.latency("resynth_mono", *preset) == 0
    for name, samples in everything():
        octaves = play(samples, "Live Octaver", lead_level=-60)
        lead = play(samples, "Live Octaver") - octaves
        assert harness.error_db(lead, samples * 10 ** (-3 / 20)) < -100, name
        for muted, wanted in (1, -12), (2, 12):
            got = play(samples, "Live Octaver", lead_level=-60,
                       **{f"harmony_{muted}_level": -60})
            claim(name, shift_of(samples, got) - wanted, -0.15, 0.15)


def test_a_voice_moves_in_pitch_and_in_size_as_the_preset_says():
    for name, samples in voices():
        for preset, pitch, size in (("Vocal Up A Tone", 2, 0),
                                    ("Deeper Voice", -4, -2)):
            got = play(samples, preset)
            claim(name, interval(samples, got, pitch) - pitch, -0.02, 0.02)
            shift = shift_of(samples, got, 160, np.arange(-6, 6, 0.1))
            claim(name + " size", shift - size, -1, 1)


def test_midi_harmony_leaves_the_lead_as_it_was_sung():
    for name, samples in voices():
        got = play(samples, "MIDI Harmony", gain=0)
        assert harness.error_db(got, samples) < -100, name


def loud_ticks(samples):
    """Those that are well within a sound."""
    levels = levels_db(samples)
    return ndimage.minimum_filter1d(levels, 21) > levels.max() - 20


def test_doubler_is_wide_and_steady():
    for name, samples in solos():
        got, loud = play(stereo(samples), "Doubler"), loud_ticks(samples)
        left, right = levels_db(got).T
        mono = levels_db(got.mean(1)) - levels_db(samples)
        claim(name + " sides", np.abs(left - right)[loud].max(), 0, 6)
        claim(name + " mono", np.abs(mono[loud]).max(), 0, 3)
        side, mid = level_db(got @ [1, -1]), level_db(got @ [1, 1])
        claim(name + " width", side - mid, -18, -6)


def test_a_choir_does_not_beat_in_a_pattern():
    """Steady detunings do: they turn a sine into twelve steady ones."""
    sine = 0.1 * np.sin(2 * np.pi * 2000 * times(6))
    for humanise, low, high in (0, 0.95, 1), (100, 0, 0.5):
        got = play(sine, "Choir", humanise=humanise, harmony_2_level=-60)
        power = signal.periodogram(got[RATE:], window="hann")[1]
        claim(humanise, np.sort(power)[-36:].sum() / power.sum(), low, high)


def test_a_choir_has_the_melody_and_the_octave_below():
    for name, samples in voices():
        for muted, wanted in ("harmony_2_level", 0), ("lead_level", -12):
            got = play(samples, "Choir", formant="off", **{muted: -60})
            claim(name, shift_of(samples, got) - wanted, -0.25, 0.25)
        got = play(stereo(samples), "Choir")
        claim(name + " level", level_db(got) - level_db(samples), -4, 2)
        claim(name + " width", np.corrcoef(got.T)[0, 1], 0.2, 0.95)


def test_a_swarm_spreads_each_partial_and_keeps_the_level():
    got = play(0.1 * np.sin(2 * np.pi * 2000 * times(1.5)), "Swarm")
    hz, power = spectrum(got, 16384)
    ends = np.interp([0.02, 0.98], np.cumsum(power) / power.sum(), hz)
    claim("cents", 600 * np.log2(ends[1] / ends[0]), 60, 75)
    for name, samples in everything():
        got = play(stereo(samples), "Swarm")
        claim(name, level_db(got) - level_db(samples), -4, 0)
        claim(name + " width", np.corrcoef(got.T)[0, 1], 0.2, 0.9)


def test_frozen_pad_holds_the_first_note_and_not_the_rumble_before_it():
    rumble = 0.03 * np.sin(2 * np.pi * 15 * times(2.5))
    for name, samples in solos():
        samples = np.resize(np.pad(samples, RATE // 2), len(rumble))
        samples *= 0.1 / np.abs(samples).max()
        levels, pitches = levels_db(samples), contour(samples)
        is_note = np.isfinite(pitches) & (levels > levels.max() - 18)
        first = pitches[is_note][:TICKS_A_SECOND * 3 // 4]
        held = play(samples + rumble, "Frozen Pad")[-RATE // 2:]
        held = signal.sosfilt(signal.butter(4, 60, "high", fs=RATE,
                                            output="sos"), held)
        claim(name + " level", level_db(held) - levels.max(), -18, 0)
        claim(name, np.nanmedian(contour(held)), first.min() - 0.5,
              first.max() + 0.5)


def test_frozen_pad_holds_the_note_and_not_the_breath_that_starts_it():
    breath = np.random.default_rng(1).normal(0, 0.07, RATE // 10)
    note = 0.1 * signal.sawtooth(2 * np.pi * 220 * times(0.4))
    for level in 1, 0.1:
        sung = np.pad(np.r_[breath, note], (RATE // 2, RATE)) * level
        held = play(sung, "Frozen Pad")[-RATE // 2:]
        claim("held", np.nanmedian(contour(held)), 56.7, 57.3)


def test_shimmer_rings_for_seconds_in_the_octaves_above():
    for name, samples in everything():
        samples = samples[:RATE]
        got = play(np.pad(samples, (0, 3 * RATE)), "Shimmer")
        early, late = got[RATE + 4800:2 * RATE], got[3 * RATE + 4800:]
        claim(name + " level", level_db(early) - level_db(samples), -16, -6)
        claim(name + " decay", level_db(late) - level_db(early), -22, -18)
        claim(name, shift_of(samples, early), 11.5, 12.5)


def test_bells_stretch_the_partials_and_ring():
    numbers = np.array([2, 3, 4])
    for name, samples in [made_up(), *singers(), *recordings(*INSTRUMENTS)]:
        pitches = contour(samples)
        ticks = np.flatnonzero(np.abs(pitches - np.roll(pitches, 30)) < 0.3)
        got = play(samples, "Bells")
        hz, _, power = signal.spectrogram(np.pad(got, 2048), RATE, "hann",
                                          4096, 4096 - TICK_FRAMES)
        bins = hertz(pitches[ticks]) / hz[1]
        stretched, harmonic = (
            power[np.rint(bins * multiples[:, None]).astype(int), ticks].sum()
            for multiples in (numbers ** 1.22, numbers))
        claim(name, 10 * np.log10(stretched / harmonic), 6, 100)
        end = ticks[len(ticks) // 2] * TICK_FRAMES
        got = play(np.pad(samples[:end], (0, RATE // 5)), "Bells")[end:]
        claim(name + " rings", level_db(got[2400:7200])
              - level_db(samples[end - 4800:end]), -20, -5)


def test_sine_sketch_is_six_sines_and_keeps_the_level():
    for name, samples in everything():
        got = play(samples, "Sine Sketch")
        _, _, power = signal.spectrogram(got, RATE, "blackman", 4096, 0)
        power = power[:, power.sum(0) > power.sum(0).max() / 100]
        is_peak = (power == ndimage.maximum_filter1d(power, 9, 0)) & (
            power > power.max(0) / 1e4)
        claim(name, np.median(is_peak.sum(0)), 1, 7)
        claim(name + " level", level_db(got) - level_db(samples), -3, 0.5)


def test_alien_radio_is_shifted_by_230_hz_and_has_no_treble():
    for name, samples in everything():
        hz, before = spectrum(samples, 4800)
        after = spectrum(play(samples, "Alien Radio"), 4800)[1]
        likeness = signal.correlate(after[:350] ** 0.3, before[:350] ** 0.3)
        claim(name, hz[1] * (np.argmax(likeness) - 349), 220, 240)
        claim(name + " treble", after[hz > 3800].sum() / after.sum(), 0, 1e-6)


if __name__ == "__main__":
    harness.main(globals())
