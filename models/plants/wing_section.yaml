# A wing section on springs in a wind tunnel, with quasi-steady aerodynamics and a pitch spring whose
# stiffness is a polynomial. The numbers are second-hand, from a public script. They are believed to
# be those of Ko, Kurdila and Strganac, but have not been checked against that work.
help: "Aeroelastic wing section: plunge in m, pitch in radians, and their rates; one flap."
states: [h, alpha, h_rate, alpha_rate]
inputs: [flap]
parameters:
  airspeed: {value: 15, positive: true, help: "In m/s. The origin diverges statically above 14.18."}
  density: {value: 1.225, help: "The air's density, in kg/m^3."}
  spring: {value: [1, -22.1, 1315.5, -8580, 17289.7], help: "The pitch stiffness over 2.82 N m/rad, in ascending powers of alpha."}
equations: |
  b = 0.135                   % the semichord
  mass = 12.387
  S = mass * 0.0467 * b       % the static unbalance
  k_alpha = 2.82 * dot(spring, [1; alpha; alpha^2; alpha^3; alpha^4])

  incidence = alpha + (h_rate + 0.9*b*alpha_rate) / airspeed
  lift = density * airspeed^2 * b * (6.28*incidence + 3.358*flap)
  moment = density * airspeed^2 * b^2 * (0.628*incidence - 0.635*flap)

  loads = [-lift - 27.43*h_rate - 2844.4*h; moment - 0.036*alpha_rate - k_alpha*alpha]
  dx/dt = [h_rate; alpha_rate; [mass, S; S, 0.065] \ loads]
