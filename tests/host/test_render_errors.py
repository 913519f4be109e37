#!/usr/bin/python3
"""warpfx render on bad input: the right result, or one clear line and no file."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import soundfile

import harness
from harness import WARPFX, music, read, run, write


def refused(*arguments, says, status=1, largest_file_bytes=1 << 30, wrapper=(),
            **options):
    def files():
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    before = files()
    done = run(*wrapper, WARPFX, "render", "-f", "--backend=cpu", *arguments, check=False,
               preexec_fn=harness.limits(largest_file_bytes), **options)
    assert done.returncode == status, (arguments, done)
    assert done.stderr.startswith("warpfx: ") and done.stderr.count("\n") == 1, done
    assert says in done.stderr, done
    assert files() == before, arguments


def short_file(name="in.wav", channel_count=2, subtype="PCM_16", **options):
    return write(name, music(channel_count, 0.5), subtype, **options)


def test_a_wrong_name_or_value_gets_the_valid_ones():
    files = (short_file(), "out.wav")
    refused("reverb", *files, says="resynth_mono, resynth_stereo", status=2)
    for options, says in [
        ("--set pich=1", " pitch,"), ("--set latency=1", " pitch,"),
        ("--set pitch=25", "-24 to 24"), ("--set pitch=1,5", "-24 to 24"),
        ("--set pitch=nan", "-24 to 24"), ("--set pitch=", "-24 to 24"),
        ("--set voices=2.5", "whole number"), ("--set freeze=2", "off or on"),
        ("--set window=wide", "Live (0), Normal (1) or Fine (2)"),
        ("--preset none", repr(next(iter(harness.presets("resynth_stereo"))))),
        ("--automate pitch=2:0,1:5", "point 2"), ("--automate pitch=0:1,5", "point 2"),
        ("--automate pitch=0:0,1:99", "-24 to 24"), ("--automate window=0:0,1:2", "latency"),
        ("--morph-span 1:2", "--morph"), ("--morph x --morph-span 2:1", "FROM:TO"),
        ("--sidechain in.wav", "no side-chain"), ("--bitrate 128", "only .ogg"),
    ]:
        refused("resynth", *files, *options.split(), says=says)
    for options, says in [
        ("--set pitch", "SYMBOL=VALUE"), ("--bits 12", "8, 16, 24, 32 or float"),
        ("--backend gpu", "auto, cpu, cuda or opencl"), ("--fast", "--fast"), ("more", "too many"),
        ("--dither 1", "on or off"), ("--tail -1", "seconds"), ("--format m4a", "wav, flac"),
        ("--bitrate 0", "whole number"), ("-j 0", "whole number"),
    ]:
        refused("resynth", *files, *options.split(), says=says, status=2)
    refused("vocoder", "-", "out.wav", "--sidechain", "-", says="only one", status=2)
    refused("resynth", "in.wav", says="LABEL IN OUT", status=2)
    refused("resynth", "in.wav", "out.xyz", says="wav, flac")
    refused("resynth", "in.wav", "out.flac", "--bits", "float", says="does not hold")


def test_two_saved_presets_of_one_name_are_not_guessed_between():
    folders = [harness.save_preset("Mine", gain_db) for gain_db in (-3, -6)]
    for folder in folders:
        refused("resynth", short_file(), "out.wav", "--preset", "Mine", says=folder.name)


def test_a_preset_with_a_mistake_is_refused_whole():
    for value in "-6,5", "-6dB", '"loud"', "-6 ] . Not Turtle":
        done = run(WARPFX, "render", "-f", "resynth", short_file(), "out.wav", "--preset",
                   harness.save_preset("Mine", value), check=False)
        assert done.returncode == 1 and "'Mine' is damaged" in done.stderr, done
        assert not Path("out.wav").exists()


def test_a_file_that_is_not_audio_is_refused():
    Path("empty.wav").touch()
    Path("text.wav").write_text("These are the lyrics.\n" * 100)
    Path("header.wav").write_bytes(Path(short_file()).read_bytes()[:30])
    Path("folder.wav").mkdir()
    for name in ("empty.wav", "text.wav", "header.wav", "folder.wav", "missing.wav"):
        refused("bank", name, "out.wav", says=name)


def test_a_cut_off_file_is_refused_and_the_old_output_stays():
    Path("out.wav").write_text("an earlier take")
    for name, subtype in [("in.wav", "PCM_16"), ("in.wav", "FLOAT"), ("in.aiff", "PCM_24"),
                          ("in.flac", "PCM_16"), ("in.w64", "PCM_16"), ("in.rf64", "PCM_16"),
                          ("in.au", "PCM_16"), ("in.caf", "PCM_16"), ("in.ogg", "VORBIS")]:
        run(WARPFX, "render", "-f", "bank", short_file(name, subtype=subtype), os.devnull)
        os.truncate(name, os.path.getsize(name) - 1001)
        refused("bank", name, "out.wav", says="cut off")
    os.truncate(short_file(), 50000)
    for name in "in.wav", "in.flac", "in.ogg":
        with subprocess.Popen(["cat", name], stdout=subprocess.PIPE) as pipe:
            refused("bank", "-", "out.wav", says="cut off", stdin=pipe.stdout)


def test_audio_beyond_the_stated_length_is_refused():
    for name in "in.wav", "in.aiff", "in.w64", "in.rf64", "in.caf", "in.au":
        whole = Path(short_file(name, subtype="PCM_16")).read_bytes()
        for more in whole[-4000:], bytes(5000) + whole[-4000:], whole:
            Path(name).write_bytes(whole + more)
            refused("bank", name, "out.wav", says=name if more is whole else "goes on after")
        for harmless in bytes(5000), b"TAG" + b"Title".ljust(125):
            Path(name).write_bytes(whole + harmless)
            run(WARPFX, "render", "-f", "bank", name, os.devnull)


def mp3_file(name, *options):
    """With a gap of silence, so that the first frame's bit rate is far from the average."""
    source = write("source.wav", np.vstack([music(2, 0.1), np.zeros((harness.RATE, 2)), music()]))
    run("ffmpeg", "-y", "-i", source, "-q:a", 2, "-metadata", "title=Song", *options, name)
    return Path(name).read_bytes()


