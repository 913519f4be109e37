#!/usr/bin/python3
"""Every plugin in jalv, on a private JACK server with the dummy driver."""

import os
import re
import subprocess
import time

import numpy as np

import harness
from harness import RATE, error_db, level_db, uri
from jack import PATIENCE_SECONDS, background, eventually, jack_tool, jack_with_a_sine

CLIENT = f"fx{os.getpid()}"


class Jalv:
    def __init__(self, label):
        self.label = label
        self.process = subprocess.Popen(["stdbuf", "-oL", "jalv", "-n", CLIENT, uri(label)],
                                        text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT)

    def __enter__(self):
        self.ask("controls")
        for port in harness.ports_of_type(self.label, "Audio", "Input"):
            jack_tool("jack_connect", "sine:output1", f"{CLIENT}:{port['Symbol']}")
        return self

    def __exit__(self, *error):
        self.process.communicate(timeout=PATIENCE_SECONDS)  # jalv quits at the end of its input
        assert self.process.returncode == 0, self.label

    def ask(self, command):
        """Returns the answer. The list of outputs that follows it marks its end."""
        self.process.stdin.write(f"{command}\nmonitors\n")
        self.process.stdin.flush()
        last = harness.ports_of_type(self.label, "Control", "Output")[-1]["Symbol"]
        answer = ""
        for line in self.process.stdout:
            answer += line
            if line.lstrip("> ").startswith(f"{last} = "):
                return answer
        raise AssertionError(f"jalv died with {self.label}: {answer}")

    def shows(self, values):
        shown = dict(re.findall(r"(\w+) = (\S+)", self.ask("controls")))
        return all(abs(float(shown[symbol]) - value) < 1e-4 for symbol, value in values.items())

    def record(self):
        """A second of the sine and of the first output, side by side."""
        output = harness.ports_of_type(self.label, "Audio", "Output")[0]["Symbol"]
        jack_tool("jack_rec", "-f", "take.wav", "-d", 1, "-b", 32, "-B", 1 << 20, "sine:output1",
                  f"{CLIENT}:{output}")
        return harness.read("take.wav").T

    def passes_the_sine(self):
        latency = harness.latency(self.label)
        sine, out = self.record()
        return level_db(sine) > -30 and error_db(out[latency:], sine[:len(sine) - latency]) < -120


def test_presets_and_control_changes_reach_every_plugin():
    with jack_with_a_sine():
        for label in harness.labels():
            with Jalv(label) as jalv:
                listing = jalv.ask("presets")
                for name, link in harness.presets(label).items():
                    assert f"{link} ({name})" in listing, (name, listing)
                    jalv.ask(f"preset {link}")
                    eventually(lambda: jalv.shows(harness.preset_values(label)[link]))
                jalv.ask("set enabled 0")
                eventually(lambda: jalv.shows({"enabled": 0}))


def test_audio_nulls_through_a_change_of_buffer_size_and_freewheeling():
    with jack_with_a_sine():
        for label in harness.labels():
            with Jalv(label) as jalv:
                if harness.family(label) in ("vocoder", "split"):
                    jalv.ask("set enabled 0")
                latency = harness.latency(label)
                eventually(lambda: jalv.shows({"latency": latency}))
                time.sleep(2 * latency / RATE)
                for change in ("jack_bufsize 2048", "jack_freewheel y", "jack_freewheel n",
                               "jack_bufsize 256"):
                    jack_tool(*change.split())
                    eventually(jalv.passes_the_sine)


def test_a_control_change_is_heard():
    with jack_with_a_sine(), Jalv("resynth_stereo") as jalv:
        jalv.ask("set gain -12")

        def is_12_db_down():
            sine, out = jalv.record()
            return abs(level_db(out) - level_db(sine) + 12) < 0.01

        eventually(is_12_db_down)


def test_a_held_key_is_sung():
    with jack_with_a_sine(), Jalv("resynth_mono") as jalv:
        jalv.ask("set midi 2")
        jalv.ask("set lead_level -60")

        def sings_e5():
            out = jalv.record()[1]
            hz = np.abs(np.fft.rfft(out)).argmax() * RATE / len(out)
            return level_db(out) > -40 and abs(hz - 659.26) < 2

        with background("jack_midiseq", "keys", *map(str, (RATE, 0, 76, RATE - 100))):
            jack_tool("jack_connect", "keys:out", f"{CLIENT}:events_in")
            eventually(sings_e5)


harness.main(globals())
