#!/usr/bin/python3
"""The equaliser's presets, --curve and `warpfx match`, by their responses."""

import os
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

import harness
from harness import RATE, WARPFX, level_db, render, run, write

# From Hz, to Hz, and the least and most dB there.
CLAIMS = {
    "Rumble Filter": [
        (1, 25, -25, -21.5),
        (40, 22000, -0.5, 0.5),
        (63, 22000, -0.1, 0.1),
    ],
    "Warmth": [
        (40, 125, 2.4, 3.1),
        (400, 4000, -0.1, 0.1),
        (10000, 20000, -2.6, -1.9),
    ],
    "Air": [
        (20, 4000, -0.1, 0.1),
        (6400, 10000, 1, 3.1),
        (12500, 20000, 3.9, 4.6),
    ],
    "Clear the Mud": [
        (20, 125, -0.1, 0.1),
        (250, 390, -4.1, -3),
        (800, 20000, -0.1, 0.1),
    ],
    "Voice Presence": [
        (20, 79, -9.2, -8.8),
        (160, 1250, -0.2, 0.2),
        (2520, 4000, 2.9, 4.1),
    ],
    "Telephone": [
        (20, 158, -25, -23),
        (320, 3150, -2.1, 3.5),
        (5020, 20000, -25, -23),
    ],
    "Stage Vocal": [
        (20, 63, -25, -15),
        (125, 250, -3.6, -2.4),
        (3200, 5000, 1.4, 2.2),
    ],
    "Piezo Guitar": [
        (95, 105, -4.1, -3),
        (400, 630, -0.1, 0.1),
        (1250, 1990, -4.7, -3.4),
    ],
    "Soften the PA": [
        (10, 25, -19, -12),
        (50, 1250, -0.1, 0.1),
        (2520, 3980, -4.2, -3.4),
    ],
    "Small Speakers": [
        (20, 63, -29, -17),
        (126, 250, -1.1, 0.4),
        (500, 20000, -4.1, -3.9),
    ],
    "Quiet Listening": [
        (20, 63, -1.1, 0.1),
        (630, 6300, -8.1, -7.9),
        (12600, 20000, -5.6, -4.9),
    ],
}


