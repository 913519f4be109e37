#!/usr/bin/python3
"""warpfx render --tempo."""

import json
import struct
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

import harness
from harness import RATE, WARPFX, level_db, read, render, run, write
from singing import assert_near, contour, recordings, sing, times
from stretch_scores import envelope_db, spectrum_db

TEMPOS = 0.25, 0.5, 0.8, 1.25, 4


def stretch(samples, tempo, *options):
    return render("resynth", samples, "--backend=cpu", "--tempo", tempo,
                  *options)


def convert(source, target, tempo):
    return run(WARPFX, "render", "resynth", source, target, "-f", "--tempo",
               tempo)


def tone(hz):
    return 0.1 * np.sin(2 * np.pi * hz * times(1))


def steady(samples):
    return samples[len(samples) // 4:-len(samples) // 4, 0]


def strongest_hz(samples):
    part = steady(samples)
    spectrum = np.fft.rfft(part * np.hanning(len(part)), 4 * RATE)
    return np.argmax(np.abs(spectrum)) / 4


def test_the_length_is_exact_to_a_frame():
    rng = np.random.default_rng(1)
    cases = [(0, 0.5, RATE), (1, 4, RATE), (1, 0.25, RATE), (4096, 2, RATE),
             (2048, 0.5, 8000), (5001, 0.25, 192000), (5001, 0.3, 384000)]
    cases += [(rng.integers(2, 20000), 4 ** rng.uniform(-1, 1), 44100)
              for _ in range(8)]
    others = [(), ("--set", "mix=50"), ("--automate", "pitch=0:0,1:5"),
              ("--then", "bank", "--then", "flacsize"), ("--tail", 0.25),
              ("--set", "pitch=-24"), ("--set", "pitch=24")]
    for i, (frames, tempo, rate) in enumerate(cases):
        noise = rng.uniform(-0.1, 0.1, (frames, 1 + i % 3))
        options = others[i % len(others)]
        run(WARPFX, "render", "resynth", write("in.wav", noise, rate=rate),
            "out.wav", "-f", "--tempo", tempo, *options)
        wanted = int(frames / tempo + 0.5) + ("--tail" in options) * rate // 4
        assert read("out.wav").shape == (wanted, noise.shape[1]), (i, wanted)


def test_a_tempo_of_one_changes_nothing():
    music = harness.music(2, 0.5)
    assert np.array_equal(stretch(music, 1), music)


def test_a_tempo_out_of_range_is_refused():
    for tempo in "0", "0.24", "4.1", "-1", "nan", "80%", "0,8", "":
        done = run(WARPFX, "render", "resynth", harness.CLIP, "out.wav",
                   "--tempo", tempo, check=False)
        assert done.returncode == 2 and "0.25 to 4" in done.stderr, tempo
        assert not Path("out.wav").exists()


def test_bass_and_treble_keep_their_pitch_and_level():
    for tempo in TEMPOS:
        for hz in 41, 600, 1000, 20000:
            got = stretch(tone(hz), tempo)
            assert_near(strongest_hz(got), hz, 0.25)
            assert_near(level_db(steady(got)), level_db(tone(hz)), 0.3)


def test_a_rumble_does_not_become_audible():
    assert level_db(steady(stretch(tone(12), 4))) < level_db(tone(12)) - 20


def hits():
    """Each starts at its first frame."""
    time = times(0.15)
    noise = np.random.default_rng(1).standard_normal(len(time))
    yield "snare", 0.1 * noise * np.exp(-40 * time)
    yield "click", 0.5 * np.sin(2 * np.pi * 2000 * time) * np.exp(-300 * time)
    yield "tom", 0.5 * np.sin(2 * np.pi * 30 * time ** 0.5) / (1 + 60 * time)
    for name, samples in recordings("kick", "snare", "hat", "snap"):
        start = np.argmax(np.abs(samples) > 0.03 * np.abs(samples).max())
        yield name, np.resize(samples[start:], len(time)) * (1 - time / 0.15)


def onset_seconds(samples):
    """When a twentieth of its energy has passed."""
    energy = np.cumsum(samples ** 2)
    return np.argmax(energy > energy[-1] / 20) / RATE


def test_hits_land_within_3_ms():
    names, sounds = zip(*hits())
    slots = np.pad(sounds, ((0, 0), (RATE // 10, 1240)))
    wanted = np.array([onset_seconds(slot) for slot in slots])
    for tempo in TEMPOS:
        got = stretch(slots.ravel(), tempo).reshape(len(slots), -1)
        errors = np.array([onset_seconds(s) for s in got]) - wanted / tempo
        assert np.all(np.abs(errors) < 0.003), (tempo, names, errors)


def test_a_slowed_hit_has_no_echo_before_it():
    slots = np.pad([sound for _, sound in hits()][:3],
                   ((0, 0), (RATE // 10, 1240)))
    for tempo in 0.25, 0.5:
        got = stretch(slots.ravel(), tempo).reshape(len(slots), -1) ** 2
        early = got[:, :int((0.1 / tempo - 0.003) * RATE)]
        echoes = 10 * np.log10(early.sum(1) / got.sum(1) + 1e-12)
        assert np.all(echoes < -33), (tempo, echoes)


def test_a_slowed_bass_note_starts_without_distortion():
    time = times(0.2)
    note = 0.3 * np.sin(2 * np.pi * 55 * time) * np.exp(-20 * time)
    got = stretch(np.pad(note, RATE // 10), 0.25)[:, 0]
    power = np.abs(np.fft.rfft(got)) ** 2
    above = power[np.fft.rfftfreq(len(got), 1 / RATE) > 140]
    assert 10 * np.log10(above.sum() / power.sum()) < -30


def test_a_low_voice_gains_little_between_its_harmonics():
    """As it would if its pulses were taken for an envelope to restore."""
    voice = sum(tone(100 * n) / n for n in range(1, 40))
    for tempo, most_db in (0.5, -24), (0.8, -31):
        part = steady(stretch(voice, tempo))
        power = np.abs(np.fft.rfft(part * np.hanning(len(part)))) ** 2
        hz = np.fft.rfftfreq(len(part), 1 / RATE)
        between = power[np.abs((hz + 50) % 100 - 50) > 8]
        assert 10 * np.log10(between.sum() / power.sum()) < most_db, tempo


def test_the_controls_mean_what_they_do_at_any_tempo():
    for tempo in 0.3, 1.7:
        for hz, wanted, *settings in ((1000, 4000, "pitch=24"),
                                      (1000, 250, "pitch=-24"),
                                      (1000, 1300, "frequency_shift=300"),
                                      (440, 432, "snap=100", "tuning=432"),
                                      (1000, 1000, "pitch=7", "mix=20"),
                                      (1000, 1000, "pitch=7", "enabled=off"),
                                      (1000, 1000, "align_dry=off")):
            options = [f"--set={setting}" for setting in settings]
            got = stretch(tone(hz), tempo, *options)
            assert_near(strongest_hz(got), wanted, 0.5)
            assert_near(level_db(steady(got)), level_db(tone(hz)),
                        2.5 if "mix=20" in settings else 0.3)
        got = stretch(tone(2800) + 3 * tone(3300), tempo,
                      "--set=max_frequency=3000")
        assert_near(level_db(steady(got)), level_db(tone(2800)), 0.3)


def test_a_singer_keeps_her_formants_through_pitch_and_tempo():
    def harmonics_db(samples):
        hz, power = signal.welch(steady(samples), RATE, "flattop", 8192)
        return 10 * np.log10(np.interp(174.61 * np.arange(1, 16), hz, power))

    sung = sing(np.full(RATE, 50.0))
    options = "--set=pitch=3", "--set=formant=on"
    wanted = harmonics_db(stretch(sung, 1, *options))
    for tempo in 0.6, 1.5:
        assert_near(harmonics_db(stretch(sung, tempo, *options)), wanted, 1.5)


def test_automation_goes_by_the_time_of_the_input():
    got = stretch(sing(np.full(RATE, 60.0)), 0.5, "--automate",
                  "pitch=0.5:0,0.5:3")
    before, after = contour(got[:, 0], low=50).reshape(2, -1)
    assert_near(before[20:-10], 60, 0.05)
    assert_near(after[30:-20], 63, 0.05)


def test_a_plain_change_of_tempo_gets_the_envelope_back():
    """Any other control, even one that is not heard, does without that."""
    music = harness.music(2, 2)
    for tempo in 0.7, 1.5:
        plain, other = (
            envelope_db(music, stretch(music, tempo, *options), RATE, tempo)
            for options in ((), ("--set=spread=0",)))
        assert plain < other - 1, (tempo, plain, other)


def test_music_keeps_its_spectrum_and_its_envelope():
    music = harness.music(2, 2)
    for tempo, spectrum, envelope in (0.5, -13.5, -27), (1.25, -19, -28):
        got = stretch(music, tempo)
        scores = [score(music, got, RATE, tempo)
                  for score in (spectrum_db, envelope_db)]
        assert scores[0] < spectrum and scores[1] < envelope, (tempo, scores)


def chunk(name, body, size="<I", alignment=2):
    return (name + struct.pack(size, len(body)) + body
            + bytes(-len(body) % alignment))


def wav_chunks(frames, bpm):
    start, end = frames
    cue = struct.pack("<III4sIII", 1, 7, start, b"data", 0, 0, start)
    label = chunk(b"labl", struct.pack("<I", 7) + b"Go\0")
    region = chunk(b"ltxt", struct.pack("<II4s8x", 7, end - start, b"rgn "))
    loop = struct.pack("<7III6I", 0, 0, 20833, 60, 0, 0, 0, 1, 0,
                       7, 0, start, end - 1, 0, 0)
    acid = struct.pack("<IHHfIHHf", 0, 60, 0x8000, 0, 4, 4, 4, bpm)
    return [chunk(b"cue ", cue), chunk(b"LIST", b"adtl" + label + region),
            chunk(b"smpl", loop), chunk(b"acid", acid),
            chunk(b"plst", struct.pack("<4I", 1, 7, end - start, 2)),
            chunk(b"cart", struct.pack("<684x4sI1356x", b"INTe", start))]


def aiff_chunks(frames, _):
    markers = struct.pack(">HHI3pxHI4p", 2, 1, frames[0], b"in",
                          2, frames[1], b"out")
    return [chunk(b"MARK", markers, ">I")]


def caf_chunks(frames, _):
    markers = struct.pack(">I" + "4sdI12x" * 2, 2, b"rbeg", frames[0], 1,
                          b"rend", frames[1], 2)
    regions = struct.pack(">II", 0, 2) + 2 * (bytes(8) + markers)
    return [chunk(b"mark", bytes(4) + markers, ">Q", 1),
            chunk(b"regn", regions, ">Q", 1)]


def write_with_chunks(path, chunks):
    data = Path(write(path, tone(440), "PCM_16")).read_bytes()
    data += b"".join(chunks)
    if not path.endswith(".caf"):
        size = struct.pack("<I" if data[0] == ord("R") else ">I",
                           len(data) - 8)
        data = data[:4] + size + data[8:]
    Path(path).write_bytes(data)
    return path


def test_loops_and_markers_move_with_the_audio():
    for suffix, chunks in (("wav", wav_chunks), ("aiff", aiff_chunks),
                           ("caf", caf_chunks)):
        source = write_with_chunks(f"in.{suffix}", chunks((8000, RATE), 100))
        assert not convert(source, f"out.{suffix}", 0.8).stderr
        got = Path(f"out.{suffix}").read_bytes()
        for wanted in chunks((10000, 60000), 80):
            assert wanted in got, wanted[:4]


def test_slices_that_cannot_be_moved_are_named_and_short_chunks_stay():
    names = b"cue ", b"smpl", b"acid", b"cart", b"LIST", b"MARK", b"regn"
    short = [chunk(name, b"\xff" * 5) for name in names]
    source = write_with_chunks("in.wav", [chunk(b"strc", bytes(60))] + short)
    assert "strc" in convert(source, "out.wav", 2).stderr
    got = Path("out.wav").read_bytes()
    assert b"strc" not in got and all(kept in got for kept in short)


def test_a_cue_sheet_and_the_tags_that_hold_times_move_too():
    soundfile.write("in.flac", np.zeros((88200, 2)), 44100, "PCM_16")
    Path("in.cue").write_text(
        'FILE "in.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n'
        "TRACK 02 AUDIO\nINDEX 00 00:01:00\nINDEX 01 00:01:15\n")
    tags = {"BPM": ("90", "112.5"), "LOOPSTART": ("1000", "800"),
            "CHAPTER001": ("01:15:01.500", "01:00:01.200"),
            "CHAPTER001NAME": ("00:00:01", "00:00:01"), "TITLE": ("90", "90")}
    run("metaflac", "--import-cuesheet-from=in.cue", "in.flac",
        *(f"--set-tag={name}={old}" for name, (old, _) in tags.items()))
    convert("in.flac", "out.flac", 1.25)
    got = run("metaflac", "--export-tags-to=-", "out.flac").stdout.split()
    assert got == [f"{name}={new}" for name, (_, new) in tags.items()], got
    sheet = run("metaflac", "--export-cuesheet-to=-", "out.flac").stdout
    for line in "INDEX 00 35280", "INDEX 01 42336", "lead-out 170 70560":
        assert line in sheet, sheet


def test_the_chapters_of_an_mp3_file_move():
    Path("chapters.txt").write_text(
        ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=200\nEND=900\n")
    run("ffmpeg", "-i", write("in.wav", tone(440)), "-i", "chapters.txt",
        "-map_chapters", 1, "in.mp3")
    convert("in.mp3", "out.mp3", 0.5)
    found = run("ffprobe", "-of", "json", "-show_chapters", "out.mp3").stdout
    chapter, = json.loads(found)["chapters"]
    assert (chapter["start"], chapter["end"]) == (400, 1800), chapter


if __name__ == "__main__":
    harness.main(globals())
