#!/usr/bin/python3
"""Compressed audio and video: whatever ffmpeg reads whole, and no less."""

from pathlib import Path

import numpy as np
import soundfile

import harness
from harness import RATE, WARPFX, error_db, music, read, run, write
from media import PCM, convert, ffmpeg, plain_wav, probe, refusal

CURE = "--ignore-chunk-sizes"
LOSSLESS = {"alac.m4a": "alac", "alac.caf": "alac", "a.wv": "wavpack",
            "a.oga": "flac", "a.mka": "flac", "a.tta": "tta"}
LOSSY = {"a.m4a": "aac", "a.aac": "aac", "a.mp3": "libmp3lame", "a.ac3": "ac3",
         "a.ogg": "libvorbis", "a.opus": "libopus", "a.webm": "libopus",
         "a.wma": "wmav2", "adpcm.wav": "adpcm_ms", "a.ts": "mp2"}


def encode(codecs, source):
    ffmpeg("-i", source, *(word for name, codec in codecs.items()
                           for word in ("-c:a", codec, name)))


def played(name):
    floats = ffmpeg("-v", "quiet", "-i", name, "-f", "f32le", "-")
    return np.frombuffer(floats, "<f4").reshape(-1, 2)


def check_read_as_played(name, pipes=(False, True)):
    wanted = played(name)
    for pipe in pipes:
        convert(name, "out.wav", pipe=pipe)
        assert error_db(read("out.wav"), wanted) < -120, (name, pipe)


def test_lossless_files_give_their_samples_from_a_file_or_a_pipe():
    deep = write("deep.wav", music(2, 0.7), "PCM_24")
    for source, pipe in (plain_wav(), False), (deep, True):
        encode(LOSSLESS, source)
        for name in LOSSLESS:
            convert(name, pipe=pipe)
            assert np.array_equal(read("out.wav"), read(source)), name
    run(WARPFX, "flac", "-V", "-o", "out.flac", "alac.m4a")
    assert soundfile.info("out.flac").subtype == "PCM_24"
    assert np.array_equal(read("out.flac"), read(deep))


def test_lossy_files_give_what_ffmpeg_plays():
    encode(LOSSY, plain_wav())
    for name in LOSSY.keys() - {"a.ogg"}:
        check_read_as_played(name)


def test_vorbis_has_its_exact_length_however_short():
    for frames in 100, 14400, 24000, 30000, 90000:
        convert(write("in.ogg", music(2, 2)[-frames:], "VORBIS"),
                pipe=frames % 3)
        assert error_db(read("out.wav"), read("in.ogg")) < -120, frames


def test_a_video_gives_its_sound_also_if_the_picture_is_longer():
    names = ["a.mp4", "a.mkv", "a.flv", "a.avi"]
    ffmpeg("-f", "lavfi", "-i", "color=s=16x16:r=2:d=4", "-i", plain_wav(),
           *(word for name in names
             for word in ("-c:v", "flv" if "flv" in name else "mpeg4",
                          "-ar", 44100, name)), "-an", "mute.mkv")
    for name in names:
        check_read_as_played(name, [name == "a.mp4"])
    assert "no sound" in refusal("mute.mkv")


def test_streams_that_were_cut_by_ffmpeg_joined_or_tuned_into_are_whole():
    ffmpeg("-i", write("in.wav", music(2, 3)), "-metadata", "title=Song",
           "a.opus", "a.ogg", "-metadata", "title=Song", "a.mp3",
           "-write_xing", 0, "-id3v2_version", 0, "bare.mp3")
    ffmpeg("-ss", 1.3, "-i", "a.opus", "-c", "copy", "cut.opus")
    Path("radio.mp3").write_bytes(Path("bare.mp3").read_bytes()[5001:-777])
    for name in "cut.opus", "radio.mp3":
        check_read_as_played(name)
    ffmpeg("-i", "in.wav", "b.opus", "b.ogg", "-metadata", "title=B", "b.mp3")
    for kind in "opus", "ogg", "mp3":
        for pipe in False, True:
            convert(Path(f"a.{kind}").read_bytes()
                    + Path(f"b.{kind}").read_bytes(), pipe=pipe)
            assert abs(len(read("out.wav")) / RATE - 6) < 0.08, (kind, pipe)


def test_joined_files_may_have_covers_and_the_same_serial_number():
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=320x320,noise=alls=99", "-frames",
           1, "-q:v", 1, "cover.jpg")
    ffmpeg("-i", plain_wav(), "-i", "cover.jpg", "-map", 0, "-map", 1, "-c:v",
           "copy", "-metadata", "title=Jóga", "-id3v2_version", 3,
           "-write_id3v1", 1, "a.mp3", "-vn", "a.opus", "-vn", "a.oga")
    for name in "a.mp3", "a.opus", "a.oga":
        convert(Path(name).read_bytes() * 3, pipe=name == "a.mp3")
        assert 0 <= len(read("out.wav")) / len(PCM) - 3 < 0.3, name
        assert np.abs(read("out.wav")).max() < 1.1 * PCM.max() / 32768, name


def test_a_container_with_vague_times_is_not_taken_for_cut_off():
    ffmpeg("-i", plain_wav(), "-c:a", "alac", "a.mka", "-c:a", "wavpack",
           "b.mka")
    ffmpeg("-i", "b.mka", "-c", "copy", "a.wv")
    Path("a.avi").write_bytes(ffmpeg("-i", "plain.wav", "-f", "avi", "-"))
    for name in "a.mka", "b.mka", "a.wv", "a.avi":
        check_read_as_played(name)


