#!/usr/bin/python3
"""Every plugin in Ardour: added, set from a preset or automated, saved, reopened and exported."""

import os

import numpy as np

import ardour
import harness
from harness import RATE, error_db, render, uri, write

EDGE_FRAMES = 128  # Silence at both ends of a region, where Ardour fades it
REACTION_FRAMES = dict(resynth=512, bank=1896, vocoder=640, split=1896, flacsize=0)


def music(label, seconds):
    return np.pad(harness.music(harness.channels(label), seconds), ((EDGE_FRAMES,) * 2, (0, 0)))


def control_name(label, symbol):
    return next(port["Name"] for port in harness.ports(label) if port["Symbol"] == symbol)


def add(session, label, samples, *options, **plugin):
    """Adds a track. Returns its place in the export, and what `warpfx render` makes of it."""
    latency = harness.latency(label, *options)
    side_chain, variants = None, [options]
    if harness.family(label) == "vocoder":  # The exporter mostly delivers it one latency late
        side_chain = music(label, 0.5)[::-1]
        late = np.pad(side_chain, ((latency, 0), (0, 0)))
        variants = [(*options, "--sidechain", path)
                    for path in (write("on-time.wav", side_chain), write("late.wav", late))]
    place = session.add_track(samples, side_chain, latency, id=uri(label), type="LV2", **plugin)
    return place, [render(label, samples, *variant)[:, :samples.shape[1]] for variant in variants]


def check_export(session, tracks, limit_db, way=ardour.Session.export, **own_limits_db):
    session.save()
    export = way(session)
    errors = {label: [round(error_db(export[place], wanted)) for wanted in accepted]
              for label, place, accepted in tracks}
    print("# dB:", errors)
    assert all(min(errors[label]) < own_limits_db.get(label, limit_db) for label in errors), errors


@ardour.retried
def test_the_export_nulls_against_the_source_at_the_defaults():
    session = ardour.Session(gap_frames=RATE // 4)
    tracks = []
    for label in harness.labels():
        if harness.family(label) not in ("vocoder", "split"):
            samples = music(label, 1)
            for kind, name in [("LV2", uri(label)), ("LADSPA", harness.ladspa_id(label))]:
                place = session.add_track(samples, id=name, type=kind)
                tracks.append((f"{kind} {label}", place, [samples]))
    check_export(session, tracks, -120)


@ardour.retried
def test_the_export_matches_render_with_a_preset():
    session = ardour.Session(gap_frames=RATE)
    tracks = []
    for label in harness.labels():
        preset = next(iter(harness.presets(label)))
        samples = music(label, 1.5)
        tracks.append((label, *add(session, label, samples, "--preset", preset, preset=preset)))
    check_export(session, tracks, -100)


@ardour.retried
def test_automation_matches_render_but_for_the_time_that_an_engine_needs():
    """Ardour reads a curve once a block, at the time of the plugin's output, so with no notice.
    Its steps are coarser than those of render, and that is the difference that remains."""
    session = ardour.Session(gap_frames=RATE)
    tracks = []
    for label, symbol, last in [("resynth_stereo", "gain", -20), ("bank_stereo", "band_630", -20),
                                ("vocoder_stereo", "mix", 50), ("split_mono", "merge_63", 1),
                                ("flacsize_mono", "level", 8)]:
        start = session.frames + harness.latency(label)
        points = [(start + RATE // 2, 0), (start + RATE, last)]
        stepped = label == "split_mono"  # Ardour starts a block where a switch flips
        late = (REACTION_FRAMES[harness.family(label)] +
                (0 if stepped else ardour.EXPORT_BLOCK_FRAMES / 2)) / RATE
        curve = f"{symbol}={0.5 + late}:0,{1 + late}:{last}"
        tracks.append((label, *add(session, label, music(label, 2), "--automate", curve,
                                   curve={"control": control_name(label, symbol), "points": points})))
    check_export(session, tracks, -40, split_mono=-25)


@ardour.retried
def test_automation_in_a_bounce_matches_render():
    """Here Ardour reads a curve at the time of the plugin's input."""
    session = ardour.Session(gap_frames=RATE)
    tracks = []
    for label, symbol in [("resynth_mono", "gain"), ("bank_mono", "band_630")]:
        jump = session.frames + harness.latency(label) + RATE // 2
        curve = {"control": control_name(label, symbol), "points": [(jump - 25, 0), (jump, -20)]}
        tracks.append((label, *add(session, label, music(label, 2), "--automate",
                                   f"{symbol}={0.5 - 1 / RATE}:0,0.5:-20", curve=curve)))
    check_export(session, tracks, -60, ardour.Session.bounce)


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
