#!/usr/bin/python3
"""Uncompressed files, as their writers really leave them."""

import itertools
import struct
from pathlib import Path

import numpy as np
import soundfile

import harness
from harness import WARPFX, read, run, write
from media import (PCM, chunk, convert, data, decode, ffmpeg, fmt, info,
                   plain_wav, refusal, wav)

CURE = "--ignore-chunk-sizes"
WIDE = PCM.astype("<i4")
FULL_24 = WIDE * 256 + np.random.default_rng(1).integers(0, 256, PCM.shape)


def check_reads(content, wanted=PCM, *options):
    for pipe in False, True:
        got = decode(content, *options, pipe=pipe)
        assert np.array_equal(got, wanted), (content[:80], pipe, got.shape)


def check_refused(content, says):
    for pipe in False, True:
        assert says in refusal(content, pipe=pipe), (content[:80], pipe)


def test_each_type_of_sample_is_read_and_written_as_libsndfile_does():
    kinds = ["PCM_U8", "PCM_S8", "PCM_16", "PCM_24", "PCM_32", "FLOAT",
             "DOUBLE", "ULAW", "ALAW"]
    types = ["wav", "wavex", "rf64", "w64", "aiff", "caf", "au"]
    for index, (name, kind, order) in enumerate(itertools.product(
            types, kinds, ["FILE", "LITTLE", "BIG"])):
        is_usual = order == "FILE" or (name, kind) in itertools.product(
            ["wav", "aiff", "caf"], ["PCM_16", "PCM_24"])
        if is_usual and soundfile.check_format(name, kind, order):
            source = write("in", PCM[:1001, :1 + index % 2] / 32768, kind,
                           format=name, endian=order)
            target = f"out.{'wav' if name in ('wavex', 'rf64') else name}"
            done = convert(source, target, pipe=index % 4 < 2)
            assert np.array_equal(read(target), read(source)), (name, kind)
            got = soundfile.info(target).subtype
            assert got[-1] == kind[-1] and not done.stderr, (name, kind, got)


def test_what_ffmpeg_and_sox_write_to_a_pipe_is_read_also_once_saved():
    plain_wav()
    for name in "wav", "aiff", "au", "w64", "caf":
        check_reads(ffmpeg("-i", "plain.wav", "-fflags", "+bitexact", "-f",
                           name, "-"))
    check_reads(ffmpeg("-i", "plain.wav", "-rf64", "always", "-f", "wav", "-"))
    for name in "wav", "aiff", "au":
        run("sh", "-c", "sox plain.wav -t raw - | sox -V1 -t s16 -r 48000 "
            f"-c 2 - --comment '' -t {name} - | cat > saved")
        convert("saved")
        assert np.array_equal(read("out.wav"), read("plain.wav")), name


def test_any_unknown_length_means_all_up_to_the_closing_chunks():
    closing = chunk(b"cue ", bytes(4)) + chunk(b"LIST", b"INFO")
    for size in (0, 0x3FFFFFFF, 2000000000, 0x7F000000, 0x7FFF0000, 0x7FFFFFDB,
                 0x7FFFFFFF, 0x80000000, 0xFFFFFFD3, 0xFFFFFFFF):
        head = wav(fmt(), data(size=size), size=(size + 36) % 2 ** 32)
        check_reads(head + closing)
    check_reads(head)
    check_reads(wav(fmt(), data(PCM[:0]), closing), PCM[:0])


def test_padding_at_either_end_of_a_wide_sample_is_found():
    def three_bytes(samples):
        return samples.view("u1").reshape(-1, 4)[:, :3].copy()

    full = FULL_24.astype("<i4")
    late = np.vstack([np.zeros((9000, 2), "<i4"), full])
    for head, samples, wanted in [
        (fmt(24, 4), full, full / 256),  # As arecord -f S24_LE
        (fmt(24, 4), full & 0xFFFFFF, full / 256),
        (fmt(24, 4), late, late / 256),
        (fmt(24, 4), full << 8, full / 256),
        (fmt(16, 4), WIDE << 16, PCM), (fmt(16, 4), WIDE, PCM),
        (fmt(16, 3), three_bytes(WIDE << 8), PCM),
        (fmt(20, 3), three_bytes(WIDE << 8), PCM),
        (fmt(20, 3), three_bytes(full), full / 256),
        (fmt(32, 4, valid_bits=24), full << 8, full / 256),
        (fmt(32, 4, valid_bits=24), WIDE << 8, PCM / 256),
        (fmt(16, 4, second_bytes=4 * harness.RATE), PCM, PCM),
        (fmt(16, 0), PCM, PCM), (fmt(16, 1), PCM, PCM),
    ]:
        check_reads(wav(head, data(samples)), wanted)
    for samples in WIDE << 8, full * 257:
        check_refused(wav(fmt(24, 4), data(samples)), "at which end")
    check_refused(wav(fmt(24, 4), data(np.vstack([full, full << 8]))),
                  "more than the 24 bits")


