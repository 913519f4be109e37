"""What the tests of warpfx flac share: inputs, and ways to look at outputs."""

import json
from pathlib import Path

import numpy as np
import soundfile

import harness
from flac_peer import FLAC
from harness import WARPFX, run, write


def integers(frames=20000, channels=2, bits=16):
    """Music, aligned to the top of 32 bits."""
    samples = 0.9 * np.resize(harness.music(channels, 4), (frames, channels))
    rounded = np.rint(samples * 2.0 ** (bits - 1))
    return rounded.astype("i8").astype("i4") << (32 - bits)


def wav(path="in.wav", **shape):
    return write(path, integers(**shape), f"PCM_{shape.get('bits', 16)}")


def decoded(path):
    """flac checks the frames' CRCs, the MD5 and the length on the way."""
    run(FLAC, "-swdf", "--channel-map=none", "-o", "decoded.wav", path)
    return soundfile.read("decoded.wav", dtype="int32", always_2d=True)[0]


def cover(path="cover.png"):
    run("ffmpeg", "-f", "lavfi", "-i", "color=s=16x24", "-frames", "1", path)
    return path


def field(name, path):
    return run("metaflac", f"--show-{name}", path).stdout.strip()


def size(*arguments):
    return json.loads(run(WARPFX, "size", "--json", *arguments).stdout)


def shell(line, **options):
    return run("bash", "-o", "pipefail", "-c", line, WARPFX, FLAC, **options)


def contents(folder="."):
    """The bytes of each file below a folder."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in Path(folder).rglob("*") if path.is_file()}


def refusal(*arguments, status=1, **options):
    """A failure is one line, and leaves the folder as it was."""
    before = contents()
    done = run(WARPFX, "flac", *arguments, check=False, **options)
    assert done.returncode == status and done.stderr.count("\n") == 1, done
    assert before == contents()
    return done.stderr
