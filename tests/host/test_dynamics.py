#!/usr/bin/python3
"""What each dynamics preset claims, on speech and music from CORPUS."""

import functools

import numpy as np
from scipy import ndimage, signal

import harness
import noise_scores
from harness import RATE, level_db, write
from noise_scores import at_level, expect, recorded

LEVELS_DB = -14, -26, -38
SETTLED = slice(2 * RATE, None)


def music():
    return recorded("music")[::5]


def speech():
    return recorded("speech")


def play_once(preset, samples, side_chain, *options):
    options = "--preset", preset, "--backend", "cpu", "--tail", 0, *options
    if side_chain is None:
        return harness.render("bank", samples, "--set", "meters=0",
                              *options)[:, 0]
    side = write("side.wav", np.c_[side_chain, side_chain])
    return harness.render("vocoder", np.c_[samples, samples], "--sidechain",
                          side, *options)[:, 0]


def play(preset, samples, side_chain=None, *options):
    """Plays what the detectors hear at three levels, which must agree."""
    results = []
    for db in LEVELS_DB:
        if side_chain is None:
            gain = 10**((db - level_db(samples)) / 20)
            results.append(
                play_once(preset, gain * samples, None, *options) / gain)
        else:
            results.append(
                play_once(preset, samples, at_level(side_chain, db), *options))
        assert harness.error_db(results[-1][SETTLED],
                                results[0][SETTLED]) < -35, (preset, db)
    return results[-1]


def spectrogram(samples, frames=1024):
    hz, _, spectra = signal.stft(samples, RATE, nperseg=frames)
    return hz, np.abs(spectra)**2 + 1e-30


def powers(samples, low_hz=0, high_hz=RATE):
    """In a range of frequencies, about a hundred times a second."""
    hz, power = spectrogram(samples)
    return power[(hz >= low_hz) & (hz < high_hz)].sum(0)


def cut_db(before, after, where=...):
    return 10 * np.log10(before[where].sum() / after[where].sum())


def swing_db(samples, low_hz, high_hz):
    """From the usual level of a range over 150 ms, up to its loud moments."""
    smooth = ndimage.uniform_filter1d(powers(samples, low_hz, high_hz),
                                      14)[50:]
    return 10 * np.log10(np.percentile(smooth, 95) / np.percentile(smooth, 30))


def room_tone(frames, db):
    return at_level(noise_scores.noises(frames, 1)[2], db)


def dynamics_presets():
    """Those with a threshold, as (name, whether it has a side-chain)."""
    for label, mode in ("bank_stereo", "dynamics"), ("vocoder_stereo", "mode"):
        for name, link in harness.presets(label).items():
            if harness.preset_values(label)[link][mode]:
                yield name, mode == "mode"


