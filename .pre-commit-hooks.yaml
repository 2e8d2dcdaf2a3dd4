# Both use the sbst that is installed, as it has to suit the project's toolchain.
- id: sbst-check
  name: sbst check
  description: Fails if the changed functions have a branch that sbst can cover and no test does
  entry: sbst check --in-diff HEAD
  language: system
  types: [rust]
  pass_filenames: false
- id: sbst-diff
  name: sbst diff
  description: Fails if the code behaves differently than in the last commit
  entry: sbst diff
  language: system
  types: [rust]
  pass_filenames: false
