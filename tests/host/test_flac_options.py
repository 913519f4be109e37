#!/usr/bin/python3
"""flac's command line: the same words go to flac and to a link to warpfx."""

import os
import re
import shlex
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np

import harness
from flac_files import (contents, cover, decoded, field, integers, refusal,
                        shell, wav)
from flac_peer import FLAC, frames_of, output_of, tags
from harness import WARPFX, run, write

CD = "--endian=little --sign=signed --channels=2 --sample-rate=44100 --bps=16"
CUE_SHEET = """\
REM GENRE Test
CATALOG 1234567890123
TITLE "An album"
FILE "in.wav" WAVE
  TRACK 01 AUDIO
    FLAGS DCP PRE
    ISRC US-ABC-27-00001
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    INDEX 00 00:00:40
    INDEX 01 00:01:05
"""


def describe(stream):
    """A FLAC stream's audio and blocks, without how it is coded."""
    Path("described").write_bytes(stream)
    lines = output_of("metaflac", "--no-utf8-convert", "--list", "described")
    coding = rb"(framesize|vendor string|is last|block #)"
    text = b"\n".join(line for line in lines.splitlines()
                      if not re.search(coding, line))
    text = re.sub(rb"stream_offset=\d+|COMMENT\)\n  length: \d+", b"", text)
    blocks = re.split(rb"\n(?=  type)", text)
    return sorted(blocks), output_of(FLAC, "-dc", "--force-raw-format",
                                     "--endian=big", "--sign=signed",
                                     "described")


def outcome(program, line, stdin):
    """The status, standard output and files of a line in a copy of `in`."""
    shutil.rmtree("copy", ignore_errors=True)
    shutil.copytree("in", "copy")
    done = subprocess.run([program, *shlex.split(line)], cwd="copy",
                          input=Path("in", stdin).read_bytes() if stdin
                          else b"", capture_output=True)
    files = contents("copy")
    given = contents("in")
    return done.returncode, done.stdout, {
        name: (describe(data) if data[:4] == b"fLaC" and
               data != given.get(name) else data,
               os.stat(f"copy/{name}").st_mode,
               os.stat(f"copy/{name}").st_mtime < 2e6)
        for name, data in files.items()}


def compare(*lines, stdin=None, status=0):
    for line in lines:
        ours = outcome(os.path.abspath("flac"), line, stdin)
        theirs = outcome(FLAC, line, stdin)
        assert ours[0] == theirs[0] == status, (line, ours[0], theirs[0])
        assert status != 0 or ours[1] == theirs[1], line
        assert ours[2].keys() == theirs[2].keys(), (line, ours[2].keys())
        for name, got in ours[2].items():
            assert got == theirs[2][name], (line, name, str(got)[:1500],
                                            str(theirs[2][name])[:1500])


def prepare():
    os.symlink(WARPFX, "flac")
    os.makedirs("in/out")
    samples = integers(588 * 120)
    write("in/a.wav", samples, "PCM_16", 44100)
    write("in/b.aiff", samples[:9001], "PCM_16", 44100)
    Path("in/a.raw").write_bytes((samples >> 16).astype("<i2").tobytes())
    run(FLAC, "-TTITLE=Song", "-o", "in/x.flac", "in/a.wav")
    Path("in/words").write_text("First line\nZweite Zeile ü\n")
    Path("in/a.cue").write_text(CUE_SHEET)
    for name in "c.png", "c.jpg", "c.gif":
        cover(f"in/{name}")
    for path in Path("in").glob("*.*"):
        os.utime(path, (1e6, 1e6))
        path.chmod(0o640)


def test_the_lines_of_rippers_and_taggers_do_what_they_do_in_flac():
    prepare()
    compare("-f --silent -o o.flac a.wav",
            "--silent --verify -o o.flac -f a.wav",
            "-8 -V -T ARTIST=x --tag-from-file=LYRICS=words --picture=c.png "
            "a.wav -o o.flac",
            "-wst x.flac", "-dcs x.flac", "a.wav b.aiff",
            "--best --output-prefix=out/ a.wav", "--fast -- a.wav",
            "-0 -V -8 --delete-input-file a.wav",
            "--no-preserve-modtime a.wav",
            "--picture='4|image/jpeg|Back||c.jpg' --picture=c.gif a.wav",
            "--picture='|-->|Link|1x2x3/4|http://example.org/c' a.wav")
    compare(f"-V -o o.flac --force-raw-format {CD} -T A=b --no-seektable -",
            f"-o o.flac {CD} --input-size={588 * 480} -", stdin="a.raw")
    compare("-dc -", stdin="x.flac")
    compare("missing.wav", "-t a.wav", "-d a.wav", "--nonsense a.wav",
            "-o x.flac a.wav", "x.flac", "-T nonsense a.wav", "-l 13 a.wav",
            "-b 8192 a.wav", "-r 9 a.wav", "--picture=words a.wav",
            "--force-raw-format a.raw", "-d --force-raw-format x.flac",
            "-d --until=99999 x.flac",
            "-o o.flac a.wav b.aiff", status=1)
    assert re.fullmatch(r"flac \d+\.\d+\.\d+\n", run("./flac", "-v").stdout)


