"""Memory capacities of Whittle's antiphon, which are also those of noisy group testing.

Make a `channel`, then ask for its `capacity` at given points or its `optimum`. Each command of the program
has a function here that returns its table as a `Result`. Bad input raises ValueError.
"""

import importlib
import importlib.util

from . import _core
from ._capacity import NeuronalSupremum, capacity, describe, families, neuronal_supremum, optimum, table
from ._channel import Channel, OutputLaw, channel, density_channel
from ._exceptions import LimitExceeded, NotConverged
from ._result import Result

__version__ = _core.version

__all__ = [
    "Channel",
    "LimitExceeded",
    "NeuronalSupremum",
    "NotConverged",
    "OutputLaw",
    "Result",
    "capacity",
    "channel",
    "density_channel",
    "describe",
    "families",
    "neuronal_supremum",
    "optimum",
    "table",
]

for _topic in ("._theory", "._finite", "._simulate", "._recall"):
    if importlib.util.find_spec(_topic, __name__):
        _module = importlib.import_module(_topic, __name__)
        globals().update({_name: getattr(_module, _name) for _name in _module.__all__})
        __all__ += _module.__all__
