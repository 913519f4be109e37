#!/usr/bin/python3
"""warpfx render: formats, chains, presets and automation."""

import os
import subprocess
from pathlib import Path

import numpy as np
import soundfile

import harness
from harness import (RATE, WARPFX, error_db, level_db, music, read, render, run, save_preset,
                     write)


def gains_db(seconds, *options):
    """The gain that Resynth applies at some times of a three-second file."""
    samples = music(1, 3)
    out = render("resynth", samples, *options)
    spans = [slice(round((at - 0.01) * RATE), round((at + 0.01) * RATE)) for at in seconds]
    return np.array([level_db(out[span]) - level_db(samples[span]) for span in spans])


def test_defaults_return_the_file_at_any_length():
    for label in harness.labels():
        if harness.family(label) in ("resynth", "bank", "flacsize"):
            for frames in (1, 100, 4096, 20000):
                samples = music(harness.channels(label))[5000:5000 + frames]
                assert error_db(render(label, samples), samples) < -120, (label, frames)


def test_the_sample_format_is_kept_where_the_type_allows():
    for subtype, name, wanted in [
        ("PCM_U8", "out.wav", "PCM_U8"), ("PCM_U8", "out.flac", "PCM_S8"),
        ("PCM_16", "out.flac", "PCM_16"), ("PCM_24", "out.AIFF", "PCM_24"),
        ("PCM_32", "out.caf", "PCM_32"), ("DOUBLE", "out.w64", "DOUBLE"),
        ("ULAW", "out.wav", "ULAW"), ("FLOAT", "out.flac", "PCM_24"),
    ]:
        samples = np.vstack([music(2, 0.2), [[-1, 1]]])
        run(WARPFX, "render", "-f", "flacsize", write("in.wav", samples, subtype, 44100), name)
        info = soundfile.info(name)
        assert (info.subtype, info.samplerate) == (wanted, 44100), (subtype, name)
        assert np.abs(read(name) - read("in.wav")).max() <= 2**-23, (subtype, name)
    run(WARPFX, "render", "-f", "bank", "in.wav", "out.wav", "--bits", "16")
    assert soundfile.info("out.wav").subtype == "PCM_16"
    run(WARPFX, "render", "-f", "bank", "in.wav", "out.ogg")
    assert soundfile.info("out.ogg").frames == len(samples)


def test_floats_in_an_extensible_w64_file_are_read_as_floats():
    samples = np.rint(music(2, 0.5) * 2**15) / 2**15
    run("ffmpeg", "-i", write("in.wav", samples), "-c:a", "pcm_f32le", "in.w64")
    for command in ('"$0" render -f bank in.w64 out.wav',
                    'ffmpeg -i in.wav -c:a pcm_f32le -f w64 - | "$0" render -f bank - out.wav'):
        run("sh", "-c", command, WARPFX)
        assert soundfile.info("out.wav").subtype == "FLOAT"
        assert np.array_equal(read("out.wav"), samples), command
    run(WARPFX, "flac", "--bits", 16, "in.w64")
    assert np.array_equal(read("in.flac"), samples)


def test_the_padding_of_an_aiff_file_is_not_counted_as_audio():
    for subtype, sample_bytes in ("PCM_U8", 1), ("ULAW", 1), ("PCM_24", 3):
        for frames in 1, 70000, 70001:
            run(WARPFX, "render", "-f", "bank", write("in.wav", music(1)[-frames:], subtype), "out.aiff")
            assert np.array_equal(read("out.aiff"), read("in.wav")), (subtype, frames)
            data = Path("out.aiff").read_bytes()
            whole, sound = (int.from_bytes(data.partition(name)[2][:4], "big")
                            for name in (b"FORM", b"SSND"))
            assert (len(data) % 2, whole, sound) == (0, len(data) - 8, 8 + frames * sample_bytes)


