version: "3"

env:
  # Tools come from the environment that scripts/setup makes.
  BIN: "{{.ROOT_DIR}}/.venv/bin"

tasks:
  fetch:
    desc: Fetch and verify the locked corpora
    cmd: $BIN/corpora fetch {{.CLI_ARGS}}
  update:
    desc: Measure every pin, and bring the generated files up to date
    cmd: $BIN/corpora update {{.CLI_ARGS}}
  measure:
    desc: Measure every candidate into observations.json
    cmd: $BIN/corpora measure --all {{.CLI_ARGS}}
  check:
    desc: Guard the committed documents, with no network
    cmds: [$BIN/corpora check --strict, $BIN/corpora gaps --check, $BIN/corpora report --check]
  drift:
    desc: Measure every pin again, and check the observations, baselines, ledger and report
    cmd: $BIN/corpora update --check {{.CLI_ARGS}}
  test:
    desc: Run the tests
    cmd: scripts/test {{.CLI_ARGS}}
  lint:
    desc: Lint, check formatting, types and layers
    cmd: scripts/lint
  audit:
    desc: Prove that the guard, the measurers and the tests can say no
    cmds: [$BIN/corpora audit guard, $BIN/corpora audit relations, $BIN/corpora audit relations --measurer risk, $BIN/corpora audit faults]
  bench:
    desc: Run the benchmarks
    cmd: $BIN/python -m benchmarks {{.CLI_ARGS}}
