# Copy to .github/workflows/turndrill.yml. Replace your-org/turndrill@main with
# the repository that holds your copy of turndrill, pinned to a commit.
name: turndrill
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: npm ci
      - uses: your-org/turndrill@main
        with:
          command: node adapter.mjs
          baseline: turndrill.baseline
          shard: ${{ matrix.index }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.index }}
          path: turndrill-out/report.json
          overwrite: true

  # Make this job the required check. It fails if a shard is missing.
  gate:
    needs: shard
    # A skipped job would count as a passed check, so it runs whatever became of the shards.
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - uses: your-org/turndrill@main
        with:
          merge: shards
          baseline: turndrill.baseline
          require: core fallback
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: turndrill-report
          path: turndrill-out
          overwrite: true
