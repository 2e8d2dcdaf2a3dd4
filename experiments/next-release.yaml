name: next-release
description: >
  Hill climbing against random search with four times the evaluations, on a Next Release Problem with
  60 requirements and a budget of 30% of their cost. Both repair their solutions.
instances: instances/next-release-60.json
solvers:
  - id: optimise/hill-climb
    parameters: {evaluations: 500}
  - optimise/random
runs: 30
firstSeed: 1
warmupRuns: 1
budget:
  maxEvaluations: 2000
  maxSeconds: 10
