import numpy as np
import pandas as pd
import pytest
from qiskit.quantum_info import Operator
from sklearn.utils.estimator_checks import parametrize_with_checks

from qohort.errors import InputError
from qohort.features.game import PhenotypeGame, payoff_table


@parametrize_with_checks([PhenotypeGame("IHZ")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_payoffs_of_the_r_package(papers):
    expected, found = pd.read_csv(papers / "expected_payoffs.csv"), payoff_table("IHZ")
    assert found.index.tolist() == expected["label"].tolist()
    np.testing.assert_allclose(found["payoff"], expected["payoff"])


def test_every_play_against_matrices():
    J = (np.eye(4) + 1j * Operator.from_label("XX").data) / np.sqrt(2)
    table = payoff_table(parameters=(1, 10, 100, 1000))
    assert len(table) == 2 * 7 * 7
    for play in table.itertuples():
        state = (J.conj().T @ Operator.from_label(play.first + play.second).data @ J)[:, 0]
        gains = [1, 10, 100, 1000] if play.phenotype == "v" else [1, 100, 10, 1000]
        assert play.payoff == pytest.approx(abs(state) ** 2 @ gains)


def test_the_nearest_payoff_wins_and_the_first_on_a_tie():
    payoffs = payoff_table()["payoff"]
    levels = np.unique(payoffs)
    changes = np.r_[np.random.default_rng(0).uniform(-0.2, 1, 200), levels, (levels[1:] + levels[:-1]) / 2]
    expected = [(payoffs - change).abs().round(11).idxmin() for change in changes]
    assert PhenotypeGame().fit([[0]]).labels(changes[:, None]).tolist() == expected


def test_the_columns_spell_the_label():
    table = pd.DataFrame({"age": [40, 50], "change": [0.43, 0.29]})
    game = PhenotypeGame("IHZ", column="change").set_output(transform="pandas")
    found = game.fit_transform(table)
    assert game.labels(table).tolist() == ["V_I_H_b", "v_I_I"]
    assert found.pop("nearest_payoff").tolist() == [0.425, 0.3]
    assert [list(found.columns[row == 1]) for row in found.to_numpy()] == [
        ["phenotype_V", "first_I", "second_H", "set_b"],
        ["first_I", "second_I"],
    ]


@pytest.mark.parametrize(
    "settings", [{"strategies": "IQ"}, {"strategies": "II"}, {"parameters": (1, 2, 3)}, {"column": "vl"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        PhenotypeGame(**settings).fit([[0.0]])
