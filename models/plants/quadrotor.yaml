# The attitude of a Crazyflie, with its rotors in an X. The numbers are those of safe-control-gym
# (github.com/utiasDSL/safe-control-gym). The axes are x forward, y left and z up, and the angles
# are yaw, then pitch, then roll. Each input changes the four rotors' speeds from that of a hover.
help: "Quadrotor's attitude: Euler angles and body rates in radians; roll, pitch and yaw inputs in thousands of rpm."
states: [phi, theta, psi, p, q, r]
inputs: [roll, pitch, yaw]
parameters:
  mass: {value: 0.027, positive: true, help: "The mass, in kg."}
  inertia: {value: [1.4e-5, 1.4e-5, 2.17e-5], positive: true, help: "The principal moments, in kg m^2."}
  arm: {value: 0.0397, positive: true, help: "From the centre to a rotor, in m."}
  k_thrust: {value: 3.16e-10, positive: true, help: "A rotor's thrust, in N per rpm^2."}
  k_torque: {value: 7.94e-12, positive: true, help: "A rotor's drag torque, in N m per rpm^2."}
  health: {value: [1, 1, 1, 1], help: "The share of its thrust and torque that each rotor gives."}
  g: {value: 9.8, positive: true, help: "Gravity, in m/s^2."}
equations: |
  % The sense in which each rotor rolls, pitches and yaws the body.
  mixer = [ 1, -1, -1     % front left
            1,  1,  1     % rear left
           -1,  1, -1     % rear right
           -1, -1,  1]    % front right
  rpm = sqrt(mass*g / (4*k_thrust)) + 1000 * mixer * u
  lever = arm / sqrt(2)
  torque = [lever*k_thrust; lever*k_thrust; k_torque] .* (mixer' * (health .* rpm.^2))

  w = [p; q; r]
  turn = q*sin(phi) + r*cos(phi)
  dx/dt = [p + turn*tan(theta)
           q*cos(phi) - r*sin(phi)
           turn / cos(theta)
           (torque - cross(w, inertia .* w)) ./ inertia]
