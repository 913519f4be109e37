#!/usr/bin/python3
"""The vocoder on a voice made of formulas, and on any speech in CORPUS."""

import os
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

import harness
from harness import RATE, level_db, write
from intelligibility import stoi

VOCODE_PRESETS = "Classic Robot", "Clear Speech", "Giant", "Slow Choir"


def saw(hz, frames):
    return 0.2 * signal.sawtooth(2 * np.pi * hz * np.arange(frames) / RATE)


def band(samples, *edges_hz, kind="bandpass"):
    sections = signal.butter(
        4, np.squeeze(edges_hz), kind, fs=RATE, output="sos"
    )
    return signal.sosfilt(sections, samples)


def made_voice():
    """Syllables of an "s", a vowel and a pause, a tenth of a second each."""
    frames = RATE // 10
    hiss = band(np.random.default_rng(1).normal(0, 0.05, frames), 5000, 9000)
    parts = [
        (
            hiss,
            band(saw(hz, frames), 0.6 * formant_hz, 1.4 * formant_hz),
            0 * hiss,
        )
        for hz, formant_hz in zip(
            (120, 150, 110, 170) * 2, (700, 400, 1200) * 3
        )
    ]
    return (np.array(parts) * signal.windows.tukey(frames, 0.3)).ravel()


def recorded_voices():
    for path in sorted(
        Path(os.environ.get("CORPUS") or "no corpus").glob("*speech*.flac")
    ):
        samples, rate = soundfile.read(path, always_2d=True)
        yield signal.resample_poly(samples[: 5 * rate, 0], RATE, rate)


def vocode(carrier, voice, *options):
    side_chain = write("voice.wav", np.c_[voice, voice])
    return harness.render(
        "vocoder", np.c_[carrier, carrier], "--sidechain", side_chain, *options
    )[: len(voice), 0]


def k_weighted(samples):
    """ITU-R BS.1770, at 48 kHz."""
    return signal.sosfilt(
        [
            [1.53512486, -2.69169619, 1.19839281, 1, -1.69065929, 0.73248077],
            [1, -2, 1, 1, -1.99004745, 0.99007225],
        ],
        samples,
    )


def test_the_default_and_every_preset_have_no_latency():
    for options in [
        (),
        *(("--preset", name) for name in harness.presets("vocoder_stereo")),
    ]:
        silence = write("silence.wav", np.zeros((RATE // 100, 2)))
        assert (
            harness.latency("vocoder_stereo", "--sidechain", silence, *options)
            == 0
        ), options


def test_a_vocode_preset_is_as_loud_as_the_voice_for_any_carrier():
    for voice in [made_voice(), *recorded_voices()]:
        tone = saw(110, len(voice))
        carriers = [
            5 * tone,
            tone / 20,
            band(tone, 800, kind="lowpass"),
            np.random.default_rng(2).normal(0, 0.003, len(voice)),
        ]
        for preset in VOCODE_PRESETS:
            outputs = [
                vocode(carrier, voice, "--preset", preset)
                for carrier in carriers
            ]
            errors_db = np.array(
                [
                    level_db(weigh(out)) - level_db(weigh(voice))
                    for out in outputs
                    for weigh in (np.array, k_weighted)
                ]
            )
            print(
                f"# {preset}: within {np.abs(errors_db).max():.1f} dB"
            )
            assert np.abs(errors_db).max() < 3, (preset, errors_db)


def test_speech_is_intelligible():
    voices = list(recorded_voices())
    if not voices:
        raise harness.Skip("CORPUS has no speech")
    for voice in voices:
        settings = [
            *(("--set", f"resolution={n}") for n in (3, 6, 12, 24)),
            ("--preset", "Clear Speech"),
            ("--preset", "Classic Robot"),
        ]
        scores = [
            stoi(voice, vocode(saw(110, len(voice)), voice, *own))
            for own in settings
        ]
        print("# STOI:", np.round(scores, 3))
        assert min(scores) >= 0.8


def test_unvoiced_lets_consonants_through_a_dull_carrier():
    voice = made_voice()
    carrier = band(saw(110, len(voice)), 800, kind="lowpass")
    for percent, least_db, most_db in (
        (0, -200, -40),
        (30, -11.5, -9.5),
        (100, -1, 1),
    ):
        out = vocode(carrier, voice, "--set", f"unvoiced={percent}")
        hiss_db = level_db(band(out, 5000, 9000)) - level_db(
            band(voice, 5000, 9000)
        )
        assert least_db < hiss_db < most_db, (percent, hiss_db)


def test_giant_lowers_a_vowel_and_slow_choir_holds_it():
    noise = np.random.default_rng(3).normal(0, 0.1, (2, 2 * RATE))
    vowel = band(noise[0], 1800, 2200) * (np.arange(2 * RATE) < RATE)
    robot, giant, choir = (
        vocode(noise[1], vowel, "--preset", name)
        for name in ("Classic Robot", "Giant", "Slow Choir")
    )
    hz, powers = signal.welch(giant, RATE)
    assert abs(12 * np.log2(np.average(hz, weights=powers) / 2000) + 5) < 0.5

    def after_db(out):
        return level_db(out[RATE * 12 // 10:RATE * 13 // 10]) - level_db(
            out[RATE // 2:RATE]
        )

    assert after_db(robot) < -50 and after_db(choir) > -10, (
        after_db(robot),
        after_db(choir),
    )


harness.main(globals())
