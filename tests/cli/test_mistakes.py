"""The slips of a new user: each refusal says what to do, and none leads to lost work."""

import h5py
import pytest


@pytest.mark.parametrize("words, advice", [
    (["--set", "gain=5"], "it belongs at adaptation.gain"),
    (["--set", "lam=1"], "it belongs at parameters.lam"),
    (["--set", "A=1"], "it belongs at plant.A or reference.A"),
    (["--set", "plant.model=mine"], "--plugin"),
    (["--set", "features.network.activation=mine"], "--plugin"),
    (["--seeds", "5"], "it is for batch, compare"),
    (["--sweep=adaptation.gain=1,2"], "it is for batch, compare"),
])
def test_a_refusal_says_where_to_go(mrac, brief, words, advice):
    assert advice in mrac.refusal("run", brief, *words)


def test_the_advice_for_a_fit_beyond_the_projection_works(mrac, brief):
    brief["adaptation"]["projection"]["bound"] = 1
    fit = ["approx", brief, "--save", "all", "-o", "fit.h5", "--force"]
    run = ["run", brief, "--set", "adaptation.initial=fit.h5"]
    mrac(*fit)
    mrac(*fit, *mrac.refusal(*run).split()[-2:])
    mrac(*run)
