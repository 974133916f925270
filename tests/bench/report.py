"""What ./dev bench runs:  report.py BENCHMARK_PROGRAM [--avx2] [TOPIC...]

A topic is "library", "library=REGEX" for some of the C++ benchmarks, or the end of a name race_<topic>.py.
With --avx2, antiphon and its rivals all leave the processor's AVX-512 unused.
"""

import json
import os
import platform
import re
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from harness import duration, print_table

RACES = {path.stem.removeprefix("race_"): path for path in sorted(Path(__file__).parent.glob("race_*.py"))}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def held_to_avx2(program: str) -> dict[str, str]:
    """The environment in which antiphon, NumPy, OpenBLAS, Numba and the C library all stop at AVX2."""
    binding = import_module("llvmlite.binding")
    features = binding.get_host_cpu_features().flatten()
    if sys.platform != "linux" or "+avx2" not in features:
        sys.exit("--avx2 needs Linux and a processor with AVX2")
    core = "_core" if int(version("NumPy").split(".")[0]) >= 2 else "core"
    dispatched = import_module(f"numpy.{core}._multiarray_umath").__cpu_dispatch__
    return {
        "LD_PRELOAD": str(Path(program).with_name("hold_to_avx2.so").resolve(strict=True)),
        "NPY_DISABLE_CPU_FEATURES": " ".join(name for name in dispatched if re.search("512|V4", name)),
        "OPENBLAS_CORETYPE": "Haswell",
        "NUMBA_CPU_FEATURES": re.sub(r"\+(avx512|avx10|evex512)", r"-\1", features),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL",
    }


def describe_machine(avx2: bool) -> str:
    info = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    model = re.search(r"model name\s*: (.*)", info)
    vectors = [name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in info.split()]
    width = ["held to AVX2"] if avx2 else vectors[:1]
    hardware = ", ".join([model[1] if model else platform.machine(), *width, f"{os.cpu_count()} cores"])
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


def main(program: str, *words: str) -> None:
    avx2, topics = "--avx2" in words, [word for word in words if word != "--avx2"]
    known = ["library", *RACES]
    for topic in topics:
        if topic.partition("=")[0] not in known:
            sys.exit(f"there is no topic '{topic}', only {', '.join(known)}")
    # Every contender gets one core, and BLAS picks its own kernels for it.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.update(held_to_avx2(program) if avx2 else {})
    print(describe_machine(avx2))
    for topic in topics or known:
        name, _, pattern = topic.partition("=")
        sys.stdout.flush()
        if name == "library":
            report_library(program, pattern or ".")
        else:
            subprocess.run([sys.executable, RACES[name]], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
