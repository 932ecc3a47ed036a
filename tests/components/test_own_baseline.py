"""baseline, reference: baseline and adaptation.authority, against SciPy and closed forms."""
import numpy as np
import pytest
from scipy import optimize, signal
from scipy.integrate import solve_ivp
from scipy.linalg import solve_continuous_lyapunov

from codegen.generated import Generated, require
from conftest import ROOT
from reference.compare import PROMISE, assert_accurate, misfit

PID = ROOT / "scenarios/scheduled_pid.yaml"
A, B = np.array([[-1.2, 0.93, 0], [-3.5, -1.6, 0], [0, 1, 0]]), np.array([-0.12, -9, 0])
GAINS = np.array([[2, 1, 0.55], [1.6, 0.8, 0.45], [1.3, 0.65, 0.38]])
LIMIT, AUTHORITY, STEP = np.radians([12, 6, 4])


def gains(t):
    return [np.interp(8 + 0.2 * t, [6, 10, 14], column) for column in GAINS.T]


def linearised_pid():
    """A, B, Bc, Kx, Kr, Ar and P, with the integrator appended."""
    kp, ki, kd = gains(0)
    Aa, Ba = np.block([[A, np.zeros((3, 1))], [np.array([0, 0, ki, 0])]]), np.r_[B, 0]
    Kx = np.array([0, kd, kp, 1])
    Ar = Aa + np.outer(Ba, Kx)
    return Ba, np.array([0, 0, 0, -ki]), Kx, -kp, Ar, solve_continuous_lyapunov(Ar.T, -np.eye(4))


class Gradient:
    first = np.zeros(4)

    def estimate(self, z, x, r):
        return z @ np.r_[1, x[:3]]

    def rate(self, z, x, xr, r, applied, PB=linearised_pid()[5] @ linearised_pid()[0]):
        return np.r_[3, 50 * x[:3]] * (PB @ (x - xr))


class L1:
    """Its states are the predictor, the five weights, the input gain and v."""
    first = np.r_[np.zeros(9), 1, 0]
    bandwidth = np.pi / 4 * 40  # the default behind this actuator
    Ba, Bc, Kx, Kr, Ar, P = linearised_pid()

    def estimate(self, z, x, r):
        return self.Kr * r - z[10]

    def rate(self, z, x, xr, r, applied):
        sigma, v, s = z[4:9] @ np.r_[x, 1], applied - self.Kx @ x, (x - z[:4]) @ self.P @ self.Ba
        push = 50 * v * s
        room = 10 * (3 - z[9]) / 2 if push > 0 else 10 * (z[9] - 0.1) / 0.9
        return np.r_[self.Ar @ z[:4] + self.Bc * r + self.Ba * (z[9] * v + sigma),
                     50 * np.r_[x, 1] * s, push * min(1, room),
                     -self.bandwidth * (z[9] * z[10] + sigma - self.Kr * r)]


def solve_pid(law, time):
    """x and I, the same for the reference, the actuator, and the law's states; and f_hat."""
    def rate(t, z, r):
        x, xr, surface, own = z[:4], z[4:8], z[8], z[9:]
        kp, ki, kd = gains(t)
        u, u_model = (kp * (s[2] - r) + kd * s[1] + s[3] for s in (x, xr))
        asked = law.estimate(own, x, r)
        f_hat = np.clip(asked, -AUTHORITY, AUTHORITY)
        applied = np.clip(u - f_hat, -LIMIT, LIMIT)
        return np.r_[A @ x[:3] + 0.7 * B * (surface + 0.03 - 0.6 * x[0]),
                     ki * (x[2] - r) + 5 * (applied - u + f_hat),
                     A @ xr[:3] + B * (u_model + asked - f_hat), ki * (xr[2] - r),
                     40 * (applied - surface), law.rate(own, x, xr, r, applied)]
    z, rows, estimates = np.r_[np.zeros(9), law.first], [], []
    for k in range(int(time[-1] / 5) + 1):
        r = STEP * (-1)**k
        piece = solve_ivp(rate, [5 * k, min(5 * k + 5, time[-1])], z, args=(r,), method="DOP853",
                          dense_output=True, rtol=1e-9, atol=1e-12)
        z = piece.y[:, -1]
        for t in time[(time > 5 * k - 1e-9) & (time < 5 * k + 5 - 1e-9)]:
            rows.append(piece.sol(t))
            estimates.append(law.estimate(rows[-1][9:], rows[-1][:4], r))
    return np.array(rows), np.clip(estimates, -AUTHORITY, AUTHORITY)


