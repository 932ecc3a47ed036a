# Pitch rate of a hovering helicopter. The numbers are second-hand, from public scripts.
# The input gain is negative, so it stands in B and not in Lambda.
help: "Helicopter in hover: pitch rate in rad/s, longitudinal cyclic."
states: [q]
inputs: [cyclic]
parameters:
  M_q: {value: -0.61, help: "Pitch acceleration per pitch rate, in 1/s."}
  M_cyclic: {value: -6.65, help: "Pitch acceleration per cyclic, in 1/s^2."}
  effectiveness: {value: 1, help: The cyclic's effectiveness Lambda.}
  friction: {value: -0.01, help: "The value of f at a large pitch rate, in rad."}
  steepness: {value: 360 / pi, help: "The factor on q inside f's tanh, in s/rad."}
A: M_q
B: M_cyclic
effectiveness: effectiveness
f: friction * tanh(steepness * q)
