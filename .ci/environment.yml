# Lint tools. Python's are in tests/reference/environment.yml, beside the packages that mypy reads.
name: detect-lint
channels:
  - conda-forge
dependencies:
  - clang-format >=21,<22
  - clang-tools >=21,<22
  - clang >=21,<22
