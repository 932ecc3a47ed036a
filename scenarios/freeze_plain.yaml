# Learn with the plain law, then freeze the weights. It tracks well through its high gain, and has
# learned little: once the weights stop at 90 s, the error grows several times. Compare
# rms_error_tail, the frozen 30 s, with that of freeze_composite.yaml and freeze_concurrent.yaml.
#
# The plant, its units and its second-hand source are those of wing_rock.yaml. The rest is chosen.
name: freeze, plain law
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
simulation: {duration: 120, sample: 0.1}
