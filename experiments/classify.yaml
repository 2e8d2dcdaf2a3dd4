name: classify
description: >
  Steepest hill climbing towards the inner branch of classify, with the guided fitness and with one
  that only tells whether the branch was taken.
instances:
  - path: ../examples
    targets: classify
    branch: y == x - 50
    optimum: all
solvers:
  - id: optimise/steepest-climb
    name: guided
    parameters: {fitness: guided, within: 1000000, largestStep: 10000, seeding: false, iterations: 100000}
  - id: optimise/steepest-climb
    name: flat
    parameters: {fitness: flat, within: 1000000, largestStep: 10000, seeding: false, iterations: 100000}
runs: 30
firstSeed: 1
warmupRuns: 1
budget:
  maxSeconds: 30
