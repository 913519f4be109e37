#!/usr/bin/python3
"""Denoise and `render --learn`, on the demo's clip and on CORPUS."""

import numpy as np
from scipy import signal

import harness
from harness import RATE, WARPFX, level_db, run, write
from noise_scores import (at_level, cases, expect, mean_scores, noises,
                          recorded)

LEARN = "--learn", "0:1.5"


def denoise(samples, *options):
    got = harness.render("denoise", samples, "--backend", "cpu", *options)
    return got.reshape(samples.shape)


def noisy_clip():
    return next(cases([harness.music(1, 2)[:, 0]]))[1]


def check_scores(recordings, least_gain_db, *options):
    means, worst_db = mean_scores(recordings,
                                  lambda noisy: denoise(noisy, *options))
    expect("gain", means.gain_db, least=least_gain_db)
    expect("worst gain", worst_db, least=1)
    expect("pauses", means.pause_db, least=19)
    expect("kurtosis", means.kurtosis, most=0.12)


def test_a_learnt_noise_leaves_speech_and_music():
    check_scores(recorded("speech") + recorded("music")[::5], 5.8, *LEARN)


def test_it_does_so_at_a_latency_that_suits_a_call():
    check_scores(
        recorded("speech") + recorded("music")[::5], 4.8, *LEARN, "--set",
        "precision=short")


def test_adaptive_clears_speech_from_a_cold_start():
    check_scores(recorded("speech"), 5, "--set", "mode=adaptive")


