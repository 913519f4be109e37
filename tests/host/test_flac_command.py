#!/usr/bin/python3
"""warpfx flac and warpfx size against flac, ffmpeg and the meter."""

import hashlib
import json
import os
import pty
import re
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile

import flac_peer
import harness
from flac_files import decoded, field, integers, refusal, shell, size, wav
from flac_peer import FLAC, frames_of, output_of, tags
from harness import CLIP, RATE, WARPFX, run, write


def ffmpeg_hashes(paths):
    """The MD5 of each file's samples, aligned to the top of 32 bits."""
    inputs = [word for path in paths for word in ("-err_detect", "crccheck+explode", "-i", path)]
    maps = [word for index in range(len(paths)) for word in ("-map", f"{index}:a")]
    done = run("ffmpeg", "-v", "error", *inputs, *maps, "-c:a", "pcm_s32le", "-f", "streamhash",
               "-hash", "md5", "-")
    assert not done.stderr, done.stderr
    return re.findall("MD5=(.*)", done.stdout)


def ffmpeg_bits():
    """ffmpeg reads 32-bit FLAC from version 6."""
    return 24 if re.match(r"ffmpeg version n?[45]\.", run("ffmpeg", "-version").stdout) else 32


def test_awkward_audio_of_any_format_decodes_to_the_same_samples():
    random = np.random.default_rng(5)
    top, bottom = 2 ** 31 - 1, -2 ** 31
    sounds = [lambda shape: random.integers(bottom, top, shape, endpoint=True),
              lambda shape: np.where(np.indices(shape).sum(0) % 2, top, bottom),
              lambda shape: np.zeros(shape),
              lambda shape: integers(*shape, 32),
              lambda shape: np.sin(np.indices(shape)[0] / 90) * top * np.resize([1, -1], shape[1]),
              lambda shape: np.where(random.random(shape) < 0.002, top, bottom + 2 ** 22),
              lambda shape: integers(*shape, 12)]
    rates = [1, 7, 8000, 39000, 44100, 65535, 65537, 96000, 255000, 256000, 655350, 1048575]
    lengths = [1, 2, 15, 16, 257, 1152, 4095, 4096, 4097, 9000, 12288]
    for_ffmpeg, most_bits = {}, ffmpeg_bits()
    for case in range(140):
        bits, rate = min(4 + case % 36, 32), rates[case % len(rates)]
        shape = lengths[case % len(lengths)], int(random.choice([1, 2, 2, 2, 2, 3, 6, 8]))
        samples = sounds[case % len(sounds)](shape).astype("i4") >> (32 - bits) << (32 - bits)
        run(WARPFX, "flac", f"-{min(case % 13, 9)}", "-Vj1", "--bits", bits, "-o", f"{case}.flac",
            write("in.wav", samples, "PCM_32", rate))
        assert np.array_equal(decoded(f"{case}.flac"), samples), case
        assert soundfile.info("decoded.wav").samplerate == rate
        if bits <= most_bits and rate >= 8000:
            for_ffmpeg[f"{case}.flac"] = hashlib.md5(samples.tobytes()).hexdigest()
    assert ffmpeg_hashes(list(for_ffmpeg)) == list(for_ffmpeg.values())


def test_no_samples_make_a_valid_file():
    run(WARPFX, "flac", wav(frames=0))
    run(FLAC, "-t", "in.flac")
    assert field("md5sum", "in.flac") == hashlib.md5().hexdigest()
    assert size("in.flac")[0]["meter_bytes"] == 42


def test_recordings_decode_the_same_in_flac_and_ffmpeg_at_every_level():
    paths = flac_peer.recordings() or [CLIP]
    for_ffmpeg = [path for path in paths if int(field("bps", path)) <= ffmpeg_bits()]
    wanted = ffmpeg_hashes(for_ffmpeg), run("metaflac", "--no-filename", "--show-md5sum", *paths)

    def check(level):
        os.mkdir(level)
        run(WARPFX, "flac", f"-{level}", "-j1", "-o", level, *paths)
        made = [f"{level}/{path.name}" for path in paths]
        run(FLAC, "-swt", *made)
        assert run("metaflac", "--no-filename", "--show-md5sum", *made).stdout == wanted[1].stdout
        assert ffmpeg_hashes([f"{level}/{path.name}" for path in for_ffmpeg]) == wanted[0]

    with ThreadPoolExecutor(flac_peer.CORES) as pool:
        list(pool.map(check, "0123456789"))


