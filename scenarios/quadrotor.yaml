# A quadrotor with a chipped propeller follows commands in roll, pitch and yaw.
# The controller is designed for sound rotors: plant.B is the linearisation of the intact vehicle.
# Angles are in radians. The damage, the commands and the controller are chosen.
plant:
  model: quadrotor
  parameters: {health: [0.7, 1, 1, 1]}
  B: [0 0 0; 0 0 0; 0 0 0; 73.34 0 0; 0 73.34 0; 0 0 42.35]
reference:
  A: "[zeros(3), eye(3); -100*eye(3), -16*eye(3)]"
  B: "[zeros(3); 100*eye(3)]"
command:
  - {type: sine, channel: 1, amplitude: 10*deg, omega: 3}
  - {type: sine, channel: 2, amplitude: 10*deg, omega: 2}
  - {type: sine, channel: 3, amplitude: 10*deg, omega: 1}
domain: {radius: 3}
features:
  network: {activation: tanh, width: 128}
adaptation: {gain: 30, Q: [100, 100, 100, 1, 1, 1]}
simulation: {duration: 20}
