name: $library
build:
  cmake: .