@pytest.mark.parametrize("name, law", [("gradient", Gradient()), ("l1", L1())])
def test_the_scheduled_pid(mrac, name, law):
    run = mrac.run(PID, "--set", f"adaptation.law={name}", "--set", "simulation.duration=11",
                   "--set", "outputs.integral=baseline.I", "--set", "metrics.size=rms(added)")
    z, f_hat = solve_pid(law, run["time"])
    assert_accurate(run, z[:, :3])
    assert misfit(run["signals/integral"], z[:, 3]) < PROMISE
    assert misfit(run["signals/x_model"], z[:, 4:7]) < PROMISE
    assert misfit(run["signals/added"], np.degrees(f_hat)) < 10 * PROMISE
    assert run["metrics/size"] == pytest.approx(np.degrees(np.sqrt(np.mean(f_hat**2))), rel=0.01)
    assert run["metrics/position_limit_time"] > 0 and run["requirements/modest"] == 1
    Ba, Bc, Kx, Kr, Ar, P = linearised_pid()
    for stored, exact in {"Kx": [Kx], "Kr": [[Kr]], "Ar": Ar, "P": P}.items():
        assert run[f"design/{stored}"] == pytest.approx(np.array(exact))


@pytest.mark.parametrize("law", ["gradient", "l1"])
def test_its_linear_margins_are_scipys(mrac, law):
    found, = mrac.json("check", PID, "--set", "actuator.delay=0.03",
                       "--set", f"adaptation.law={law}")["linear_margins"]
    kp, ki, kd = gains(0)
    numerator, denominator = signal.ss2tf(A, -B[:, None], [[0, 0, 1]], [[0]])
    loop = (np.polymul(numerator[0], [40 * kd, 40 * kp, 40 * ki]),
            np.polymul(denominator, [1, 40, 0]))

    def response(w):
        return signal.freqs(*loop, [w])[1][0] * np.exp(-0.03j * w)
    crossover = optimize.brentq(lambda w: abs(response(w)) - 1, 3, 20)
    phase = np.angle(-response(crossover))
    up = 1 / abs(response(optimize.brentq(lambda w: response(w).imag, 15, 50)))
    assert found == pytest.approx({"gain_up": up, "gain_down": 0, "crossover": crossover,
                                   "phase": np.degrees(phase), "delay": phase / crossover})


def test_on_the_designers_plant_the_law_has_nothing_to_do(mrac):
    run = mrac.run(PID, "--set", "actuator=null", "--set", "plant.f=0", "--set",
                   "plant.effectiveness=1", "--set", "adaptation={gain: 20, composite: {gain: 1}}")
    assert run["metrics/max_error"] < 1e-7
    assert np.abs(run["signals/f"]).max() < 1e-12 and np.abs(run["signals/f_hat"]).max() < 1e-6


def test_no_adaptation_is_the_baseline_alone_under_any_law(mrac):
    alone = mrac.run(PID, "--set", "features=null")["metrics/rms_error"]
    found = mrac.json("compare", PID, "--laws", "gradient,l1", "--set", "adaptation.law=l1",
                      "--seeds", 1, "--metric", "rms_error", "-o", "laws.h5")
    median = {case["label"]: case["median"] for case in found["cases"]}
    assert median["no adaptation"] == pytest.approx(alone, rel=1e-4)
    assert max(median["gradient"], median["l1"]) < alone


