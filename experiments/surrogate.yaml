name: surrogate
description: >
  Calibrating a simulation, with and without a surrogate. With one, a method gets half as many real
  evaluations. A run's value is the error of its best parameters, negated.
instances:
  - name: heating
    command: [python3, problems/heating.py]
    reals: 8
    bounds: [0.05, 1]
solvers:
  - optimise/genetic
  - id: optimise/genetic
    name: genetic with a surrogate
    parameters: {surrogate: 0.15, evaluations: 300}
  - optimise/swarm
  - id: optimise/swarm
    name: swarm with a surrogate
    parameters: {surrogate: 0.15, evaluations: 300}
runs: 30
budget:
  maxEvaluations: 600
  maxSeconds: 30
