# freeze_plain.yaml with concurrent learning, which keeps fitting 60 stored samples. The network
# learns f itself, so the frozen weights track at least five times better than the plain law's.
#
# The plant, its units and its second-hand source are those of wing_rock.yaml. The rest is chosen.
name: freeze, concurrent learning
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
  concurrent: {gain: 0.1, size: 60}
simulation: {duration: 120, sample: 0.1}
