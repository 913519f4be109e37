#!/usr/bin/python3
"""Every plugin in Ardour: added, set from a preset or automated, saved, reopened and exported."""

import gzip
import math
import os
import xml.etree.ElementTree as xml

import numpy as np
from scipy import signal

import ardour
import harness
from harness import RATE, error_db, render, uri, write
from singing import assert_near, hertz, times

EDGE_FRAMES = 128  # Silence at both ends of a region, where Ardour fades it
REACTION_FRAMES = dict(resynth=512, bank=1896, vocoder=640, split=1896, flacsize=0)
# How long Ardour runs a plugin before an export is a race of its threads, and an engine's hops
# then fall elsewhere in the audio.
LEAD_INS = sorted(range(512), key=lambda frames: -math.gcd(frames, 512))


def music(label, seconds):
    return np.pad(harness.music(harness.channels(label), seconds), ((EDGE_FRAMES,) * 2, (0, 0)))


def plugin_id(kind, label):
    if kind == "VST3":
        return f"warpfx:00{harness.ladspa_id(label)}".encode().hex().upper()
    return uri(label) if kind == "LV2" else harness.ladspa_id(label)


def automation(kind, label, symbol, points):
    """Lua knows a control by its name, which in LADSPA ends with the unit. Only dB are tried."""
    name = next(port["Name"] for port in harness.ports(label) if port["Symbol"] == symbol)
    return {"control": name + " (dB)" * (kind == "LADSPA"), "points": points}


def add(session, label, samples, *options, kind="LV2", lead_ins=(0,), lead=None, **plugin):
    """Adds a track. Returns its place in the export, and each result of `warpfx render` that it
    may be: after any of these lengths of silence, and with the side-chain on time or late."""
    latency = harness.latency(label, *options)
    side_chain = music(label, 0.5)[::-1] if harness.family(label) == "vocoder" else None
    place = session.add_track(samples, side_chain, lead or latency, id=plugin_id(kind, label),
                              type=kind, **plugin)

    def results():
        for lead_in in lead_ins:
            for late in (0,) if side_chain is None else (latency, 0):
                more = () if side_chain is None else (
                    "--sidechain", write("side.wav", np.pad(side_chain, ((lead_in + late, 0), (0, 0)))))
                played = render(label, np.pad(samples, ((lead_in, 0), (0, 0))), *options, *more)
                yield played[lead_in:lead_in + len(samples), :samples.shape[1]]
    return place, results()


def least_error_db(got, accepted, limit_db):
    least = np.inf
    for wanted in accepted:
        least = min(least, round(error_db(got, wanted)))
        if least < limit_db:
            break
    return least


def check_export(session, tracks, limit_db, way=ardour.Session.export, **own_limits_db):
    session.save()
    export = way(session)
    limits_db = {name: own_limits_db.get(name, limit_db) for name, _, _ in tracks}
    errors = {name: least_error_db(export[place], accepted, limits_db[name])
              for name, place, accepted in tracks}
    print("# dB:", errors)
    assert all(errors[name] < limits_db[name] for name in errors), errors


