"""Random numbers for the simulators in Numba."""

import math
from typing import Any

import numba

HAS_ZIGGURAT = numba.version_info.short >= (0, 57)  # Debian 12's is older


@numba.njit(inline="always")
def exponential(rng: Any) -> Any:
    return rng.standard_exponential() if HAS_ZIGGURAT else -math.log1p(-rng.random())
