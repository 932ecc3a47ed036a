"""The shipped plants that have equations: their known answers, and their scenarios under SciPy."""
import numpy as np
import pytest
import yaml
from scipy.integrate import solve_ivp
from scipy.linalg import solve_continuous_are, solve_continuous_lyapunov

from reference import benchmarks
from reference.compare import assert_accurate
from reference.features import draw_network


def design(mrac, model, **plant):
    return mrac.json("check", {"plant": {"model": model, **plant}, "reference": {"lqr": {"Q": 1}},
                               "simulation": {"duration": 1}})


def free_motion(mrac, model, x0, duration):
    scenario = {"plant": {"model": model, "x0": x0}, "reference": {"lqr": {"Q": 1}},
                "controller": {"Kx": 0}, "simulation": {"duration": duration, "sample": 0.01}}
    return mrac.run(scenario)


def largest_pole(checked):
    return np.linalg.eigvals(checked["design"]["A"]).real.max()


def test_the_cart_poles_unstable_pole(mrac):
    assert largest_pole(design(mrac, "cart_pole")) == pytest.approx(3.97185, abs=5e-6)


def test_the_quadrotor_precesses_without_torque(mrac):
    run = free_motion(mrac, "quadrotor", [0, 0, 0, 1, 0, 10], 3)
    assert run["signals/x"][:, 3] == pytest.approx(np.cos(5.5 * run["time"]), abs=1e-5)


def test_the_f16s_trim_and_unstable_pole(mrac):
    checked = design(mrac, "f16")
    assert checked["trim"]["x"] == pytest.approx([502, 0.0253600, 0, 0], rel=2e-6)
    assert checked["trim"]["u"] == pytest.approx([-0.0315749, 1.74162], rel=3e-6)
    assert largest_pole(checked) == pytest.approx(0.0963641, rel=1e-6)


@pytest.mark.parametrize("alpha", [0, 1e-14, 1e-11])
def test_the_f16_rests_at_its_trim(mrac, root, alpha):
    run = mrac.run(root / "scenarios" / "f16.yaml", "--set", "command=null",
                   "--set", "plant.f=null", "--set", f"plant.x0=[0, {alpha}, 0, 0]",
                   "--set", "simulation.max_steps=5000")
    assert np.abs(run["signals/x"]).max() < 1e-7


def test_the_wing_section_diverges_statically_above_its_speed(mrac):
    below, above = (design(mrac, "wing_section", parameters={"airspeed": speed})["design"]["A"]
                    for speed in (14.18215, 14.18225))
    assert np.linalg.det(below) > 0 > np.linalg.det(above)


def test_the_wing_section_flutters(mrac):
    run = free_motion(mrac, "wing_section", [0.01, 0.1, 0, 0], 30)
    alpha = run["signals/x"][:, 1]
    assert alpha[100] == pytest.approx(0.163667, rel=1e-5)
    assert np.abs(alpha[2800:]).max() > np.abs(alpha[2000:2200]).max()


def sines(*terms):
    return lambda t: np.array([np.radians(size) * np.sin(omega * t) for size, omega in terms])


def second_order(count, stiffness, damping):
    eye = np.eye(count)
    return (np.block([[0 * eye, eye], [-stiffness * eye, -damping * eye]]),
            np.r_[0 * eye, stiffness * eye])


# Each scenario's plant, as the loop drives it, and its command over the first seconds.
LOOPS = {
    "two_link_arm": (lambda x, u: benchmarks.two_link_arm(
        x, u - [2, 1] * np.tanh(5 * x[2:]) - [1, 0.5] * x[2:]), sines((30, 2), (45, 1.5)), 3),
    "cart_pole": (lambda x, u: benchmarks.cart_pole(x, 0.7 * (u - 0.5 * np.tanh(10 * x[2]) - x[2])),
                  lambda t: np.array([0.5]), 3),
    "quadrotor": (lambda x, u: benchmarks.quadrotor(x, u, (0.7, 1, 1, 1)),
                  sines((10, 3), (10, 2), (10, 1)), 0.5),
    "f16": (lambda x, u: benchmarks.f16(x, [0.6, 1] * (u - [0.3 * x[1], 0])), sines((5, 0.7)), 4),
    "wing_section": (lambda x, u: benchmarks.wing_section(x, 0.3 * u), lambda t: np.zeros(1), 1),
}
X0 = {"cart_pole": [0, np.radians(10), 0, 0], "wing_section": [0.01, 0.1, 0, 0]}
REFERENCES = {"two_link_arm": second_order(2, 16, 8), "quadrotor": second_order(3, 100, 16)}


