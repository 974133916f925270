"""Compiles the vector sources for 64-bit Arm, with the flags of a native build:  compile_for_arm.py BUILD"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(sys.argv[1])
KEPT_FLAGS = ("-D", "-I", "-W", "-std", "-O", "-f")  # some faults show only when the compiler inlines


def compiles(entry: dict[str, str]) -> bool:
    flags = [word for word in shlex.split(entry["command"]) if word.startswith(KEPT_FLAGS)]
    command = ["aarch64-linux-gnu-g++", *flags, "-c", entry["file"], "-o", os.devnull]
    return subprocess.run(command, cwd=BUILD).returncode == 0


entries = json.loads((BUILD / "compile_commands.json").read_text())
vector_sources = [entry for entry in entries if "hwy/" in (BUILD / entry["file"]).read_text()]
with ThreadPoolExecutor(os.cpu_count()) as pool:
    results = list(pool.map(compiles, vector_sources))
print(f"{sum(results)} of {len(results)} vector sources compile for Arm")
sys.exit(0 if results and all(results) else 1)
