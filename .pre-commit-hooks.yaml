- id: weft
  name: weft check
  description: Checks the jobs that the changed files bear on. Needs weft on the PATH.
  entry: weft check --changed
  language: system
  require_serial: true
