"""An Ardour session without a screen. Each track plays one file, after the track before it."""

import functools
import glob
import json
import math
import os
import re
import shutil
import struct
import subprocess
import xml.etree.ElementTree as xml
from pathlib import Path

import harness
from harness import RATE, run

TICKS_PER_SECOND = 282240000  # Ardour's unit of audio time
BEAT_TICKS = 1920
EXPORT_BLOCK_FRAMES = 1024
BOUNCE_BLOCK_FRAMES = 8192
GRID_FRAMES = 8192  # Audio reaches each engine on a whole hop, as it does in render
ATTEMPTS = 5
FIRST_ID = 900000  # Above any that Ardour gives to a new session's own objects


def program(name):
    return sorted(glob.glob(f"/usr/bin/ardour[0-9]*-{name}"))[-1]


class Crash(Exception):
    """One of Ardour's tools was killed by a signal, or hung."""


def run_tool(name, *arguments):
    try:
        return run(program(name), *arguments, check=False, timeout=120)
    except subprocess.TimeoutExpired as hang:
        raise Crash(hang) from None


def cancelled_itself(done):
    """Ardour 9.8's tools abort as they stop their own threads, also with no plugin."""
    return "exception not rethrown" in done.stderr


def retried(test):
    """Ardour 7.3's tools corrupt their own heap in about one run of five, with any plugin. Only
    such a crash is tried again; one that we cause ends every attempt."""
    @functools.wraps(test)
    def attempt():
        for _ in range(ATTEMPTS - 1):
            try:
                return test()
            except Crash as crash:
                print(f"# trying again after {crash!r:.300}")
                shutil.rmtree("session", ignore_errors=True)
        return test()
    return attempt


def scan_vst3():
    """Installs the VST3 bundle in the test's home, and enters it in Ardour's cache."""
    bundle = shutil.copytree(harness.BUILD / "vst3/warpfx.vst3", Path.home() / ".vst3/warpfx.vst3",
                             dirs_exist_ok=True)
    for library in bundle.rglob("*.so"):
        os.utime(library, (1, 1))  # Ardour takes its cache only if that is a second newer
    scanner = sorted(Path("/usr/lib").glob("ardour[0-9]*/ardour-vst3-scanner"))[-1]
    run(scanner, bundle, env={**os.environ, "LD_LIBRARY_PATH": str(scanner.parent)})


def lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "{" + ", ".join(map(lua, value)) + "}"
    return json.dumps(value, ensure_ascii=False)


class Session:
    def __init__(self, gap_frames):
        self.folder = Path("session").absolute()
        self.gap_frames = gap_frames
        self.frames = 0
        self.tracks = []
        self.last_id = FIRST_ID
        self.step("create")
        self.tree = xml.parse(self.folder / "session.ardour")

    def step(self, name):
        Path("plan.lua").write_text("return " + lua(dict(
            ardour_version=int(re.search(r"\d+", program("lua"))[0]),
            step=name, folder=str(self.folder), rate=RATE, frames=self.frames, tracks=self.tracks)))
        done = run_tool("lua", Path(__file__).with_name("ardour.lua"))
        finished = "step finished" in done.stdout or (cancelled_itself(done) and
                                                      "work done" in done.stderr)
        if done.returncode < 0 and not finished:
            raise Crash(done)
        assert finished, done
        return done.stdout

    def add_element(self, section, tag, **attributes):
        self.last_id += 1
        xml.SubElement(self.tree.find(section), tag, attributes, id=str(self.last_id))
        return str(self.last_id)

    def add_region(self, samples):
        """The Lua shell can't import audio, so the files are entered in the session's XML."""
        files = next(self.folder.glob("interchange/*/audiofiles"))
        region = {"whole-file": "1", "fade-in-active": "0", "fade-out-active": "0"}
        for channel, column in enumerate(samples.T):
            name = harness.write(files / f"{self.last_id}.wav", column).name
            region[f"source-{channel}"] = region[f"master-source-{channel}"] = self.add_element(
                "Sources", "Source", name=name, type="audio", flags="", channel="0", origin="")
        return self.add_element(
            "Regions", "Region", name=f"audio {self.last_id}", type="audio", start="a0",
            channels=str(samples.shape[1]), length=f"a{len(samples) * TICKS_PER_SECOND // RATE}@a0",
            **region)

    def add_midi_region(self, events):
        """Takes (seconds, status, data, data) in order, at the session's 120 beats a minute."""
        track, now = b"", 0
        for seconds, *message in events:
            wait = round(2 * seconds * BEAT_TICKS) - now
            track += bytes([0x80 | wait >> 7, wait & 0x7F, *message])
            now += wait
        track += b"\0\xff\x2f\0"
        path = next(self.folder.glob("interchange/*/midifiles")) / f"{self.last_id}.mid"
        path.write_bytes(struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, BEAT_TICKS, b"MTrk",
                                     len(track)) + track)
        source = self.add_element("Sources", "Source", name=path.name, type="midi", flags="",
                                  origin="")
        return self.add_element(
            "Regions", "Region", name=f"keys {source}", type="midi", start="b0",
            length=f"b{now + BEAT_TICKS // 4}@b0",
            **{"whole-file": "1", "source-0": source, "master-source-0": source})

    def add_track(self, samples, side_chain=None, latency=0, **plugin):
        """Returns the track's place in the export."""
        start = self.frames + latency  # Ardour plays a track this much early
        track = dict(plugin, name=f"track {len(self.tracks)}", channels=samples.shape[1],
                     start=start, region=self.add_region(samples))
        if side_chain is not None:
            track["side_region"] = self.add_region(side_chain)
        self.tracks.append(track)
        end = start + len(samples) + self.gap_frames
        self.frames = math.ceil(end / GRID_FRAMES) * GRID_FRAMES
        return slice(start, start + len(samples)), slice(samples.shape[1])

    def save(self):
        self.add_element("Locations", "Location", name="session", flags="IsSessionRange",
                         locked="0", start="a0", end=f"a{self.frames * TICKS_PER_SECOND // RATE}")
        self.tree.getroot().set("id-counter", str(self.last_id + 1))
        self.tree.write(self.folder / "session.ardour", encoding="UTF-8", xml_declaration=True)
        self.step("build")

    def export(self):
        """A file counts only if the exporter lived to its end."""
        for _ in range(ATTEMPTS):
            Path("export.wav").unlink(missing_ok=True)
            done = run_tool("export", "-b", "float", "-o", os.path.abspath("export.wav"),
                            self.folder, "session")
            if done.returncode >= 0 or cancelled_itself(done):
                break
            print(f"# the exporter died of signal {-done.returncode}")
        assert done.returncode == 0 or cancelled_itself(done), done
        samples = harness.read("export.wav")
        assert abs(len(samples) - self.frames) < 16, (len(samples), done)  # Ardour 9 rounds
        return samples

    def bounce(self):
        """The sum of all tracks, which are mono, each bounced with its processing."""
        self.step("bounce")
        return sum(map(harness.read, self.folder.glob("interchange/*/audiofiles/bounced*")))

    def measure(self):
        """For each track: FLAC Size's megabytes and seconds, and the frames that were played."""
        rows = re.findall(r"^reading track \d+ (.*)", self.step("measure"), re.M)
        return [[float(field) for field in row.split()] for row in rows]
