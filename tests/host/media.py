"""Audio files made byte by byte or by other programs, and what warpfx reads
from them."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import soundfile

from harness import RATE, WARPFX, music, run, write

PCM = np.rint(music(2, 1.5)[-30000:] * 30000).astype("<i2", order="C")


def chunk(name, body, size=None, pad=b"\0", order="<"):
    stated = struct.pack(order + "I", len(body) if size is None else size)
    return name + stated + body + pad * (len(body) % 2)


def fmt(bits=16, width=2, channels=2, valid_bits=None, second_bytes=None):
    block = channels * width
    body = struct.pack("<HHIIHH", 0xFFFE if valid_bits else 1, channels, RATE,
                       second_bytes or RATE * block, block, bits)
    if valid_bits:
        body += struct.pack("<HHII", 22, valid_bits, 3, 1)
        body += bytes.fromhex("00001000800000aa00389b71")
    return chunk(b"fmt ", body)


def data(samples=PCM, size=None):
    return chunk(b"data", samples.tobytes(), size)


def wav(*chunks, size=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), size, pad=b"")


def info(**tags):
    return chunk(b"LIST", b"INFO" + b"".join(
        chunk(name.encode(), value + b"\0") for name, value in tags.items()))


def chunks_of(content):
    """A WAV or AIFF file's chunks, as (name, body)."""
    at, found = 12, []
    order = "little" if content.startswith(b"RIFF") else "big"
    assert int.from_bytes(content[4:8], order) == len(content) - 8
    while at < len(content):
        size = int.from_bytes(content[at + 4:at + 8], order)
        found.append((content[at:at + 4], content[at + 8:at + 8 + size]))
        at += 8 + size + size % 2
    return found


def ffmpeg(*words):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)],
                          check=True, stdout=subprocess.PIPE).stdout


def plain_wav(name="plain.wav"):
    return write(name, PCM, "PCM_16")


def convert(source, target="out.wav", *options, pipe=False, check=True):
    """Copies a file, or these bytes, through a plugin that changes nothing."""
    if isinstance(source, bytes):
        Path("input").write_bytes(source)
        source = "input"
    line = 'cat "$1" | "$0" render bank - "${@:2}"' if pipe else (
        '"$0" render bank "$@"')
    return run("bash", "-c", line, WARPFX, source, target, "-f", "--clip",
               "--backend=cpu", *options, check=check)


def decode(source, *options, pipe=False):
    """The samples on a 16-bit scale, of a file that gives no message."""
    assert convert(source, "out.wav", *options, pipe=pipe).stderr == ""
    return soundfile.read("out.wav", always_2d=True)[0] * 32768


def refusal(source, *options, pipe=False):
    Path("out.wav").unlink(missing_ok=True)
    done = convert(source, "out.wav", *options, pipe=pipe, check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1, done
    assert not Path("out.wav").exists()
    return done.stderr


def probe(path):
    return json.loads(run("ffprobe", "-of", "json", "-show_format",
                          "-show_streams", path).stdout)
