"""Each script runs in a process of its own, so that a deadlock or a stray signal fails one test."""
import signal
import subprocess
import sys

import pytest

PRELUDE = "import antiphon, numpy as np\n"
# Each would run for many minutes.
LONG_CALLS = [
    "antiphon.capacity, 'poisson:base=1,gain=1', 3000, np.linspace(0.3, 0.7, 10**7)",
    "antiphon.optimum, 'poisson:base=1,gain=1,cap=200', np.arange(300, 10**6)",
]


def succeeds(script):
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("call", LONG_CALLS, ids=["capacity", "optimum"])
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_call(call, threads):
    # The timer's thread can send the signal only because the call has released the GIL.
    succeeds(f"""
import functools, os, signal, threading
call = functools.partial({call})
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, (os.getpid(), {signal.SIGINT:d})).start()
try:
    call(threads={threads})
except KeyboardInterrupt:
    assert antiphon.capacity("or", 1, [0.5], unit="bits")[0] > 0.99
else:
    raise SystemExit("the call ran to its end")
""")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_after_a_threaded_call(method):
    succeeds(f"""
import functools, multiprocessing
neuron, theta = antiphon.channel("logistic:gain=2,level=1.5"), np.linspace(0, 1, 300_000)
curve = functools.partial(antiphon.capacity, neuron, theta=theta, threads=2)
here = [curve(s) for s in (3, 30)]
with multiprocessing.get_context("{method}").Pool(2) as pool:
    assert np.array_equal(pool.map(curve, (3, 30)), here)
    assert pool.apply(antiphon.optimum, (neuron, 3)).capacity == antiphon.optimum(neuron, 3).capacity
    try:
        pool.apply(antiphon.capacity, ("adder", np.inf), dict(lam=1e17))
    except antiphon.LimitExceeded:
        pass
    else:
        raise SystemExit("no exception came back")
""")


def test_threads_share_a_channel_that_calls_back_into_python():
    succeeds("""
from concurrent.futures import ThreadPoolExecutor
row = lambda u: [1 / (u + 1), u / (u + 1)]
shared, theta = antiphon.channel(row), np.linspace(0, 1, 20_000)

def work(s):
    shared.row(3 * s)
    return antiphon.capacity(shared, s, theta, threads=2)

sizes = [20, 100, 500, 2000]
with ThreadPoolExecutor(4) as pool:
    for s, values in zip(sizes, pool.map(work, sizes)):
        np.testing.assert_allclose(values, antiphon.capacity(antiphon.channel(row), s, theta), rtol=1e-12)
""")


def test_forking_while_other_threads_are_inside_calls():
    # A family with no last row keeps extending its tables, under a lock that a child must not inherit.
    succeeds("""
import os, signal, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)
shared, theta = antiphon.channel("adder"), np.linspace(0.01, 0.02, 4000)
wanted, stop = antiphon.capacity(shared, 5, theta), threading.Event()

def work():
    while not stop.is_set():
        antiphon.capacity(shared, np.arange(4000) % 7 + 1, theta, threads=2)

workers = [threading.Thread(target=work, daemon=True) for _ in range(2)]
for worker in workers:
    worker.start()
for _ in range(300):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(not np.array_equal(antiphon.capacity(shared, 5, theta, threads=2), wanted))
    assert os.waitpid(child, 0)[1] == 0
stop.set()
""")


@pytest.mark.parametrize("call", [
    "antiphon.capacity('or', 3, np.linspace(0, 1, 1000))",
    "antiphon.optimum('poisson:base=1,gain=1,cap=200', np.arange(300, 10**5), threads=2)",
    "antiphon.capacity(lambda u: [1 / (u + 1), u / (u + 1)], 10**7, np.linspace(0, 1, 10**5), threads=2)",
    "antiphon.channel(lambda u: time.sleep(0.001) or [1, 0], cap=10**4)",
    "antiphon.channel('poisson:base=1e6,gain=1').row(1)",
    "antiphon.table('or', s=1)",
], ids=["short", "long", "callable", "sleeping callable", "row", "refusal"])
def test_python_exits_while_a_daemon_thread_is_inside_a_call(call):
    # The pause at the last moment gives the thread time to come back to an interpreter that has gone.
    succeeds(f"""
import contextlib, sys, threading, time

def work():
    while True:
        with contextlib.suppress(ValueError):
            {call}

class Last:
    def __del__(self, sleep=time.sleep):
        sleep(0.15)

sys.last = Last()
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
""")
