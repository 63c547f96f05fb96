# The compiler that environment.yml gives, and so the one that the tests have run with.
cxx_compiler_version: [15]