def test_an_mp3_file_keeps_a_tag_at_its_end_and_all_its_audio():
    run("ffmpeg", "-i", write("plain.wav", music(2, 2)), "-q:a", 2, "-write_xing", 0,
        "-id3v2_version", 0, "bare.mp3")
    Path("in.mp3").write_bytes(Path("bare.mp3").read_bytes() + b"TAG" + b"Old".ljust(125, b"\0"))
    run(WARPFX, "render", "-f", "bank", "bare.mp3", "bare.flac")
    run(WARPFX, "render", "-f", "bank", "in.mp3", "out.flac")
    assert soundfile.SoundFile("out.flac").title == "Old"
    assert np.array_equal(read("out.flac"), read("bare.flac"))


def test_a_broadcast_wave_keeps_its_place_on_the_timeline():
    run("ffmpeg", "-i", write("plain.wav", music(2, 0.1)), "-write_bext", 1, "-metadata",
        "time_reference=5000000000", "in.wav")
    run(WARPFX, "render", "-f", "bank", "in.wav", "out.wav")
    assert "time_reference=5000000000\n" in run("ffprobe", "-show_format", "out.wav").stdout
    assert np.array_equal(read("out.wav"), read("in.wav"))


def test_a_file_that_would_clip_is_lowered_as_a_whole():
    loud = render("resynth", music(), "--set", "gain=12")
    command = (WARPFX, "render", "-f", "resynth", write("in.wav", music(), "PCM_24"), "out.wav",
               "--set", "gain=12")
    peak = np.abs(loud).max()
    assert peak > 1.2 and f"lowered by {20 * np.log10(peak):.2f} dB" in run(*command).stderr
    assert error_db(read("out.wav"), loud / peak) < -120
    assert f"has {np.sum(np.abs(loud) > 1)} clipped samples" in run(*command, "--clip").stderr
    assert error_db(read("out.wav"), loud.clip(-1, 1)) < -120


def test_a_late_peak_gives_the_same_file_as_through_a_pipe():
    """A file's start is played again, where a pipe's has been kept."""
    samples = music(2, 3)
    write("in.wav", samples, "PCM_16")
    write("side.wav", samples[::-1])
    options = ("--set mode=duck --sidechain side.wav --then bank --then flacsize "
               "--then resynth --automate gain=2:-6,2.5:18")
    results = [run("sh", "-c", f'{command} out.wav {options} && cat out.wav | cksum', WARPFX)
               for command in ('"$0" render -f vocoder in.wav', 'cat in.wav | "$0" render -f vocoder -')]
    assert "lowered by" in results[0].stderr and "seconds" in results[0].stdout
    assert (results[0].stdout, results[0].stderr) == (results[1].stdout, results[1].stderr)
    assert len(read("out.wav")) == len(samples) and not list(Path().glob(".warpfx-*"))


def test_a_file_that_fits_takes_no_more_room_than_itself():
    size = os.path.getsize(write("in.wav", music(), "PCM_16"))
    run(WARPFX, "render", "-f", "bank", "in.wav", "out.wav", "--backend=cpu",
        preexec_fn=harness.limits(largest_file_bytes=size))
    assert np.array_equal(read("out.wav"), read("in.wav"))


def test_a_chain_equals_its_plugins_in_turn():
    first = ("--set", "pitch=-5", "--set", "window=fine", "--then", "bank")
    second = ("--automate", "band_500=0:9dB,1:-20dB", "--automate", "enabled=0:on,1.5:off")
    in_turn = render("bank", render("resynth", music(), *first), *second)
    assert error_db(render("resynth", music(), *first, "--then", "bank", *second), in_turn) < -200


def test_a_meter_in_a_chain_counts_exactly_the_file():
    samples = music(2, 1.3)
    chained = harness.meters("bank", samples, "--then", "flacsize")
    assert chained["size_mb"] == harness.meters("flacsize", samples)["size_mb"]
    assert abs(float(chained["seconds"]) - 1.3) < 1e-6


def test_meters_are_read_when_the_input_ends():
    sine = np.sin(2 * np.pi * 1000 * np.arange(2 * RATE) / RATE)
    levels = harness.meters("bank", sine)
    assert abs(float(levels["level_1000"])) < 0.1 and float(levels["level_100"]) < -70, levels