def test_no_preset_pumps_in_a_pause_in_a_fade_or_after_digital_silence():
    phrase = at_level(harness.music(1, 2)[:, 0], -20)
    fade = phrase * np.geomspace(1, 1e-4, len(phrase))
    # A pause from 3 to 8 s, silence from 10 to 11, and a fade from 13 to 15.
    programme = np.r_[np.zeros(RATE), phrase,
                      np.zeros(5 * RATE), phrase,
                      np.zeros(RATE), phrase, fade,
                      np.zeros(RATE)]
    programme += room_tone(len(programme), -60)
    programme[10 * RATE:11 * RATE] = 0
    bed = room_tone(len(programme), -20)
    for number, (preset, ducks) in enumerate(dynamics_presets()):
        heard = bed if ducks else programme
        precision = ("--set", "precision=short"
                     if ducks else "precision=zero") * (number % 2)
        got = play(preset, heard, programme if ducks else None, *precision)
        before, after = (np.square(one).reshape(-1, RATE // 2).sum(1)
                         for one in (heard, got))
        gains_db = 10 * np.log10((after + 1e-9) / (before + 1e-9))
        assert np.abs(got).max() < 2 * np.abs(heard).max(), preset
        assert (after
                < 2.5 * ndimage.maximum_filter1d(before, 3)).all(), preset
        assert np.ptp(gains_db[10:15]) < 3, preset
        assert np.abs(gains_db[22:26] - gains_db[16:20]).max() < 1.5, preset


def test_hum_and_hiss_gate_quietens_pauses_and_clears_speech():
    means, _ = noise_scores.mean_scores(
        speech(), functools.partial(play, "Hum and Hiss Gate"))
    expect("gain", means.gain_db, least=3)
    expect("pauses", means.pause_db, least=15)
    expect("kurtosis", means.kurtosis, most=0.15)


def test_dry_up_the_room_shortens_tails_and_keeps_the_voice():
    tails, voices = [], []
    for voice in speech():
        voice = np.pad(voice, (0, RATE // 2))
        wet = noise_scores.in_a_room(voice)
        dry, before, after = powers(voice), powers(wet), powers(
            play("Dry Up the Room", wet))
        tails.append(
            np.mean(10 *
                    np.log10(before / after)[:-20][(dry < before / 10)[:-20]]))
        voices.append(cut_db(before, after, dry > before / 2))
    expect("tails", tails, least=6)
    expect("voice", voices, most=1)


def test_unlinked_it_treats_a_quiet_channel_like_a_loud_one():
    wet = noise_scores.in_a_room(speech()[0])
    got = harness.render("bank", np.c_[wet, wet / 10], "--preset",
                         "Dry Up the Room", "--set", "link=0")
    assert harness.error_db(10 * got[:, 1], got[:, 0]) < -60


def test_strongest_partials_keeps_the_loudest_tones_and_drops_the_rest():
    loudest, rest = [], []
    for samples in music():
        hz, before = spectrogram(samples, 4096)
        after = spectrogram(play("Strongest Partials", samples), 4096)[1]
        before, after = before[hz < 8000], after[hz < 8000]
        loudest.append(cut_db(before, after, before > before.max(0) / 2))
        rest.append(
            np.mean(10 *
                    np.log10(before / after)[before < np.median(before, 0)]))
    expect("loudest", loudest, most=2)
    expect("rest", rest, least=20)


def test_de_esser_takes_down_sibilants_and_nothing_else():
    for voice in speech():
        got = play("De-Esser", voice)
        whole, treble = powers(voice), powers(voice, 4000)
        sounds = whole > whole.mean() / 1000
        sibilant, vowel = sounds & (treble > whole /
                                    2), sounds & (treble < whole / 20)
        if sibilant.any():  # A recording at 16 kHz may have none
            expect("sibilants", cut_db(whole, powers(got), sibilant), least=6)
        expect("the rest", cut_db(whole, powers(got), sounds & ~sibilant),
               most=0.5)
        expect("the vowels' treble", cut_db(treble, powers(got, 4000), vowel),
               most=1)


def bell(hz, q):
    """+12 dB"""
    turn = 2 * np.pi * hz / RATE
    damping, middle = np.sin(turn) / (2 * q), -2 * np.cos(turn)
    return np.r_[1 + 2 * damping, middle, 1 - 2 * damping, 1 + damping / 2,
                 middle, 1 - damping / 2] / (1 + damping / 2)


def long_term_spectrum(samples):
    return signal.welch(samples[RATE // 6:], RATE, nperseg=4096)


def height_db(plain, ringing, bells):
    """The mean over the tops of the bells."""
    (hz, low), (_,
                high) = long_term_spectrum(plain), long_term_spectrum(ringing)
    return np.mean([
        np.mean(
            10 *
            np.log10(high / low)[abs(hz - centre) < max(centre / q / 4, 6)])
        for centre, q in bells
    ])


def change_db(before, after):
    """The RMS over twelfths of an octave."""
    (hz, was), (_, now) = long_term_spectrum(before), long_term_spectrum(after)
    bands = np.maximum(
        1 - 12 * abs(np.log2((hz + 1) / np.c_[np.geomspace(120, 12000, 80)])),
        0)
    return np.sqrt(np.mean((10 * np.log10(bands @ now / (bands @ was)))**2))


def check_taming(least_percent, play_ringing, *options):
    random = np.random.default_rng(1)
    removed, changed = [], []
    for clean in recorded("music"):
        bells = [(hz * 2**random.random(), random.uniform(8, 25))
                 for hz in (300, 1000, 3500)]
        ringing = signal.sosfilt([bell(*one) for one in bells], clean)
        tamed = play_ringing("Tame Resonances", ringing, None, *options)
        kept = play_once("Tame Resonances", clean, None, *options)
        removed.append(
            100 *
            (1 -
             height_db(kept, tamed, bells) / height_db(clean, ringing, bells)))
        changed.append(change_db(clean, kept))
    expect("removed, %", removed, least=least_percent)
    expect("changed", changed, most=1.1)


def test_tame_resonances_removes_planted_ones_and_leaves_clean_music():
    check_taming(70, play)


def test_it_removes_most_of_them_at_zero():
    check_taming(60, play_once, "--set", "precision=zero")


def test_a_resonance_in_noise_is_found_at_any_resolution_and_precision():
    clean = room_tone(4 * RATE, -20)
    bells = [(2500, 10)]
    ringing = signal.sosfilt(bell(*bells[0]), clean)
    for setting, left_db in (("resolution=12", 5), ("precision=short", 5),
                             ("precision=zero", 5)):
        tamed = play("Tame Resonances", ringing, None, "--set", setting)
        expect(setting, height_db(clean, tamed, bells), -4, left_db)


def test_multiband_glue_evens_out_each_range_at_the_same_loudness():
    ranges_hz = (40, 200), (200, 1000), (1000, 5000)
    evened, gains = [], []
    for samples in music():
        got = play("Multiband Glue", samples)
        evened.append(
            np.mean([
                swing_db(samples, *hz) - swing_db(got, *hz) for hz in ranges_hz
            ]))
        gains.append(level_db(got) - level_db(samples))
    expect("evened", evened, least=1)
    expect("gain", gains, -1, 1)


def test_tight_bass_steadies_the_bass_alone():
    steadied, treble = [], []
    for samples in music():
        got = play("Tight Bass", samples)
        steadied.append(swing_db(samples, 30, 150) - swing_db(got, 30, 150))
        treble.append(cut_db(powers(samples, 1000), powers(got, 1000)))
    expect("steadied", steadied, least=2)
    expect("above 1 kHz", treble, -0.1, 0.1)


def test_room_for_the_voice_ducks_under_words_and_not_under_room_tone():
    for voice, precision in zip(speech() * 2,
                                ("zero", "normal", "zero", "zero")):
        side_chain = np.pad(at_level(voice, -20), 3 * RATE)
        side_chain += room_tone(len(side_chain), -45)
        bed = np.resize(music()[0], len(side_chain))
        got = play("Room for the Voice", bed, side_chain, "--set",
                   f"precision={precision}")
        before, after, words = (spectrogram(one)[1]
                                for one in (bed, got, side_chain))
        expect("under words",
               np.average(10 * np.log10(before / after), weights=words),
               least=6)
        expect("before them", cut_db(before, after, np.s_[:, :260]), most=0.5)
        expect("after them", cut_db(before, after, np.s_[:, -180:]), most=0.5)


def test_room_for_the_voice_ducks_under_a_first_word_loud_or_quiet():
    for voice in speech():
        word = voice[np.argmax(abs(voice) > voice.std() * 3):][:RATE // 3]
        bed = room_tone(len(word), -20)
        cuts_db = [
            level_db(bed) -
            level_db(play_once("Room for the Voice", bed, at_level(word, db)))
            for db in (-20, -60)
        ]
        expect("quiet", cuts_db[1], least=max(cuts_db[0] - 1, 3))


def test_kick_through_bass_ducks_the_low_end_for_each_kick():
    seconds = np.arange(RATE // 2) / RATE
    kick = np.sin(2 * np.pi *
                  (50 * seconds - 2 * np.exp(-seconds / 0.02))) * 1e-8**seconds
    ducked, between, treble = [], [], []
    for samples in music():
        kicks = np.resize(kick, len(samples))
        got = play("Kick Through Bass", samples, kicks)
        before, after, beat = powers(samples, 30,
                                     120), powers(got, 30, 120), powers(kicks)
        ducked.append(cut_db(before, after, beat > beat.max() / 10))
        between.append(cut_db(before, after, beat < beat.max() / 1e6))
        treble.append(cut_db(powers(samples, 1000), powers(got, 1000)))
    expect("under a kick", ducked, least=7)
    expect("between kicks", between, most=1)
    expect("above 1 kHz", treble, most=0.5)


def test_the_first_kick_ducks_within_5_ms_wherever_it_falls():
    """The bass is in quadrature, so each frame shows its level."""
    seconds = np.arange(RATE // 4) / RATE
    bass = 0.2 * np.sin(2 * np.pi * 82 * seconds[:, None] + [0, np.pi / 2])
    turns = 50 * seconds + 2 - 2 * np.exp(-50 * seconds)
    kick = 0.8 * np.exp(-12 * seconds) * np.sin(2 * np.pi * turns)
    for start in 0, 4100, 4270, 4440:
        side = harness.write("side.wav", np.pad(kick, (start, 0)))
        got = harness.render("vocoder", bass, "--sidechain", side,
                             "--preset", "Kick Through Bass")
        late = np.argmax(np.hypot(*got.T) < 0.2 * 10 ** (-1 / 20)) - start
        assert 0 < late < 0.005 * RATE, (start, late)


harness.main(globals())
