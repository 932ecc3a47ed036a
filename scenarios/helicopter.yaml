# A hovering helicopter follows a pitch-rate command. Its input gain is negative, and with the shape
# of f known, the one weight converges to the true coefficient, -0.01.
#
# x = pitch rate, in radians and seconds. The plant and the reference are second-hand, from public
# scripts. Chosen: the command and the gain.
name: helicopter
plant: {model: helicopter}
reference: {A: -4, B: 4}
command:
  - {type: sine, amplitude: 2*deg, omega: 1}
features:
  expressions: {terms: ["tanh(360*q/pi)"]}
adaptation: {gain: 1}
simulation: {duration: 30}
