# Two surfaces share the roll control. At 20 s the outer one jams away from its neutral position.
# The controller is not told. It learns to cancel the jammed surface, and to do that one's work,
# with the inner one. Try --set adaptation.freeze_at=20.
#
# The rolling moment, its units and its second-hand source are those of wing_rock.yaml.
# The rest is chosen.
name: stuck surface
parameters: {jammed_at: 2}
plant:
  states: [phi, p]
  inputs: [inner, outer]
  equations: |
    rock = 0.2314*phi + (0.6918 - 0.6245*abs(phi) + 0.0095*abs(p))*p + 0.0214*phi^3
    dphi/dt = p
    dp/dt = rock + 0.6*inner + 0.4*(t < 20 ? outer : jammed_at)
reference:
  A: [[0, 1], [-4, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.7}
  - {type: sine, amplitude: 0.5, omega: 1.9}
domain: {radius: 4}
features: {bias: {}, state: {}, command: {}}
adaptation: {gain: 100}
simulation: {duration: 80, sample: 0.1}
