- id: flake8-effects
  name: flake8-effects
  description: Checks read-only, pure and speculatable labels against what the code does.
  entry: flake8-effects check
  language: python
  # An edit to a helper, or its deletion, can break a claim in a file that did not change.
  pass_filenames: false
  always_run: true
