#!/usr/bin/python3
"""Every plugin in the hosts that work on files, through LV2 and LADSPA."""

import harness
from harness import LADSPA, error_db, host_input, read, run, uri, write

NULL_DB = -120
SOX_DB = -100  # sox rounds floats to 24 bits
SETTINGS = {"resynth": ("pitch", 7), "bank": ("band_500", -12), "vocoder": ("mix", 50),
            "split": ("merge_500", 1), "flacsize": ("bits", 24), "denoise": ("mode", 1)}


def check_late(label, got, wanted, limit_db=NULL_DB):
    error = harness.late_error_db(got, wanted, harness.latency(label))
    assert error < limit_db, (label, error)


def each_setting():
    for label in harness.labels():
        symbol, value = SETTINGS[harness.family(label)]
        wanted = harness.render_host_input(label, "--set", f"{symbol}={value}")
        write("in.wav", host_input(label))
        yield label, symbol, value, wanted


def control_values(label, symbol, value, *types):
    """A value for each control in LADSPA's order, up to the one that is set."""
    controls = harness.ports_of_type(label, "Control", *types)
    symbols = [port["Symbol"] for port in controls]
    return [port.get("Default", 0) for port in controls[:symbols.index(symbol)]] + [value]


def test_lv2apply_nulls_at_the_defaults():
    for label in harness.labels():
        if harness.family(label) != "vocoder":
            samples = host_input(label)
            run("lv2apply", "-i", write("in.wav", samples), "-o", "out.wav", uri(label))
            outputs = read("out.wav").reshape(len(samples), -1, samples.shape[1])
            check_late(label, outputs.sum(axis=1), samples)


def test_lv2apply_matches_render():
    for label, symbol, value, wanted in each_setting():
        run("lv2apply", "-i", "in.wav", "-o", "out.wav", "-c", symbol, value, uri(label))
        check_late(label, read("out.wav"), wanted)


def test_lv2bench_runs_every_plugin():
    for label in harness.labels():
        assert uri(label) in run("lv2bench", "-n", 24000, uri(label)).stdout


def ffmpeg(audio_filter):
    run("ffmpeg", "-v", "error", "-y", "-i", "in.wav", "-af", audio_filter,
        "-c:a", "pcm_f32le", "out.wav")
    return read("out.wav")


def test_ffmpeg_matches_render_through_lv2():
    for label, symbol, value, wanted in each_setting():
        plugin = uri(label).replace(":", r"\:")
        check_late(label, ffmpeg(f"lv2=p='{plugin}':c={symbol}={value}"), wanted)


def test_ffmpeg_matches_render_through_ladspa_and_removes_the_latency():
    for label, symbol, value, wanted in each_setting():
        index = len(control_values(label, symbol, value, "Input")) - 1
        audio_filter = f"ladspa=f=warpfx:p=warpfx_{label}:c=c{index}={value}"
        if host_input(label).shape == wanted.shape:
            assert error_db(ffmpeg(f"{audio_filter}:latency=1"), wanted) < NULL_DB, label
        else:  # ffmpeg 5.1 aborts on latency=1 unless there are as many outputs as inputs
            check_late(label, ffmpeg(audio_filter), wanted)


def test_sox_matches_render_and_removes_the_latency():
    for label, symbol, value, wanted in each_setting():
        values = control_values(label, symbol, value)
        plugin = (LADSPA, f"warpfx_{label}")
        sox = ("sox", "--buffer", 1 << 20,  # At the end, sox drains only one buffer
               "in.wav", "-c", wanted.shape[1], "out.wav", "ladspa")
        if host_input(label).shape == wanted.shape:
            run(*sox, "-l", *plugin, *values[:2], *values[3:])  # -l takes no value for the latency
            assert error_db(read("out.wav"), wanted) < SOX_DB, label
        elif harness.family(label) != "split":  # sox 14.4 has room for no more outputs than inputs
            run(*sox, *plugin, *values)
            check_late(label, read("out.wav"), wanted, SOX_DB)


def test_applyplugin_matches_render():
    for label, symbol, value, wanted in each_setting():
        values = harness.ladspa_values(label, {symbol: value})
        write("in.wav", host_input(label), "PCM_16")
        run("applyplugin", "in.wav", "out.wav", LADSPA, f"warpfx_{label}", *values)
        check_late(label, read("out.wav"), wanted, -50)  # It truncates to 16 bits


harness.main(globals())
