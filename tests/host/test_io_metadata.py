#!/usr/bin/python3
"""Tags, covers, loops and markers carry over, or are named as left out."""

import os
import random
import struct
from pathlib import Path

import soundfile

import harness
from flac_peer import FLAC, output_of, tags
from harness import WARPFX, run
from media import (chunk, chunks_of, convert, data, decode, ffmpeg, fmt, info,
                   plain_wav, probe, wav)

TAGS = {"TITLE": "Jóga ♫", "ARTIST": "Björk", "ALBUM": "東京",
        "DATE": "1997-09-15", "TRACKNUMBER": "2", "ALBUMARTIST": "Various",
        "GENRE": "Pop", "COMMENT": "Long\n" * 9000, "COPYRIGHT": "© 1997",
        "MY OWN": "a=b"}


def cover():
    ffmpeg("-f", "lavfi", "-i", "color=s=16x16", "-frames", 1, "cover.png")
    return Path("cover.png").read_bytes()


def flac_tags(path="out.flac"):
    """As {name: value}, with line ends in values kept."""
    content = Path(path).read_bytes()
    at = content.index(b"warpfx ") - 4
    at += 4 + int.from_bytes(content[at:at + 4], "little")
    fields = []
    for _ in range(int.from_bytes(content[at:at + 4], "little")):
        size = int.from_bytes(content[at + 4:at + 8], "little")
        fields.append(content[at + 8:at + 8 + size].decode().split("=", 1))
        at += 4 + size
    return {name.upper(): value for name, value in fields}


def flac_cover():
    return output_of("metaflac", "--export-picture-to=-", "out.flac")


def syncsafe(size):
    return bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))


def id3(version, *frames, flags=0):
    size = {2: lambda n: n.to_bytes(3, "big"),
            3: lambda n: n.to_bytes(4, "big") + b"\0\0",
            4: lambda n: syncsafe(n) + b"\0\0"}[version]
    body = b"".join(name + size(len(text)) + text for name, text in frames)
    if flags & 0x80:
        body = body.replace(b"\xFF", b"\xFF\0")
    return b"ID3" + bytes([version, 0, flags]) + syncsafe(len(body)) + body


def to_flac(content):
    Path("in").write_bytes(content)
    return run(WARPFX, "flac", "-f", "-o", "out.flac", "in").stderr


def test_all_tags_and_the_cover_pass_through_each_type_that_holds_them():
    picture = cover()
    run(FLAC, "--no-utf8-convert", "--picture=cover.png", "-o", "in.flac",
        *(f"-T{name}={value}" for name, value in TAGS.items()), plain_wav())
    for kind in "wav", "aiff", "mp3", "ogg", "opus", "caf":
        said = convert("in.flac", f"out.{kind}").stderr
        assert said.endswith("pictures\n") if kind == "caf" else not said
        seen = probe(f"out.{kind}")
        found = {name.upper(): value for part in (seen["format"],
                                                  seen["streams"][0])
                 for name, value in part.get("tags", {}).items()}
        for name in "TITLE", "DATE", "COMMENT" if kind == "wav" else "MY OWN":
            assert found[name] == TAGS[name], (kind, name)
        assert len(seen["streams"]) == (1 if kind == "caf" else 2), kind
        assert soundfile.SoundFile(f"out.{kind}").genre == (
            "" if kind == "aiff" else "Pop"), kind
        assert convert(f"out.{kind}", "out.flac", pipe=True).stderr == ""
        assert flac_tags() == TAGS, kind
        assert kind == "caf" or flac_cover() == picture, kind
    for kind in "w64", "au":
        assert convert("in.flac", f"out.{kind}").stderr == (
            f"warpfx: left out of out.{kind}: the tags, the pictures\n")


