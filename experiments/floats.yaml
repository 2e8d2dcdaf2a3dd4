name: floats
description: The swarm beside the other algorithms, on the functions of the benchmarks that take floats.
instances:
  - path: ../benchmarks/gauntlet
    targets: "floats::*"
    optimum: all
  - path: ../benchmarks/hard
    targets: [lands, taxed]
    optimum: all
solvers: generate/*
runs: 30
budget:
  maxEvaluations: 50000
  maxSeconds: 10
