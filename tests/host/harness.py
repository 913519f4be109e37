"""What the tests that drive programs share: paths, audio files, and a runner that prints TAP."""

import functools
import os
import re
import resource
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
import soundfile

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
WARPFX = BUILD / "bin/warpfx"
BUNDLE = BUILD / "lv2/warpfx.lv2"
LADSPA = BUILD / "ladspa/warpfx.so"
CLIP = BUILD / "demo/clip.flac"
RATE = 48000
MEMORY_LIMIT_BYTES = 2 << 30


class Skip(Exception):
    pass


def run(*command, check=True, timeout=60, **options):
    """Runs a program, and returns it with its output as text."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([str(word) for word in command], stderr=subprocess.PIPE, text=True,
                          errors="replace", timeout=timeout, **options)
    assert not check or done.returncode == 0, (done.args, done.returncode, done.stdout, done.stderr)
    return done


def limits(largest_file_bytes=1 << 30):
    """A preexec_fn that caps a program's memory and its files."""
    def apply():
        if "ASAN_OPTIONS" not in os.environ:  # Which holds a cap that suits the sanitizer
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file_bytes,) * 2)
    return apply


def uri(label):
    return f"urn:warpfx:{label}"


def family(label):
    return label.rpartition("_")[0]


def channels(label):
    return 1 if label.endswith("_mono") else 2


@functools.cache
def labels():
    return re.findall(r"^  (\w+_(?:mono|stereo)) ", run(WARPFX, "render", "--help").stdout, re.M)


@functools.cache
def presets(label):
    """The factory presets in the order of their file, as {name: URI}."""
    pattern = rf'<({uri(label)}:preset:\w+)>[^"]*"(.*)"'
    return {name: link for link, name in re.findall(pattern, (BUNDLE / "manifest.ttl").read_text())}


@functools.cache
def preset_values(label):
    """What each factory preset sets, as {URI: {symbol: value}}."""
    entries = (BUNDLE / f"{label}.presets.ttl").read_text().split("\n\n<")[1:]
    pattern = r'lv2:symbol "(\w+)" ; pset:value (\S+)'
    return {entry.partition(">")[0]: {key: float(text) for key, text in re.findall(pattern, entry)}
            for entry in entries}


def save_preset(name, gain_db, label="resynth_stereo"):
    """Saves a preset as lilv does for Ardour and jalv, and returns its folder."""
    head = f"""@prefix lv2: <http://lv2plug.in/ns/lv2core#> .
        @prefix pset: <http://lv2plug.in/ns/ext/presets#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        <saved.ttl> a pset:Preset ; lv2:appliesTo <{uri(label)}> ;"""
    Path(".lv2").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(".lv2", name, ".lv2"))
    (folder / "manifest.ttl").write_text(f"{head} rdfs:seeAlso <saved.ttl> .")
    (folder / "saved.ttl").write_text(f"""{head} rdfs:label "{name}" ; lv2:port
        [ lv2:symbol "enabled" ; pset:value 0.0 ] , [ lv2:symbol "gain" ; pset:value {gain_db} ] ,
        [ lv2:symbol "pitch" ; pset:value 0.0 ] .""")
    os.environ["LV2_PATH"] = f"{BUNDLE.parent}:.lv2:/usr/lib/lv2"
    return folder


def ladspa_id(label):
    return re.search(r"Unique ID: (\d+)", run("analyseplugin", LADSPA, f"warpfx_{label}").stdout)[1]


@functools.cache
def ports(label):
    """A plugin's ports as lilv reads them: a dict of lv2info's fields for each."""
    blocks = re.split(r"\n\tPort \d+:\n", run("lv2info", uri(label)).stdout)[1:]
    fields = r"^\t\t(\w[\w ]*): +(.*(?:\n\t\t +.*)*)"
    return [dict(re.findall(fields, block, re.M)) for block in blocks]


def ports_of_type(label, *types):
    return [port for port in ports(label) if all(name in port["Type"] for name in types)]


def ladspa_values(label, settings):
    """A value for each input control in LADSPA's order: its setting, or else its default."""
    values = []
    for port in ports_of_type(label, "Control", "Input"):
        if port["Symbol"] == "control_timing" and family(label) == "bank":
            values.append(0)  # File at start
        if port["Symbol"] != "freewheeling":
            values.append(settings.get(port["Symbol"], port["Default"]))
    return values


def read(path):
    return soundfile.read(path, always_2d=True)[0]


def write(path, samples, subtype="FLOAT", rate=RATE, **options):
    soundfile.write(path, samples, rate, subtype, **options)
    return path


def music(channel_count=2, seconds=2.0):
    """The start of the demo's clip, with its two channels repeated to make as many as asked."""
    return read(CLIP)[:round(seconds * RATE), np.arange(channel_count) % 2]


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples)) + 1e-30)


def error_db(got, wanted):
    """The power of the difference, relative to that of `wanted`."""
    assert got.shape == wanted.shape, (got.shape, wanted.shape)
    return level_db(got - wanted) - level_db(wanted)


def late_error_db(got, wanted, latency_frames):
    """The same, from a host that leaves the latency in."""
    return error_db(got[latency_frames:], wanted[:len(wanted) - latency_frames])


def render(label, samples, *options):
    """Plays samples through `warpfx render`, as floats and at their own length."""
    run(WARPFX, "render", label, write("render-in.wav", samples), "render-out.wav", "-f",
        "--tail=0", *options)
    return read("render-out.wav")


def needed_options(label):
    """What `render` can't do without."""
    return ("--set", "mode=adaptive") if label.startswith("denoise") else ()


def host_input(label):
    """Music with a channel for each input, side-chain included, as file hosts want it."""
    return music(len(ports_of_type(label, "Audio", "Input")), 1)


def render_host_input(label, *options):
    main_input, side_chain = np.hsplit(host_input(label), [channels(label)])
    if side_chain.size:
        options += ("--sidechain", write("render-side.wav", side_chain))
    return render(label, main_input, *options)


def meters(label, samples, *options):
    """The plugin's outputs after these samples, as {symbol: text}."""
    done = run(WARPFX, "render", label, write("render-in.wav", samples), os.devnull, "--meters",
               *options)
    return dict(re.findall(r"^  (\w+) +(\S+)", done.stdout, re.M))


@functools.cache
def latency(label, *options):
    options += needed_options(label)
    return int(meters(label, music(channels(label), 0.01), *options)["latency"])


def main(namespace):
    """Runs each test_ function in an empty folder, which is also its home."""
    os.environ.update(LADSPA_PATH=str(LADSPA.parent), LC_ALL="C.UTF-8")
    tests = [test for name, test in namespace.items() if name.startswith("test_")
             and all(word in name for word in sys.argv[1:])]
    failed = False
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ.update(HOME=folder, XDG_CONFIG_HOME=f"{folder}/.config",
                              XDG_CACHE_HOME=f"{folder}/.cache",
                              LV2_PATH=f"{BUNDLE.parent}:/usr/lib/lv2")
            try:
                test()
                print(f"ok {number} - {test.__name__}", flush=True)
            except Skip as reason:
                print(f"ok {number} - {test.__name__} # SKIP {reason}", flush=True)
            except Exception:
                failed = True
                print(f"not ok {number} - {test.__name__}\n{traceback.format_exc()}", flush=True)
            os.chdir(SOURCE)
    sys.exit(failed)
