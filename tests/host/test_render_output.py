#!/usr/bin/python3
"""warpfx render: dither, tails, folders, and what it may replace."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import numpy as np
import soundfile

import harness
from flac_peer import frames_of
from harness import RATE, WARPFX, music, read, run, write
from media import ffmpeg

STEP = 2.0 ** -15


def render(label, source, *options, target="out.wav"):
    run(WARPFX, "render", "-f", label, source, target, *options)
    return read(target)


def worst_harmonic_db(samples):
    """Of a second of 1 kHz."""
    spectrum = np.abs(np.fft.rfft(samples[:RATE, 0]))
    return 20 * np.log10(spectrum[2000::1000].max() / spectrum[1000])


def test_a_quiet_tone_gets_triangular_noise_and_no_harmonics():
    tone = 1e-4 * np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE)[:, None]
    source = write("in.wav", np.tile(tone, 2))
    out = render("bank", source, "--bits", 16)
    assert worst_harmonic_db(out) < -50
    error = (out - tone) / STEP
    assert np.abs(error).max() <= 1.5 and abs(error.std() - 0.5) < 0.02
    assert abs(np.corrcoef(error.T)[0, 1]) < 0.02
    run("sh", "-c", 'cat in.wav | "$0" render bank - piped.wav --bits 16',
        WARPFX)
    run(WARPFX, "flac", "--bits", 16, "in.wav")
    assert np.array_equal(read("piped.wav"), out)
    assert np.array_equal(read("in.flac"), out)
    for options, step in [(("--bits", 16, "--dither", "off"), STEP),
                          (("--bits", 24), STEP / 256)]:
        assert np.array_equal(render("bank", source, *options),
                              np.rint(read(source) / step) * step)


def test_untouched_audio_and_silence_stay_exact():
    loud = music(2, 3) / np.abs(music(2, 3)).max()
    loud[RATE:2 * RATE] = 0
    source = write("in.wav", loud * 0.999, "PCM_16")
    for label in "resynth", "bank", "flacsize":
        assert np.array_equal(render(label, source), read(source)), label
    out = render("bank", source, "--set", "gain=-3")
    assert not out[RATE:2 * RATE].any()
    out = render("bank", source, "--automate", "gain=2.5:0,2.5:-3")
    assert np.array_equal(out[:2 * RATE], read(source)[:2 * RATE])


def test_32_bit_flac_stays_at_32_bits():
    run(WARPFX, "flac", write("in.wav", music(2, 0.2), "PCM_32"))
    run(WARPFX, "render", "bank", "in.flac", "out.flac", "--set", "gain=-1")
    assert run("metaflac", "--show-bps", "out.flac").stdout == "32\n"


def test_untouched_samples_keep_the_bits_that_floats_lack():
    deep = np.random.default_rng(4).uniform(-1, 1, (RATE // 2, 2))
    for depth in "PCM_32", "DOUBLE":
        source = write("in.wav", deep, depth)
        for label in "resynth", "bank", "flacsize":
            assert np.array_equal(render(label, source), read(source)), label
        out = render("bank", source, "--automate", "gain=0.4:0,0.4:-6")
        assert np.array_equal(out[:9000], read(source)[:9000])
        assert np.abs(out[-99:]).max() < 0.6


def test_flac_size_at_the_end_predicts_the_file_whatever_is_done_to_it():
    for depth, options in [
        ("PCM_16", "--set pitch=3 --then flacsize"),
        ("PCM_24", "--automate gain=0.7:0,0.8:24 --then flacsize"),
        ("PCM_16", "--set blur=0.3 --then flacsize --preset download"),
    ]:
        done = run(WARPFX, "render", "-f", "resynth",
                   write("in.wav", music(2, 1), depth), "out.flac",
                   *options.split())
        told = done.stdout.partition("size_digits")[2].split()[0]
        frames = frames_of(Path("out.flac").read_bytes())
        assert int(told) == 42 + len(frames), options


def test_a_setting_that_rings_goes_on_until_it_has_died_away():
    source = write("in.wav", music(2, 1))
    for more in "", "--then bank --set gain=18":
        options = "--set", "blur=1", "--set", "pitch=12", *more.split()
        out = render("resynth", source, *options)
        longer = render("resynth", source, *options, "--tail", 3)
        assert len(longer) == 4 * RATE and 1.5 * RATE < len(out) < 3.2 * RATE
        assert np.array_equal(out, longer[:len(out)])
        assert np.abs(longer[len(out) - 100:]).max() < 10 ** (-90 / 20)


def test_all_other_output_keeps_its_length():
    source = write("in.wav", music(2, 0.5))
    faded = write("faded.wav", np.vstack([music(2, 0.2), np.zeros((RATE, 2))]))
    for label, name, options in [
        ("resynth", source, "--preset choir"),
        ("bank", source, "--preset air"),
        ("resynth", source, "--automate freeze=0:off,0.3:on"),
        ("resynth", source, "--preset shimmer --tail 0"),
        ("resynth", source, "--preset shimmer --set enabled=off"),
        ("resynth", faded, "--set blur=0.2"),
    ]:
        assert len(render(label, name, *options.split())) == len(read(name))


def test_a_second_take_is_not_taken_for_the_output():
    takes = [write(f"take{n}.wav", music(2, 0.1 * n)) for n in (1, 2)]
    done = run(WARPFX, "render", "resynth", *takes, check=False)
    assert done.returncode == 1 and "-f replaces" in done.stderr
    assert len(read("take2.wav")) == RATE // 5


def test_a_lone_copy_of_the_command_has_its_plugins_and_presets():
    source = write("in.wav", music(2, 0.2))
    run(shutil.copy(WARPFX, "./warpfx"), "render", "resynth", source,
        "lone.wav", "--preset", "choir", env={})
    assert np.array_equal(read("lone.wav"),
                          render("resynth", source, "--preset", "choir"))


def test_a_folder_is_mirrored_and_a_bad_file_stops_no_other():
    os.makedirs("in/b/c")
    names = ["one.wav", "b/two.FLAC", "b/c/three.aiff"]
    for count, name in enumerate(names, 1):
        write(f"in/{name}", music(count, 0.2), "PCM_16")
    ffmpeg("-i", "in/one.wav", "in/b/four.wv")
    Path("in/b/bad.wav").write_bytes(Path("in/one.wav").read_bytes()[:999])
    Path("in/notes.txt").touch()
    command = WARPFX, "render", "resynth", "--set", "pitch=2", "-o"
    done = run(*command, "out/new", "-j3", "in", check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1, done
    made = {str(path.relative_to("out/new"))
            for path in Path("out").rglob("*.*")}
    assert made == {*names, "b/four.wav"} and "bad.wav" in done.stderr
    for name in names:
        alone = render("resynth", f"in/{name}", "--set", "pitch=2")
        assert np.array_equal(read(f"out/new/{name}"), alone), name

    os.remove("in/b/bad.wav")
    assert run(*command, "out/new", "in", check=False).stderr.count("-f") == 4
    assert run(*command, "in", "-f", "in/one.wav", check=False).returncode == 1
    run(*command, "flat", "--format", "flac", "in/one.wav", "in/b/c")
    assert soundfile.info("flat/c/three.flac").channels == 3
    done = run(*command, "none", "in", "--set", "pich=1", check=False)
    assert done.stderr.count("\n") == 1 and not os.path.exists("none")


def test_in_a_mixed_folder_each_option_goes_to_the_types_that_take_it():
    names = [write(f"a.{kind}", music(2, 1), None) for kind in ("wav", "mp3")]
    run(WARPFX, "render", "bank", "-o", "out", *names, "--bits", 24,
        "--bitrate", 64)
    assert soundfile.info("out/a.wav").subtype == "PCM_24"
    assert 8000 < os.path.getsize("out/a.mp3") < 9000


def test_o_may_name_the_output_of_one_file():
    source = write("in.wav", music(2, 0.1))
    run(WARPFX, "render", "bank", source, "-o", "out.wav")
    assert np.array_equal(read("out.wav"), read(source))


def test_a_terminal_gets_one_bar_for_a_folder():
    screen, terminal = pty.openpty()
    names = [write(f"{n}.wav", music(2, 0.5)) for n in range(3)]
    subprocess.run([WARPFX, "render", "bank", "-o", "out", *names],
                   stderr=terminal, check=True)
    shown = os.read(screen, 9999).decode()
    assert "%" in shown and "\n" not in shown


harness.main(globals())