def test_an_mp3_is_read_whole_or_refused():
    for has_header in 0, 1:
        whole = mp3_file("in.mp3", "-write_xing", has_header, "-write_id3v1", 1)
        run("ffmpeg", "-y", "-i", "in.mp3", "-c:a", "pcm_f32le", "wanted.wav")
        run(WARPFX, "render", "-f", "bank", "in.mp3", "out.wav")
        assert harness.error_db(read("out.wav"), read("wanted.wav")) < -90
        assert soundfile.SoundFile("out.wav").title == "Song"
    positions = run("ffprobe", "-show_entries", "packet=pos", "-of", "default=nw=1:nk=1", "in.mp3")
    between_frames = int(positions.stdout.split()[-9])
    for kept in between_frames, between_frames + 20:
        Path("in.mp3").write_bytes(whole[:kept])
        refused("bank", "in.mp3", "out.wav", says="cut off")


def test_a_damaged_file_is_refused():
    data = bytearray(Path(short_file("in.flac")).read_bytes())
    data[len(data) // 2] ^= 0xFF
    Path("in.flac").write_bytes(data)
    refused("bank", "in.flac", "out.wav", says="in.flac")


def test_content_counts_and_not_the_name():
    for name in ("it's a \"song\" %s.wav", "Déjà vu ♫.wav", "two\nlines.wav", "-dash.wav"):
        short_file(name, format="FLAC")
        run(WARPFX, "render", "-f", "bank", "--", name, f"{name}.flac")
        assert np.array_equal(read(f"{name}.flac"), read(name))
    refused("bank", "no\nsuch.wav", "out.wav", says="no?such.wav")


def test_a_file_of_no_frames_gives_one():
    write("in.wav", np.zeros((0, 2)), "PCM_16")
    run(WARPFX, "render", "-f", "resynth", "in.wav", "out.wav", "--then", "bank")
    assert read("out.wav").shape == (0, 2)
    run(WARPFX, "render", "-f", "resynth", "in.wav", "out.flac")
    run("flac", "--test", "out.flac")
    for name in "out.flac", "out.aiff", "out.au":
        run(WARPFX, "render", "-f", "bank", "in.wav", name)
        run(WARPFX, "render", "-f", "bank", name, "out.wav")
        assert read("out.wav").shape == (0, 2), name
    for name in "out.ogg", "out.opus", "out.mp3":
        run(WARPFX, "render", "bank", "in.wav", name)
        assert os.path.getsize(name) > 0


def test_what_the_plugins_or_the_type_cannot_take_is_refused():
    refused("bank", short_file(channel_count=65), "out.wav", says="65 channels")
    refused("bank", short_file(channel_count=64), "out.flac", says="64 channels")
    refused("vocoder", "in.wav", "out.wav", says="at most 2 channels")
    refused("bank", short_file(rate=4000), "out.wav", says="8000 to 384000 Hz")
    refused("vocoder", short_file(), "out.wav", "--sidechain", short_file("side.wav", rate=44100),
            says="44100 Hz")


def test_64_channels_fit_in_bounded_memory_and_too_little_is_an_error():
    arguments = ("resynth", short_file(channel_count=64), "out.wav", "--then", "split")
    run(WARPFX, "render", "--backend=cpu", *arguments, preexec_fn=harness.limits())
    assert soundfile.info("out.wav").channels == 640
    os.remove("out.wav")
    refused(*arguments, says="out of memory", wrapper=("prlimit", f"--as={100 << 20}"))


def test_a_failure_anywhere_stops_a_long_chain():
    chain = ("--then", "flacsize") * 8
    write("in.wav", music(2, 8), "PCM_16")
    os.truncate(write("side.flac", music(2, 8), "PCM_16"), 200000)
    refused("flacsize", "side.flac", "out.wav", *chain, says="side.flac")
    refused("flacsize", "in.wav", "out.wav", *chain, "--then", "vocoder", "--sidechain",
            "side.flac", *chain, says="side.flac")
    refused("flacsize", "in.wav", "/dev/full", *chain, says="No space left")


def test_an_input_is_never_replaced():
    os.symlink(short_file(), "soft.wav")
    os.link("in.wav", "hard.wav")
    for name in ("in.wav", "./in.wav", "soft.wav", "hard.wav"):
        refused("bank", "in.wav", name, says="also an input")
    refused("vocoder", "in.wav", "side.wav", "--sidechain", short_file("side.wav"), says="an input")
    with open("in.wav") as redirected:
        refused("bank", "-", "in.wav", says="also an input", stdin=redirected)


def test_an_unwritable_or_full_destination_leaves_nothing():
    refused("bank", short_file(), "missing/out.wav", says="No such file")
    refused("bank", "in.wav", "/dev/full", says="No space left")
    for name, options in [("out.wav", ()), ("out.flac", ("--clip",)), ("out.ogg", ()),
                          ("out.aiff", ("--automate", "gain=0.3:0,0.3:24"))]:
        run(WARPFX, "render", "-f", "bank", "in.wav", name, *options)
        size = os.path.getsize(name)
        os.remove(name)
        for limit in (10, size // 2, size - 1):
            refused("bank", "in.wav", name, *options, says="too large", largest_file_bytes=limit)


def test_a_read_only_output_is_kept():
    as_user = ("setpriv", "--bounding-set=-dac_override") if os.getuid() == 0 else ()
    os.chmod(short_file("out.wav"), 0o444)
    if run(*as_user, "sh", "-c", "test ! -w out.wav", check=False).returncode != 0:
        raise harness.Skip("nothing is read-only to this user")
    refused("bank", short_file(), "out.wav", says="Permission denied", wrapper=as_user)
    os.mkdir("locked", 0o555)
    refused("bank", "in.wav", "locked/out.wav", says="Permission denied", wrapper=as_user)


def test_a_link_is_followed_unless_its_file_is_missing():
    os.symlink("elsewhere.wav", "out.wav")
    refused("bank", short_file(), "out.wav", says="link to a missing file")
    Path("elsewhere.wav").touch()
    run(WARPFX, "render", "-f", "bank", "in.wav", "out.wav")
    assert Path("out.wav").is_symlink() and np.array_equal(read("elsewhere.wav"), read("in.wav"))


def test_an_old_output_stays_until_the_new_one_is_on_the_disk():
    run("cc", "-shared", "-fPIC", "-o", "bad-disk.so", "-x", "c", "-",
        input="#include <errno.h>\nint fdatasync(int file) { errno = EIO; return -1; }")
    Path("out.wav").write_text("an earlier take")
    refused("bank", short_file(), "out.wav", says="Input/output error",
            wrapper=("env", "LD_PRELOAD=./bad-disk.so"))


def test_a_terminal_gets_no_audio():
    controller, terminal = os.openpty()
    refused("bank", short_file(), "-", says="terminal", stdout=terminal)
    os.close(controller)
    os.close(terminal)


def test_a_closed_pipe_is_an_error():
    reader, writer = os.pipe()
    os.close(reader)
    refused("bank", short_file(), "-", says="Broken pipe", stdout=writer)
    refused("--help", says="Broken pipe", stdout=writer)
    os.close(writer)


def test_an_interrupt_leaves_no_file():
    start = Path(short_file()).read_bytes()[:20000]
    for number in (signal.SIGINT, signal.SIGTERM):
        with subprocess.Popen([WARPFX, "render", "bank", "-", "out.wav"], stdin=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
            process.stdin.write(start)
            process.stdin.flush()
            while not list(Path().glob(".warpfx-*")) and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(number)
            assert process.wait() == -number
        assert [path.name for path in Path().iterdir() if path.is_file()] == ["in.wav"]


harness.main(globals())
