import math

import numpy as np
import pandas as pd
import pytest

import antiphon

COUNTS = np.array([[75, 20, 5, 0], [20, 50, 25, 5], [0, 30, 100, 70]])
SHARES = COUNTS / COUNTS.sum(axis=1, keepdims=True)
TRIALS = pd.DataFrame([(u, y) for (u, y), n in np.ndenumerate(COUNTS) for _ in range(n)], columns=["u", "y"])

WRITERS = {
    "trials": TRIALS.to_csv,
    "shuffled": TRIALS.sample(frac=1, random_state=1).to_csv,
    "spaces": lambda path: TRIALS.to_csv(path, sep=" "),
    "sizes": TRIALS.groupby(["u", "y"]).size().to_csv,
    "value_counts": TRIALS.value_counts().to_csv,
    "proportions": TRIALS.groupby("u").y.value_counts(normalize=True).rename("proportion").to_csv,
    "unstacked": TRIALS.groupby(["u", "y"]).size().unstack().to_csv,
    "margins": pd.crosstab(TRIALS.u, TRIALS.y, margins=True).to_csv,
    "normalised": pd.crosstab(TRIALS.u, TRIALS.y, margins=True, normalize="index").to_csv,
    "reset": pd.crosstab(TRIALS.u, TRIALS.y).reset_index().to_csv,
    "printed": lambda path: path.write_text(pd.crosstab(TRIALS.u, TRIALS.y).to_string()),
    "european": lambda path: pd.DataFrame(SHARES).to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "no index": lambda path: pd.DataFrame(COUNTS).to_csv(path, index=False),
    "no header": lambda path: pd.DataFrame(SHARES).to_csv(path, header=False),
    "savetxt": lambda path: np.savetxt(path, SHARES, delimiter=","),
    "savetxt values": lambda path: np.savetxt(path, COUNTS, header="0 1 2 3", footer="cell 7"),
    "savetxt trials": lambda path: np.savetxt(path, TRIALS.to_numpy(), header="u y"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_files_from_pandas_and_numpy(writer, tmp_path):
    path = tmp_path / "cell.txt"
    WRITERS[writer](path)
    # Nothing in these two says that the cells are counts, and the rows differ in their sums.
    made = antiphon.channel(path, cells="counts" if writer in ("no index", "savetxt values") else None)
    for rule in ("efficient", "neuronal"):
        expected = antiphon.capacity(SHARES, 2, 0.3, rule=rule)
        assert math.isclose(antiphon.capacity(made, 2, 0.3, rule=rule), expected, rel_tol=1e-12)


def test_gamma_is_a_table():
    frame = pd.DataFrame(antiphon.gamma("adder", s=2, theta=0.5, unit="bits"))
    np.testing.assert_allclose(frame.gamma_bits, [1, 1.5], rtol=1e-12)
    with pytest.raises(ValueError, match="r = 3"):
        antiphon.gamma("adder", s=2, theta=0.5, r=3)


def test_scaling_starts_at_the_neuronal_capacity():
    found = antiphon.scaling("or", alpha=0, lam=0.3)
    assert math.isclose(found.nominal_nats, antiphon.capacity("or", np.inf, lam=0.3, rule="neuronal"))


def test_the_shannon_law_reaches_its_capacity():
    best = antiphon.shannon_capacity("poisson:base=0.5,gain=2", 10)
    assert best.inputs[[0, -1]].tolist() == [0, 10]
    again = antiphon.mutual_information("poisson:base=0.5,gain=2", best.probabilities, best.inputs)
    assert math.isclose(again, best.capacity, rel_tol=1e-12)
    assert math.isclose(antiphon.mutual_information("or", [0.5, 0.25, 0.25]), math.log(2))
    with pytest.raises(ValueError, match="sum to"):
        antiphon.mutual_information("or", [0.5, 0.4])
