"""Channels: the law p(y|u) of a β-node's output y given its input u."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Union, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, complete, flag, real, reals, whole, word
from ._messages import warn
from ._options import READING, as_options
from ._tables import Columns, has_headings, is_file, measurements

Rows = Callable[[int], ArrayLike]


class OutputLaw(NamedTuple):
    """A law on the outputs: `values[j]` has probability `probabilities[j]`."""

    values: Reals
    probabilities: Reals


class Channel:
    """The law p(y|u), as made by `channel` or `density_channel`.

    A channel never changes, and threads may share it. It keeps the tables that calls build on first use, so
    make it once for many calls. It can be pickled; one from a callable with no cap needs a callable that can.
    """

    __slots__ = ("_native", "_rows")

    def __init__(self, native: _core.Channel, rows: Rows | None = None) -> None:
        self._native = native
        self._rows = rows

    @property
    def name(self) -> str:
        """For a family, a spec that makes the same law; otherwise the name or path it was given."""
        return self._native.name()

    @property
    def family(self) -> str | None:
        """The name of the family, or None for a channel from measurements, a matrix or a function."""
        spec = self._native.spec()
        return spec[0] if spec else None

    @property
    def parameters(self) -> dict[str, float]:
        """The family's parameters, defaults included: `channel(family, **parameters)` has the same law."""
        spec = self._native.spec()
        return spec[1] if spec else {}

    @property
    def is_continuous(self) -> bool:
        """Whether y has a density."""
        return self._native.is_continuous()

    @property
    def last_row(self) -> int | None:
        """The input from which all rows are equal, or the last row of a matrix; None if there is neither."""
        return self._native.last_row()

    @property
    def values(self) -> Reals:
        """The values of the outputs when there are finitely many, or else nothing."""
        return np.array(self._native.values())

    def row(self, u: int) -> OutputLaw:
        """p(·|u). A density comes as masses at the nodes of its quadrature rule."""
        values, probabilities = self._native.row(whole("u", u))
        return OutputLaw(np.array(values), np.array(probabilities))

    def with_values(self, values: ArrayLike) -> Channel:
        """The same law with other output values, which matter to the neuronal and winner rules alone."""
        return Channel(self._native.with_values(reals("values", values).ravel().tolist()), self._rows)

    def __repr__(self) -> str:
        values = self._native.values()
        if values == list(range(len(values))):
            return f"<antiphon.Channel {self.name}>"
        return f"<antiphon.Channel {self.name} with values {np.array2string(self.values, threshold=8)}>"

    def __reduce__(self) -> tuple[Callable[..., Channel], tuple[Any, ...]]:
        matrix = self._native.matrix()
        return _restore, (self.name, matrix, None if matrix else self._rows, self._native.values())


ChannelLike = Union[Channel, str, "os.PathLike[str]", Columns, Rows, ArrayLike]
"""A channel, or anything from which `channel` makes one."""


def _restore(name: str, matrix: _core.MatrixFields | None, rows: Rows | None, values: list[float]) -> Channel:
    """Stored pickles name this function and give these arguments."""
    if matrix is not None:
        made = Channel(_core.matrix_channel(matrix, name))
    else:
        made = channel(name) if rows is None else channel(rows, name=name)
    return made if made._native.values() == values else made.with_values(values)


def _from_family(family: str, parameters: Mapping[str, object]) -> Channel:
    if ":" in family:
        raise ValueError(f"give the parameters either in the spec '{family}' or as keywords, not both")
    numbers: dict[str, float] = {}
    # This order puts the p0, p1, …, p10 of "binary" in theirs.
    for key in sorted(parameters, key=lambda key: (len(key), key)):
        value, number = parameters[key], real(key, parameters[key])
        numbers[key] = int(value) if isinstance(value, (int, np.integer)) and abs(number) < 9e18 else number
    return Channel(_core.family_channel((family, numbers)))


def _from_matrix(source: object, name: str, saturate: object, trials: ArrayLike | None) -> Channel:
    rows = reals("matrix", source)
    if rows.ndim != 2:
        raise ValueError(f"a matrix has a row for each u and a column for each y, not shape {rows.shape}")
    counts = [] if trials is None else [whole("trials", n) for n in np.ravel(complete("trials", trials))]
    if len(counts) == 1:
        counts *= len(rows)
    return Channel(_core.matrix_channel((rows.tolist(), [], flag("saturate", saturate), counts, False), name))


def _from_callable(rows: Rows, name: str, cap: object) -> Channel:
    def row(u: int) -> Any:
        return reals(f"the row at u = {u}", rows(u)).ravel().tolist()

    if cap is None:
        return Channel(_core.callable_channel(row, None, name), rows)
    return Channel(_core.callable_channel(row, whole("cap", cap), name))


def _from_table(source: Any, name: str | None, reading: Mapping[str, Any]) -> list[Channel]:
    keywords = {"channel": source, **reading} if is_file(source) else measurements(source, name, reading)
    found, notes = _core.read_channels(as_options("table", keywords), isinstance(source, str))
    warn(notes)
    return [Channel(each) for each in found]


