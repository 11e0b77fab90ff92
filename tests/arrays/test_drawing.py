import numpy as np
import pytest

from charlm.arrays.drawing import draw, reshape

WEIGHTS = np.array([[1.0, 4.0, 0.0, 4.0, 2.0], [9.0, 1.0, 1.0, 1.0, 0.0]])


def normalised(weights):
    return weights / weights.sum(axis=1, keepdims=True)


def test_temperature_is_a_power():
    assert normalised(reshape(WEIGHTS, 0.5)) == pytest.approx(normalised(WEIGHTS**2))
    assert normalised(reshape(WEIGHTS, 2)) == pytest.approx(normalised(np.sqrt(WEIGHTS)))


def test_greedy_takes_the_first_of_equals():
    assert np.argwhere(reshape(WEIGHTS, 0)).tolist() == [[0, 1], [1, 0]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [1e-30, 1e30])
@pytest.mark.parametrize("temperature", [1e-4, 1e-300])
def test_a_tiny_temperature_neither_overflows_nor_vanishes(dtype, scale, temperature):
    weights = reshape((WEIGHTS * scale).astype(dtype), temperature)
    assert normalised(weights).tolist() == [[0, 0.5, 0, 0.5, 0], [1, 0, 0, 0, 0]]


def test_a_huge_temperature_keeps_impossible_choices_impossible():
    assert (reshape(WEIGHTS.astype(np.float32), 1e300) == (WEIGHTS > 0)).all()


def test_draws_follow_the_weights():
    drawn = draw(np.tile([0.0, 1.0, 0.0, 3.0, 0.0], (40_000, 1)), np.random.default_rng(0))
    assert set(drawn) == {1, 3}
    assert (drawn == 3).mean() == pytest.approx(0.75, abs=0.01)
