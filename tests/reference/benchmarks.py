"""The shipped plants that have equations, written again from their sources as rate(x, u)."""
import numpy as np
from numpy import cos, sin
from numpy.polynomial.polynomial import polyval
from scipy.optimize import fsolve
from scipy.spatial.transform import Rotation


def two_link_arm(x, u):
    a1, a2, a3, a4 = 3.34, 0.97, 0.6 * np.sqrt(3), 0.6
    m, h = a3 * cos(x[1]) + a4 * sin(x[1]), a3 * sin(x[1]) - a4 * cos(x[1])
    coriolis = h * np.array([-2 * x[2] * x[3] - x[3]**2, x[2]**2])
    return np.r_[x[2:], np.linalg.solve([[a1 + 2 * m, a2 + m], [a2 + m, a2]], u - coriolis)]


def cart_pole(x, u):
    """Lagrange's equations, with their mass matrix."""
    moment, angle = 0.1 * 0.5, x[1]
    mass = [[1.1, moment * cos(angle)], [moment * cos(angle), 4 / 3 * moment * 0.5]]
    forces = [u[0] + moment * x[3]**2 * sin(angle), moment * 9.8 * sin(angle)]
    return np.r_[x[2:], np.linalg.solve(mass, forces)]


def quadrotor(x, u, health=(1, 1, 1, 1)):
    inertia, w = np.array([1.4e-5, 1.4e-5, 2.17e-5]), x[3:]
    forward, left, spin = np.array([[1, -1, -1, 1], [1, 1, -1, -1], [-1, 1, -1, 1]])
    rpm = np.sqrt(0.027 * 9.8 / 4 / 3.16e-10) + 1000 * (left * u[0] - forward * u[1] + spin * u[2])
    squares = np.array(health) * rpm**2
    places = 0.0397 / np.sqrt(2) * np.c_[forward, left, np.zeros(4)]
    torque = np.cross(places, np.outer(3.16e-10 * squares, [0, 0, 1])).sum(axis=0)
    torque[2] += 7.94e-12 * spin @ squares
    roll, tilt = Rotation.from_euler("X", x[0]), Rotation.from_euler("YX", [x[1], x[0]])
    axes = np.c_[[1, 0, 0], roll.inv().apply([0, 1, 0]), tilt.inv().apply([0, 0, 1])]
    return np.r_[np.linalg.solve(axes, w), (torque - np.cross(w, inertia * w)) / inertia]


def f16_true(x, controls):
    """In the body's axes, and then converted to V, alpha, q and gamma."""
    (V, alpha, q, gamma), (de, thrust) = x, controls
    u, w, theta = V * cos(alpha), V * sin(alpha), gamma + alpha
    n, F = 5.66 * q / V, 0.35655 * V**2

    def p(*coefficients):
        return polyval(alpha, coefficients)

    Cx = (p(-0.01943367, 0.2136104, 0.6988016, -0.9035381) - de * p(0.003348641, 0.2060504)
          - 0.2903457 * de**2 + n * p(0.4833383, 8.644627, 11.31098, -74.22961, 60.75776))
    Cz = (p(-0.1378278, -4.211369, 4.775187, -10.26225, 8.399763) - 0.4354 * de
          + n * p(-30.54956, -41.32305, 329.2788, -684.8038, 408.0244))
    Cm = (p(-0.0202937, 0.04660702) + de * p(-0.6012308, -0.08062977, 0.5018538)
          + de**2 * p(0.08320429, 0.4226356) + 0.6378864 * de**3
          + n * p(-5.19153, -3.554716, -35.98636, 224.7355, -412.0991, 241.175))
    du = -q * w - 32.17 * sin(theta) + 0.00157 * (F * Cx + 1000 * thrust)
    dw = q * u + 32.17 * cos(theta) + 0.00157 * F * Cz
    dalpha = (u * dw - w * du) / V**2
    return np.array([(u * du + w * dw) / V, dalpha, 1.792e-5 * 11.32 * F * Cm, q - dalpha])


F16_TRIM = fsolve(lambda v: f16_true([502, v[0], 0, 0], v[1:])[:3], [0, 0, 1], xtol=1e-12)


def f16(x, u):
    return f16_true(x + [502, F16_TRIM[0], 0, 0], u + F16_TRIM[1:])


def wing_section(x, u):
    (h, alpha, dh, dalpha), b, U = x, 0.135, 15
    S, pressure = 12.387 * 0.0467 * b, 1.225 * U**2
    effective = alpha + (dh + 0.9 * b * dalpha) / U
    spring = 2.82 * polyval(alpha, [1, -22.1, 1315.5, -8580, 17289.7]) * alpha
    loads = [-pressure * b * (6.28 * effective + 3.358 * u[0]) - 27.43 * dh - 2844.4 * h,
             pressure * b**2 * (0.628 * effective - 0.635 * u[0]) - 0.036 * dalpha - spring]
    return np.r_[dh, dalpha, np.linalg.solve([[12.387, S], [S, 0.065]], loads)]
