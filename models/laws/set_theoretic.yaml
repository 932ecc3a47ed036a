# Arabi, Gruenwald, Yucelen and Nguyen, A set-theoretic model reference adaptive control
# architecture for disturbance rejection and uncertainty suppression with strict performance
# guarantees (2018). The gain grows without limit as z = sqrt(e'P e) nears epsilon, so z stays
# below it. A run fails if z starts beyond it, or if a limit on u or on the weights lets it pass.
help: The gradient law with a barrier that bounds the tracking error
gain: 1
parameters:
  epsilon: {value: 0.1, positive: true, help: "The bound on sqrt(e'P e)."}
equations: |
  Theta(0) = zeros(N, l)
  z = sqrt(e' * P * e)
  % The root is NaN beyond the barrier, so the solver rejects a step that crosses it.
  barrier = (epsilon - z/2) / sqrt(epsilon - z)^4
  dTheta/dt = proj(Theta, learning * barrier * Gamma * Phi * e' * P * B)
  f_hat = Theta' * Phi