def test_padding_seek_points_and_cue_sheets_are_as_from_flac():
    prepare()
    compare("-P 100 a.wav", "-P 0 a.wav",
            "--no-padding --no-seektable a.wav",
            "-S 0 -S 5000 -S 999999 -S X a.wav", "-S 7x a.wav",
            "-S 0.5s a.wav", "--cuesheet=a.cue --no-cued-seekpoints a.wav",
            "--cuesheet=a.cue -S 2x a.wav")
    run(WARPFX, "flac", "--cuesheet=in/a.cue", "-o", "clean.flac", "in/a.wav")
    for encoding in "utf-8-sig", "utf-16":
        Path("saved.cue").write_bytes(
            CUE_SHEET.replace("\n", "\r\n").encode(encoding))
        run(WARPFX, "flac", "--cuesheet=saved.cue", "-fo", "saved.flac",
            "in/a.wav")
        assert Path("saved.flac").read_bytes() == Path(
            "clean.flac").read_bytes()
    for wrong, right in (("00:01:05", "09:01:05"), ("00:01:05", "00:00:05"),
                         ("TRACK 02", "TRACK 01"), ("TRACK 01", "REM"),
                         ("INDEX 00", 'FILE "b"'), ("00:00:40", "0.5")):
        Path("bad.cue").write_text(CUE_SHEET.replace(wrong, right))
        assert "bad.cue, line" in refusal("--cuesheet=bad.cue", "in/a.wav")


def test_parts_and_raw_samples_are_as_from_flac():
    prepare()
    compare("--skip=1000 --until=+0:00.5 a.wav", "--until=-100 a.wav",
            "-d --skip=0:01.25 x.flac", "-d --skip=7 --until=8 x.flac",
            "-d --until=-0 x.flac", "--skip=5000 -o y.flac x.flac",
            f"{CD} a.raw",
            "--force-raw-format --endian=big --sign=unsigned --channels=1 "
            "--sample-rate=8000 --bps=24 a.raw",
            "-d --force-raw-format --endian=big --sign=unsigned x.flac")
    assert "beyond" in refusal("--skip=99999", "in/a.wav")
    assert "--force-raw-format" in refusal(*CD.split(), "in/a.wav")


def test_decoded_files_have_the_bytes_of_flacs():
    os.symlink(WARPFX, "flac")
    os.mkdir("in")
    for channels, bits in (1, 8), (1, 24), (2, 12), (2, 32), (3, 16), (6, 20):
        run(WARPFX, "flac", "--bits", bits, "-o", f"in/{channels}-{bits}.flac",
            write("in.wav", integers(999, channels, bits), "PCM_32"))
    compare("-d " + " ".join(os.listdir("in")),
            "-d --force-aiff-format 1-8.flac 1-24.flac",
            "-d -o o.aif 2-32.flac", "-d -o o.rf64 1-24.flac",
            "-d --force-rf64-format 1-8.flac",
            "-d --force-wave64-format --until=992 1-8.flac")


