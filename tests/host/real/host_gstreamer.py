#!/usr/bin/python3
"""Every plugin that GStreamer lists, given only the control that is wanted."""

import os
import re
from pathlib import Path

import harness
from harness import error_db, read, run, write

SETTINGS = {"resynth": ("pitch", 7), "bank": ("gain", -6),
            "flacsize": ("level", 8), "denoise": ("mode", 1)}


def test_each_listed_plugin_matches_render():
    os.environ.update(GST_REGISTRY=str(Path("registry").absolute()),
                      LV2_PATH=str(harness.BUNDLE.parent))
    listing = run("gst-inspect-1.0", timeout=300).stdout
    elements = re.findall(r" ((?:urn|ladspa\S*)-warpfx-(\S+)):", listing)
    labels = [name.replace("-", "_") for _, name in elements]
    for label in harness.labels():
        # It takes no side-chain and no second group of outputs.
        assert labels.count(label) == 2 or \
            harness.family(label) not in SETTINGS, label

    for (element, _), label in zip(elements, labels):
        if harness.family(label) not in SETTINGS:
            continue
        setting = "%s=%d" % SETTINGS[harness.family(label)]
        samples = harness.music(harness.channels(label), 1)
        write("in.wav", samples)
        run("gst-launch-1.0", "-q", *f"""filesrc location=in.wav ! wavparse
            ! audioconvert ! {element} {setting} ! audioconvert ! wavenc
            ! filesink location=out.wav""".split())
        latency = harness.latency(label)
        wanted = harness.render(label, samples, "--set", setting)
        error = error_db(read("out.wav")[latency:],
                         wanted[:len(samples) - latency])
        assert error < -120, (element, error)


harness.main(globals())