@ardour.retried
def test_the_export_nulls_against_the_source_at_the_defaults():
    ardour.scan_vst3()
    session = ardour.Session(gap_frames=RATE // 4)
    tracks = []
    for label in harness.labels():
        if harness.family(label) not in ("vocoder", "split"):
            samples = music(label, 1)
            for kind in ("LV2", "LADSPA", "VST3"):
                place = session.add_track(samples, id=plugin_id(kind, label), type=kind)
                tracks.append((f"{kind} {label}", place, [samples]))
    check_export(session, tracks, -120)


@ardour.retried
def test_the_export_matches_render_with_a_preset():
    ardour.scan_vst3()
    session = ardour.Session(gap_frames=RATE)
    tracks = []
    for label in harness.labels():
        preset = next(iter(harness.presets(label)))
        samples = music(label, 1.5)
        for kind in ("LV2", "VST3") if label in ("resynth_stereo", "bank_mono") else ("LV2",):
            tracks.append((f"{kind} {label}", *add(session, label, samples, "--preset", preset,
                                                   kind=kind, lead_ins=LEAD_INS, preset=preset)))
    check_export(session, tracks, -100)


@ardour.retried
def test_automation_matches_render_but_for_the_time_that_an_engine_needs():
    """Ardour reads a curve once a block, at the time of the plugin's output, so with no notice.
    Its steps are coarser than those of render, and that is the difference that remains."""
    session = ardour.Session(gap_frames=RATE)
    tracks = []
    ardour.scan_vst3()
    for kind, label, symbol, last in [
            ("LV2", "resynth_stereo", "gain", -20), ("LV2", "bank_stereo", "band_630", -20),
            ("LV2", "vocoder_stereo", "mix", 50), ("LV2", "split_mono", "merge_63", 1),
            ("LV2", "flacsize_mono", "level", 8), ("LADSPA", "bank_mono", "gain", -20),
            ("VST3", "resynth_mono", "gain", -20), ("VST3", "bank_stereo", "band_630", -20)]:
        start = session.frames + harness.latency(label)
        points = [(start + RATE // 2, 0), (start + RATE, last)]
        # Ardour starts a block where a switch flips, and gives VST3 both ends of a block's slope.
        is_exact = label == "split_mono" or kind == "VST3"
        late = (REACTION_FRAMES[harness.family(label)] +
                (0 if is_exact else ardour.EXPORT_BLOCK_FRAMES / 2)) / RATE
        curve = f"{symbol}={0.5 + late}:0,{1 + late}:{last}"
        tracks.append((f"{kind}_{label}", *add(
            session, label, music(label, 2), "--automate", curve, kind=kind,
            curve=automation(kind, label, symbol, points))))
    check_export(session, tracks, -40, LV2_split_mono=-25, VST3_resynth_mono=-60,
                 VST3_bank_stereo=-60)


@ardour.retried
def test_automation_in_a_bounce_matches_render():
    """Here Ardour reads a curve at the time of the plugin's input. It reads one value a block for
    a plugin with MIDI, at the block's start, and for VST3, at its end."""
    session = ardour.Session(gap_frames=RATE)
    tracks = []
    ardour.scan_vst3()
    for kind, label, symbol in [("LV2", "resynth_mono", "gain"), ("LV2", "bank_mono", "band_630"),
                                ("VST3", "bank_mono", "band_630")]:
        frames = 4 * ardour.BOUNCE_BLOCK_FRAMES - harness.latency(label)
        jump = session.frames + 4 * ardour.BOUNCE_BLOCK_FRAMES + (50 if kind == "VST3" else 0)
        curve = automation(kind, label, symbol, [(jump - 25, 0), (jump, -20)])
        tracks.append((f"{kind} {label}", *add(
            session, label, music(label, 2), "--automate",
            f"{symbol}={(frames - 1) / RATE}:0,{frames / RATE}:-20", kind=kind, curve=curve)))
    check_export(session, tracks, -60, ardour.Session.bounce)


def check_harmonies(kind):
    """Eight keys at 0.5 s, which the pedal holds from 1 s to 2 s, bent up a semitone at 1.5 s.
    Of several such pairs of tracks, Ardour 7.3's exporter often leaves the first without MIDI."""
    keys = np.array([48, 52, 55, 59, 62, 66, 69, 73])
    events = [*((0.5, 0x90, key, 127) for key in keys), (0.9, 0xB0, 64, 127),
              *((1, 0x80, key, 0) for key in keys), (1.5, 0xE0, 0, 96), (2, 0xB0, 64, 0)]
    sung = np.pad(0.05 * np.sin(2 * np.pi * hertz(57.3) * times(2.5)), EDGE_FRAMES)[:, None]
    ardour.scan_vst3()
    session = ardour.Session(gap_frames=RATE // 4)
    place = session.add_track(sung, latency=harness.latency("resynth_mono"), type=kind,
                              id=plugin_id(kind, "resynth_mono"), preset="MIDI Harmony",
                              keys_region=session.add_midi_region(events))
    session.save()
    harmonies = (session.export()[place] - sung * 10 ** (-4 / 20))[:, 0]
    heard = np.flatnonzero(np.abs(harmonies) > 0.01) / RATE
    late_ms = 1000 * (heard[[0, -1]] - [0.5, 2])
    print(f"# {kind}: the chord starts and ends {late_ms.round()} ms late")
    assert_near(late_ms, 0, 30)
    assert np.abs(harmonies[round(2.1 * RATE):]).max() < 1e-5, kind
    for seconds, bend in (0.55, 0), (1.05, 0), (1.55, 1):
        part = harmonies[round(seconds * RATE):][:2 * RATE // 5]
        spectrum = np.abs(np.fft.rfft(part * np.blackman(len(part)), 20 * RATE))
        peaks_hz = signal.find_peaks(spectrum, spectrum.max() / 30)[0] / 20
        assert_near(peaks_hz / hertz(keys + bend), 1, 2 ** (5 / 1200) - 1)


@ardour.retried
def test_a_midi_track_plays_harmonies_through_lv2():
    check_harmonies("LV2")


@ardour.retried
def test_a_midi_track_plays_harmonies_through_vst3():
    check_harmonies("VST3")


@ardour.retried
def test_the_duck_starts_within_5_ms_of_the_kick():
    """The bass is in quadrature, so each frame shows its level."""
    seconds = np.arange(2 * RATE) / RATE
    bass = 0.2 * np.sin(2 * np.pi * 82 * seconds[:, None] + [0, np.pi / 2])
    since = np.maximum(seconds - 1, 0)
    turns = 50 * since + 2 - 2 * np.exp(-50 * since)
    kick = 0.8 * np.exp(-12 * since) * np.sin(2 * np.pi * turns)
    session = ardour.Session(gap_frames=RATE // 4)
    place = session.add_track(bass, np.c_[kick, kick], type="LV2",
                              id=uri("vocoder_stereo"),
                              preset="Kick Through Bass")
    session.save()
    levels = np.hypot(*session.export()[place].T)[RATE // 2:-RATE // 4]
    gains_db = 20 * np.log10(levels / 0.2)
    late_ms = 1000 * np.argmax(gains_db < -1) / RATE - 500
    print(f"# 1 dB down after {late_ms:.1f} ms")
    assert 0 <= late_ms <= 5 and gains_db.min() < -10


@ardour.retried
def test_a_project_that_was_saved_with_0_2_0_opens_whole():
    """Ardour 7.3 saved it with these tracks, whose audio is made again here."""
    project = gzip.decompress((harness.SOURCE / "tests/host/real/saved_0.2.0.ardour.gz").read_bytes())
    stored = [[f"--set={port.get('symbol')}={port.get('value')}" for port in plugin.iter("Port")]
              for plugin in xml.fromstring(project).iter("lv2")] + [["--set=pitch=7"]]
    labels = "resynth_stereo", "bank_mono", "vocoder_stereo", "resynth_mono"
    session = ardour.Session(gap_frames=RATE)
    tracks = [(label, *add(session, label, music(label, 1.5), *options, lead_ins=LEAD_INS,
                           lead=RATE // 4)) for label, options in zip(labels, stored, strict=True)]
    session.save = lambda: (session.folder / "session.ardour").write_bytes(project)
    check_export(session, tracks, -100)


@ardour.retried
def test_flac_size_predicts_the_file_that_libsndfile_writes():
    session = ardour.Session(gap_frames=0)
    session.add_track(music("flacsize_stereo", 8), id=uri("flacsize_stereo"), type="LV2")
    session.save()
    [(megabytes, seconds, frames_played)] = session.measure()
    played = np.pad(session.export(), ((0, int(frames_played) - session.frames), (0, 0)))
    size = os.path.getsize(write("export.flac", np.rint(played * 32768).astype(np.int16), "PCM_16"))
    print(f"# predicted {megabytes * 1e6:.0f} bytes, written {size}")
    assert abs(megabytes * 1e6 / size - 1) < 0.001, (megabytes, size)
    assert abs(seconds - frames_played / RATE) < 0.5, "it went on counting while stopped"


harness.main(globals())
