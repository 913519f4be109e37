#!/usr/bin/python3
"""Each window in jalv.gtk3 and jalv.qt5, with a sine playing."""

import os
from pathlib import Path

from PIL import ImageChops

import harness
from desktop import desktop, window_in, xdotool
from jack import eventually, stopped

HOSTS = "jalv.gtk3", "jalv.qt5"


def changed_pixels(before, after):
    return sum(ImageChops.difference(before, after).convert("L").histogram()[32:])


def drag_and_listen(window):
    family = harness.family(window.label)
    if family == "flacsize":
        eventually(lambda: window.reading("used_bits") == 16)
        window.turn("bits", 200)
        eventually(lambda: window.reading("used_bits") == 24)
    elif family == "split":
        eventually(lambda: window.level_db() < -60)
        for hz in 63, 125, 250, 500:
            window.click(f"merge_{hz}")
        eventually(lambda: window.level_db() > -20)
    elif family == "denoise":
        eventually(lambda: window.level_db() > -20)
        window.click("learn")
        window.level_db()  # A second, in which it takes the sine for hum
        window.click("learn")
        eventually(lambda: window.level_db() < -30)
    elif family == "vocoder":
        eventually(lambda: window.level_db() < -60)
        window.turn("mix", -200)
        eventually(lambda: window.level_db() > -20)
    else:
        eventually(lambda: window.level_db() > -20)
        window.turn("gain", -200)
        eventually(lambda: window.level_db() < -40)


def test_a_drag_in_each_window_reaches_the_plugin():
    with desktop():
        for label in harness.labels():
            with window_in("jalv.gtk3", label, "--print-controls") as window:
                window.feed("sine:output1")
                drag_and_listen(window)


def test_a_drag_reaches_the_plugin_in_qt_too():
    with desktop():
        for label in "resynth_stereo", "bank_mono":
            with window_in("jalv.qt5", label) as window:
                window.feed("sine:output1")
                drag_and_listen(window)


def let_jalv_load_presets_without_audio():
    Path("lv2/more.lv2").mkdir(parents=True)
    Path("lv2/more.lv2/manifest.ttl").write_text("".join(
        f"<{harness.uri(label)}> <http://lv2plug.in/ns/lv2core#optionalFeature> "
        "<http://lv2plug.in/ns/ext/state#threadSafeRestore> .\n" for label in harness.labels()))
    os.environ["LV2_PATH"] += f":{os.getcwd()}/lv2"


def test_ports_that_the_host_sets_change_each_picture():
    """The audio stands still meanwhile. jalv 1.6 writes a preset's values and the plugin's outputs
    to one queue from two threads with no lock, and some would be lost."""
    let_jalv_load_presets_without_audio()
    with desktop() as jack:
        for host in HOSTS:
            for label in harness.labels():
                with window_in(host, label) as window, stopped(jack):
                    box = window.place("Presets")
                    before = window.picture().crop(box)
                    window.load_last_preset()
                    eventually(lambda: changed_pixels(before, window.picture().crop(box)) > 100)


def test_sound_changes_the_picture():
    with desktop():
        for host in HOSTS:
            for label in "resynth_mono", "bank_stereo":
                with window_in(host, label) as window:
                    window.level_db()  # A second, for the first frames
                    before = window.picture()
                    window.feed("sine:output1")
                    eventually(lambda: changed_pixels(before, window.picture()) > 300)


def test_a_typed_value_reaches_the_plugin_and_the_host_gets_its_keys_back():
    with desktop():
        for host in HOSTS:
            with window_in(host, "resynth_stereo") as window:
                window.feed("sine:output1")
                window.press("shift")
                left, top, right, bottom = window.place("gain")
                corner = left - 100, top - 40, right, bottom
                before = window.picture().crop(corner)
                window.drag((left + 20, bottom - 6))  # The value of Gain
                eventually(lambda: changed_pixels(before, window.picture().crop(corner)) > 500)
                xdotool("type", "--", "-24\r")
                eventually(lambda: window.level_db() < -40)


def test_ctrl_z_reaches_the_window_in_both_toolkits():
    with desktop():
        for host in HOSTS:
            with window_in(host, "bank_mono") as window:
                window.feed("sine:output1")
                window.turn("gain", -200)
                eventually(lambda: window.level_db() < -40)
                window.point(5, 5)
                window.level_db()  # A second, for the window to take the key
                window.press("ctrl+z")
                eventually(lambda: window.level_db() > -20)


harness.main(globals())
