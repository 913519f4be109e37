"""A plugin's window in jalv, on a private X server, under a real pointer and keyboard."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

from PIL import ImageGrab

import harness
from harness import run
from jack import background, eventually, jack_ports, jack_with_a_sine

TITLES = {"resynth": "Resynth", "bank": "Filter Bank", "vocoder": "Vocoder",
          "split": "Octave Splitter", "flacsize": "FLAC Size", "denoise": "Denoise"}
SCREEN = 1920, 1080  # Qt shrinks a window to two thirds of the screen
BACKGROUND = 0x16, 0x1a, 0x21


@contextlib.contextmanager
def desktop():
    """Yields the JACK server."""
    xvfb = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 %dx%dx24" % SCREEN
    with (background(*xvfb.split(), stdout=subprocess.PIPE) as server,
          jack_with_a_sine(patient=False) as jack):
        os.environ.update(DISPLAY=f":{int(server.stdout.readline())}", NO_AT_BRIDGE="1",
                          DBUS_SESSION_BUS_ADDRESS="disabled:", XDG_RUNTIME_DIR=os.getcwd())
        yield jack


def xdotool(*words):
    return run("xdotool", *words, check=False).stdout


def top_windows(title=""):
    return xdotool("search", "--onlyvisible", "--maxdepth", 1, "--name", title).split()


class Window:
    def __init__(self, label):
        self.label = label
        title = TITLES[harness.family(label)]
        self.id = eventually(
            lambda: xdotool("search", "--onlyvisible", "--name", f"^{title}$").split())[0]
        self.frame = eventually(lambda: [frame for frame in top_windows(title)
                                         if frame != self.id])[0]
        self.client = eventually(lambda: [port.rpartition(":")[0] for port in jack_ports()
                                          if re.search(":in(_l)?$", port)])[0]
        eventually(lambda: self.picture().getpixel((1, 1)) == BACKGROUND)

    def box(self):
        report = run("xwininfo", "-id", self.id).stdout
        fields = dict(re.findall(r"^ +(.*?): +(-?\d+)$", report, re.M))
        x, y = int(fields["Absolute upper-left X"]), int(fields["Absolute upper-left Y"])
        return x, y, x + int(fields["Width"]), y + int(fields["Height"])

    def picture(self):
        return ImageGrab.grab(self.box(), xdisplay=os.environ["DISPLAY"])

    def feed(self, *sources, prefix="in"):
        """Connects JACK ports to the inputs whose symbols begin so."""
        symbols = [port["Symbol"] for port in harness.ports_of_type(self.label, "Audio", "Input")]
        for number, symbol in enumerate(name for name in symbols if name.startswith(prefix)):
            command = "jack_connect", sources[number % len(sources)], f"{self.client}:{symbol}"
            eventually(lambda: run(*command, check=False).returncode == 0)

    def point(self, x, y):
        left, top, _, _ = self.box()
        xdotool("mousemove", left + x, top + y)

    def drag(self, *points):
        self.point(*points[0])
        xdotool("mousedown", 1)
        for point in points[1:]:
            self.point(*point)
        xdotool("mouseup", 1)

    def place(self, name):
        """The box of a control's widget, or of one with this label."""
        where = Path(os.environ["BUILD"]) / "tests/windows/where"
        return tuple(map(int, run(where, self.label, name).stdout.split()))

    def centre(self, name):
        left, top, right, bottom = self.place(name)
        return (left + right) // 2, (top + bottom) // 2

    def click(self, name):
        self.point(*self.centre(name))
        xdotool("click", 1)

    def turn(self, name, rise):
        x, y = self.centre(name)
        self.drag((x, y), (x, y - rise))

    def press(self, *keys):
        """Gives keys to the host. With no window manager, nothing else gives it the focus."""
        xdotool("windowfocus", self.frame, "key", *keys)

    def load_last_preset(self):
        """From jalv's menu, which is a window of its own."""
        closed = top_windows()
        xdotool("mousemove", "--window", self.frame, 75, 12, "click", 1)
        eventually(lambda: top_windows() != closed)
        xdotool("key", "Up", "Return")
        eventually(lambda: top_windows() == closed)

    def leave(self):
        xdotool("mousemove", SCREEN[0] - 1, SCREEN[1] - 1)

    def level_db(self):
        """Of a second of the first output."""
        output = harness.ports_of_type(self.label, "Audio", "Output")[0]["Symbol"]
        run("jack_rec", "-f", "take.wav", "-d", 1, "-b", 32, "-B", 1 << 20,
            f"{self.client}:{output}")
        return harness.level_db(harness.read("take.wav"))

    def reading(self, symbol):
        """The latest value of an output, if jalv was told to print them."""
        values = re.findall(rf"^{symbol} = (\S+)\n", Path("jalv.txt").read_text(), re.M)
        return float(values[-1]) if values else None


@contextlib.contextmanager
def window_in(host, label, *options):
    with open("jalv.txt", "w") as log, background("stdbuf", "-oL", host, *options,
                                                  harness.uri(label), stdout=log) as jalv:
        try:
            window = Window(label)
            yield window
            window.leave()
            eventually(lambda: jalv.poll() is not None or window.press("ctrl+q"))
            assert jalv.returncode == 0, jalv.returncode
        except AssertionError as failure:
            raise AssertionError(f"{label} in {host}") from failure
        finally:
            jalv.kill()  # jalv.qt5 takes no other signal