def test_levels_follow_those_of_flac():
    paths = flac_peer.recordings() or [CLIP]
    loose = [1, 4] if flac_peer.version() >= "1.5" else []  # 1.5 changed their stereo guess
    for level in (0, 2, 3, 5, 6, 7, *loose, 8):
        ours, theirs = flac_peer.our_sizes(level, paths), flac_peer.their_sizes(level, paths)
        assert np.allclose(ours, theirs, rtol=0.001 if level == 5 else 0.005), (level, ours, theirs)
    assert sum(ours) <= sum(theirs) or paths == [CLIP]  # a promise for a corpus, not for each file
    assert sum(flac_peer.our_sizes(9, paths)) < 0.995 * sum(theirs)


def test_upsampled_audio_comes_out_as_small_as_from_flac():
    paths = ["up.wav"]
    run("sox", "-R", wav(frames=3 * RATE), "-b", 24, *paths, "gain", -3, "rate", 2 * RATE)
    for level in 6, 7, 8:
        ours, theirs = flac_peer.our_sizes(level, paths), flac_peer.their_sizes(level, paths)
        assert np.allclose(ours, theirs, rtol=0.005), (level, ours, theirs)


def test_frames_stay_in_the_streamable_subset():
    for rate, most_order in (48000, 12), (96000, 32):
        run(WARPFX, "flac", "-9f", write("in.wav", integers(90000, bits=24), "PCM_24", rate))
        analysis = run(FLAC, "-sac", "in.flac").stdout
        assert max(map(int, re.findall(r"\sorder=(\d+)", analysis))) <= most_order
        lengths = set(map(int, re.findall(r"blocksize=(\d+)", analysis)))
        assert max(lengths) == 4608 and len(lengths) > 2


def test_threads_and_instruction_sets_give_the_same_file():
    wav(frames=600001)
    for level in "-5", "-9":
        files = {output_of("env", f"WARPFX_SIMD={simd}", WARPFX, "flac", level, f"-j{threads}",
                           "-o-", "in.wav")
                 for threads, simd in ((1, "avx512"), (2, "sse2"), (7, "avx2"))}
        assert len(files) == 1


def test_threads_that_take_turns_mix_up_no_files():
    names = [wav(f"{index}.wav", frames=frames, channels=1 + index % 3)
             for index, frames in enumerate([7000000, 5, 1500000, 131072, 3300000, 0, 400000])]
    run(WARPFX, "flac", "-0", "-j3", *names)
    run(FLAC, "-st", *Path().glob("*.flac"))
    for name in names:
        samples = soundfile.read(name, dtype="int16")[0]
        assert field("md5sum", Path(name).with_suffix(".flac")) == hashlib.md5(samples).hexdigest()


def test_the_meter_and_size_equal_the_file_to_the_byte():
    for label, bits, level in ("flacsize_mono", 8, 1), ("flacsize_stereo", 16, 5), (
            "flacsize_stereo", 24, 9):
        samples = harness.music(harness.channels(label), 2.001)
        samples[9000:31000] = 0
        shown = harness.meters(label, samples, "--set", f"bits={bits}", "--set", f"level={level}")
        options = f"-{level}", "--bits", bits, "--dither=off", write("in.wav", samples)
        run(WARPFX, "flac", "-f", *options)
        made, told = Path("in.flac").read_bytes(), size(*options)[0]
        assert told["bytes"] == len(made) and told["meter_bytes"] == len(frames_of(made)) + 42
        assert float(shown["size_digits"]) == told["meter_bytes"]


