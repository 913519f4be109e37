#!/usr/bin/python3
"""Resynth's tuning and harmonies, on made-up and recorded singers."""

import numpy as np

import harness
from singing import (TICK_FRAMES, TICKS_A_SECOND, assert_near, cents_off,
                     contour, held_ticks, play, sing, singers, times,
                     tuning_scores)

NATURAL = "--preset", "Natural Tune"
HARD = "--preset", "Hard Tune"


def span(start_seconds, end_seconds):
    return slice(round(start_seconds * TICKS_A_SECOND),
                 round(end_seconds * TICKS_A_SECOND))


def vibrato(depth, hz, seconds=1.5):
    return depth * np.sin(2 * np.pi * hz * times(seconds))


def pitches(samples):
    return contour(samples, low=50)


def triad_voice(samples, number, **controls):
    """One harmony of Triads In C, alone."""
    controls[f"harmony_{3 - number}_level"] = -60
    return pitches(play(samples, "--preset", "Triads In C", lead_level=-60,
                        **controls))


def test_hard_tune_holds_one_note_under_any_vibrato():
    for off, depth, hz, window in ((0.3, 0.8, 4.5, "normal"),
                                   (-0.4, 0.8, 7, "normal"),
                                   (0.4, 0.8, 5.5, "live"),
                                   (-0.3, 0.5, 6, "fine")):
        sung = sing(62 + off + vibrato(depth, hz))
        got = pitches(play(sung, *HARD, window=window))[span(0.3, 1.4)]
        assert_near(got, 62, 0.3 if window == "fine" else 0.12)
        assert window != "normal" or cents_off(got).mean() < 2, (depth, hz)


def test_a_step_of_a_semitone_is_followed_within_60_ms():
    for low, off, step in (57, 0, 1), (64, 0.3, -1), (69, -0.4, 1):
        sung = sing(low + off + step * (times(1) > 0.6))
        got = pitches(play(sung, *HARD))
        assert_near(got[span(0.1, 0.55)], low, 0.03)
        assert_near(got[span(0.66, 0.95)], low + step, 0.03)


def test_gentle_snap_only_brings_a_vibrato_nearer():
    sung = sing(57.2 + vibrato(0.7, 5.5))
    got = pitches(play(sung, snap=60))[span(0.3, 1.4)]
    assert_near(got - 57, 0.4 * (pitches(sung)[span(0.3, 1.4)] - 57), 0.06)


def test_natural_tune_centres_a_note_and_keeps_its_vibrato():
    for off, depth, hz in (0.3, 0.8, 4.5), (-0.3, 0.4, 7), (0.3, 0.15, 5.5):
        sung = sing(64 + off + vibrato(depth, hz))
        cycles = span(1.4 - 4 / hz, 1.4)
        before = pitches(sung)[cycles]
        after = pitches(play(sung, *NATURAL))[cycles]
        assert_near(after.mean(), 64, 0.05)
        assert_near(after.std() / before.std(), 1, 0.1)


def test_natural_tune_takes_no_deep_vibrato_for_a_scoop():
    for depth in 0.5, 0.8:
        sung = sing(64.3 + vibrato(depth, 5.5))
        change = pitches(play(sung, *NATURAL)) - pitches(sung)
        assert change[span(0.2, 0.38)].mean() < -0.15, depth


def test_natural_tune_keeps_a_scoop():
    """The singer is flat throughout, and scoops into her second note."""
    time = times(1.6)
    for depth, seconds in (1, 0.08), (2, 0.15), (0.6, 0.12):
        rise = np.clip((time - 0.8) / seconds, 0, 1)
        scoop = -depth * (time > 0.75) * (1 + np.cos(np.pi * rise)) / 2
        sung = sing(np.where(time > 0.75, 66.7, 61.7) + scoop)
        before, after = pitches(sung), pitches(play(sung, *NATURAL))
        ends = [round(at * TICKS_A_SECOND) for at in (0.8, 0.8 + seconds)]
        assert_near(np.diff(after[ends]) / np.diff(before[ends]), 1, 0.1)
        assert_near(after[span(1.4, 1.55)], 67, 0.05)