@pytest.mark.parametrize("edit", ["adaptation.law=l1", "controller.method=rk4"])
def test_generated_code_replays_the_run(mrac, edit):
    require("gcc")
    code = Generated(mrac, PID, "--set", "controller.period=0.01", "--set", edit,
                     "--set", "plant.x0=[0.1, 0, 0.2]", "--set", "simulation.duration=6")
    assert code.replay() < 1e-9
    assert "y[3]  8 + 0.2*t" in code.header


# ---- Any baseline ----

def first_order(**sections):
    return {"plant": {"A": 0, "B": 1}, "command": {"type": "constant"},
            "baseline": {"equations": "u = k*(r - x)", "parameters": {"k": 2}},
            "reference": "baseline", "simulation": {"duration": 4}, **sections}


@pytest.mark.parametrize("seed", range(4))
def test_a_dynamic_output_feedback_baseline_closes_the_loop_that_scipy_does(mrac, seed):
    rng = np.random.default_rng(seed)
    Ap, Az = rng.normal(size=(3, 3)) - 4 * np.eye(3), rng.normal(size=(2, 2)) - 4 * np.eye(2)
    Bp, C, Bz, Cz = (rng.normal(size=shape) for shape in [(3, 2), (2, 3), (2, 2), (2, 2)])
    run = mrac.run(first_order(
        parameters={"C": C}, plant={"A": Ap, "B": Bp}, sensor={"output": "C*x"},
        baseline={"equations": "z(0) = [0; 0]\ndz/dt = Az*z + Bz*(r - y)\nu = Cz*z\n",
                  "parameters": {"Az": Az, "Bz": Bz, "Cz": Cz}}))
    Ar, Br = np.block([[Ap, Bp @ Cz], [-Bz @ C, Az]]), np.r_[np.zeros(3), Bz.sum(axis=1)]
    x = signal.step((Ar, Br[:, None], np.eye(3, 5), np.zeros((3, 1))), T=run["time"])[1]
    assert_accurate(run, x)
    assert run["design/Ar"] == pytest.approx(Ar) and misfit(run["signals/x_ref"], x) < PROMISE


@pytest.mark.parametrize("hardware", [
    {}, {"controller": {"period": 0.01}, "sensor": {"noise": 0.01}, "actuator": {"limit": 3}}])
def test_the_shipped_baseline_written_out_gives_the_same_run(mrac, hardware):
    scenario = {"plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": "1 + x1"},
                "reference": {"A": [[0, 1], [-4, -4]], "B": [0, 4]}, "domain": {"radius": 2},
                "command": {"type": "sine", "amplitude": 3, "omega": 1},
                "features": {"bias": {}, "state": {}},
                "adaptation": {"gain": 20, "hedge": True, "composite": {"gain": 1}},
                "simulation": {"duration": 4}, **hardware}
    shipped = mrac.run(scenario)
    own = mrac.run({**scenario, "baseline": {"equations": "u = 4*(r - x1 - x2)"}})
    assert misfit(own["signals/x"], shipped["signals/x"]) < PROMISE
    assert own["guarantee_reason"] == shipped["guarantee_reason"]


def test_a_baseline_needs_no_model(mrac):
    scenario = first_order(reference={"error": "x - r"})
    run = mrac.run(scenario)
    assert misfit(run["signals/e"][:, 0], -np.exp(-2 * run["time"])) < PROMISE
    assert mrac.json("check", scenario)["linear_margins"][0]["delay"] == pytest.approx(np.pi / 4)


@pytest.mark.parametrize("sections", [
    {}, {"reference": {"A": -2, "B": 2}, "baseline": None},
    {"reference": {"equations": "xr = 1 - exp(-2*t)", "A": -2}, "baseline": None}])
