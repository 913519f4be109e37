#!/usr/bin/python3
"""The filter chains, copied into place on a PipeWire with no devices."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import scipy.signal

import harness
from harness import RATE, SOURCE, error_db, read, render, run, write

# Long blocks, since a busy machine may be late with short ones.
BLOCK_FRAMES = 8192
CLOCK = f"""context.properties = {{
    default.clock.quantum = {BLOCK_FRAMES}
    default.clock.min-quantum = {BLOCK_FRAMES}
    default.clock.max-quantum = {BLOCK_FRAMES}
}}"""
CURVE = """Preamp: -6.1 dB\r
Filter 1: ON LSC Fc 105 Hz Gain 6.0 dB Q 0.70\r
Filter 2: ON PK Fc 3100 Hz Gain -4.5 dB Q 2.10\r
"""


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as it:
        try:
            yield it
        finally:
            it.send_signal(signal.SIGINT)


def wait_for(*command):
    for _ in range(300):
        done = run(*command, check=False)
        if done.returncode == 0 and done.stdout:
            return done.stdout
        time.sleep(0.1)
    raise TimeoutError(done)


def make_ports(node, direction, channels):
    """What a session manager would do."""
    positions = "MONO" if channels == 1 else "FL FR"
    wait_for("pw-cli", "info", node)
    run("pw-cli", "set-param", node, "PortConfig", f"""{{
        direction: {direction}, mode: dsp, format: {{
            mediaType: audio, mediaSubtype: raw, format: F32P, rate: {RATE},
            channels: {channels}, position: [ {positions} ] }} }}""")
    return wait_for("pw-link", "--" + direction.lower(), node).split()


def link(source, sink, channels):
    for ports in zip(make_ports(source, "Output", channels),
                     make_ports(sink, "Input", channels)):
        run("pw-link", *ports)


def play_through(chain, samples):
    """Returns what comes out of the chain, and PipeWire's messages."""
    folder = Path(".config/pipewire/pipewire.conf.d")
    folder.mkdir(parents=True)
    shutil.copy(SOURCE / f"packaging/pipewire/{chain}.conf", folder)
    (folder / "clock.conf").write_text(CLOCK)
    os.environ.update(PIPEWIRE_RUNTIME_DIR=os.getcwd(), DISABLE_RTKIT="1",
                      DBUS_SESSION_BUS_ADDRESS="disabled:")
    for name in ("PIPEWIRE_REMOTE", "DISPLAY"):
        os.environ.pop(name, None)
    channels = samples.shape[1]
    write("in.wav", np.pad(samples, ((RATE // 2, RATE), (0, 0))))
    with open("log", "w") as log, started("pipewire", stderr=log):
        wait_for("pw-cli", "info", f"effect_output.{chain}")
        with started("pw-record", "-P", "node.name=recorder", "--format=f32",
                     f"--channels={channels}", "out.wav"), \
             started("pw-play", "-P", "node.name=player", "in.wav") as player:
            link(f"effect_output.{chain}", "recorder", channels)
            link("player", f"effect_input.{chain}", channels)
            player.wait(60)
    return read("out.wav"), Path("log").read_text()


def check(chain, label, *options, limit_db):
    """An engine's steps fall on the audio as they do in render, since the
    silence before it is a whole number of blocks and half a second."""
    samples = harness.music(harness.channels(label), 2)
    got, log = play_through(chain, samples)
    lead_in = RATE // 2
    wanted = render(label, np.pad(samples, ((lead_in, 0), (0, 0))),
                    *options)[lead_in:lead_in + len(samples)]
    start = scipy.signal.correlate(got[:, 0], wanted[:, 0], "valid").argmax()
    error = error_db(got[start:start + len(wanted)], wanted)
    latency = (start - lead_in) % BLOCK_FRAMES
    print(f"# {error:.0f} dB from render, {latency} frames late")
    assert error < limit_db and error_db(wanted, samples) > -30, log
    assert latency == harness.latency(label, *options)


def test_headphones_get_their_curve_with_no_latency():
    curve = Path(".config/warpfx/curve-1.txt").absolute()
    curve.parent.mkdir(parents=True)
    curve.write_text(CURVE)
    check("warpfx-headphones", "bank_stereo", "--curve", curve,
          "--set", "precision=zero", limit_db=-100)


def test_without_a_curve_the_sound_passes_and_the_log_says_why():
    samples = harness.music(2, 0.5)
    got, log = play_through("warpfx-headphones", samples)
    assert "curve-1.txt" in log and "No such file" in log, log
    assert abs(np.sum(got ** 2.0) / np.sum(samples ** 2.0) - 1) < 1e-4


def test_the_microphone_is_denoised():
    check("warpfx-denoise", "denoise_mono", "--preset", "Call", limit_db=-100)


def test_the_voice_is_deeper():
    check("warpfx-voice", "resynth_mono", "--preset", "Deeper Voice",
          limit_db=-100)


harness.main(globals())
