#!/usr/bin/python3
"""Resynth as VST3 beside pedalboard's own PitchShift, both in pedalboard."""

import time

import numpy as np
import pedalboard

import harness

SECONDS, SEMITONES = 10, -2


def share_of_a_core(plugin, samples):
    def once():
        start = time.process_time()
        plugin(samples, harness.RATE)
        return time.process_time() - start
    return min(once() for _ in range(3)) * harness.RATE / len(samples)


music = harness.music(2, SECONDS).astype(np.float32)
resynth = pedalboard.load_plugin(str(harness.BUILD / "vst3/warpfx.vst3"),
                                 plugin_name="Resynth Stereo")
resynth.pitch_st, resynth.back_end = SEMITONES, "CPU"
ours = share_of_a_core(resynth, music)
theirs = share_of_a_core(pedalboard.PitchShift(SEMITONES), music)
print(f"Resynth {ours:.2%} of a core, pedalboard {pedalboard.__version__}'s "
      f"PitchShift {theirs:.2%}: {theirs / ours:.1f} times")