def test_odd_side_chunks_and_slightly_wrong_sizes_do_no_harm():
    size, odd = PCM.nbytes, b"seven b"
    for content in [
        wav(chunk(b"JUNK", odd), fmt(), chunk(b"odd!", odd, pad=b""), data()),
        wav(fmt(), chunk(b"odd!", odd, pad=b"X"), data()),
        wav(fmt(), bytes(16), data()), wav(data(), fmt()),
        wav(fmt(), data(), chunk(b"odd!", odd, pad=b""), info(INAM=b"a")),
        wav(fmt(), data(), chunk(b"odd!", odd * 999, pad=b"")),
        wav(fmt(), data(), size=0), wav(fmt(), data(), size=size),
        wav(fmt(), data(), size=size + 44), wav(fmt(), data(), size=9 * size),
        wav(fmt(), data(size=size + 8)), wav(fmt(), data(size=size + 1)),
        wav(fmt(), data(size=size + 44), size=size + 44),
        wav(fmt(), data(size=size + 400), info(INAM=b"a")),
        wav(fmt(), data(size=size + 2) + b"ab"),
        wav(fmt(), data()) + bytes(5000),
        wav(fmt(), data()) + b"TAG" + bytes(125),
        wav(fmt(), data(), info(ICMT=b"a" * 3000))[:-99],
        b"ID3\3\0\0\0\0\0\3abc" + wav(fmt(), data()),
    ]:
        for pipe in False, True:
            convert(content, pipe=pipe)
            assert np.array_equal(read("out.wav") * 32768, PCM), content[:60]


def test_a_cut_or_unfinished_file_is_an_error_until_the_cure_is_given():
    for name in "wav", "rf64", "w64", "aiff", "caf", "au":
        whole = Path(write("in", PCM, "PCM_16", format=name)).read_bytes()
        for content, says, wanted in [
            (whole[:-4], "cut off", PCM[:-1]),
            (whole[:-4001], "cut off", PCM[:-1001]),
            (whole + whole[-4000:], "goes on", np.vstack([PCM, PCM[-1000:]])),
        ]:
            check_refused(content, says)
            assert CURE in refusal(content)
            check_reads(content, wanted, CURE)
        check_refused(whole + whole, "next header")
    check_refused(wav(fmt(), data(size=3 * 10 ** 9 + 4), size=3 * 10 ** 9),
                  "cut off")


def test_a_rate_that_no_number_holds_is_refused():
    whole = wav(fmt(), data())
    for rate in bytes(4), b"\xFF" * 4:
        check_refused(whole[:24] + rate + whole[28:], "no usable format")


def test_the_cure_leaves_a_whole_file_as_it_is():
    convert(wav(fmt(), data(), chunk(b"odd!", b"ab" * 50)), "out.wav", CURE)
    assert np.array_equal(read("out.wav") * 32768, PCM)


def test_a_few_stray_bytes_are_left_out_and_named():
    done = convert(wav(fmt(), data(size=PCM.nbytes - 40)))
    assert CURE in done.stderr and len(read("out.wav")) == len(PCM) - 10
    assert run(WARPFX, "flac", "-w", "input", check=False).returncode == 1


def test_channels_in_any_order_reach_their_speakers():
    tones = np.arange(1, 7)[None, :] * np.ones((100, 1)) / 8
    ffmpeg("-i", write("six.wav", tones, "PCM_16"), "-af",
           "channelmap=channel_layout=5.1", "in.aiff")
    plain = Path("in.aiff").read_bytes()
    film = plain.replace(struct.pack(">I", 121 << 16 | 6),
                         struct.pack(">I", 123 << 16 | 6))  # L C R Ls Rs LFE
    for content, order in (plain, range(6)), (film, [0, 2, 1, 5, 3, 4]):
        for name in "out.aiff", "out.caf", "out.w64":
            convert(content, name)
            convert(name)
            assert np.array_equal(read("out.wav"), tones[:, order])
            assert "Mask  : 0x3F" in soundfile.info("out.wav").extra_info
    assert "speakers" in convert("in.aiff", "out.au").stderr


def test_every_type_goes_to_standard_output():
    plain_wav()
    for name in "wav", "aiff", "au", "caf", "w64", "flac":
        for source in "cat plain.wav", "ffmpeg -i plain.wav -f wav -":
            run("bash", "-o", "pipefail", "-c",
                f'{source} | "$0" render bank - - --format {name} | tee saved '
                '| "$0" render -f bank - out.wav', WARPFX)
            assert np.array_equal(read("out.wav"), read("plain.wav")), name
        if name not in ("caf", "w64"):
            assert ffmpeg("-i", "saved", "-f", "s16le", "-") == PCM.tobytes()


def test_these_files_do_not_wait_for_ffmpeg():
    for name in "in.wav", "in.aiff", "in.flac", "in.ogg":
        ffmpeg("-i", plain_wav(), "-metadata", "title=Song", name)
        loaded = run("env", "LD_DEBUG=files", WARPFX, "render", "-f", "bank",
                     name, "out.flac", "--backend=cpu").stderr
        assert ("libavformat" in loaded) == (name == "in.ogg"), name


harness.main(globals())
