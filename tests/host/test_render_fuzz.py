#!/usr/bin/python3
"""The parsers of `warpfx render` and of the factory presets, on seeded random input."""

import random
import re
from pathlib import Path

import numpy as np

import harness
from harness import WARPFX, music, read, run, write

ROUNDS = 120
TIME_LIMIT_SECONDS = 20
FILES = [("in.wav", "PCM_16"), ("in.wav", "FLOAT"), ("in.rf64", "PCM_24"), ("in.w64", "PCM_16"),
         ("in.aiff", "PCM_24"), ("in.caf", "PCM_16"), ("in.au", "PCM_16"), ("in.flac", "PCM_16"),
         ("in.ogg", "VORBIS"), ("in.mp3", "MPEG_LAYER_III")]
USAGE_ERRORS = re.compile(r"--(set|automate|bits) takes|there is no plugin|takes one --morph")


def renders(*arguments):
    """Whether it succeeded. If not, it gave one line of its own and left no file."""
    Path("out.wav").unlink(missing_ok=True)
    done = run(WARPFX, "render", "--backend=cpu", *arguments, check=False,
               timeout=TIME_LIMIT_SECONDS, preexec_fn=harness.limits())
    if done.returncode != 0:
        assert done.returncode == (2 if USAGE_ERRORS.search(done.stderr) else 1), done
        assert len(re.findall("^warpfx: ", done.stderr, re.M)) == 1, done
    assert Path("out.wav").exists() == (done.returncode == 0), done
    assert not list(Path().glob(".warpfx-*")), done
    return done.returncode == 0


def mutated(data, chance, span, alphabet):
    """A few bytes replaced, added or removed within the first `span`."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(min(span, len(data)))
        removed, added = chance.choice([(1, 1), (1, 1), (1, 1), (0, 1), (1, 0)])
        data[at:at + removed] = chance.choices(alphabet, k=added)
    return bytes(data)


def is_curve(text, lowest, highest):
    """The grammar of docs/command.md."""
    try:
        points = [[float(field) for field in point.split(":")] for point in text.split(",")]
        times, values = zip(*points, strict=True)
    except ValueError:
        return False
    return (0 <= times[0] and list(times) == sorted(times)
            and lowest <= min(values) and max(values) <= highest)


def test_a_curve_is_taken_just_when_it_is_well_formed():
    chance = random.Random(1)
    write("in.wav", music(1, 0.02))
    taken = 0
    for _ in range(ROUNDS):
        text = mutated(b"0:-3,.01:12,2:0.5", chance, 99, b"0123456789:,.-+e%").decode()
        result = renders("resynth", "in.wav", "out.wav", f"--automate=pitch={text}")
        assert result == is_curve(text, -24, 24), text
        taken += result
    assert 0 < taken < ROUNDS


def test_any_words_give_a_file_or_one_line():
    chance = random.Random(2)
    write("in.wav", music(2, 0.02))
    options = ["--set", "--automate", "--preset", "--morph", "--morph-span", "--then", "--bits"]
    words = ["pitch=", "window=", "freeze=", "enabled=", "Choir", "bank", ":", ",", "0", "1", "16",
             "1e308", "1e-320", "nan", "on", " ", "dB", ".", "/", "0:0", "é", "%n", "\n", "x" * 99]
    for _ in range(ROUNDS):
        value = "".join(chance.choices(words, k=chance.randint(0, 4)))
        renders("resynth", "in.wav", "out.wav", "--morph=Bells", chance.choice(options), value)


def test_a_file_that_is_cut_anywhere_is_never_taken_for_a_shorter_one():
    chance = random.Random(3)
    samples = music(2, 0.2)
    for name, subtype in FILES:
        whole = Path(write(name, samples, subtype)).read_bytes()
        for _ in range(ROUNDS // len(FILES)):
            kept = chance.randrange(chance.choice([200, len(whole)]))
            Path(name).write_bytes(whole[:kept])
            if renders("flacsize", name, "out.wav"):
                assert len(read("out.wav")) == len(samples), (name, subtype, kept)


def test_a_damaged_header_gives_a_file_or_one_line():
    chance = random.Random(4)
    for name, subtype in FILES:
        whole = Path(write(name, music(2, 0.05), subtype)).read_bytes()
        for _ in range(ROUNDS // len(FILES)):
            Path(name).write_bytes(mutated(whole, chance, 110, [0, 1, 127, 128, 255]))
            renders("flacsize", name, "out.wav")


def test_a_cut_off_saved_preset_is_never_taken_in_part():
    chance = random.Random(5)
    path = harness.save_preset("Mine", -6) / "saved.ttl"
    whole = path.read_bytes()
    wanted = harness.render("resynth", music(1, 0.02), "--set", "gain=-6")
    for kept in [len(whole), *chance.choices(range(len(whole)), k=ROUNDS // 2)]:
        path.write_bytes(whole[:kept])
        if renders("resynth", "render-in.wav", "out.wav", "--preset", path) or kept == len(whole):
            assert np.array_equal(read("out.wav"), wanted), kept


harness.main(globals())
