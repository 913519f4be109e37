#!/usr/bin/python3
"""Each window in jalv.gtk3 and jalv.qt5, with a sine playing."""

from PIL import ImageChops

import harness
from desktop import desktop, window_in, xdotool
from jack import eventually

HOSTS = "jalv.gtk3", "jalv.qt5"

# A gesture in each window that is heard in the sine: where it starts, and where it goes.
GESTURES = {
    "resynth": [(997, 550), (997, 750)],  # Gain, down
    "bank": [(100, 387), (900, 387)],  # A stroke along the floor
    "vocoder": [(954, 432), (954, 632)],  # Mix, down to the dry sound
    "split": [(160, 362)],  # The lowest crossover
    "flacsize": [(50, 432), (50, 200)],  # Bit depth, up
}

# A part of each window where only controls are, and which its last preset changes.
CONTROLS = {
    "resynth": (0, 352, 1040, 582),
    "bank": (0, 404, 1000, 542),
    "vocoder": (0, 352, 1000, 462),
    "split": (0, 348, 1000, 376),
    "flacsize": (0, 352, 400, 462),
}


def changed_pixels(before, after):
    return sum(ImageChops.difference(before, after).convert("L").histogram()[32:])


def drag_and_listen(window):
    family = harness.family(window.label)
    if family == "flacsize":
        eventually(lambda: window.reading("used_bits") == 16)
        window.drag(*GESTURES[family])
        eventually(lambda: window.reading("used_bits") == 24)
    elif family == "split":
        eventually(lambda: window.level_db() < -60)
        for crossover in range(4):
            (x, y), = GESTURES[family]
            window.drag((x + 90 * crossover, y))
        eventually(lambda: window.level_db() > -20)
    elif family == "vocoder":
        eventually(lambda: window.level_db() < -60)
        window.drag(*GESTURES[family])
        eventually(lambda: window.level_db() > -20)
    else:
        eventually(lambda: window.level_db() > -20)
        window.drag(*GESTURES[family])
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


def test_ports_that_the_host_sets_change_each_picture():
    with desktop():
        for host in HOSTS:
            for label in harness.labels():
                with window_in(host, label) as window:
                    box = CONTROLS[harness.family(label)]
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
                corner = 860, 440, 1040, 530
                before = window.picture().crop(corner)
                window.drag((997, 580))  # The value of Gain
                eventually(lambda: changed_pixels(before, window.picture().crop(corner)) > 1000)
                xdotool("type", "--", "-24\r")
                eventually(lambda: window.level_db() < -40)


harness.main(globals())