def test_the_tags_and_covers_that_ffmpeg_writes_are_read():
    picture = cover()
    given = ["-metadata", "artist=Björk", "-metadata", "track=2", "-metadata",
             "date=1997-09-15", "-metadata", "album_artist=Various"]
    for name, *options in [
        ("a.m4a",), ("a.mp3",), ("b.mp3", "-id3v2_version", 3),
        ("a.aiff", "-write_id3v2", 1),
    ]:
        ffmpeg("-i", plain_wav(), "-i", "cover.png", "-map", 0, "-map", 1,
               "-c:v", "copy", "-disposition:v", "attached_pic", *given,
               *options, name)
        assert convert(name, "out.flac").stderr == ""
        assert flac_tags() == {key: TAGS[key] for key in (
            "ARTIST", "TRACKNUMBER", "DATE", "ALBUMARTIST")}, name
        assert flac_cover() == picture, name
    for name in "a.wv", "a.mka", "a.wav", "a.caf", "a.oga", "a.au":
        ffmpeg("-i", "plain.wav", *given, name)
        convert(name, "out.flac")
        assert flac_tags()["ARTIST"] == "Björk", name


def with_ape_tag(name, **items):
    body = b"".join(
        struct.pack("<II", len(value), 2 * key.startswith(("Cover", "Blob"))) +
        key.encode() + b"\0" + value for key, value in items.items())
    header, footer = (b"APETAGEX" + struct.pack(
        "<4I8x", 2000, len(body) + 32, len(items), flags << 29)
        for flags in (5, 4))
    return Path(name).read_bytes() + header + body + footer


def test_tags_after_the_audio_are_read_or_from_a_pipe_named():
    picture = cover()
    id3v1 = b"TAG" + b"Old".ljust(30) + bytes(93) + bytes([7, 131])
    for name in "a.mp3", "a.wv", "a.tta", "a.aac", "a.flac", "a.wav":
        ffmpeg("-i", plain_wav(), "-bitexact", name)
        content = with_ape_tag(name, **{
            "Artist": "Björk\0Guest".encode(), "Year": b"1997", "Blob": b"\0",
            "Cover Art (Front)": b"a.png\0" + picture}) + id3v1
        length = len(decode(name))
        for pipe in False, True:
            said = convert(content, "out.flac", pipe=pipe).stderr
            assert soundfile.info("out.flac").frames == length, name
            if pipe and name not in ("a.wv", "a.tta"):
                assert said.endswith(": the tags after the audio\n"), name
                continue
            assert said.endswith(": the tag Blob\n"), name
            assert tags("out.flac") == [
                "ARTIST=Björk", "ARTIST=Guest", "DATE=1997", "TITLE=Old",
                "TRACKNUMBER=7", "GENRE=Indie"], name
            assert flac_cover() == picture, name