def test_one_long_file_decodes_the_same_on_any_number_of_threads():
    run(FLAC, "-1", wav(frames=2500000))
    for threads in 1, 5:
        assert output_of(WARPFX, "flac", f"-dcj{threads}",
                         "in.flac") == Path("in.wav").read_bytes()
    run(FLAC, "--ogg", wav("short.wav"))
    assert output_of(WARPFX, "flac", "-dc", "short.oga").endswith(
        Path("short.wav").read_bytes()[44:])
    data = bytearray(Path("in.flac").read_bytes())
    data[len(data) // 2] ^= 1
    Path("bad.flac").write_bytes(data)
    for options in "-d", "-t":
        assert "damaged" in refusal(options, "-j5", "bad.flac")


def test_only_a_regular_output_gets_the_inputs_mode_and_date():
    os.chmod(wav(), 0o600)
    os.utime("in.wav", (1e6, 1e6))
    os.mkfifo("pipe")
    mode = os.stat("pipe").st_mode
    shell('cat pipe > got & "$0" flac -fo pipe in.wav; wait')
    assert os.stat("pipe").st_mode == mode and os.stat("pipe").st_mtime > 1e6
    run(FLAC, "-t", "got")


def test_a_missing_md5_is_reported():
    wav()
    shell('"$0" flac -c in.wav | cat > piped.flac')
    assert "no MD5" in run(WARPFX, "flac", "-st", "piped.flac").stderr
    assert "no MD5" in refusal("-wt", "piped.flac")
    done = run(WARPFX, "flac", "-wt", "--totally-silent", "piped.flac",
               check=False)
    assert (done.returncode, done.stderr) == (1, "")


def test_the_searchs_settings_show_in_the_frames():
    wav(frames=50000)

    def found(name, *options):
        run(WARPFX, "flac", "-f", *options, "in.wav")
        assert np.array_equal(decoded("in.flac"), integers(50000)), options
        return set(re.findall(rf"\s{name}=(\w+)",
                              run(FLAC, "-sac", "in.flac").stdout))

    for length in 16, 1000, 4608, 16384:
        for level in "-0", "-8", "-9":
            assert found("blocksize", level, "--lax", "-b", length) == {
                str(length), str(50000 % length or length)}
    for options in ["-l5"], ["-l5", "-9"], ["-0l5"], ["-l30", "--lax"]:
        wanted = int(options[0].split("l")[1])
        assert wanted / 2 < max(map(int, found("order", *options))) <= wanted
    assert "LPC" not in found("type", "-9l0")
    assert found("partition_order", "-r7,7", "-b2048") == {"7", "4"}
    assert found("partition_order", "-9r0") == {"0"}
    assert found("channel_assignment", "--no-mid-side") == {"INDEPENDENT"}
    assert len(found("channel_assignment", "-m0")) > 1
    sizes = [len(frames_of(output_of(WARPFX, "flac", "-c", *more, "in.wav")))
             for more in ([], ["-e"], ["-ep"])]
    assert sizes[0] > sizes[1] > sizes[2]


def frame_bytes(program, options, path):
    return len(frames_of(output_of(*program, *options.split(), "-c", path)))


def test_level_9_wins_on_clipped_audio_and_more_so_with_more_time():
    music = np.resize(harness.music(2, 4), (250000, 2))
    for gain in 1, 8, 60:
        loud = np.clip(music * gain / abs(music).max(), -1, 0.99997)
        path = write("in.wav", loud, "PCM_16")
        plain, exhaustive, lax = (
            frame_bytes((WARPFX, "flac"), options, path)
            for options in ("-9V", "-9e", "-9 --lax"))
        theirs = frame_bytes([FLAC], "-8 -r8", path)
        assert exhaustive < 0.999 * plain and max(plain, lax) < theirs, gain
        assert gain > 1 or lax < 0.995 * plain


def test_level_9_counts_fixed_predictors_exactly_in_very_quiet_audio():
    music = np.resize(harness.music(2, 60), (250000, 2))
    path = write("in.wav", music * 0.003 / abs(music).max(), "PCM_16")
    assert frame_bytes((WARPFX, "flac"), "-9V", path) < 0.99 * frame_bytes(
        [FLAC], "-8 -r8", path)


def test_free_boundaries_keep_to_the_subset_on_any_threads():
    wav(frames=300001)
    run(WARPFX, "flac", "-9eVj1", "-o", "one.flac", "in.wav")
    run(WARPFX, "flac", "-9ej3", "in.wav")
    assert Path("one.flac").read_bytes() == Path("in.flac").read_bytes()
    assert np.array_equal(decoded("in.flac"), integers(300001))
    frames = run(FLAC, "-sac", "in.flac").stdout
    lengths = set(map(int, re.findall(r"blocksize=(\d+)", frames)))
    assert len(lengths) > 4 and max(lengths) <= 4608
    assert field("max-blocksize", "in.flac") == "4608"
    assert max(map(int, re.findall(r"\sorder=(\d+)", frames))) <= 12


def chunk(name, body, order="<"):
    return name + struct.pack(order + "I", len(body)) + body + bytes(
        len(body) % 2)


def with_chunks(path, before, after, order="<"):
    data = Path(path).read_bytes()
    body = data[8:12] + before + data[12:] + bytes(len(data) % 2) + after
    Path(path).write_bytes(chunk(data[:4], body, order))
    return path


def test_foreign_metadata_gives_a_file_back_in_both_directions():
    odd = integers(1001, 1, 24)
    names = [with_chunks(wav("a.wav"), chunk(b"bext", bytes(603)),
                         chunk(b"iXML", b"<BWFXML/>")),
             with_chunks(write("b.wav", odd, "PCM_24", format="WAVEX"), b"",
                         chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Take\0"))),
             with_chunks(wav("c.aiff"), chunk(b"NAME", b"Odd", ">"),
                         chunk(b"APPL", b"warp1", ">"), ">"),
             write("d.wav", integers(1000, 1, 8), "PCM_U8"), wav("e.w64")]
    ours, keep = (WARPFX, "flac"), "--keep-foreign-metadata"
    for name in names:
        original, coded = Path(name).read_bytes(), name[0] + ".flac"
        for encoder, decoder in (ours, ours), (ours, [FLAC]), ([FLAC], ours):
            done = run(*encoder, "-sf", keep, name)
            assert encoder != ours or not done.stderr
            os.remove(name)
            named = [] if decoder == ours else ["-o", name]  # for flac 1.4
            run(*decoder, "-d", keep, *named, coded)
            assert Path(name).read_bytes() == original, (name, encoder)
        shell(f'cat {coded} | "$0" flac -dc {keep} - | cmp - {name}')
    assert re.search("bext.*iXML", run(*ours, "-f", "a.wav").stderr)
    assert "bext" in refusal("-fw", "--delete-input-file", "a.wav")
    assert "no foreign" in refusal("-df", keep, "a.flac")
    run(*ours, "-df", keep + "-if-present", "a.flac")
    assert "another type" in refusal("-d", keep, "-o", "c.wav", "c.flac")


def test_foreign_metadata_also_holds_what_a_writer_got_wrong():
    good = Path(write("in.wav", integers(1001, 1, 24), "PCM_24")).read_bytes()
    good += bytes(len(good) % 2)
    unknown = good[:4] + b"\xff" * 4 + good[8:40] + b"\xff" * 4 + good[44:-1]
    tagged = good + b"TAG" + bytes(125)
    for data in good[:-1], good[:-1] + b"x", unknown, tagged:
        Path("in.wav").write_bytes(data)
        for options in ["-f", "in.wav"], ["-df", "in.flac"]:
            run(WARPFX, "flac", "--keep-foreign-metadata", *options)
        assert Path("in.wav").read_bytes() == data


def test_a_tag_replaces_only_those_of_its_name():
    run(FLAC, "-TTITLE=Old", "-Tartist=A", "-TARTIST=B", wav())
    run(WARPFX, "flac", "-f", "-TARTIST=C", "-TArtist=Zoë", "in.flac")
    assert tags("in.flac") == ["TITLE=Old", "ARTIST=C", "Artist=Zoë"]


def test_an_input_is_deleted_only_for_a_whole_copy_on_a_disk():
    wav()
    delete = "--delete-input-file"
    assert "not deleted" in refusal(delete, "-o", "/dev/null", "in.wav")
    assert "not deleted" in refusal(delete, "-c", "in.wav")
    assert "No space" in refusal(delete, "-o", "/dev/full", "in.wav")
    assert "--skip" in refusal(delete, "--skip=1", "in.wav", status=2)
    run(WARPFX, "flac", delete, "in.wav")
    run(WARPFX, "flac", delete, "-f9", "in.flac")
    assert os.listdir() == ["in.flac"]
    assert field("total-samples", "in.flac") == "20000"
    run("ffmpeg", "-i", "in.flac", "-f", "lavfi", "-i", "color=s=16x16:d=0.3",
        "-c:a", "copy", "-c:v", "ffv1", "film.mkv")
    assert "video" in run(WARPFX, "flac", delete, "film.mkv",
                          check=False).stderr
    assert os.path.exists("film.mkv")


def test_each_of_flacs_options_is_taken_or_refused_by_name():
    manual = Path(harness.__file__).parents[2] / "docs/flac.md"
    lacking = re.search(r"refuses these.*?\n\n", manual.read_text(), re.S)[0]
    for option in set(re.findall(r"(?<![\w-])--[a-z][\w-]+", subprocess.run(
            [FLAC, "--help"], capture_output=True, text=True).stdout)):
        said = run(WARPFX, "flac", option, check=False).stderr
        if "lacks" in said or "unrecognized" in said:
            assert option in said, said
        assert ("lacks" in said) == (f"`{option}`" in lacking), said


harness.main(globals())
