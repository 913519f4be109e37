#!/usr/bin/python3
"""Measures the built plugins and meters through `warpfx`, and draws docs/images/bank-*.png.

Run it from the repository's root. It needs numpy, soundfile and matplotlib.
"""

import subprocess
import tempfile

import matplotlib.pyplot as plt
import numpy as np
import soundfile

RATE = 48000
FRAMES = 1 << 20
SLIDERS = ("20 25 31 40 50 63 80 100 125 160 200 250 315 400 500 630 800 1000 1250 1600 2000 2500 "
           "3150 4000 5000 6300 8000 10000 12500 16000 20000").split()
CENTRES_HZ = 1000 * 10 ** (np.arange(-17, 14) / 10)
BINS = np.unique(np.geomspace(14, 23900, 4000) * FRAMES // RATE).astype(int)
HZ = BINS * RATE / FRAMES

# Class 1 of IEC 61260-1: the ratio to the centre, and the least and most attenuation in dB.
MASK = np.array([(1, -0.4, 0.4), (1.027, -0.4, 0.5), (1.056, -0.4, 0.7), (1.087, -0.4, 1.4),
                 (1.122, -0.4, 5.3), (1.122, 1.2, 200), (1.294, 16.6, 200), (1.882, 40.5, 200),
                 (3.054, 60, 200), (5.392, 70, 200)])


def warpfx(samples, *arguments):
    """Gives the samples to the command as its standard input, and returns what it writes."""
    with tempfile.TemporaryFile() as file:
        soundfile.write(file, samples, RATE, "FLOAT", format="WAV")
        file.seek(0)
        return subprocess.check_output(["build/bin/warpfx", *arguments], stdin=file, text=True)


def response(label, **settings):
    """The complex gain of each output at HZ."""
    impulse = np.zeros(FRAMES)
    impulse[FRAMES // 2] = 1 / 16
    options = [f"--set={symbol}={value}" for symbol, value in settings.items()]
    with tempfile.TemporaryDirectory() as folder:
        warpfx(impulse, "render", label, "-", f"{folder}/out.wav", *options)
        out = np.roll(soundfile.read(f"{folder}/out.wav", always_2d=True)[0], FRAMES // 2, axis=0)
    return 16 * np.fft.rfft(out, axis=0)[BINS]


def decibels(gain):
    return 20 * np.log10(np.abs(gain) + 1e-12)


def figure(rows):
    whole, axes = plt.subplots(rows, figsize=(9, 2.3 * rows), sharex=True, layout="constrained")
    for each in axes:
        each.set(xscale="log", xlim=(16, 23000), ylabel="dB")
        each.grid(alpha=0.3)
    ticks = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 20000]
    axes[-1].set_xticks(ticks, [f"{hz // 1000}k" if hz >= 1000 else hz for hz in ticks])
    axes[-1].set_xlabel("Hz")
    return whole, axes


def plot_sliders():
    whole, axes = figure(4)
    wanted_db = np.where(np.arange(31) % 2, -18, 18)
    sliders = {f"band_{name}": db for name, db in zip(SLIDERS, wanted_db)}
    for each, precision in zip(axes, ("Zero", "Short", "Normal", "Full")):
        each.plot(HZ, decibels(response("bank_mono", precision=precision, **sliders)))
        each.plot(CENTRES_HZ, wanted_db, "k.")
        each.set(title=precision, ylim=(-21, 21), yticks=[-18, 0, 18])
    return whole


def plot_bands():
    whole, axes = figure(2)
    for name in SLIDERS[2::5]:
        doubled = response("bank_mono", precision="Full", **{f"band_{name}": decibels(2)})
        axes[0].plot(HZ, decibels(doubled - 1), linewidth=0.8)
    axes[1].plot(HZ, decibels(response("split_mono")), linewidth=0.8)
    axes[0].set(title="Every fifth slider's band, at Full", ylim=(-110, 5))
    axes[1].set(title="The splitter's outputs, at Normal", ylim=(-110, 5))
    return whole


def plot_meter():
    whole, axes = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
    ratios = np.unique(np.r_[np.geomspace(1 / 5, 5, 41), np.geomspace(1 / 1.35, 1.35, 61)])
    time = np.arange(3 * RATE) / RATE
    for third, style in ((0, "-"), (23, "--")):
        tables = [warpfx(np.sin(2 * np.pi * CENTRES_HZ[third] * ratio * time),
                         "bank", "--levels", "--interval=1000", "-", "-") for ratio in ratios]
        levels = [float(table.split()[2].split(",")[1 + third]) for table in tables]
        for each in axes:
            each.plot(ratios, levels, style, label=f"{SLIDERS[third]} Hz")
    mask = np.r_[MASK[::-1], MASK]
    mask_ratios = np.r_[1 / MASK[::-1, 0], MASK[:, 0]]
    for each, reach, floor_db, ticks in zip(axes, (5, 1.2), (-100, -8),
                                            ([0.25, 0.5, 1, 2, 4], [0.9, 1, 1.1])):
        each.fill_between(mask_ratios, -mask[:, 2], -mask[:, 1], color="0.88", label="class 1")
        each.set(xscale="log", xlim=(1 / reach, reach), ylim=(floor_db, -floor_db / 12),
                 xlabel="Ratio to the centre", ylabel="dB")
        each.set_xticks(ticks, ticks)
        each.minorticks_off()
    axes[0].legend()
    return whole


for stem, plot in (("sliders", plot_sliders), ("bands", plot_bands), ("meter", plot_meter)):
    plot().savefig(f"docs/images/bank-{stem}.png", dpi=96, metadata={"Software": None})
