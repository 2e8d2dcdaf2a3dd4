name: trial
description: Two general methods on a knapsack and on a function.
instances:
  - bag.json
  - path: .
    targets: classify
    optimum: all
solvers: [optimise/random, optimise/hill-climb]
runs: 3
firstSeed: 1
warmupRuns: 0
budget:
  maxEvaluations: 200
  maxSeconds: 20
