# freeze_plain.yaml with composite adaptation, which also learns from the present prediction error.
# The frozen weights track better than the plain law's.
#
# The plant, its units and its second-hand source are those of wing_rock.yaml. The rest is chosen.
name: freeze, composite adaptation
plant: {model: wing_rock}
reference:
  A: [[0, 1], [-4, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.7}
  - {type: sine, amplitude: 0.5, omega: 1.9}
domain: {radius: 4}
features:
  network: {activation: tanh, width: 256}
adaptation:
  gain: 500
  projection: {bound: 50}
  freeze_at: 90
  composite: {gain: 1}
simulation: {duration: 120, sample: 0.1}
