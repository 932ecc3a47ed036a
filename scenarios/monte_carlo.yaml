# A Monte Carlo study in which each seed draws a plant, a gust and a network. One controller,
# designed at the medians, has to fly them all, and a weaker aileron means a larger error.
#   mrac batch monte_carlo.yaml --seeds 1000
#
# The plant, its units and its second-hand source are those of wing_rock.yaml. The rest is chosen.
name: dispersed wing rock
parameters:
  aileron: {uniform: [0.4, 1]}
  moment: {normal: [0.8, 0.2]}
  gust: {loguniform: [0.02, 0.2]}
  roll0: {uniform: [-1, 1]}
plant:
  model: wing_rock
  parameters: {effectiveness: aileron, trim: moment}
  x0: [roll0, 0]
reference:
  A: [[0, 1], [-4, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.7}
  - {type: sine, amplitude: 0.5, omega: 1.9}
domain: {radius: 4}
disturbance:
  - {type: noise, amplitude: gust, bandwidth: 5, input: 1}
features:
  network: {activation: tanh, width: 64}
adaptation:
  gain: 500
  projection: {bound: 50}
simulation: {duration: 20, sample: 0.1}
