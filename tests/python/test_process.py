"""What only a process of its own can show: imports, signals, forks and the exit."""

import signal

import pytest
from support import finish, start_script

# The source stands for one that hangs, or for one that keeps calling into Python.
LOADER = """
import os, signal, sys, threading, time
import numpy as np
import lanefeed as lf

# A shell's background job starts with SIGINT ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

def read(index):
    if sys.argv[1] == "stuck":
        time.sleep(1000)
    while sys.argv[1] == "spinning":
        time.sleep(0.001)
    return np.zeros((8, 8, 3), np.uint8)

loader = lf.Loader(lf.FunctionSource(10**9, read), lf.Pipeline([lf.Resize((4, 4))]), threads=4)
epoch = loader.epoch(0)
"""


def test_it_needs_only_numpy():
    code = """
    import sys
    sys.modules["PIL"] = sys.modules["torch"] = None
    import numpy, lanefeed
    print(lanefeed.resize(numpy.full((4, 4, 3), 9, "uint8"), (1, 1)).tolist())
    try:
        lanefeed.decode(b"BM" + bytes(99))
    except lanefeed.DataError as error:
        print(error)
    """
    status, output, errors = finish(start_script(code))
    assert (status, errors) == (0, "")
    assert output.startswith("[[[9, 9, 9]]]\nthe image is BMP")


def test_it_loads_before_and_after_torch_and_pillow(photos):
    code = """
    import importlib, sys
    for name in sys.argv[2:]:
        importlib.import_module(name)
    import lanefeed, numpy, PIL.Image, torchvision.io
    for path in (sys.argv[1] + "/cat/00.jpg", sys.argv[1] + "/dog/04.png"):
        expected = numpy.asarray(PIL.Image.open(path))
        assert numpy.array_equal(lanefeed.decode(path), expected)
        assert numpy.array_equal(torchvision.io.decode_image(path).permute(1, 2, 0), expected)
    """
    modules = ["lanefeed", "PIL.Image", "torchvision"]
    for process in [start_script(code, photos, *order) for order in (modules, modules[::-1])]:
        assert finish(process, 200) == (0, "", "")


@pytest.mark.parametrize("source", ["stuck", "spinning", "quick"])
def test_ctrl_c_ends_the_process(source):
    process = start_script(LOADER + "print(flush=True)\nfor batch in epoch: pass", source)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    status, _, errors = finish(process)
    assert status == -signal.SIGINT
    assert errors.rstrip().endswith("KeyboardInterrupt")


@pytest.mark.parametrize("source", ["stuck", "spinning", "quick"])
def test_the_exit_waits_for_no_worker_or_daemon(source):
    code = """
def consume():
    try:
        for batch in epoch:
            lf.resize(np.zeros((99, 99), np.uint8), (9, 9))
    except lf.Error:
        while True:
            lf.resize(np.zeros((99, 99), np.uint8), (9, 9))

threading.Thread(target=consume, daemon=True).start()
time.sleep(0.1)
sys.exit(3)
"""
    assert finish(start_script(LOADER + code, source)) == (3, "", "")


def test_after_a_fork_the_old_loader_refuses_and_a_new_one_works():
    code = """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
next(epoch)
if os.fork() == 0:
    try:
        next(epoch)
    except lf.Error as error:
        print(error)
    del loader, epoch
    loader = lf.Loader(lf.FunctionSource(3, read), lf.Pipeline([lf.CenterCrop(2)]))
    print(len(list(loader.epoch(0))))
    sys.exit()
assert os.wait()[1] == 0
next(epoch)
"""
    status, output, errors = finish(start_script(LOADER + code, "quick"))
    assert (status, errors) == (0, "")
    assert "before a fork" in output
    assert output.endswith("\n3\n")
