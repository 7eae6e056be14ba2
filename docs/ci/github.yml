# Save as .github/workflows/benchmarks.yml, and set the repository variable BENCHCLI_URL to the git
# address of benchcli. The benchmarks, and how to build them, are in benchcli.ini.
name: Benchmarks
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
      - name: Install benchcli
        env:
          BENCHCLI_URL: ${{ vars.BENCHCLI_URL }}
        run: |
          git clone --depth 1 "$BENCHCLI_URL" "$RUNNER_TEMP/benchcli"
          "$RUNNER_TEMP/benchcli/scripts/install"
      - name: Compare with the base
        shell: bash
        run: |
          benchcli check "origin/$GITHUB_BASE_REF" -j auto --flames "$RUNNER_TEMP/flames" \
            --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: flame-graphs
          path: ${{ runner.temp }}/flames
          if-no-files-found: ignore