def _make(source: Any, keywords: Mapping[str, Any]) -> list[Channel]:
    """The channels of a source, after checking that each keyword applies to it."""
    given = {
        key: value
        for key, value in keywords.items()
        if (flag(key, value) if key in ("saturate", "transpose") else value is not None)
    }

    def allow(kind: str, *known: str) -> None:
        for key in given.keys() - known:
            if key not in (*READING, "cap", "trials", "name"):
                raise TypeError(f"unexpected keyword argument '{key}' for a channel made from {kind}")
            raise ValueError(f"{key} does not apply to a channel made from {kind}")

    name = word("name", given["name"]) if "name" in given else None
    reading = {key: value for key, value in given.items() if key in READING}
    if isinstance(source, Channel):
        allow("another")
        return [source]
    is_spec = isinstance(source, str) and source.partition(":")[0].strip().isalpha()
    if is_spec and (parameters := given.keys() - {*READING, "trials", "name"}):
        allow("a family", *parameters)
        return [_from_family(source, given)]
    if is_file(source):
        allow("a spec or file", *READING)
        return _from_table(source, name, reading)
    if callable(source):
        allow("a callable", "cap", "name")
        return [_from_callable(source, name or "callable", given.get("cap"))]
    if has_headings(source) or reading.keys() - {"saturate"}:
        allow("a table", *READING, "name")
        return _from_table(source, name, reading)
    allow("a matrix", "saturate", "trials", "name")
    return [_from_matrix(source, name or "matrix", given.get("saturate"), given.get("trials"))]


@overload
def channel(source: ChannelLike, *, by: None = None, **keywords: Any) -> Channel: ...


@overload
def channel(source: ChannelLike, *, by: str | int, **keywords: Any) -> Any: ...


def channel(
    source: ChannelLike,
    *,
    values: ArrayLike | None = None,
    saturate: bool = False,
    cap: int | None = None,
    trials: ArrayLike | None = None,
    name: str | None = None,
    input: str | int | None = None,
    response: str | int | None = None,
    count: str | int | None = None,
    levels: str | Sequence[object] | None = None,
    by: str | int | None = None,
    cells: str | None = None,
    transpose: bool = False,
    **parameters: Any,
) -> Channel | list[Channel]:
    """Make a channel, the law p(y|u) of a β-node's output y given its input u.

    `source` is one of these:

    - a family with its parameters, as in `channel("or", p0=0.05, p1=0.9)`; `families()` lists them;
    - a spec, as in "or:p0=0.05,p1=0.9";
    - measurements: the path of a file, a DataFrame or a dictionary of columns;
    - a matrix of probabilities, with a row for each input u = 0, 1, … and a column for each output;
    - a callable that gives the row of an input u, always over the same outputs.

    values     Other values for the outputs than 0, 1, ….
    saturate   The last row of a table or matrix holds for all larger inputs, which are otherwise refused.
    cap        The input from which a callable's rows stay the same. With no cap the callable is kept, and is
               called from any thread as rows are needed.
    trials     The number of trials behind each row of a matrix of frequencies.
    name       The label of a table, matrix or callable in results.

    These say how to read measurements whose headings do not tell, a bare array included. The functions that
    return tables take them too, and `saturate`, as `**reading`.

    input, response, count   The columns of u, of y and of the amount, by heading or by number from 1.
    levels     The table's labels for u = 0, 1, 2, …, in order.
    by         A column with a channel for each of its values; the result is then a list. "none" pools them.
    cells      What the cells of a matrix are: "counts", "probabilities" or "responses".
    transpose  The matrix has a column for each u.
    """
    keywords = dict(
        saturate=saturate, cap=cap, trials=trials, name=name, input=input, response=response, count=count,
        levels=levels, by=by, cells=cells, transpose=transpose, **parameters,
    )
    made = [each if values is None else each.with_values(values) for each in _make(source, keywords)]
    return made[0] if by is None or str(by).lower() == "none" else made


def density_channel(
    pdf: Callable[[float, int], float], *, cap: int, breakpoints: ArrayLike, name: str = "density"
) -> Channel:
    """The channel whose continuous output has density `pdf(y, u)`, the same for all u from `cap` on.

    `breakpoints` are increasing and finite: the two ends of the range of y and, between them, any jumps or
    narrow peaks. A row whose integral is not 1 within 1e-9 is refused. `pdf` is called only here.
    """
    points = reals("breakpoints", breakpoints).ravel().tolist()

    def density(y: float, u: int) -> float:
        value = pdf(y, u)
        return value if isinstance(value, float) else real(f"pdf({y}, {u})", value)

    return Channel(_core.density_channel(density, whole("cap", cap), points, word("name", name)))


def natives(source: ChannelLike, reading: Mapping[str, Any]) -> list[_core.Channel]:
    """The extension's channels. One that is already made needs no reading."""
    return [each._native for each in ([source] if isinstance(source, Channel) else _make(source, reading))]


def native(source: ChannelLike, values: ArrayLike | None = None) -> _core.Channel:
    """The extension's channel, for a call that has no command."""
    (made,) = _make(source, {})
    return (made if values is None else made.with_values(values))._native
