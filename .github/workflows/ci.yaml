name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          # The upgrade and compatibility checks read the last release from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      # Root installs the packages and runs the image. hack/tool.sh uses the runner's conda.
      - run: sudo env "PATH=$PATH" "TEST_SKIP=$TEST_SKIP" .ci/run
        env:
          # This job leaves out the tests that need data from outside the repository. See docs/contributing/development.md.
          TEST_SKIP: Test.*Dumps|TestScore|TestMisjudged|TestLintInputs