def test_each_of_64_channels_is_processed_alone():
    samples = music(64, 0.1) * np.linspace(0.1, 1, 64)
    out = render("bank", samples, "--set", "band_1000=-12")
    for channel in (0, 37, 63):
        alone = render("bank", samples[:, [channel]], "--set", "band_1000=-12")
        assert error_db(out[:, [channel]], alone) < -200


def test_each_channel_stays_with_its_speaker():
    def speakers(path):
        """The layout and each speaker's tone, as ffmpeg hears them."""
        said = run("ffmpeg", "-y", "-i", path, "heard.wav").stderr
        spectra = np.abs(np.fft.rfft(read("heard.wav"), RATE // 4, axis=0))
        return said.partition(" Hz, ")[2].partition(",")[0], list(spectra.argmax(axis=0))

    with_ogg = [("wav", "ogg"), ("wav", "opus"), ("ogg", "wav"), ("ogg", "flac")]
    with_flac = [("wav", "flac"), ("flac", "wav")]
    for layout, count, routes in [("3.0", 3, with_ogg), ("5.1", 6, with_ogg), ("7.1", 8, with_ogg),
                                  ("2.1", 3, with_flac), ("5.1(side)", 6, with_flac),
                                  ("FC+LFE", 2, with_flac), ("6.0", 6, with_flac),
                                  ("7.1", 8, with_flac)]:
        tones_hz = np.array([320, 400, 480, 60, 640, 720, 800, 880][:count])
        turns = np.outer(np.arange(RATE // 4) / RATE, tones_hz)
        write("tones.wav", 0.3 * np.sin(2 * np.pi * turns))
        sources = {source for source, _ in routes}
        run("ffmpeg", "-y", "-i", "tones.wav", *(word for source in sources for word in (
            "-af", f"channelmap=channel_layout={layout}", f"in.{source}")))
        wanted = {source: speakers(f"in.{source}") for source in sources}
        for source, target in routes:
            run(WARPFX, "render", "-f", "bank", f"in.{source}", f"out.{target}")
            assert speakers(f"out.{target}") == wanted[source], (layout, source, target)


def test_the_splitter_writes_all_its_outputs():
    bands = render("split", music())
    assert error_db(bands.reshape(-1, 10, 2).sum(axis=1), music()) < -120


def test_the_side_chain_is_in_time_and_may_be_shorter():
    noise = np.random.default_rng(1).uniform(-0.3, 0.3, (3 * RATE, 2))
    voice = write("voice.wav", np.vstack([np.zeros((RATE, 1)), noise[:RATE // 2, :1]]))
    out = render("vocoder", noise, "--sidechain", voice)
    before, during, after = (level_db(out[int(at * RATE):][:RATE // 10]) for at in (0.7, 1.05, 2.5))
    assert during > -40 and max(before, after) < during - 50, (before, during, after)


def test_the_side_chain_may_be_longer_or_come_through_a_pipe():
    voice = music(2, 3)[::-1]
    wanted = render("vocoder", music(1, 1), "--sidechain", write("voice.wav", voice))
    run("sh", "-c", 'cat voice.wav | "$0" render -f vocoder render-in.wav out.wav --sidechain -',
        WARPFX)
    assert wanted.shape == (RATE, 2) and np.array_equal(read("out.wav"), wanted)
    assert level_db(wanted) > -60


def test_a_control_follows_its_breakpoints():
    gains = gains_db([0.3, 1.0, 1.8, 2.6], "--automate", "gain=0.5:0,1.5:-12,2:-12,2:6")
    assert np.abs(gains - [0, -6, -12, 6]).max() < 0.6, gains


def test_bypass_acts_at_its_own_time():
    gains = gains_db([0.98, 1.04], "--set", "gain=-12", "--automate", "enabled=0:on,1:off")
    assert np.abs(gains - [-12, 0]).max() < 0.1, gains


def test_a_morph_moves_between_presets():
    save_preset("Soft", -12)
    save_preset("Loud", 6.0)
    morph = ("--preset", "Soft", "--morph", "Loud")
    assert np.abs(gains_db([0.5, 1.5, 2.5], *morph) - [-9, -3, 3]).max() < 0.5
    gains = gains_db([0.5, 1.5, 2.5], *morph, "--morph-span", "1:2")
    assert np.abs(gains - [-12, -3, 6]).max() < 0.8, gains
    assert abs(gains_db([1.5], *morph, "--set", "gain=1")[0] - 1) < 0.01


def test_a_saved_preset_is_listed_and_found_by_name_or_folder():
    folder = save_preset("Ma voix à moi", -6.5)
    listing = run(WARPFX, "render", "resynth", "--list-presets").stdout
    assert all(name in listing for name in ["Ma voix à moi", *harness.presets("resynth_mono")])
    for name in ("Ma voix à moi", "ma-voix-à-moi", folder, folder / "saved.ttl"):
        assert abs(gains_db([1], "--preset", name)[0] + 6.5) < 0.01
    (folder / "saved.ttl").rename("lone.ttl")
    done = run(WARPFX, "render", "resynth", harness.CLIP, "no.wav", "--preset", "lone.ttl", check=False)
    assert done.returncode == 1 and "needs the manifest.ttl" in done.stderr, done


def test_an_exact_name_wins_and_then_the_factory_and_then_the_same_variant():
    save_preset("choir", -6)
    save_preset("Swarm", -6)
    save_preset("Mine", -3, "resynth_mono")
    save_preset("Mine", -9)
    assert abs(gains_db([1], "--preset", "choir")[0] + 6) < 0.01
    assert abs(gains_db([1], "--preset", "Mine")[0] + 3) < 0.01
    short = music(2, 0.2)
    for name, factory_name in ("CHOIR", "Choir"), ("Swarm", "Swarm"):
        link = harness.presets("resynth_stereo")[factory_name]
        wanted = render("resynth", short, "--preset", link)
        assert np.array_equal(render("resynth", short, "--preset", name), wanted)


def test_presets_are_found_at_home_and_other_bundles_are_left_alone():
    save_preset("Mine", -6)
    os.symlink(harness.BUNDLE, ".lv2/warpfx.lv2")
    Path(".lv2/broken.lv2").mkdir()
    Path(".lv2/broken.lv2/manifest.ttl").write_text("not Turtle")
    done = run(WARPFX, "render", "-f", "resynth", write("in.wav", music(2, 0.1)), "out.wav", "--preset",
               "mine", env={"HOME": os.getcwd()})
    assert done.stderr == ""


def test_help_lists_every_control():
    for label in harness.labels():
        text = run(WARPFX, "render", label, "--help").stdout
        for port in harness.ports_of_type(label, "ControlPort"):
            is_listed = f"\n  {port['Symbol']} " in text
            assert is_listed == (port["Symbol"] != "freewheeling"), (label, port)


def test_audio_leaves_a_pipe_while_more_is_still_to_come():
    start = Path(write("in.au", music(1), "PCM_16")).read_bytes()[:20000]
    with subprocess.Popen([WARPFX, "render", "-f", "flacsize", "-", "-", "--then", "flacsize"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(start)
        process.stdin.flush()
        run("sh", "-c", "head -c 16000 >heard.au", stdin=process.stdout)
        process.kill()
    assert Path("heard.au").read_bytes()[24:] == start[24:16000]


def test_a_stream_gets_its_header_only_once():
    write("in.wav", music(), "PCM_16")
    os.mkfifo("pipe.flac")
    run("bash", "-ec", 'cat pipe.flac >out.flac & "$0" render -f bank in.wav pipe.flac; wait; '
        'flac -d out.flac; "$0" render -f bank in.wav - >>out.au', WARPFX)
    for name in "out.wav", "out.au":
        assert np.array_equal(read(name), read("in.wav")), name


harness.main(globals())
