# The longitudinal motion of an F-16 at sea level, with the polynomials of Morelli, "Global Nonlinear
# Parametric Modeling with Application to F-16 Aerodynamics", taken second-hand from AeroBenchVV
# (github.com/stanleybak/AeroBenchVVPython). That code adds tabulated damping to the polynomials'
# own, and this does not. Units are feet, pounds, seconds and radians.
help: "Nonlinear F-16 about level flight: airspeed in ft/s, angle of attack, pitch rate and flight-path angle in radians; elevator, and thrust in thousands of lb."
states: [V, alpha, q, gamma]
inputs: [elevator, thrust]
parameters:
  airspeed: {value: 502, positive: true, help: "The speed of the trim, in ft/s."}
trim: {x: [airspeed, 0, 0, 0], free: [alpha, elevator, thrust]}
equations: |
  a = [1; alpha; alpha^2; alpha^3; alpha^4; alpha^5]
  de = elevator
  chord = 11.32
  q_hat = chord*q / (2*V)

  Cx = [-0.01943367, 0.2136104, 0.6988016, -0.9035381] * a(1:4) ...
       - de * [0.003348641, 0.2060504] * a(1:2) - 0.2903457*de^2 ...
       + q_hat * [0.4833383, 8.644627, 11.31098, -74.22961, 60.75776] * a(1:5)
  Cz = [-0.1378278, -4.211369, 4.775187, -10.26225, 8.399763] * a(1:5) - 0.4354*de ...
       + q_hat * [-30.54956, -41.32305, 329.2788, -684.8038, 408.0244] * a(1:5)
  Cm = [-0.0202937, 0.04660702] * a(1:2) + de * [-0.6012308, -0.08062977, 0.5018538] * a(1:3) ...
       + de^2 * [0.08320429, 0.4226356] * a(1:2) + 0.6378864*de^3 ...
       + q_hat * [-5.19153, -3.554716, -35.98636, 224.7355, -412.0991, 241.175] * a

  qS = 0.35655 * V^2                     % the dynamic pressure times the wing's area
  g = 32.17
  ax = 0.00157 * (qS*Cx + 1000*thrust)   % force per mass, forward
  az = 0.00157 * qS*Cz                   % and downward
  nz = -az / g                           % the load factor
  climb = (ax*sin(alpha) - az*cos(alpha) - g*cos(gamma)) / V

  dV/dt = ax*cos(alpha) + az*sin(alpha) - g*sin(gamma)
  dalpha/dt = q - climb
  dq/dt = 1.792e-5 * chord * qS*Cm
  dgamma/dt = climb
