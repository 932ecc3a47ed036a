# Slotine and Li, Composite adaptive control of robot manipulators (1989), with the Frobenius norm
# in place of the spectral one. The gain G starts at Gamma. It is N by N, so keep N modest.
help: Composite adaptation with a least-squares gain and bounded forgetting
gain: 10
parameters:
  forgetting: {value: 0.5, help: "The fastest rate of forgetting, in 1/s."}
  bound: {value: "max(100, 4 * norm(diag(Gamma)))", help: "The bound on the Frobenius norm of G."}
requires:
  forgetting >= 0:
  bound > norm(diag(Gamma)): the gain starts at Gamma, which must lie within the bound
equations: |
  Theta(0) = zeros(N, l)
  G(0) = Gamma
  f_hat = Theta' * Phi

  s = e' * P * B
  miss = Theta' * Phi_f - y_f
  dTheta/dt = proj(Theta, learning * G * (Phi * s - Phi_f * miss'), G)
  g = G * Phi_f
  dG/dt = learning * forgetting * (1 - norm(G, 'fro') / bound) * G - learning * g * g'