def box(name, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + name + b"".join(parts)


def mp4_value(value, kind=1):
    return box(b"data", struct.pack(">II", kind, 0), value)


def mp4_with(*items):
    """In the place of a comment that is as long."""
    wanted = b"".join(items)
    comment = "c" * (len(wanted) - 24)
    ffmpeg("-i", plain_wav(), "-metadata", f"comment={comment}", "a.m4a")
    return Path("a.m4a").read_bytes().replace(
        box(b"\xA9cmt", mp4_value(comment.encode())), wanted)


def test_each_value_of_each_item_in_mp4_is_read_or_named():
    content = mp4_with(
        box(b"\xA9ART", mp4_value("Björk".encode()), mp4_value(b"Guest")),
        box(b"tmpo", mp4_value(b"\0\x80", 21)),
        box(b"odd!", mp4_value(b"", 0)),
        box(b"----", box(b"mean", bytes(4), b"com.apple.iTunes"),
            box(b"name", bytes(4), b"MOOD"), mp4_value(b"a"), mp4_value(b"b")),
        box(b"trkn", mp4_value(struct.pack(">4H", 0, 2, 9, 0), 0)))
    assert convert(content, "out.flac").stderr.endswith(": the tag odd!\n")
    assert tags("out.flac") == ["ARTIST=Björk", "ARTIST=Guest", "BPM=128",
                                "MOOD=a", "MOOD=b", "TRACKNUMBER=2/9"]


def test_a_name_that_matroska_or_asf_repeats_keeps_each_value():
    for name, encoding in ("a.mka", "ascii"), ("a.wma", "utf-16-le"):
        ffmpeg("-i", plain_wav(), "-metadata", "MOOD=Calm", "-metadata",
               "MOOX=Sad", name)
        content = Path(name).read_bytes().replace(
            "MOOX".encode(encoding), "MOOD".encode(encoding))
        assert convert(content, "out.flac").stderr == ""
        assert tags("out.flac") == ["MOOD=Calm", "MOOD=Sad"], name


def test_damaged_tags_give_a_file_or_one_line():
    chance = random.Random(1)
    ffmpeg("-i", plain_wav(), "-t", 0.1, "-metadata", "A=b", "a.wv",
           "-t", 0.1, "-metadata", "A=b", "a.mka", "-t", 0.1, "a.wma")
    for whole, place in [
        (mp4_with(box(b"tmpo", mp4_value(bytes(20), 21))), b"udta"),
        (Path("a.wv").read_bytes(), b"APETAGEX"),
        (Path("a.mka").read_bytes(), b"\x73\x73"),
        (Path("a.wma").read_bytes(), b"\x40\xA4\xD0\xD2"),
    ]:
        for _ in range(4):
            content = bytearray(whole)
            for at in chance.choices(range(100), k=4):
                content[min(whole.index(place) + at, len(whole) - 1)] = (
                    chance.choice([0, 1, 128, 255]))
            done = convert(bytes(content), check=False)
            assert done.returncode == 0 or done.stderr.count("\n") == 1, done


def test_ogg_holds_each_value_and_each_picture_as_flac_does():
    cover()
    given = ["ARTIST=A", "ARTIST=B", "COMMENT=C", "Description=D"]
    for name in "in.flac", "in.oga":
        run(FLAC, *(f"-T{tag}" for tag in given), "--picture=cover.png",
            "--picture=8||Band||cover.png", "--ogg" if "oga" in name else "-s",
            "-o", name, plain_wav())
    pictures = "metaflac", "--list", "--block-type=PICTURE"
    for source, name in ("in.flac", "out.ogg"), ("in.oga", "out.opus"):
        assert convert(source, name).stderr == ""
        assert len(probe(name)["streams"]) == 3
        assert convert(name, "out.flac", pipe=True).stderr == ""
        assert tags("out.flac") == given
        got, wanted = (run(*pictures, path).stdout.partition("type: 8")[2]
                       for path in ("out.flac", "in.flac"))
        assert "Band" in got and got.split()[:40] == wanted.split()[:40]


def test_the_comment_that_sox_gives_an_aiff_file_is_a_tag():
    run("sox", plain_wav(), "--comment", "Take 3", "in.aiff")
    assert to_flac(Path("in.aiff").read_bytes()) == ""
    assert flac_tags() == {"COMMENT": "Take 3"}


def test_id3_frames_keep_their_names():
    frames = [(b"TXXX", b"\3MusicBrainz Album Id\0abc"), (b"TOPE", b"\3Them")]
    convert(wav(fmt(), data(), chunk(b"id3 ", id3(4, *frames))), "out.mp3")
    assert Path("out.mp3").read_bytes().startswith(id3(4, *frames))


def test_each_version_and_encoding_of_id3_is_read_anywhere_in_a_wav_file():
    name, long = "Björk ÿ", "c" * 300
    for version, text, flags in [
        (2, b"\0" + name.encode("latin-1"), 0),
        (3, b"\1" + name.encode("utf-16") + b"\0\0", 0x80),
        (3, b"\0" + name.encode(), 0),
        (4, b"\2" + name.encode("utf-16-be"), 0),
        (4, b"\3" + name.encode() + b"\0", 0),
    ]:
        ids = [b"COM", b"TP1", b"TCO"] if version == 2 else [
            b"COMM", b"TPE1", b"TCON"]
        tag = id3(version, *zip(ids, [b"\0eng\0" + long.encode(), text,
                                      b"\0(17)"]), flags=flags)
        for content in (wav(fmt(), chunk(b"ID3 ", tag), data()),
                        wav(fmt(), data(), chunk(b"id3 ", tag)),
                        wav(fmt(), data()) + tag, tag + wav(fmt(), data())):
            assert to_flac(content) == ""
            assert flac_tags() == {"COMMENT": long, "ARTIST": name,
                                   "GENRE": "Rock"}, (version, text)


def test_an_info_list_is_read_whole_and_gives_way_to_id3():
    listed = info(ICMT=b"c" * 2100, INAM=b"Caf\xe9 \x805", IART=b"Bj?rk")
    assert to_flac(wav(fmt(), data(), listed)) == ""
    assert flac_tags()["TITLE"] == "Café €5"
    both = id3(4, (b"TPE1", "\3Björk\0Guest".encode()))
    assert "a second ARTIST" in to_flac(
        wav(fmt(), listed, data(), chunk(b"id3 ", both)))
    assert tags("out.flac")[:2] == ["ARTIST=Björk", "ARTIST=Guest"]
    convert("out.flac", "out.aiff")
    convert("out.aiff", "out.flac")
    assert tags("out.flac")[:2] == ["ARTIST=Björk", "ARTIST=Guest"]


def test_two_huge_sets_of_tags_are_merged_in_bounded_time_and_memory():
    listed = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"a" * 14000) * 1000)
    tag = chunk(b"id3 ", id3(4, (b"TIT2", b"\3" + b"b\0" * 300000)))
    Path("in.wav").write_bytes(wav(fmt(), listed, tag, data()))
    assert "a second TITLE" in run(WARPFX, "flac", "--backend=cpu", "in.wav",
                                   preexec_fn=harness.limits()).stderr