def test_a_tag_may_follow_the_last_packet():
    codecs = {**LOSSLESS, "a.ogg": "libvorbis"}
    encode(codecs, plain_wav())
    for name in codecs:
        convert(Path(name).read_bytes() + b"TAG" + bytes(125))
        assert len(read("out.wav")) == len(PCM), name


def test_an_opus_recording_that_only_lacks_its_end_mark_is_read_with_a_note():
    ffmpeg("-i", write("in.wav", music(2, 2.5)), "a.opus", "a.ogg")
    opus, vorbis = (Path(name).read_bytes().rpartition(b"OggS")[0]
                    for name in ("a.opus", "a.ogg"))
    assert "does not mark its end" in convert(opus).stderr
    assert len(read("out.wav")) > 1.9 * RATE
    assert "cut off" in refusal(opus + b"Og") and "cut off" in refusal(vorbis)


def test_flac_that_starts_within_a_frame_is_read_from_the_next():
    ffmpeg("-i", plain_wav(), "a.flac")
    Path("late.flac").write_bytes(Path("a.flac").read_bytes()[-25000:])
    assert "before the first frame" in convert("late.flac").stderr
    got = read("out.wav")
    assert len(got) > 5000 and np.array_equal(got * 32768, PCM[-len(got):])


def test_lost_sectors_are_an_error_wherever_they_are():
    ffmpeg("-i", write("in.wav", music(2, 3), "PCM_16"), "a.flac",
           "-movflags", "faststart", "a.m4a", "-cluster_time_limit", 500,
           "a.webm")
    for name in "a.flac", "a.m4a", "a.webm":
        whole = Path(name).read_bytes()
        third = len(whole) // 3
        for first, count in (third, 4096), (2 * third, third):
            bad = whole[:first] + bytes(count) + whole[first + count:]
            assert CURE in refusal(bad), (name, first)
            convert(bad, "out.wav", CURE, pipe=count == 4096)
            assert len(read("out.wav")) > 1.7 * RATE, (name, first)


def test_a_cut_or_damaged_file_is_an_error_until_the_cure_is_given():
    codecs = {**LOSSLESS, **LOSSY}
    encode(codecs, write("in.wav", music(2, 3), "PCM_16"))
    ffmpeg("-i", "a.m4a", "-c", "copy", "-movflags", "faststart", "web.m4a")
    for name in {*codecs, "web.m4a"} - {"a.aac", "a.ac3", "a.ts"}:
        cut = Path(name).read_bytes()[:Path(name).stat().st_size * 3 // 4]
        says = "damaged" if name == "a.wma" else "cut off"
        assert says in refusal(cut, pipe=len(name) % 2), name
    for name in "a.wv", "a.oga", "a.ogg", "a.opus", "a.mp3", "web.m4a":
        whole = Path(name).read_bytes()
        at = len(whole) * 6 // 10
        for bad in whole[:at], whole[:at] + b"\x55" * 999 + whole[at + 999:]:
            assert CURE in refusal(bad), name
            convert(bad, "out.wav", CURE)
            assert len(read("out.wav")) > RATE / 2, name


def test_no_other_file_is_opened():
    ffmpeg("-i", plain_wav(), "a.ts")
    for name, text in [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n"
         "#EXT-X-ENDLIST\n"),
        ("list.ffconcat", "ffconcat version 1.0\nfile a.ts\n"),
    ]:
        Path(name).write_text(text)
        assert len(played(name)) > 0 and name in refusal(name)


def kbps(path):
    return 8 * Path(path).stat().st_size / 1000 / 3


def test_lossy_output_is_rich_by_default_and_no_poorer_than_its_input():
    noise = np.random.default_rng(2).normal(0, 0.02, (3 * RATE, 2))
    source = write("in.wav", music(2, 3) * 0.8 + noise)
    ffmpeg("-i", source, "-b:a", "320k", "rich.mp3")
    for name, least in ("out.mp3", 320), ("out.ogg", 220), ("out.opus", 170):
        convert(source, name)
        assert kbps(name) >= least, (name, kbps(name))
        assert error_db(read(name), read(source)) < -10, name
        convert("rich.mp3", name)
        assert kbps(name) > 290, (name, kbps(name))
        convert("rich.mp3", name, "--bitrate", 96)
        assert 80 < kbps(name) < 115, (name, kbps(name))
    done = convert(source, "out.opus", "--bitrate", 9000, check=False)
    assert done.returncode == 1 and "--bitrate 9000" in done.stderr


def tone(rate):
    return 0.5 * np.sin(2000 * np.pi * np.arange(rate // 2) / rate)[:, None]


def test_lossy_output_takes_any_rate_and_keeps_the_length_and_the_pitch():
    for rate, name, wanted in [
        (44100, "out.opus", 48000), (8000, "out.opus", 48000),
        (192000, "out.opus", 48000), (88200, "out.mp3", 44100),
        (39000, "out.mp3", 44100), (8000, "out.mp3", 8000),
        (96000, "out.ogg", 96000), (384000, "out.ogg", 48000),
    ]:
        convert(write("in.wav", tone(rate), rate=rate), name)
        assert int(probe(name)["streams"][0]["sample_rate"]) == wanted
        convert(name)
        assert error_db(read("out.wav"), tone(wanted)) < -25, (rate, name)


def test_opus_and_vorbis_take_many_channels():
    for name in "out.opus", "out.ogg":
        convert(write("in.wav", np.tile(PCM[:9000] / 32768, 6)), name)
        assert error_db(read(name), read("in.wav")) < -10, name


harness.main(globals())
