"""Each feature block. The weights show the order of the features as well as their values."""
import pytest

from reference.compare import agree, misfit
from reference.scenarios import METHODS, dense, network

BLOCKS = {
    "bias": {"bias": {}},
    "state": {"state": {}},
    "command": {"command": {}},
    "expressions": {"expressions": {"terms": ["x1*b", "sin(t)*x3", "abs(a)"]}},
    "polynomial": {"polynomial": {"degree": 4}},
    "polynomial of some states": {"polynomial": {"degree": 3, "inputs": ["c", 1]}},
    "rbf grid": {"rbf": {"grid": 4}},
    "rbf grid of some states": {"rbf": {"grid": 5, "spread": 0.3, "inputs": ["x2", "c"]}},
    "rbf centres": {"rbf": {"centres": 21}},
    "rbf with its own seed": {"rbf": {"centres": 9, "seed": 99}},
    "network of one state": network(inputs="b"),
    "network as drawn": network(10, normalize="none", sharpness=0.7, mollification=4),
    "sphere": network(sampling="sphere", activation="leaky_relu", alpha=0.2),
    "gaussian": network(sampling="gaussian", activation="celu", alpha=0.4),
    "elu": network(activation="elu", alpha=2.5, seed=5),
    "all, in another order and with their own gains": {
        **network(9, gain=40), "rbf": {"grid": 2, "gain": 7}, "polynomial": {"degree": 2},
        "expressions": {"terms": "a*c", "gain": 0}, "command": {"gain": 2}, "state": {},
        "bias": {"gain": 1}},
}


@pytest.mark.parametrize("name", BLOCKS)
def test_each_block(mrac, name):
    scenario = dense(9, 3, duration=2, features=BLOCKS[name])
    scenario["plant"]["states"] = ["a", "b", "c"]
    scenario["seed"] = 3
    run, exact = agree(mrac, scenario, methods=METHODS, tolerance=1e-9)
    assert misfit(run["signals/theta"], exact.signals["theta"]) < 1e-4


def test_projection_with_unequal_gains_and_a_block_that_is_off(mrac):
    scenario = dense(9, 3, duration=2, features={
        "bias": {"gain": 100}, "state": {"gain": 0}, **network(gain=5)})
    scenario["adaptation"]["projection"] = {"bound": 0.2}
    assert agree(mrac, scenario, methods=METHODS)[0]["metrics/projection_time"] > 0.1
