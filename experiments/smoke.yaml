name: smoke
description: Each general method on each kind of instance, briefly.
instances:
  - instances/*.json
  - path: ../examples
    optimum: all
solvers: optimise/*
runs: 5
firstSeed: 1
warmupRuns: 1
budget:
  maxEvaluations: 5000
  maxSeconds: 2
