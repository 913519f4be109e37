#!/usr/bin/python3
"""warpfx render writes the same file on any number of threads."""

from pathlib import Path

import harness
from harness import WARPFX

EFFECTS = (
    "resynth --set voices=8 --set humanise=50 --automate pitch=0:0,1:7",
    "resynth --set pitch=-5 --automate enabled=0.4:1,0.41:0,0.7:0,0.71:1",
    "resynth --set pitch=4 --automate blur=0.3:0,0.31:1,0.8:1,0.81:0",
    "resynth --set pitch=3 --set align_dry=off --set mix=50 --then resynth",
    "bank --set resolution=24 --set dynamics=2 --automate threshold=0:0,1:-50",
    "bank --preset=De-esser --automate listen=0.5:0,0.51:1,0.7:1,0.71:0",
    "bank --curve curve.txt --automate dynamics=0.4:0,0.41:2,0.9:2,0.91:0",
    "bank --preset=Warmth --set precision=normal --set dynamics=gate",
    "denoise --learn 0:0.5",
    "denoise --automate learn=0:1,0.5:1,0.51:0",
)


def test_the_number_of_threads_changes_no_byte():
    source = harness.write("in.wav", harness.music(2, 1.2))
    Path("curve.txt").write_text("GraphicEQ: 100 6; 120 -3; 5000 2")
    for effect in EFFECTS:
        label, *options = effect.split()
        files = set()
        for threads in 1, 2, 7:
            harness.run(WARPFX, "render", "-f", label, source, "out.wav",
                        "--backend", "cpu", "-j", threads, *options)
            files.add(Path("out.wav").read_bytes())
        assert len(files) == 1, effect


harness.main(globals())
