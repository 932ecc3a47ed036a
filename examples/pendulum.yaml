# The three example plug-ins in one loop. Radians and seconds; all values are chosen.
#   mrac run pendulum.yaml --plugin ./pendulum.so --plugin ./squareplus.so --plugin ./harmonics.so
name: pendulum
plant:
  model: pendulum
  parameters: {length: 2}
reference:
  A: [[0, 1], [-4, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.7}
domain: {radius: 4}
features:
  network: {activation: squareplus, width: 32}
  harmonics: {order: 2}
adaptation: {gain: 100}
simulation: {duration: 10, sample: 0.1}
