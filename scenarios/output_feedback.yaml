# A missile holds a commanded acceleration though its angle of attack is not measured. The
# uncertainty cancels the whole LQR baseline, so it diverges without adaptation: try
# --set adaptation.gain=0.
#
# x = (integral of the acceleration's error, alpha, pitch rate) in feet, radians and seconds. The
# numbers are those of K. A. Wise's script "Adaptive OBLTR Design and Analysis" (2017). Chosen: the
# features, the gain and B2, which puts the added zero near -10.
name: output feedback
parameters:
  V0: 886.78
  Ap: "[0, -1.3046*V0, 0; 0, -1.3046, 1; 0, 47.711, 0]"
  Bp: "[-0.2142*V0; -0.2142; -104.83]"
  K: lqr(Ap, Bp, diag([9.374e-5, 0, 0]), 1)
plant:
  states: [integral, alpha, q]
  A: Ap
  B: Bp
  Bc: [-1, 0, 0]
  f: K*x
reference: {A: Ap - Bp*K}
command: {type: constant, amplitude: -100}
sensor: {output: [integral, q]}
features:                  # the law evaluates them at its estimate of x
  expressions: {terms: [-K*x, alpha, q]}
adaptation:
  law: observer
  gain: 10
  parameters:
    v: 0.0004
    Q0: diag([0.001, 0.0014, 0.005])
    R0: diag([0.625, 0.001])
    B2: [-104.82, 3.49, 189.92]
simulation: {duration: 10, sample: 0.02}
