#!/usr/bin/python3
"""Folders of FLAC files: recompressed in place, mirrored and tested."""

import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import harness
from flac_files import contents, cover, field, refusal, wav
from flac_peer import FLAC, output_of
from harness import WARPFX, run

NAMES = ["lib/one.flac", "lib/a b/two.FLAC", "lib/a b/disc 2/three.flac"]


def make_library(frames=30000):
    cover()
    for number, name in enumerate(NAMES):
        os.makedirs(Path(name).parent, exist_ok=True)
        run(FLAC, "-0", "-P777", f"-TTITLE={number}", "--picture=cover.png",
            "-o", name, wav(frames=frames + number))
        os.chmod(name, 0o600 + 0o20 * number)
        os.utime(name, (1e9, 1e9 + number))
    Path("lib/notes.txt").write_text("not audio")
    Path("lib/._one.flac").write_text("what macOS leaves")


def identity(path):
    """All that recompression must keep."""
    status = os.stat(path)
    blocks = output_of("metaflac", "--list", "--block-type=PICTURE,PADDING",
                       path) + output_of("metaflac", "--export-tags-to=-",
                                         path)
    run(FLAC, "-wst", path)
    return (field("md5sum", path), re.sub(rb"block #\d+", b"", blocks),
            status.st_mode, status.st_mtime_ns, status.st_uid, status.st_gid)


def test_a_library_shrinks_in_place_and_keeps_all_else():
    make_library()
    if os.getuid() == 0:
        os.chown(NAMES[0], 1234, 567)
    try:
        os.setxattr(NAMES[1], "user.rating", b"5")
    except OSError:
        pass  # not every file system has them
    wanted = [(identity(name), os.listxattr(name)) for name in NAMES]
    before = contents("lib")
    assert "-f recompresses" in run(WARPFX, "flac", "-9", "lib",
                                    check=False).stderr
    assert contents("lib") == before
    said = run(WARPFX, "flac", "-9", "-f", "lib").stderr
    after = contents("lib")
    assert [(identity(name), os.listxattr(name)) for name in NAMES] == wanted
    saved = sum(len(before[name]) - len(after[name]) for name in after)
    assert saved > 0 and after.keys() == before.keys()
    assert f"3 of 3 files encoded, {saved} bytes saved" in said

    inodes = [os.stat(name).st_ino for name in NAMES]
    assert "3 left as they were" in run(WARPFX, "flac", "-5f", "lib").stderr
    assert contents("lib") == after
    assert [os.stat(name).st_ino for name in NAMES] == inodes


def test_tags_around_the_stream_stay_where_they_are():
    run(FLAC, "-0", "-TTITLE=Inside", wav())
    frame = b"TPE1\0\0\0\5\0\0\0Band"
    id3v2 = b"ID3\3\0\0\0\0\0" + bytes([len(frame)]) + frame
    id3v1 = b"TAG" + b"Outside".ljust(125, b"\0")
    before = id3v2 + Path("in.flac").read_bytes() + id3v1
    Path("in.flac").write_bytes(before)
    run(WARPFX, "flac", "-8fw", "in.flac")
    after = Path("in.flac").read_bytes()
    assert after.startswith(id3v2 + b"fLaC") and after.endswith(id3v1)
    assert len(after) < len(before) and after.count(b"Band") == 1
    assert output_of(WARPFX, "flac", "-wdc",
                     "in.flac") == Path("in.wav").read_bytes()


def test_links_stay_links():
    make_library()
    os.link(NAMES[0], "seeded.flac")
    os.symlink("a b/two.FLAC", "lib/favourite.flac")
    os.symlink("..", "lib/a b/up")
    before = [Path(name).read_bytes() for name in NAMES]
    said = run(WARPFX, "flac", "-9f", "lib").stderr
    assert "hard links" in said and "2 of 4" in said and "0 failed" in said
    assert os.path.samefile(NAMES[0], "seeded.flac")
    assert Path(NAMES[0]).read_bytes() == before[0]
    assert os.readlink("lib/favourite.flac") == "a b/two.FLAC"
    assert os.path.getsize("lib/favourite.flac") < len(before[1])


def test_a_damaged_file_is_left_alone_and_named_at_the_end():
    make_library()
    good = Path(NAMES[1]).read_bytes()
    wrong_md5 = good[:30] + bytes([good[30] ^ 1]) + good[31:]
    for bad in good[:-999], good[:-99] + bytes(99), wrong_md5, good + good:
        Path(NAMES[1]).write_bytes(bad)
        for options in "-t", "-9f":
            done = run(WARPFX, "flac", options, "lib", check=False)
            assert done.returncode == 1
            assert done.stderr.endswith(f"1 failed\nwarpfx: failed: "
                                        f"{NAMES[1]}\n"), done.stderr
        assert Path(NAMES[1]).read_bytes() == bad
    Path(NAMES[1]).write_bytes(good)
    assert "3 of 3 files ok" in run(WARPFX, "flac", "-t", "lib").stderr


