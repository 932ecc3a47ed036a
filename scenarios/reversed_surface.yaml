# Two surfaces share the roll control. At 20 s the weaker, outer one reverses, as an aileron does
# when the wing twists. Together they still roll the right way, so adaptation recovers.
# The law needs that sign. With --set parameters.outer_share=0.6 the stronger surface reverses,
# and the run diverges.
#
# The rolling moment, its units and its second-hand source are those of wing_rock.yaml.
# The rest is chosen.
name: reversed surface
parameters: {outer_share: 0.35}
plant:
  states: [phi, p]
  inputs: [inner, outer]
  equations: |
    rock = 0.2314*phi + (0.6918 - 0.6245*abs(phi) + 0.0095*abs(p))*p + 0.0214*phi^3
    dphi/dt = p
    dp/dt = rock + (1 - outer_share)*inner + outer_share*(t < 20 ? outer : -outer)
reference:
  A: [[0, 1], [-4, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.7}
  - {type: sine, amplitude: 0.5, omega: 1.9}
domain: {radius: 4}
features: {bias: {}, state: {}, command: {}}
adaptation: {gain: 100}
simulation: {duration: 80, sample: 0.1}
