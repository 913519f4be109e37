"""A private JACK server with the dummy driver, and programs in the background."""

import contextlib
import os
import signal
import subprocess
import time

from harness import RATE, run

PATIENCE_SECONDS = 30


def eventually(condition):
    """Waits until the condition gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return answer


@contextlib.contextmanager
def background(*command, stdout=subprocess.DEVNULL):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout,
                          stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def jack_tool(*command):
    """A client can fail to open while another server has one of its name, so this tries again."""
    eventually(lambda: run(*command, check=False).returncode == 0)


def jack_ports():
    return run("jack_lsp", check=False).stdout.splitlines()


@contextlib.contextmanager
def jack_with_a_sine(patient=True):
    """A patient server waits for its clients: a busy machine delays a cycle but drops none."""
    name = f"warpfx-test-{os.getpid()}"
    os.environ.update(JACK_DEFAULT_SERVER=name, JACK_NO_START_SERVER="1",
                      JACK_NO_AUDIO_RESERVATION="1")
    patience = ("--sync", "--timeout", "4000") if patient else ()
    with background("jackd", "-n", name, "--no-realtime", *patience,
                    "-d", "dummy", "-r", str(RATE), "-p", "256" if patient else "1024") as server:
        eventually(jack_ports)
        with background("jack_simple_client", "sine"):
            eventually(lambda: "sine:output1" in run("jack_lsp", "-c", "system").stdout)
            yield server


@contextlib.contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)