def test_retune_is_the_time_constant_of_the_correction():
    for retune in 100, 300:
        got = pitches(play(sing(np.full(harness.RATE, 60.3)), snap=100,
                           retune=retune))
        early, late = got[[32, 32 + retune * TICKS_A_SECOND // 1000]] - 60
        assert_near(late / early, 1 / np.e, 0.05)


def test_recorded_singers_end_in_tune():
    for name, samples in singers():
        sung = contour(samples)
        hard = contour(play(samples, *HARD))
        assert np.nanmedian(cents_off(hard)) < 6, name
        if held_ticks(sung).sum() > TICKS_A_SECOND / 4:
            before = tuning_scores(sung, sung)[0]
            after, change = tuning_scores(sung, contour(play(samples,
                                                             *NATURAL)))
            assert after < max(0.9 * before, 3) and change < 8, name


def test_the_custom_scale_has_the_notes_that_are_on_in_any_key():
    names = "c c_sharp d d_sharp e f f_sharp g g_sharp a a_sharp b".split()
    sung = sing(np.full(harness.RATE // 2, 62.2))
    for chosen, wanted in (["c", "f"], 60), (["d_sharp"], 63), ([], 62.2):
        switches = {f"note_{name}": int(name in chosen) for name in names}
        got = play(sung, snap=100, scale="custom", key="G", **switches)
        assert_near(pitches(got)[span(0.1, 0.4)], wanted, 0.02)


def test_the_outputs_say_the_note_and_how_far_off_it_is():
    for pitch, options, note, cents in (
            (57.3, (), 57, 30), (63.8, HARD, 64, -20),
            (61.2, ("--set", "scale=major"), 62, -80)):
        sung = sing(np.full(harness.RATE, pitch))[:-harness.RATE // 10]
        meters = harness.meters("resynth", sung, *options)
        assert float(meters["note"]) == note, meters
        assert_near(float(meters["cents"]), cents, 2)
    noise = 0.1 * np.random.default_rng(1).standard_normal(harness.RATE)
    assert float(harness.meters("resynth", noise)["note"]) == 0


def test_a_hum_does_not_take_the_lead_in_a_consonant():
    sung = np.pad(sing(np.full(harness.RATE // 2, 64.0)), (0, 6000))
    hum = 0.003 * np.sin(2 * np.pi * 120 * times(len(sung) / harness.RATE))
    assert float(harness.meters("resynth", sung + hum, *HARD)["note"]) == 64


def test_a_note_keeps_its_tuning_through_a_gap_with_a_hum_in_it():
    seconds = times(1.4)
    sung = sing(np.full(len(seconds), 62.3))
    sung *= np.interp(np.abs(seconds - 1), [0.047, 0.053], [0, 1])
    hum = 0.002 * np.sin(2 * np.pi * 120 * seconds)
    got = pitches(play(sung + hum, *NATURAL))
    assert_near(got[span(1.08, 1.3)], 62, 0.03)


def test_no_harmony_is_wrong_while_the_lead_is_within_45_cents():
    scale = np.array([60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77])
    offs = np.resize([-0.45, 0.45, 0.45, -0.45, -0.26], 7)
    sung = sing(np.repeat(scale[:7] + offs, harness.RATE * 3 // 5)
                + vibrato(0.4, 5.5, 4.2))
    for number in 1, 2:
        got = triad_voice(sung, number).reshape(7, -1)[:, span(0.4, 0.55)]
        assert_near(got, scale[2 * number:][:7, None], 0.1)


def test_a_recorded_singer_gets_the_harmony_of_her_own_note():
    for name, samples in singers():
        controls = dict(scale="major", key="E")
        lead = np.round(contour(play(samples, *HARD, **controls)))
        third = triad_voice(samples, 1, **controls) - lead
        right = np.abs(third[np.isfinite(third)] % 12 - 3.5) < 1
        assert right.mean() > 0.9, (name, right.mean())


def test_an_untuned_lead_is_the_input_beside_harmonies_in_key():
    sung = sing(np.full(harness.RATE, 64.74))
    backing = "--preset", "Backing Singer"
    harmony = play(sung, *backing, lead_level=-60, gain=0)
    assert_near(pitches(harmony)[span(0.4, 0.9)], 69, 0.03)
    lead = play(sung, *backing, lead_level=-6, gain=0) - harmony
    assert harness.error_db(lead, sung * 10 ** (-6 / 20)) < -100


def test_the_lead_has_its_level_when_it_is_shifted():
    sung = sing(np.full(100 * TICK_FRAMES, 60.0))
    assert harness.error_db(play(sung, pitch=3, lead_level=-12),
                            play(sung, pitch=3, gain=-12)) < -100


if __name__ == "__main__":
    harness.main(globals())