def test_the_weights_move_as_if_nothing_were_clipped(mrac, sections):
    """The force is three times the authority for five seconds."""
    scenario = first_order(
        disturbance={"type": "pulse", "input": 1, "amplitude": 3, "start": 1, "end": 6},
        features={"bias": {}}, adaptation={"law": "gradient", "gain": 10},
        outputs={"weight": "law.Theta"}, simulation={"duration": 15}, **sections)
    free, clipped = mrac.run(scenario), mrac.run(scenario, "--set", "adaptation.authority=1")
    assert misfit(clipped["signals/weight"], free["signals/weight"]) < 10 * PROMISE
    assert misfit(clipped["signals/f_hat"], np.clip(free["signals/f_hat"], -1, 1)) < 10 * PROMISE
    assert clipped["metrics/max_error"] == pytest.approx(1, rel=1e-3)
    assert abs(clipped["signals/e"][-1, 0]) < 1e-3


def test_a_further_output_leaves_the_controller_its_state(mrac, root):
    words = [root / "scenarios/wing_rock.yaml", "--set", "simulation.duration=3"]
    plain = mrac.run(*words)
    further = mrac.run(*words, "--set", "sensor.output=[x1, x2, x1*x2 + t]")
    assert misfit(further["signals/x"], plain["signals/x"]) < PROMISE


@pytest.mark.parametrize("edit, words", [
    ("baseline=null", "has no section `baseline`"),
    ("baseline.equations=v = k", 'needs a line "u = ..."'),
    ("baseline.equations=u = [k; k]", "u must be 1 by 1"),
    ("baseline.equations=u = k*u_applied", "algebraic loop"),
    ("baseline.equations=u = k*x", "must be Hurwitz"),
    ("baseline.equations=u = -k*e", "unknown name 'e'"),
    ("baseline.parameters.j=1", "do not use this parameter"),
    ("sensor.output=2*x", "write it in terms of y"),
    ("controller.Kx=-1", "needs reference.A"),
    ("adaptation.authority=0", "must be positive"),
    ("outputs.a=law.Theta", "only a law in equations has names")])
def test_a_mistake_says_what_to_write(mrac, edit, words):
    assert words in mrac.refusal("check", first_order(), "--set", edit)


def test_a_restart_also_resets_the_copy_of_the_baseline(mrac):
    """The model becomes x, of which the baseline's states are part, so the law starts at e = 0."""
    require("gcc")
    scenario = first_order(
        plant={"A": -1, "B": 1}, controller={"period": 0.01}, domain={"radius": 1}, command=None,
        baseline={"equations": "I(0) = 0\ndI/dt = 4*(r - x)\nu = 3*(r - x) + I"},
        adaptation={"equations": "w(0) = 0\ndw/dt = 20*t + e0\nf_hat = w\n"
                                 "e0(0) = norm(e)\nde0/dt = 0"})
    run = mrac.run(scenario)
    assert run["metrics/law_restarts"] > 1 and run["states/e0"] == 0
    assert Generated(mrac, scenario).replay() < 1e-9


def test_a_restart_sees_the_present_state_beside_a_delay_of_it(mrac):
    """The baseline's delay, which does not restart, is the first to read x."""
    require("gcc")
    scenario = first_order(
        plant={"A": -1, "B": 1}, controller={"period": 0.01}, domain={"radius": 1}, command=None,
        baseline={"equations": "I(0) = 0\ndI/dt = 4*(r - x)\n"
                               "u = 3*(r - x) + I - 0.1*delay(x, 0.03)"},
        adaptation={"equations": "w(0) = 0\ndw/dt = 20*t + e0\nf_hat = w\n"
                                 "e0(0) = norm(e)\nde0/dt = 0"})
    run = mrac.run(scenario)
    assert run["metrics/law_restarts"] > 0 and run["states/e0"] == 0
    assert Generated(mrac, scenario).replay() < 1e-9
