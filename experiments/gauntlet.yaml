name: gauntlet
description: Every algorithm of sbst generate, on each function of the gauntlet that has branches.
instances:
  - path: ../benchmarks/gauntlet
    optimum: all
solvers: generate/*
runs: 30
firstSeed: 1
warmupRuns: 1
budget:
  maxEvaluations: 50000
  maxSeconds: 10
