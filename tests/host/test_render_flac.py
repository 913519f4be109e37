#!/usr/bin/python3
"""warpfx render: FLAC in and out."""

from pathlib import Path

import numpy as np
import soundfile

import harness
from flac_peer import FLAC, frames_of, output_of, tags
from harness import RATE, WARPFX, music, read, run, write


def test_any_depth_is_read_also_from_a_pipe():
    for bits, wanted in [(12, "PCM_16"), (16, "PCM_16"), (20, "PCM_24"), (32, "PCM_32")]:
        samples = np.rint(music(2, 0.3) * 2**11) / 2**11
        run(WARPFX, "flac", "--bits", bits, "-f", "-o", "in.flac", write("in.wav", samples))
        run("metaflac", "--set-tag=title=Deep", "in.flac")
        for command in ('"$0" render -f bank in.flac out.wav',
                        'cat in.flac | "$0" render -f bank - out.wav'):
            run("sh", "-c", command, WARPFX)
            assert soundfile.info("out.wav").subtype == wanted
            assert soundfile.SoundFile("out.wav").title == "Deep"
            assert np.array_equal(read("out.wav"), samples), (bits, command)


def test_the_output_is_what_the_encoder_writes():
    random = np.random.default_rng(3)
    for frames in 1, 4096, 65536, 65537, *random.integers(2, 150000, 8):
        channels, bits = random.integers(1, 9), random.choice(["U8", "16", "24"])
        write("in.wav", 0.9 * music(channels, 4)[-frames:], f"PCM_{bits}")
        run(WARPFX, "render", "-f", "bank", "in.wav", "out.flac")
        run(WARPFX, "flac", "-f", "in.wav")
        run(FLAC, "--test", "--warnings-as-errors", "out.flac")
        assert Path("out.flac").read_bytes() == Path("in.flac").read_bytes(), (frames, channels)
        assert np.array_equal(read("out.flac"), read("in.wav"))


def test_flac_size_tells_the_output_to_the_byte():
    done = run(WARPFX, "render", "-f", "flacsize", write("in.wav", music(), "PCM_16"), "out.flac")
    megabytes = float(done.stdout.partition("size_mb")[2].split()[0])
    assert round(megabytes * 1e6) == 42 + len(frames_of(Path("out.flac").read_bytes()))


def test_an_input_of_no_stated_length_gives_a_whole_file():
    write("in.wav", music(), "PCM_16")
    run("sh", "-c", 'ffmpeg -i in.wav -f flac - | "$0" render -f bank - out.flac', WARPFX)
    run(FLAC, "--test", "--warnings-as-errors", "out.flac")
    assert soundfile.info("out.flac").frames == 2 * RATE
    assert np.array_equal(read("out.flac"), read("in.wav"))


def test_all_tags_and_the_cover_are_kept_but_not_the_old_loudness():
    kept = ['TITLE=Déjà "vu" = 1', "ARTIST=A", "ARTIST=B", "AlbumArtist=C", "DATE=2001"]
    stale = ["REPLAYGAIN_TRACK_GAIN=-3.1 dB", "replaygain_album_peak=0.9", "SOFTWARE=Old"]
    run("ffmpeg", "-f", "lavfi", "-i", "color=s=16x16", "-frames", "1", "cover.png")
    run(FLAC, "--no-utf8-convert", *(f"-T{text}" for text in stale[:1] + kept + stale[1:]),
        "--picture=cover.png", "--keep-foreign-metadata", write("in.wav", music(), "PCM_16"))
    for options in (), ("--automate", "gain=1:0,1.5:18"):  # The second file is started twice
        done = run(WARPFX, "render", "-f", "resynth", "in.flac", "out.flac", *options)
        assert ("lowered" in done.stderr) == bool(options)
        run(FLAC, "--test", "--warnings-as-errors", "out.flac")
        assert tags("out.flac") == kept
        assert output_of("metaflac", "--export-picture-to=-", "out.flac") == Path(
            "cover.png").read_bytes()
        assert not output_of("metaflac", "--list", "--block-type=APPLICATION", "out.flac")


def test_a_comment_from_ffmpeg_passes_to_other_types():
    run("ffmpeg", "-i", write("in.wav", music(2, 0.1)), "-metadata", "comment=Mix 3", "in.flac")
    run(WARPFX, "render", "-f", "bank", "in.flac", "out.wav")
    assert soundfile.SoundFile("out.wav").comment == "Mix 3"


def test_channels_for_no_speakers_are_given_none():
    no_speakers = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x0000"
    for channels in 4, 6, 8:
        write("in.flac", music(channels, 0.1), "PCM_24")
        run("metaflac", "--remove-all-tags", f"--set-tag={no_speakers}", "in.flac")
        run(WARPFX, "render", "-f", "bank", "in.flac", "out.flac")
        assert tags("out.flac") == [no_speakers]
        for command in ('"$0" render -f bank in.flac out.wav',  # The second starts as RF64
                        'ffmpeg -i in.flac -c:a pcm_s24be -f au - | "$0" render -f bank - out.wav'):
            run("sh", "-c", command, WARPFX)
            assert "Channel Mask  : 0x0 " in soundfile.info("out.wav").extra_info, command
            assert np.array_equal(read("out.wav"), read("in.flac"))


harness.main(globals())