def test_a_wav_file_keeps_its_chunks_and_other_types_name_them():
    kept = [(b"bext", bytes(range(201)) * 3), (b"iXML", b"<BWFXML/>"),
            (b"smpl", struct.pack("<15I", *range(15))),
            (b"cue ", struct.pack("<3I4s3I", 1, 1, 99, b"data", 0, 0, 99)),
            (b"LIST", b"adtl" + chunk(b"labl", b"\1\0\0\0Verse\0"))]
    rated = chunk(b"id3 ", id3(3, (b"POPM", b"me\0\xC4")))
    content = wav(*(chunk(*pair) for pair in kept[:2]), fmt(), rated, data(),
                  chunk(b"PEAK", bytes(24)),
                  *(chunk(*pair) for pair in kept[2:]))
    assert convert(content, "out.wav", "--set", "gain=-3").stderr == ""
    written = chunks_of(Path("out.wav").read_bytes())
    assert written[1:6] == kept and b"me\0\xC4" in dict(written)[b"id3 "]
    assert b"PEAK" not in dict(written)
    for said in convert(content, "out.ogg").stderr, to_flac(content):
        assert said.count("\n") == 1 and "POPM" in said
        assert "bext, iXML, smpl, cue , LIST" in said
    assert convert(content, pipe=True).stderr == ""
    assert chunks_of(Path("out.wav").read_bytes())[1:6] == kept
    stream = wav(fmt(), data(size=0xFFFFFFFF), chunk(*kept[2]))
    assert "the smpl chunk" in convert(stream, pipe=True).stderr


def test_flac_keeps_mode_and_date_but_leaves_a_named_pipe_alone():
    os.chmod(plain_wav(), 0o640)
    os.utime("plain.wav", ns=(10 ** 18, 10 ** 18 + 5))
    run(WARPFX, "flac", "plain.wav")
    made = os.stat("plain.flac")
    assert (made.st_mode & 0o777, made.st_mtime_ns) == (0o640, 10 ** 18 + 5)
    os.mkfifo("pipe", 0o600)
    run("sh", "-c", 'cat pipe >heard & "$0" flac -f -o pipe plain.wav; wait',
        WARPFX)
    assert os.stat("pipe").st_mode & 0o777 == 0o600


harness.main(globals())