def response_db(hz, *options):
    impulse = np.zeros((3 * RATE, 1))
    impulse[RATE // 2] = 0.25
    spectrum = np.fft.rfft(render("bank", impulse, *options)[:, 0] * 4)
    return np.interp(
        hz, np.arange(len(spectrum)) / 3, 20 * np.log10(np.abs(spectrum))
    )


def points(text):
    return np.array(
        [pair.split() for pair in text.removeprefix("GraphicEQ:").split(";")],
        float,
    ).T


def known_db(hz):
    hills = [
        (5, 80, 0.7),
        (-4, 400, 0.5),
        (4, 3000, 0.35),
        (-3, 7000, 0.3),
        (3, 14000, 0.6),
    ]
    return sum(
        db * np.exp(-((np.log2(hz / at) / octaves) ** 2) / 2)
        for db, at, octaves in hills
    )


def waves_db(hz):
    return 4 * np.sin(2.5 * np.log2(hz))


def filtered(samples, curve_db, rate=RATE):
    size = 1 << (len(samples) + rate).bit_length()
    gains = 10 ** (curve_db(np.fft.rfftfreq(size, 1 / rate) + 1e-3) / 20)
    spectrum = np.fft.rfft(samples, size, axis=0) * gains[:, None]
    return np.fft.irfft(spectrum, axis=0)[: len(samples)]


def match(reference, samples, rate=RATE):
    paths = write("reference.wav", reference, rate=rate), write(
        "in.wav", samples, rate=rate
    )
    return points(run(WARPFX, "match", *paths).stdout)


def mixes():
    """Those that have sound from 40 Hz to 16 kHz."""
    yield harness.music(2, 6), RATE
    corpus = Path(os.environ.get("CORPUS") or "no corpus")
    for path in sorted(corpus.glob("music-[cel]-*.flac")):
        yield soundfile.read(path, frames=6 * RATE)


def test_each_preset_without_dynamics_has_no_latency_and_does_what_it_says():
    values = harness.preset_values("bank_mono")
    plain = {
        name: values[link]
        for name, link in harness.presets("bank_mono").items()
        if not values[link]["dynamics"]
    }
    assert plain.keys() == CLAIMS.keys()
    for name, claims in CLAIMS.items():
        assert harness.latency("bank_mono", "--preset", name) == 0, name
        hz = np.array([np.geomspace(*claim[:2], 200) for claim in claims])
        for claim, db in zip(claims, response_db(hz, "--preset", name)):
            assert claim[2] <= db.min() and db.max() <= claim[3], (
                name,
                claim,
                db.min(),
                db.max(),
            )


def test_a_curve_from_a_file_is_heard_and_the_sliders_add_to_it():
    hz = np.geomspace(20, 20000, 127)
    Path("curve.txt").write_text(
        "GraphicEQ: "
        + "; ".join(f"{at:.1f} {known_db(at) - 6:.2f}" for at in hz),
        encoding="utf-16",
    )
    for precision, least_hz in ("zero", 20), ("normal", 80):
        db = response_db(
            hz,
            "--curve",
            "curve.txt",
            "--set",
            f"precision={precision}",
            "--set",
            "gain=6",
        )
        assert np.abs(db - known_db(hz))[hz >= least_hz].max() < 0.1, precision


def test_a_curve_that_is_not_understood_leaves_no_output():
    Path("curve.txt").write_text("Preamp: -3 dB\nInclude: more.txt\n")
    done = run(
        WARPFX,
        "render",
        "bank",
        harness.CLIP,
        "out.wav",
        "--curve",
        "curve.txt",
        check=False,
    )
    assert (
        done.returncode != 0
        and "line 2" in done.stderr
        and "Include: more.txt" in done.stderr
    )
    assert not Path("out.wav").exists()


def test_match_recovers_a_known_curve_at_any_level():
    for samples, rate in mixes():
        hz, db = match(filtered(samples, known_db, rate), samples / 100, rate)
        error_db = (db - known_db(hz))[(hz > 40) & (hz < 16000)].std()
        print(f"# {error_db:.2f} dB RMS")
        assert error_db < 0.2


def test_match_recovers_it_between_the_notes_of_chords():
    seconds = np.arange(4 * RATE) / RATE
    chords = np.random.default_rng(1).normal(0, 1e-3, len(seconds))
    for hz in 131, 196, 330:
        for partial in range(1, 20):
            chords += np.sin(2 * np.pi * hz * partial * seconds) / partial / 9
    chords *= np.sin(np.pi * seconds) ** 2 * np.exp(-3 * (seconds % 1))
    hz, db = match(filtered(chords[:, None], waves_db), chords)
    error_db = (db - waves_db(hz))[(hz > 131) & (hz < 2000)].std()
    print(f"# {error_db:.2f} dB RMS")
    assert error_db < 0.3


def test_match_takes_a_held_chords_weak_partials_for_notes_but_not_its_hiss():
    seconds = np.arange(4 * RATE) / RATE
    chord = np.random.default_rng(1).normal(0, 1e-5, len(seconds))
    for hz in 261.6, 329.6, 392:
        for partial in range(1, 15):
            wave = np.sin(2 * np.pi * hz * partial * seconds)
            chord += wave / (2 * partial) ** 2
    for curve_db in known_db, waves_db:
        hz, db = match(filtered(chord[:, None], curve_db), chord)
        assert (db - curve_db(hz))[(hz > 262) & (hz < 5000)].std() < 0.3
        assert db[(hz < 150) | (hz > 7000)].max() <= 0


def test_match_turns_white_noise_pink():
    white, other = np.random.default_rng(1).normal(0, 0.1, (2, 20 * RATE, 1))
    hz, db = match(
        filtered(other, lambda hz: -10 * np.log10(1 + hz / 5)), white
    )
    assert (db + 10 * np.log10(5 + hz))[hz > 50].std() < 0.3


def test_match_does_not_boost_where_either_has_only_noise():
    for samples, rate in mixes():
        narrow = filtered(
            samples, lambda hz: -120.0 * ((hz < 150) | (hz > 5000)), rate
        )
        hiss = np.random.default_rng(2).normal(
            0, narrow.std() / 100, narrow.shape
        )
        for pair in (
            (samples, narrow + hiss),
            (samples, narrow),
            (narrow + hiss, narrow + hiss / 9),
        ):
            hz, db = match(*pair, rate)
            assert db[(hz < 120) | (hz > 5600)].max() <= 0


def test_a_matched_recording_keeps_its_loudness_and_needs_no_second_match():
    samples = harness.music(2, 6)
    reference = filtered(samples[::-1, :1], known_db)
    paths = write("reference.flac", reference / 8, "PCM_24"), write(
        "in.wav", samples
    )
    Path("curve.txt").write_text(run(WARPFX, "match", *paths).stdout)
    matched = render("bank", samples, "--curve", "curve.txt")
    assert abs(level_db(matched) - level_db(samples)) < 1.5
    hz, db = match(reference, matched)
    assert np.abs(db[(hz > 40) & (hz < 16000)]).max() < 0.5


def loudness_db(samples):
    """With the K weighting of ITU-R BS.1770, at 48 kHz."""
    shelf = [1.53512, -2.69170, 1.19839, 1, -1.69066, 0.73248]
    high_pass = [1, -2, 1, 1, -1.990047, 0.990072]
    return level_db(signal.sosfilt([shelf, high_pass], samples, axis=0))


def test_match_keeps_the_loudness_where_it_may_not_boost():
    music = harness.music(2, 6)
    dull = filtered(music, lambda hz: -120.0 * (hz > 3000))
    thin = filtered(music, lambda hz: 6 * np.log2(hz / 20000))
    paths = write("reference.wav", thin), write("in.wav", dull)
    Path("curve.txt").write_text(run(WARPFX, "match", *paths).stdout)
    matched = render("bank", dull, "--curve", "curve.txt")
    assert abs(loudness_db(matched) - loudness_db(dull)) < 1


def test_match_names_what_it_cannot_use():
    cases = {
        "is silent": write("silent.wav", np.zeros(2 * RATE)),
        "too short": write("short.wav", harness.music(2, 0.5)),
        "a rate of 4000": write("slow.wav", harness.music(), rate=4000),
        "missing.wav": "missing.wav",
    }
    for cause, path in cases.items():
        done = run(WARPFX, "match", harness.CLIP, path, check=False)
        assert (
            done.returncode == 1 and cause in done.stderr and not done.stdout
        ), done
    assert run(WARPFX, "match", harness.CLIP, check=False).returncode == 2


harness.main(globals())
