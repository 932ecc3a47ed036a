# An aircraft's lateral-directional motion. The derivatives are second-hand, from public scripts.
# It has no uncertainty of its own: a scenario adds `f`.
help: "Lateral-directional aircraft: bank, sideslip, roll rate and yaw rate in radians; aileron and rudder."
states: [phi, beta, p, r]
inputs: [delta_a, delta_r]
parameters:
  Y_phi: {value: 0.0487, help: "Gravity over airspeed, in 1/s."}
  Y_beta: {value: -0.0829, help: "Sideslip rate per sideslip, in 1/s."}
  Y_rudder: {value: 0.0116, help: "Sideslip rate per rudder, in 1/s."}
  L_beta: {value: -4.546, help: "Roll acceleration per sideslip, in 1/s^2."}
  L_p: {value: -1.699, help: "Roll acceleration per roll rate, in 1/s."}
  L_r: {value: 0.1717, help: "Roll acceleration per yaw rate, in 1/s."}
  L_aileron: {value: 27.276, help: "Roll acceleration per aileron, in 1/s^2."}
  L_rudder: {value: 0.5758, help: "Roll acceleration per rudder, in 1/s^2."}
  N_beta: {value: 3.382, help: "Yaw acceleration per sideslip, in 1/s^2."}
  N_p: {value: -0.0654, help: "Yaw acceleration per roll rate, in 1/s."}
  N_r: {value: -0.0893, help: "Yaw acceleration per yaw rate, in 1/s."}
  N_aileron: {value: 0.3952, help: "Yaw acceleration per aileron, in 1/s^2."}
  N_rudder: {value: -1.362, help: "Yaw acceleration per rudder, in 1/s^2."}
  aileron: {value: 1, help: The aileron's effectiveness.}
  rudder: {value: 1, help: The rudder's effectiveness.}
A:
  - [0, 0, 1, 0]
  - [Y_phi, Y_beta, 0, -1]
  - [0, L_beta, L_p, L_r]
  - [0, N_beta, N_p, N_r]
B:
  - [0, 0]
  - [0, Y_rudder]
  - [L_aileron, L_rudder]
  - [N_aileron, N_rudder]
effectiveness: [aileron, rudder]
