name: pareto
description: >
  The Next Release Problem with value and cost as two objectives. A run's value is the hypervolume of
  its front. The optimum of the small instance is that of its exact front.
instances:
  - path: instances/next-release-*.json
    front: true
solvers:
  - pareto/nsga2
  - id: pareto/weighted-sums
    parameters: {weights: [10, 50]}
  - pareto/random
runs: 30
budget:
  maxEvaluations: 5000
  maxSeconds: 10