def test_seek_points_lead_to_their_frames():
    write("in.wav", integers(50000, 1), "PCM_16", 5)  # nearly three hours
    shell('"$0" flac -9 -o known.flac in.wav; sox in.wav -t raw - repeat 9 | '
          'sox -V1 -t s16 -r 5 -c 1 - -t wav - | "$0" flac -0 -o piped.flac -')
    for path, least in ("known.flac", 11), ("piped.flac", 180):
        points = re.findall(r"sample_number=(\d+), stream_offset=(\d+), frame_samples=(\d+)",
                            run("metaflac", "--list", path).stdout)
        frames = re.findall(r"offset=(\d+)\s+bits=\d+\s+blocksize=(\d+)",
                            run(FLAC, "-sac", path).stdout)
        offsets, lengths = np.array(frames, int).T
        starts = set(zip(np.cumsum(lengths) - lengths, offsets - offsets[0], lengths))
        assert len(points) >= least and {tuple(map(int, point)) for point in points} <= starts


def test_pipes_of_unknown_length_go_in_and_out():
    run(WARPFX, "flac", wav(frames=300000))
    wanted = Path("in.flac").read_bytes()
    unknown = "sox in.wav -t raw - | sox -V1 -t s16 -r 48000 -c 2 - -t"
    for line in (f'{unknown} wav - | "$0" flac - > out.flac',
                 f'{unknown} flac - | "$0" flac -f -o out.flac -',
                 '"$0" flac -f -o out.flac <(cat in.wav)'):
        shell(line)
        assert frames_of(Path("out.flac").read_bytes()) == frames_of(wanted)
        assert field("total-samples", "out.flac") == "300000"
        assert field("md5sum", "out.flac") == field("md5sum", "in.flac")
    shell('"$0" flac -o - in.wav | cat > out.flac')
    assert np.array_equal(soundfile.read("out.flac")[0], soundfile.read("in.wav")[0])


def test_a_pipe_that_states_a_length_of_zero_is_read_to_its_end():
    wav(frames=30001)
    for writer in 'ffmpeg -i in.wav -f aiff -', 'ffmpeg -i in.wav -f flac - | "$1" -dc -':
        shell(f'{writer} | "$0" flac -f -o out.flac -')
        assert np.array_equal(decoded("out.flac"), integers(30001))
    Path("empty.wav").write_bytes(Path(wav(frames=0)).read_bytes() + b"LIST\4\0\0\0INFO")
    assert json.loads(shell('cat empty.wav | "$0" size --json -').stdout)[0]["samples"] == 0


def test_every_container_gives_the_same_frames():
    samples = integers(bits=24)
    names = [write(f"{kind}.{kind}", samples, "PCM_24") for kind in ("aiff", "caf", "w64", "rf64")]
    names += [write("big.wav", samples, "PCM_24", endian="BIG"),
              write("alac.caf", samples, "ALAC_24"), wav(bits=24)]
    run(WARPFX, "flac", *names)
    assert len({frames_of(path.read_bytes()) for path in Path().glob("*.flac")}) == 1
    assert np.array_equal(decoded("in.flac"), samples)
    run(WARPFX, "flac", write("bytes.wav", integers(bits=8), "PCM_U8"))
    assert np.array_equal(decoded("bytes.flac"), integers(bits=8))


def test_tags_and_pictures_carry_over():
    fields = ["TITLE=Ein Stück = \"5\"", "ARTIST=A", "ARTIST=B"]
    run("ffmpeg", "-f", "lavfi", "-i", "color=s=16x16", "-frames", "1", "cover.png")
    run(FLAC, "--no-utf8-convert", *(f"-T{text}" for text in fields), "--picture=cover.png", wav())
    id3v2, id3v1 = b"ID3\3\0\0\0\0\1\0" + bytes(128), b"TAG" + bytes(125)
    Path("tagged.flac").write_bytes(id3v2 + Path("in.flac").read_bytes() + id3v1)
    for name in "in.flac", "tagged.flac":
        run(WARPFX, "flac", "-f", "-o", "out.flac", name)
        assert tags("out.flac") == fields and np.array_equal(decoded("out.flac"), integers())
        assert output_of("metaflac", "--export-picture-to=-", "out.flac") == Path(
            "cover.png").read_bytes()

    with soundfile.SoundFile("old.wav", "w", RATE, 1) as file:
        file.title, file.artist = "Caf? ?5", "Zoë"
        file.write(np.zeros(10))
    Path("old.wav").write_bytes(Path("old.wav").read_bytes().replace(b"Caf? ?5", b"Caf\xe9 \x805"))
    run(WARPFX, "flac", "old.wav")
    assert tags("old.flac") == ["TITLE=Café €5", "ARTIST=Zoë"]


