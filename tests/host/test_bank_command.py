#!/usr/bin/python3
"""warpfx bank against scipy, and on filter files as people save them."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

import harness
from harness import RATE, WARPFX, error_db, level_db, read, run, write


def noise(frames, channels=2):
    return np.random.default_rng(frames).uniform(-0.5, 0.5, (frames, channels)).astype("f")


def index(folder):
    return list(csv.DictReader(open(f"{folder}/bands.csv")))


def levels(*arguments):
    text = run(WARPFX, "bank", "--levels", *arguments, "-").stdout
    return text.split("\n")[0].split(","), np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1,
                                                      ndmin=2)


def refusal(*arguments, status=1):
    done = run(WARPFX, "bank", *arguments, check=False)
    assert done.returncode == status and done.stderr.count("\n") == 1, done
    return done.stderr


def test_own_filters_match_scipy_on_the_cpu_and_on_opencl():
    random = np.random.default_rng(1)
    filters = [(factor, random.standard_normal(taps))
               for factor in (1, 2, 3, 7, 64, 1000, 50000) for taps in (1, 2, 31, 300, 2500)]
    Path("filters.txt").write_text("".join(f"{factor} {' '.join(map(repr, taps.tolist()))}\n"
                                           for factor, taps in filters))
    samples = noise(70001)
    for backend in ("cpu", "opencl"):
        run(WARPFX, "bank", "--filters", "filters.txt", "--backend", backend,
            write("in.wav", samples), backend)
        for row, (factor, taps) in zip(index(backend), filters, strict=True):
            wanted = signal.upfirdn(taps, samples, down=factor, axis=0)[:-(-len(samples) // factor)]
            assert error_db(read(f"{backend}/{row['file']}"), wanted) < -105, (backend, row)
            assert np.isclose(float(row["rate_hz"]), RATE / factor)


def test_bands_brought_back_to_the_full_rate_sum_to_the_input():
    for rate, resolution in ((44100, 3), (8000, 1), (16000, 12)):
        padding = 4096 * (3 * rate // 4096)
        samples = np.pad(noise(8192, 1), ((padding, padding), (0, 0)))
        run(WARPFX, "bank", "-f", "--resolution", resolution, write("in.wav", samples, rate=rate), "out")
        total = 0
        for row in index("out"):
            band, band_rate = soundfile.read(f"out/{row['file']}", always_2d=True)
            assert len(band) * int(row["decimation"]) == len(samples)
            assert abs(band_rate - float(row["rate_hz"])) <= 0.5
            assert band_rate < 13 * float(row["centre_hz"])
            total = total + signal.resample(band, len(samples))
        assert error_db(total, samples) < -80, (rate, error_db(total, samples))


def test_levels_show_each_tone_in_its_band_at_its_time():
    time = np.arange(4 * RATE + 100) / RATE
    samples = np.where(time < 2, np.sin(2 * np.pi * 1000 * time), 0.1 * np.sin(2 * np.pi * 100 * time))
    headings, rows = levels("--interval", 250, write("in.wav", samples))
    assert len(headings) == 32 and np.array_equal(rows[:, 0], np.arange(17) / 4)
    high, low = rows[:, headings.index("1000")], rows[:, headings.index("100")]
    assert np.allclose(high[1:8], 0, atol=0.05) and np.all(high[9:15] < -90)
    assert np.allclose(low[9:15], -20, atol=0.05) and np.all(low[1:7] < -90)


def test_the_bands_powers_add_up_to_that_of_music():
    samples = harness.music(seconds=6)
    for resolution in (1, 3, 24):
        rows = levels("--resolution", resolution, "--interval", 6000, write("in.wav", samples))[1]
        total_db = 10 * np.log10(np.sum(10 ** (rows[0, 1:] / 10)) / 2)
        assert abs(total_db - level_db(samples)) < 0.3, (resolution, total_db, level_db(samples))


def test_a_filter_file_reads_the_same_however_it_was_saved():
    matrix = np.array([[2, 0.25, -0.5, 1e-3], [3, 1.5, 0.125, 0]])
    np.savetxt("numpy.txt", matrix, header="factor, taps")
    saved = {
        "numpy": Path("numpy.txt").read_text(),
        "Octave": "# name: f\n# type: matrix\n# rows: 2\n 2 0.25 -0.5 0.001\n 3 1.5 0.125 0\n\n\n",
        "typed": "% mine\n2,  .25, -0.5, 1e-3,  # low\n3\t1.5  +0.125",
        "CSV": "\ufeffFactor,Taps,,\r\n2,0.25,-0.5,1.00E-03\r\n,,,\r\n3,1.5,0.125,\r\n",
        "German CSV": "2,00;0,25;-0,5;0,001\r3;1,5;0,125;\r",
        "second column": ",2,0.25,-0.5,0.001\n,3,1.5,0.125,\n",
        "quoted": '"2","0,25","-0,5","0,001"\n"3","1,5","0,125",""\n',
        "pasted": "2,0\t0,25\t-0,5\t0,001\n3\t1,5\t0,125\t\n",
    }
    impulses = np.eye(12, 3)
    for name, text in saved.items():
        Path("filters").write_bytes(text.encode())
        run(WARPFX, "bank", "--filters", "filters", write("in.wav", impulses), name)
        for row, (factor, *taps) in zip(index(name), matrix, strict=True):
            wanted = signal.lfilter(taps, 1, impulses, axis=0)[::int(factor)]
            assert np.allclose(read(f"{name}/{row['file']}"), wanted, atol=1e-7), name


def test_a_bad_line_is_named_by_its_number():
    write("in.wav", noise(100))
    for line, cause in (("2 0.5 O.5", "'O.5' in column 3"), ("2,0.5,,0.5", "column 3 is empty"),
                        ("0.5 0.5", "not 0.5"), ("0 1", "not 0"), ("70000 1", "not 70000"),
                        ("2,0.5,#N/A", "'#N/A'"), ("#REF!,0.5", "'#REF!'"),
                        ("2", "no taps"), ("2 nan", "'nan'"), ("2 -1e39", "1e+39"),
                        (",1,0.5", "starts in column 2"),
                        ("2 1,2,3", "'1,2,3'"), ("low pass", "'low'"), (",0.5,1", "not 0.5"),
                        ("1" + " 1" * 65537, "65536 taps")):
        Path("filters").write_text(f"# mine\r\n1 1\r\n\r\n{line}\r\n")
        message = refusal("--filters", "filters", "in.wav", "out")
        assert "filters, line 4: " in message and cause in message, message
    for content, cause in ((b"", "no filter"), ("1 1\n".encode("utf-16"), "UTF-8"),
                           (b"1 1\n" * 1001, "line 1001")):
        Path("filters").write_bytes(content)
        assert cause in refusal("--filters", "filters", "in.wav", "out")
    assert not os.path.exists("out")


def test_a_failure_leaves_nothing_and_replaces_nothing():
    samples = noise(200000)
    whole = Path(write("in.flac", samples, "PCM_16")).read_bytes()
    Path("cut.flac").write_bytes(whole[:-5000])
    write("huge.wav", samples * 1e38)
    samples[150000] = np.nan
    for arguments in (["cut.flac"], ["--levels", "cut.flac"], [write("nan.wav", samples)],
                      ["--levels", "huge.wav"],
                      [write("slow.wav", noise(10), rate=4000)]):
        refusal(*arguments, "out")
        assert not os.path.exists("out")
    refusal("--resolution", 4, "in.flac", "out", status=2)
    os.mkdir("out")
    Path("out/band_020.wav").write_text("mine")
    assert "exists" in refusal("in.flac", "out")
    assert os.listdir("out") == ["band_020.wav"] and Path("out/band_020.wav").read_text() == "mine"


def test_a_forced_run_keeps_an_earlier_runs_other_bands_apart():
    def contents(folder):
        return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}

    run(WARPFX, "bank", write("in.wav", noise(100)), "out")
    Path("out/band_020.wav").write_text("edited")
    Path("out/band_020 mix.wav").write_text("mine")
    Path("filters").write_text("1 1\n")
    for number, options in enumerate((["--resolution=1"], ["--filters=filters"]), 1):
        before = contents("out")
        message = run(WARPFX, "bank", "-f", *options, "in.wav", "out").stderr
        kept = {row["file"] for row in index("out")} | {"bands.csv", "band_020 mix.wav"}
        assert contents("out").keys() == kept and f"out/earlier_{number}\n" in message
        assert contents(f"out/earlier_{number}") == {name: before[name] for name in before.keys() - kept}
    assert run(WARPFX, "bank", "-f", *options, "in.wav", "out").stderr == ""
    assert not os.path.exists("out/earlier_3")


def test_no_frames_one_frame_and_64_channels_work():
    for frames, channels in ((0, 1), (1, 2), (5000, 64)):
        run(WARPFX, "bank", "-f", write("in.wav", noise(frames, channels)), "out")
        for row in index("out"):
            assert read(f"out/{row['file']}").shape == (-(-frames // int(row["decimation"])), channels)
        text = run(WARPFX, "bank", "--levels", "in.wav", "-").stdout
        assert text.count("\n") == 1 + -(-frames // 4800)


harness.main(globals())
