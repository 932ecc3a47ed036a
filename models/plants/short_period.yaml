# An aircraft's short-period motion, with the integral of alpha - r as the first state.
# The derivatives are second-hand, from public scripts.
help: "Short period with integral action: the integral of alpha - r, angle of attack and pitch rate in radians, one elevator."
states: [integral, alpha, q]
inputs: [delta_e]
parameters:
  Z_alpha: {value: -0.806, help: "The rate of alpha per alpha, in 1/s."}
  Z_elevator: {value: -0.04, help: "The rate of alpha per elevator, in 1/s."}
  M_alpha: {value: -9.1486, help: "Pitch acceleration per alpha, in 1/s^2."}
  M_q: {value: -4.59, help: "Pitch acceleration per q, in 1/s."}
  M_elevator: {value: -4.59, help: "Pitch acceleration per elevator, in 1/s^2."}
  effectiveness: {value: 1, help: The elevator's effectiveness Lambda.}
  k_alpha: {value: -13.7229, help: The coefficient of alpha in f.}
  k_q: {value: -2.295, help: "The coefficient of q in f, in s."}
  bump: {value: 0, help: "The height of a Gaussian bump in f, in rad."}
  bump_centre: {value: 0.035, help: "The alpha at the bump's peak, in rad."}
  bump_width: {value: 0.012, positive: true, help: "The bump's standard deviation, in rad."}
A:
  - [0, 1, 0]
  - [0, Z_alpha, 1]
  - [0, M_alpha, M_q]
B: [0, Z_elevator, M_elevator]
Bc: [-1, 0, 0]
effectiveness: effectiveness
f: k_alpha*alpha + k_q*q + bump*exp(-((alpha - bump_centre)/bump_width)^2 / 2)
