#!/usr/bin/python3
"""Every plugin in lv2file, with a preset, also where the decimal separator is a comma."""

import os

import harness
from harness import read, run, uri, write

# Graphical hosts adopt the user's locale; this makes any program do so.
ADOPT_LOCALE = """#include <locale.h>
__attribute__((constructor)) static void adopt(void) { setlocale(LC_ALL, ""); }"""


def check_presets(labels, limit_db=-120, **environment):
    for label in labels:
        preset = next(iter(harness.presets(label)))
        samples = harness.host_input(label)
        wanted = harness.render_host_input(label, "--preset", preset)
        run("lv2file", "-i", write("in.wav", samples), "-o", "out.wav", "--ignore-clipping",
            "-P", preset, uri(label), env={**os.environ, **environment})
        latency = harness.latency(label, "--preset", preset)
        assert harness.late_error_db(read("out.wav"), wanted, latency) < limit_db, label


def test_lv2file_matches_render_with_a_preset():
    check_presets(harness.labels())


def test_a_decimal_comma_changes_nothing():
    run("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
    run("cc", "-shared", "-fPIC", "-o", "adopt.so", "-x", "c", "-", input=ADOPT_LOCALE)
    german = dict(LOCPATH=os.getcwd(), LC_ALL="de_DE.UTF-8", LD_PRELOAD="./adopt.so")
    assert run("/usr/bin/printf", "%.1f", 1, env=german).stdout == "1,0"
    check_presets(harness.labels(), **german)
    check_presets(["resynth_stereo", "bank_stereo"], -100, WARPFX_BACKEND="opencl", **german)

    wanted = harness.render("resynth", harness.music(), "--set", "pitch=0.5")
    del german["LD_PRELOAD"]
    run(harness.WARPFX, "render", "-f", "resynth", "render-in.wav", "out.wav", "--set", "pitch=0.5",
        env=german)
    assert harness.error_db(read("out.wav"), wanted) < -100


harness.main(globals())
