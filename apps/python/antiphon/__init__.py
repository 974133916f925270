"""Memory capacities of Whittle's antiphon, which are also those of noisy group testing.

Make a `channel`, then ask for its `capacity` at given points or its `optimum`. Each command of the program
has a function here that returns its table as a `Result`. Bad input raises ValueError.
"""

import inspect as _inspect

from . import _core
from ._capacity import NeuronalSupremum, capacity, describe, families, neuronal_supremum, optimum, table
from ._channel import Channel, OutputLaw, channel, density_channel
from ._finite import design, error
from ._messages import LimitExceeded, NotConverged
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
from ._simulate import check, decode, simulate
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
    "decode",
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


def _shorten_signatures() -> None:
    """Leaves the types out of what `help` shows, where they would fill several lines."""
    for function in filter(_inspect.isfunction, map(globals().get, __all__)):
        signature = _inspect.signature(function)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        setattr(function, "__signature__", _inspect.Signature(bare))


_shorten_signatures()
