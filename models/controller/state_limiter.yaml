# It keeps the state in the ellipsoid, and docs/appendix.md has the proof. blend(mu, a, b) is
# mu*a + (1 - mu)*b, and leaves a uncomputed while mu is 0.
help: The state limiter
equations: |
  state_level = x' * gauge * x
  depth = min(steepness * (sqrt(state_level) - 1), 1)
  mu = state_level > 1 ? depth^2 * (3 - 2*depth) : 0
  s = BtS * x
  u_rec = -kappa .* s - rho .* (rho .* s) ./ sqrt((rho .* s).^2 + (delta * x' * S * x)^2)
  u = blend(mu, Kx * x + u_rec, u0)
  r_fed = blend(mu, 0, r)
  % On the designer's plant, the baseline alone would lower x'Sx, and the law makes it rise.
  by_baseline = x' * S * (Ar * x + Br * r + B * v)
  by_law = s' * (effectiveness * (u0 - u_linear) - v)
  blamed = mu > 0 && (by_baseline < 0 && by_baseline + by_law > 0)
