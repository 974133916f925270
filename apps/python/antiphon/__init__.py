"""Memory capacities of Whittle's antiphon, which are also those of noisy group testing.

Make a `channel`, then ask for its `capacity` at given points or its `optimum`. Each command of the program
has a function here that returns its table as a `Result`. Bad input raises ValueError.
"""

from . import _core
from ._capacity import NeuronalSupremum, capacity, describe, families, neuronal_supremum, optimum, table
from ._channel import Channel, OutputLaw, channel, density_channel
from ._exceptions import LimitExceeded, NotConverged
from ._finite import design, error
from ._recall import (
    HopfieldMemory,
    KanervaMemory,
    Recalled,
    TwoPhaseMemory,
    hopfield_bit_error,
    hopfield_critical_load,
    hopfield_exact_recall_load,
    hopfield_overlap,
    kanerva_activation,
    kanerva_coincidence,
    kanerva_limiting_rate,
    kanerva_radius,
    recall,
)
from ._result import Result
from ._simulate import check, simulate
from ._theory import ShannonCapacity, gamma, mutual_information, scaling, shannon_capacity

__version__ = _core.version

__all__ = [
    "Channel",
    "HopfieldMemory",
    "KanervaMemory",
    "LimitExceeded",
    "NeuronalSupremum",
    "NotConverged",
    "OutputLaw",
    "Recalled",
    "Result",
    "ShannonCapacity",
    "TwoPhaseMemory",
    "capacity",
    "channel",
    "check",
    "density_channel",
    "describe",
    "design",
    "error",
    "families",
    "gamma",
    "hopfield_bit_error",
    "hopfield_critical_load",
    "hopfield_exact_recall_load",
    "hopfield_overlap",
    "kanerva_activation",
    "kanerva_coincidence",
    "kanerva_limiting_rate",
    "kanerva_radius",
    "mutual_information",
    "neuronal_supremum",
    "optimum",
    "recall",
    "scaling",
    "shannon_capacity",
    "simulate",
    "table",
]
