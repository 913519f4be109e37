#!/usr/bin/python3
"""The VST3 bundle in Python's pedalboard, whose host is JUCE's."""

import re

import numpy as np
import pedalboard

import harness
from harness import BUILD, RATE, SOURCE, error_db, render

BUNDLE = str(BUILD / "vst3/warpfx.vst3")
CASES = [("resynth_stereo", "Resynth Stereo", "pitch_st", "pitch", -2),
         ("resynth_mono", "Resynth Mono", "pitch_st", "pitch", 7),
         ("bank_stereo", "Filter Bank Stereo", "gain_db", "gain", -6),
         ("flacsize_mono", "FLAC Size Mono", "gain_db", None, None)]


def play(plugin, samples):
    return plugin(samples.astype(np.float32), RATE)


def test_every_plugin_is_listed():
    names = pedalboard.VST3Plugin.get_plugin_names_for_file(BUNDLE)
    assert len(names) == len(harness.labels()), names


def test_the_output_matches_render_also_from_a_saved_state():
    for label, name, parameter, symbol, value in CASES:
        samples = harness.music(harness.channels(label), 1)
        plugin = pedalboard.load_plugin(BUNDLE, plugin_name=name)
        options = ("--set", f"{symbol}={value}") if symbol else ()
        if symbol:
            control = plugin.parameters[parameter]
            control.raw_value = control.get_raw_value_for_text(str(value))
        wanted = render(label, samples, *options)[:len(samples)]
        assert error_db(play(plugin, samples), wanted) < -120, label

        restored = pedalboard.load_plugin(BUNDLE, plugin_name=name)
        restored.raw_state = plugin.raw_state
        assert error_db(play(restored, samples), wanted) < -120, label


def test_the_example_in_the_manual():
    manual = (SOURCE / "docs/hosts.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", manual, re.S)
    samples = harness.music(2, 1)
    names = {"audio": samples.astype(np.float32)}
    exec(example.replace("/usr/local/lib/vst3/warpfx.vst3", BUNDLE), names)
    wanted = render("resynth", samples, "--set", "pitch=-2",
                    "--set", "formant=on")
    assert error_db(names["lower"], wanted) < -120


harness.main(globals())
