# A sum of cosines has an exact spectrum, so the constants of Theorems 4 to 7 are exact too.
#   mrac approx approx_cosines.yaml --activations step,sign,relu,leaky_relu --seeds 20
#   mrac approx approx_cosines.yaml --method jones --seeds 20
# Either way the error falls as width^-0.5, in any dimension.
name: three cosines
target:                     # each term is amplitude * cos(omega . x + phase)
  - {amplitude: 1, omega: [2, 0, 0, 1], phase: 0.3}
  - {amplitude: 0.5, omega: [0, 3, -1, 0]}
  - {amplitude: -0.25, omega: [1, 1, 1, 1], phase: pi/2}
dimension: 4
domain: {radius: 1}
approx: {method: barron}
