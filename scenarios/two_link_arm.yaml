# A network learns the Coriolis torques, the changing inertia and the friction of a two-link arm.
# The controller is designed on the linearisation at q = 0. Angles are in radians and torques in N m.
# The friction, the commands and the controller are chosen.
plant:
  model: two_link_arm
  f: ["-2*tanh(5*w1) - w1", "-tanh(5*w2) - 0.5*w2"]
reference:
  A: [0 0 1 0; 0 0 0 1; -16 0 -8 0; 0 -16 0 -8]
  B: [0 0; 0 0; 16 0; 0 16]
command:
  - {type: sine, channel: 1, amplitude: 30*deg, omega: 2}
  - {type: sine, channel: 2, amplitude: 45*deg, omega: 1.5}
domain: {radius: 3}
features:
  network: {activation: tanh, width: 128}
adaptation: {gain: 1000}
simulation: {duration: 30}
