plant:
  A: [-1 0
    0 -2]
  B:
    - [1]
    - [0]
reference: {A: "[-1 0; 0 -2]"}
simulation: {duration: 1e0, sample: .5}
