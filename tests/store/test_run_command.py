import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from forge.model.errors import ForgeError
from forge.store import processes
from forge.store.processes import run_command

# Starts a grandchild that holds the output open, and says which two processes there are.
FAMILY = """
import os, pathlib, signal, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session={apart})
pathlib.Path("new").write_text(f"{{os.getpid()}} {{child.pid}}")
os.rename("new", "pids")
time.sleep({seconds})
"""


def python(code, folder, timeout=60, **options):
    return run_command(
        [sys.executable, "-X", "utf8", "-c", code], folder, environment=os.environ, timeout=timeout, **options
    )


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def family_ends(folder):
    def is_gone(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        return True

    return eventually(lambda: all(map(is_gone, (folder / "pids").read_text().split())))


def test_input_output_and_exit_code(tmp_path):
    code = "import sys; print(input(), flush=True); sys.stderr.buffer.write(b'\\xff'); sys.exit(3)"
    finished = python(code, tmp_path, stdin="告警")
    assert (finished.exit_code, finished.stdout, finished.stderr) == (3, "告警\n", "\ufffd")
    assert python(code, tmp_path, stdin="a", merge_stderr=True).stdout == "a\n\ufffd"


def test_a_flood_keeps_its_start_and_end_and_unread_input_blocks_nothing(tmp_path):
    finished = python("print('start' + 'x' * 5_000_000 + 'end', end='')", tmp_path, stdin="y" * 500_000, keep_bytes=40)
    assert finished.stdout == f"startxxxxx\n[4999968 bytes left out]\n{'x' * 27}end"


def test_a_program_that_cannot_start(tmp_path):
    with pytest.raises(ForgeError, match="no-such-program"):
        run_command(["no-such-program"], tmp_path, environment=os.environ, timeout=5)


@pytest.mark.parametrize("apart", [False, True])
def test_a_timeout_ends_grandchildren(tmp_path, monkeypatch, apart):
    wait = processes._wait

    def wait_once_started(process, timeout):
        assert eventually((tmp_path / "pids").exists)
        return wait(process, timeout)

    monkeypatch.setattr(processes, "_wait", wait_once_started)
    assert python(FAMILY.format(apart=apart, seconds=600), tmp_path, timeout=0).exit_code is None
    assert family_ends(tmp_path)


def test_what_a_finished_program_left_running_is_ended(tmp_path):
    assert python(FAMILY.format(apart=False, seconds=0), tmp_path).exit_code == 0
    assert family_ends(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_caller(tmp_path, name):
    caller = (
        "import os, pathlib, signal, sys; from forge.store.processes import run_command\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "run_command([sys.executable, '-c', sys.argv[1]], pathlib.Path.cwd(), environment=os.environ, timeout=600)"
    )
    command = [sys.executable, "-c", caller, FAMILY.format(apart=False, seconds=600)]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        has_started = eventually((tmp_path / "pids").exists)
        process.send_signal(getattr(signal, name))
    assert has_started
    assert family_ends(tmp_path)
