# Lavretsky and Wise, Robust and Adaptive Control with Aerospace Applications (2013).
# This is the file to copy for a law of your own.
help: The plain gradient law, with a leak and projection
gain: 10                   # unless the scenario gives adaptation.gain
parameters:
  sigma: {value: 0, help: "The leak of sigma-modification."}
requires:
  sigma >= 0: a negative leak drives the weights away
equations: |
  Theta(0) = zeros(N, l)
  s = e' * P * B
  dTheta/dt = proj(Theta, learning * Gamma * (Phi * s - sigma * Theta))
  f_hat = Theta' * Phi
