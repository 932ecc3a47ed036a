# At 20 s the aileron, which lags and has a limit, loses 70% of its effect.
# The error jumps, and adaptation brings it back down. Try --set adaptation.freeze_at=20.
#
# The plant, its units and its second-hand source are those of wing_rock.yaml. The rest is chosen.
name: actuator failure
plant:
  model: wing_rock
  effectiveness: "t < 20 ? 1 : 0.3"
actuator: {limit: 10, numerator: [100], denominator: [1, 100]}
reference:
  A: [[0, 1], [-4, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.7}
  - {type: sine, amplitude: 0.5, omega: 1.9}
domain: {radius: 4}
features:
  bias: {}
  state: {}
  command: {}
  network: {activation: tanh, width: 64}
adaptation:
  gain: 20
  projection: {bound: 50}
simulation: {duration: 80, sample: 0.1}
