#!/usr/bin/python3
"""Each way to install gives plugins that hosts find and a command that works anywhere."""

import os
import re
import shutil
from pathlib import Path

import harness
from harness import BUILD, SOURCE, run


def check_installation(prefix, lv2_folder, ladspa_folder, vst3_folder):
    assert list(vst3_folder.glob("warpfx.vst3/Contents/*-linux/warpfx.so"))
    chains = list(prefix.glob("share/warpfx/pipewire/*.conf"))
    assert len(chains) == 3
    for chain in chains:  # PipeWire does not search these folders
        library = re.search(r'plugin = "(/.*)"', chain.read_text())[1]
        assert str(ladspa_folder / "warpfx.so").endswith(library) and "stage" not in library
    shutil.copy(harness.CLIP, "in.flac")
    preset = next(iter(harness.presets("resynth_stereo")))
    bare = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"], "LC_ALL": "C.UTF-8"}
    run(prefix / "bin/warpfx", "render", "-f", "resynth", "in.flac", "out.wav", "--bits", "float",
        "--preset", preset, env=bare)
    wanted = harness.render("resynth", harness.read("in.flac"), "--preset", preset)
    assert harness.error_db(harness.read("out.wav"), wanted) < -100

    lv2 = run("lv2ls", env={**bare, "LV2_PATH": str(lv2_folder)}).stdout
    ladspa = run("analyseplugin", "-l", ladspa_folder / "warpfx.so").stdout
    assert all(harness.uri(label) in lv2 and label in ladspa for label in harness.labels())
    manual = run("man", "-M", prefix / "share/man", "warpfx", env=bare).stdout
    assert run(prefix / "bin/warpfx", "--version").stdout.strip() in manual
    assert all(f"warpfx {name}" in manual for name in ("render", "flac", "size", "bank", "devices"))


def files_under(folder):
    return [path for path in folder.rglob("*") if not path.is_dir()]


def test_the_debian_package():
    [package] = BUILD.glob("warpfx_*.deb")
    assert "libavformat" in run("dpkg-deb", "--field", package, "Depends").stdout
    version = run("dpkg-deb", "--field", package, "Version").stdout
    assert run(harness.WARPFX, "--version").stdout == f"warpfx {version}"
    run("apt-get", "--simulate", "install", package)
    root = Path("root").absolute()
    (root / "var/lib/dpkg/updates").mkdir(parents=True)
    (root / "var/lib/dpkg/status").touch()
    dpkg = ("dpkg", f"--root={root}", "--log=dpkg.log", "--force-not-root", "--force-bad-path")
    run(*dpkg, "--force-depends", "--install", package)  # The libraries are outside this root
    check_installation(root / "usr", root / "usr/lib/lv2", root / "usr/lib/ladspa",
                       root / "usr/lib/vst3")
    run(*dpkg, "--purge", "warpfx")
    assert not files_under(root / "usr")


def test_a_clone_installs_with_a_prefix_and_for_one_user():
    run("git", "-c", "safe.directory=*", "clone", "--depth", 1, SOURCE.as_uri(), "clone")
    home, stage = Path("a home").absolute(), Path("a stage").absolute()

    def make(*arguments):
        run("make", "-C", "clone", f"-j{os.cpu_count()}", "BUILD=build", *arguments, timeout=550,
            env={"PATH": os.environ["PATH"], "HOME": str(home)})

    staged = (f"DESTDIR={stage}", "PREFIX=/opt/fx")
    make("install", *staged)
    make("install-user")
    shutil.rmtree("clone/build")
    prefix = stage / "opt/fx"
    check_installation(prefix, prefix / "lib/lv2", prefix / "lib/ladspa", prefix / "lib/vst3")
    check_installation(home / ".local", home / ".lv2", home / ".ladspa", home / ".vst3")
    make("uninstall", *staged)
    make("uninstall-user")
    assert not files_under(stage) and not files_under(home)


harness.main(globals())