def diagonal(values, size):
    return np.diag(np.ones(size) * np.array(values, dtype=float))


def independent_design(name, scenario, n, inputs):
    rate, step = getattr(benchmarks, name), 1e-6
    slopes = np.array([rate(move[:n], move[n:]) - rate(-move[:n], -move[n:])
                       for move in step * np.eye(n + inputs)]).T / (2 * step)
    A, B = slopes[:, :n], slopes[:, n:]
    if name == "quadrotor":
        B = np.r_[np.zeros((3, 3)), np.diag([73.34, 73.34, 42.35])]
    if name in REFERENCES:
        return (A, B, *REFERENCES[name])
    weights = scenario["reference"]["lqr"]
    R = diagonal(weights.get("R", 1), inputs)
    K = np.linalg.solve(R, B.T @ solve_continuous_are(A, B, diagonal(weights["Q"], n), R))
    return A, B, A - B @ K, np.reshape(scenario["reference"].get("B", np.zeros(n)), (n, 1))


@pytest.mark.parametrize("name", LOOPS)
def test_each_scenario_agrees_with_scipy(mrac, root, name):
    plant, command, duration = LOOPS[name]
    scenario = yaml.safe_load((root / "scenarios" / f"{name}.yaml").read_text())
    scenario["simulation"] = {"duration": duration, "sample": duration / 50}
    run = mrac.run(scenario)
    n, inputs = run["design/B"].shape
    A, B, Ar, Br = independent_design(name, scenario, n, inputs)
    Kx, Kr = np.linalg.pinv(B) @ (Ar - A), np.linalg.pinv(B) @ Br
    PB = solve_continuous_lyapunov(Ar.T, -diagonal(scenario["adaptation"].get("Q", 1), n)) @ B
    w, b = draw_network(scenario["features"]["network"], n, 0)
    w = w / (scenario["domain"]["radius"] * np.array(scenario["domain"].get("scale", 1)))

    def rate(t, z):
        x, xr, theta, r = z[:n], z[n:2 * n], z[2 * n:].reshape(-1, inputs), command(t)
        phi = run["network/scale"] * np.tanh(w @ x + b)
        learning = scenario["adaptation"]["gain"] * np.outer(phi, (x - xr) @ PB)
        return np.r_[plant(x, Kx @ x + Kr @ r - phi @ theta), Ar @ xr + Br @ r, learning.ravel()]

    x0 = X0.get(name, np.zeros(n))
    exact = solve_ivp(rate, (0, duration), np.r_[x0, x0, np.zeros(len(b) * inputs)], "DOP853",
                      run["time"], rtol=1e-10, atol=1e-12)
    assert_accurate(run, exact.y[:n].T, within=1e-5)


def test_a_c_plant_that_gives_F_is_the_same_plant(mrac, root, compile_library):
    plugin = "--plugin", compile_library("tools/bench/arm_in_c.c")
    scenario = yaml.safe_load((root / "scenarios" / "two_link_arm.yaml").read_text())
    scenario.update(parameters={"load": {"uniform": [0.2, 0.8]}}, simulation={"duration": 2})
    scenario["plant"]["parameters"] = {"a4": "load"}
    written = mrac.run(scenario, "--seed", 3)
    compiled = mrac.run(scenario, "--seed", 3, "--set", "plant.model=arm_in_c", *plugin)
    assert compiled["design/B"] == pytest.approx(written["design/B"], abs=1e-8)
    assert_accurate(compiled, written["signals/x"])