def test_channels_keep_their_speakers():
    levels = np.arange(1, 7) / 10
    tone = np.sin(np.arange(9000) / 150)[:, None] * levels
    write("plain.wav", tone, "PCM_16")
    for name, layout, mask in [("a.wav", "6.0", 0x707), ("b.wav", "5.1", 0x3F),
                               ("c.opus", "5.1", 0x3F)]:
        run("ffmpeg", "-i", "plain.wav", "-af", f"channelmap=0|1|2|3|4|5:{layout}", name)
        run(WARPFX, "flac", "-f", "--bits", 16, "-o", "out.flac", name)
        assert f"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x{mask:04X}" in tags("out.flac")
        assert np.allclose(soundfile.read("out.flac")[0].std(0) * 2 ** 0.5, levels, atol=0.03)


def test_floats_need_a_depth_and_nothing_is_dropped_unasked():
    assert "--bits" in refusal(write("float.wav", [0.25, -1, 1]))
    run(WARPFX, "flac", "--bits", 20, "float.wav")
    assert (decoded("float.flac").ravel() >> 12).tolist() == [2 ** 17, -2 ** 19, 2 ** 19 - 1]
    run(WARPFX, "flac", "--bits", 32, write("double.wav", integers(bits=32) / 2 ** 31 + 2 ** -31,
                                            "DOUBLE"))
    assert np.array_equal(decoded("double.flac"), integers(bits=32) + 1)
    assert "full scale" in refusal("--bits", 16, write("hot.wav", [0.5, 1.01]))
    run(WARPFX, "flac", "--bits", 16, "--clip", "hot.wav")
    assert "not a number" in refusal("--bits", 16, "--clip", write("nan.wav", [0.5, np.nan]))
    assert "more than 16 bits" in refusal("--bits", 16, wav(bits=24))
    run(WARPFX, "flac", write("padded.wav", integers(), "PCM_24"))
    run(WARPFX, "flac", "--bits", 16, "-o", "narrow.flac", "padded.flac")
    assert field("bps", "narrow.flac") == "16"
    assert np.array_equal(decoded("narrow.flac"), integers())