def first_cuts_db(samples):
    """Over a quarter of a second, loud and quiet, by each user of a floor."""
    first = slice(RATE // 4)
    for label, preset in (("denoise", "Speech"), ("denoise", "Call"),
                          ("bank", "Hum and Hiss Gate")):
        for db in -20, -60:
            heard = at_level(samples[:RATE // 2], db)
            got = harness.render(label, heard, "--preset", preset,
                                 "--backend", "cpu")[:, 0]
            yield level_db(heard[first]) - level_db(got[first])


def test_a_word_with_which_the_recording_starts_is_kept():
    hiss = signal.sosfilt(
        signal.butter(2, (4500, 9000), "bandpass", fs=RATE, output="sos"),
        noises(RATE, 2)[0])
    words = [hiss] + [
        np.pad(voice[np.argmax(abs(voice) > voice.std() * 3):], (lead, 0))
        for voice in recorded("speech") for lead in (0, RATE // 12)
    ]
    for word in words:
        noisy = at_level(word[:RATE], 0) + noises(RATE, 1)[2] / 10
        expect("first word", max(first_cuts_db(noisy)), most=1)


def test_a_noise_with_which_it_starts_is_not_even_if_it_has_a_pitch():
    seconds = np.arange(RATE) / RATE
    rectified = [abs(np.sin(2 * np.pi * hz * seconds)) - 2 / np.pi
                 for hz in (50, 60)]
    for noise in *noises(RATE, 1)[:3], *rectified:
        expect("first noise", min(first_cuts_db(noise)), least=12)


FLOOR_USERS = (("denoise", *LEARN), ("denoise", "--preset", "Speech"),
               ("bank", "--preset", "Hum and Hiss Gate"))


def in_stereo_and_apart(clean, noise):
    """What the stereo plugins make of it, and what two mono ones do."""
    for label, *options in FLOOR_USERS:
        yield [
            harness.render(label + variant, clean + noise, "--backend", "cpu",
                           *options) for variant in ("_stereo", "_mono")
        ]


def voice_and_noises():
    voice = next(cases(recorded("speech")))[0]
    return voice, [noises(len(voice), seed)[2] for seed in (1, 2)]


def test_each_of_two_microphones_is_cleaned_as_well_as_alone():
    voice, (near, far) = voice_and_noises()
    for other, noises_db in ((voice, (-74, -36)), (voice[::-1], (-36, -74)),
                             (voice[::-1], (-41, -41))):
        clean = np.c_[voice, other]
        noise = np.c_[near, far] * 10**(np.array(noises_db) / 20)
        for stereo, apart in in_stereo_and_apart(clean, noise):
            for got, alone in zip((stereo - clean).T, (apart - clean).T):
                expect("loss", level_db(got) - level_db(alone), most=0.7)


def test_a_voice_in_both_channels_stays_in_its_place():
    voice, both = voice_and_noises()
    clean, noise = np.c_[voice, voice / 2], np.transpose(both) / 100
    for stereo, apart in in_stereo_and_apart(clean, noise):
        linked_db, apart_db = (
            level_db(got[:, 0] @ voice) - level_db(2 * got[:, 1] @ voice)
            for got in (stereo, apart))
        expect("shift", abs(linked_db), most=min(0.5, 0.8 * abs(apart_db)))


def test_a_channel_that_was_silent_in_the_lesson_passes_unchanged():
    voice, (noise, _) = voice_and_noises()
    got = denoise(np.c_[voice + noise / 100, voice], *LEARN)
    assert harness.error_db(got[:, 1], voice) < -70
    expect("fall", -40 - level_db(got[:RATE, 0]), least=18)


def test_the_level_makes_no_difference():
    noisy = noisy_clip()
    for options in LEARN, ("--set", "mode=adaptive"):
        loud, quiet = (denoise(gain * noisy, *options) / gain
                       for gain in (3, 0.003))
        assert harness.error_db(quiet, loud) < -60


def test_each_preset_takes_the_noise_down_as_far_as_it_says():
    noise = at_level(noises(4 * RATE, 1)[2], -50)
    for preset, db, options in (("Speech", 20, ()), ("Call", 15, ()),
                                ("Light Touch", 8, LEARN), ("Deep Clean", 30,
                                                            LEARN)):
        got = denoise(noise, "--preset", preset, *options)
        fall_db = level_db(noise[2 * RATE:-RATE // 4]) - level_db(
            got[2 * RATE:-RATE // 4])
        expect(preset, fall_db, 0.85 * db, db + 0.1)


def test_a_noise_that_flutters_stays_down():
    random = np.random.default_rng(1)
    bursts = np.repeat(random.exponential(1, 50), RATE // 10)**0.5
    chirps = signal.sosfilt(
        signal.butter(4, (3000, 5000), "bandpass", fs=RATE, output="sos"),
        bursts * random.normal(0, 0.01, len(bursts)))
    got = denoise(chirps, *LEARN)
    expect("fall", level_db(chirps) - level_db(got), least=12)


def test_a_pause_at_the_end_cleans_each_channel_from_its_first_sample():
    hiss, buzz = (at_level(noise, -50) for noise in noises(4 * RATE, 1)[:2])
    noisy = np.c_[hiss, buzz, hiss]
    noisy[RATE:2 * RATE] += harness.music(3, 1)
    got = denoise(noisy, "--learn", "2.5:4")
    for channel in range(3):
        before, after = noisy[:RATE // 2, channel], got[:RATE // 2, channel]
        expect("fall", level_db(before) - level_db(after), least=17)


def test_a_saved_preset_brings_its_profile():
    saved = harness.save_preset("Booth", 0, "denoise_mono") / "saved.ttl"
    profile = "100 -80 0 " * 96
    saved.write_text(saved.read_text().partition("lv2:port")[0] + f"""
        lv2:port [ lv2:symbol "reduction" ; pset:value 12.0 ] ;
        <http://lv2plug.in/ns/ext/state#state>
        [ <urn:warpfx:state#text> "{profile}" ] .""")
    noise = at_level(noises(RATE, 1)[0], -50)
    got = denoise(noise, "--preset", "Booth")
    expect("fall", level_db(noise) - level_db(got), 11, 12.1)
    got = denoise(100 * noise, "--preset", "Booth", "--learn", "0:0.9")
    expect("relearnt", level_db(100 * noise) - level_db(got), 11, 12.1)


def test_render_says_what_it_needs():
    write("in.wav", np.r_[np.zeros(RATE), noisy_clip()])
    for options, words in (((), "needs --learn FROM:TO"),
                           (("--learn", "0:0.9"), "only digital silence"),
                           (("--learn", "5:9"),
                            "past the end"), (("--learn", "2:1"), "--learn"),
                           (("--learn", "1:1.05"),
                            "--learn"), (("--learn", "1:2", "--preset",
                                          "Speech"), "learns nothing")):
        done = run(WARPFX, "render", "denoise", "in.wav", "out.wav", *options,
                   check=False)
        assert done.returncode > 0 and words in done.stderr, done.stderr


harness.main(globals())