def test_what_changes_the_audio_never_replaces_an_input():
    run(FLAC, wav())
    for option in "--skip=1", "--until=9", "--bits=24", "--ignore-chunk-sizes":
        for output in [], ["-o", "./in.flac"]:
            assert option.split("=")[0] in refusal("-f", option, *output,
                                                   "in.flac")
    os.rename("in.wav", "named wrongly.flac")
    assert "not a plain FLAC" in refusal("-f", "named wrongly.flac")


def test_a_wav_file_never_replaces_its_namesake_in_a_library():
    make_library()
    wanted, size = identity(NAMES[0]), os.path.getsize(NAMES[0])
    for name in "lib/one.aiff", "lib/one.wav":
        wav(name, frames=99)
        said = run(WARPFX, "flac", "-9f", "--delete-input-file", "lib").stderr
        assert "a FLAC file has their name: 1" in said
        assert identity(NAMES[0]) == wanted
        assert os.path.getsize(NAMES[0]) < size
        os.remove(name)


def start_on_library():
    """Returns the process, stopped while it writes a file."""
    child = subprocess.Popen(
        [WARPFX, "flac", "-9efsj1", "lib"], stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while True:
        time.sleep(0.002)
        child.send_signal(signal.SIGSTOP)
        os.waitpid(child.pid, os.WUNTRACED)
        if any(0 < path.stat().st_size < 200000
               for path in Path("lib").rglob(".warpfx-*")):
            return child
        child.send_signal(signal.SIGCONT)


def test_a_full_disk_an_interrupt_or_a_kill_loses_nothing():
    make_library(frames=500000)
    before = contents("lib")
    done = run(WARPFX, "flac", "-5f", "lib", check=False, preexec_fn=lambda:
               resource.setrlimit(resource.RLIMIT_FSIZE, (99999, 99999)))
    assert "3 failed" in done.stderr and contents("lib") == before
    wanted = list(map(identity, NAMES))
    for number in signal.SIGINT, signal.SIGKILL:
        with start_on_library() as child:
            child.send_signal(number)
            child.send_signal(signal.SIGCONT)
        assert child.returncode == -number
        assert list(map(identity, NAMES)) == wanted
        assert number == signal.SIGKILL or contents(
            "lib").keys() == before.keys()


def test_a_file_that_is_tagged_meanwhile_keeps_its_new_tags():
    make_library(frames=500000)
    with start_on_library() as child:
        run("metaflac", "--set-tag=RATING=5", *NAMES)
        child.send_signal(signal.SIGCONT)
        assert "changed it meanwhile" in child.communicate()[1]
    assert all(field("tag=RATING", name) == "RATING=5" for name in NAMES)


def test_many_files_on_many_threads_get_their_own_md5():
    os.mkdir("lib")
    names = [wav(f"lib/{i}.wav", frames=500000 + 7001 * i) for i in range(7)]
    run(WARPFX, "flac", "-1j6", "lib")
    run(FLAC, "-wst", *(name.replace(".wav", ".flac") for name in names))


def test_an_output_folder_mirrors_the_tree():
    make_library()
    wav("lib/a b/take.wav")
    before = contents("lib")
    stems = {"one", "a b/two", "a b/disc 2/three"}
    run(WARPFX, "flac", "-o", "new/flac", "lib/")
    assert set(contents("new/flac")) == {
        f"{stem}.flac" for stem in stems | {"a b/take"}}
    assert field("md5sum", "new/flac/one.flac") == field("md5sum", NAMES[0])
    run(WARPFX, "flac", "-d", "-o", "both", "lib", "new/flac/a b/disc 2")
    assert set(contents("both")) == {
        "disc 2/three.wav", *(f"lib/{stem}.wav" for stem in stems)}
    assert contents("lib") == before
    for _ in range(2):
        run(WARPFX, "flac", "-f", "-o", "lib/inside", "lib")
    assert set(contents("lib/inside")) == set(contents("new/flac"))
    os.mkdir("empty")
    assert "no file" in refusal("-t", "empty")


def test_a_walk_takes_ogg_that_holds_flac_and_counts_other_audio():
    os.mkdir("lib")
    run(FLAC, "--ogg", "-o", "lib/a.oga", wav())
    os.rename("in.wav", "lib/b.WAVE")
    harness.write("lib/lossy.ogg", harness.music(1, 0.1), "VORBIS")
    assert "1 of 1 files ok" in run(WARPFX, "flac", "-t", "lib").stderr
    assert "by name: 1\n" in run(WARPFX, "flac", "-o", "new", "lib").stderr
    assert set(contents("new")) == {"a.flac", "b.flac"}


harness.main(globals())