def test_damaged_input_is_refused():
    run(FLAC, wav(frames=300000))
    good = Path("in.flac").read_bytes()
    last_frame = int(re.findall(r"offset=(\d+)", run(FLAC, "-sac", "in.flac").stdout)[-1])

    def flipped(at):
        return good[:at] + bytes([good[at] ^ 0x10]) + good[at + 1:]

    for data in (b"", b"fLaC", good[:30], good[:60], good[:-1], good[:last_frame],
                 good[:len(good) // 2], flipped(len(good) // 2), flipped(30), flipped(4),
                 flipped(good.index(b"reference") - 2), Path("in.wav").read_bytes()[:-1001],
                 b"not audio at all" * 9):
        Path("bad").write_bytes(data)
        assert "bad" in refusal("bad"), len(data)
    Path("bad").write_bytes(flipped(30))
    assert "MD5" in refusal("bad") and "MD5" in refusal("--bits", 24, "bad")
    assert "MD5" in run(WARPFX, "size", "bad", check=False).stderr
    assert "at most 8" in refusal(write("wide.wav", np.zeros((9, 64)), "PCM_16"))
    assert "1048575" in refusal(write("fast.wav", np.zeros(9), "PCM_16", 1048576))


def test_flac_of_no_stated_length_is_refused_if_it_ends_inside_a_frame():
    wav(frames=4096 + 40)
    shell('ffmpeg -i in.wav -frame_size 4096 -f flac - | cat > whole.flac')
    whole = Path("whole.flac").read_bytes()
    assert field("total-samples", "whole.flac") == "0"
    last_frame = int(re.findall(r"offset=(\d+)", run(FLAC, "-sac", "whole.flac").stdout)[-1])
    names = [str(end) for end in range(last_frame + 1, len(whole))]
    for name in names:
        Path(name).write_bytes(whole[:int(name)])
    done = run(WARPFX, "size", "--json", "whole.flac", *names, check=False)
    assert [file["samples"] for file in json.loads(done.stdout)] == [4096 + 40]


def test_no_damage_to_the_metadata_crashes_or_changes_the_audio():
    run(FLAC, "--no-padding", "-TTITLE=Song", "-TARTIST=Band", wav(frames=999))
    good = np.fromfile("in.flac", "u1")
    random, names = np.random.default_rng(3), [f"{case}.flac" for case in range(600)]
    for name in names:
        bad = good.copy()
        places = random.integers(0, len(good) - len(frames_of(good.tobytes())), 2)
        bad[places] = random.choice([0, 1, 0x7F, 0x80, 0xFF, *random.integers(0, 256, 3)], 2)
        bad.tofile(name)
    os.mkdir("out")
    done = run(WARPFX, "flac", "-o", "out", *names, check=False)
    made = list(Path("out").iterdir())
    assert done.returncode == 1 and done.stderr.count("cannot read") + len(made) == len(names)
    assert set(run("metaflac", "--no-filename", "--show-md5sum", *made).stdout.split()) == {
        field("md5sum", "in.flac")}


def test_nothing_is_replaced_unasked_and_a_bad_file_stops_no_other():
    Path("in.flac").write_text("precious")
    assert "-f" in refusal(wav())
    run(WARPFX, "flac", "-f", "in.wav")
    assert "in place" in refusal("-f", "-o", "in.wav", "in.wav")
    write("in.aiff", integers(99), "PCM_16")
    done = run(WARPFX, "flac", "-f", "missing.wav", "in.wav", "./in.aiff", wav("last.wav"),
               check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 2
    assert len(decoded("in.flac")) == len(decoded("last.flac")) == 20000
    os.remove("last.flac")
    os.symlink("in.flac", "last.flac")
    assert "also goes to" in run(WARPFX, "flac", "-f", "in.wav", "last.wav", check=False).stderr
    assert "no folder" in refusal("-o", "new/", "in.wav", status=2)
    for arguments in [], ["-12", "in.wav"], ["-j999", "in.wav"], ["-o", "x", "in.wav", "last.wav"]:
        refusal(*arguments, status=2)


def test_a_full_disk_or_an_interrupt_leaves_no_file():
    wav(frames=600000)
    assert "No space" in refusal("-o", "/dev/full", "in.wav")
    refusal("in.wav", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99999, 99999)))
    with subprocess.Popen([WARPFX, "flac", "-o", "out.flac", "-"], stdin=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        child.stdin.write(Path("in.wav").read_bytes()[:2000000])
        child.stdin.flush()
        assert len(os.listdir()) == 2 and not os.path.exists("out.flac")
        child.send_signal(signal.SIGINT)
        assert child.wait() == -signal.SIGINT
    assert os.listdir() == ["in.wav"]


def test_a_terminal_gets_progress_and_sizes_but_no_flac():
    screen, terminal = pty.openpty()
    subprocess.run([WARPFX, "flac", wav()], stderr=terminal, check=True)
    assert re.search(r"%\r.* bytes .* in.flac", os.read(screen, 999).decode())
    assert "terminal" in refusal("-o", "-", "in.wav", stdout=terminal)


def test_any_name_stays_text_in_json():
    names = ['a "b" \\ \n é.wav', os.fsdecode(b"caf\xe9.wav")]
    for name in names:
        os.rename(wav(), name)
    assert [file["file"] for file in size(*names)] == [names[0], "café.wav"]


def test_a_pipe_past_4_gib_takes_no_more_memory_than_its_start():
    block, peaks_kb = bytes(1 << 25), []
    with subprocess.Popen([WARPFX, "size", "-0", "-j2", "--backend", "cpu", "--json", "-"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(output_of("sh", "-c", "true | sox -t s32 -r 48000 -c 8 - -t wav - | cat"))
        for _ in range(129):
            child.stdin.write(block)
            status = Path(f"/proc/{child.pid}/status").read_text()
            peaks_kb.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
        assert json.loads(child.communicate()[0])[0]["samples"] == 129 << 20
    assert peaks_kb[-1] < peaks_kb[0] + 1000


harness.main(globals())
