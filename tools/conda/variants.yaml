# The package runs on any Linux whose glibc is at least this new.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
