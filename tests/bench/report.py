"""What ./dev bench runs:  report.py BENCHMARK_PROGRAM [TOPIC...]

A topic is "library", "library=REGEX" for some of the C++ benchmarks, or the end of a name race_<topic>.py.
"""

import json
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from harness import duration, print_table

RACES = {path.stem.removeprefix("race_"): path for path in sorted(Path(__file__).parent.glob("race_*.py"))}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def describe_machine() -> str:
    info = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    model = re.search(r"model name\s*: (.*)", info)
    vectors = [name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in info.split()]
    hardware = ", ".join([model[1] if model else platform.machine(), *vectors[:1], f"{os.cpu_count()} cores"])
    software = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba"))
    return f"{hardware}; Python {platform.python_version()}, {software}.\n"


def report_library(program: str, pattern: str) -> None:
    command = [program, "--benchmark_format=json", f"--benchmark_filter={pattern}"]
    runs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["benchmarks"]
    rows = [
        (
            f"`{run['name'].removesuffix('/real_time')}`",
            duration(run["real_time"] * SECONDS[run["time_unit"]]),
            duration(1 / run["items_per_second"]) if "items_per_second" in run else "",
        )
        for run in runs
    ]
    print_table("The C++ library", ("benchmark", "each round", "each item"), rows)


def main(program: str, *topics: str) -> None:
    known = ["library", *RACES]
    for topic in topics:
        if topic.partition("=")[0] not in known:
            sys.exit(f"there is no topic '{topic}', only {', '.join(known)}")
    # Every contender gets one core, and BLAS picks its own kernels for it.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    print(describe_machine())
    for topic in topics or known:
        name, _, pattern = topic.partition("=")
        sys.stdout.flush()
        if name == "library":
            report_library(program, pattern or ".")
        else:
            subprocess.run([sys.executable, RACES[name]], env=environment, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
