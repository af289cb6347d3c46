name: gate

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

env:
  # Running a job again repeats its wave; the next commit or night explores new ground.
  WAVE: ${{ github.event_name == 'schedule' && github.run_id || github.sha }}
  PROFILE: ${{ github.event_name == 'schedule' && 'nightly' || github.ref_type == 'tag' && 'release' || 'quick' }}

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - name: Gate this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: ./dev gate --wave "$WAVE" --profile "$PROFILE" --shard "$SHARD" --out twinrun-out
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: twinrun-out
          overwrite: true

  # The job to require of a pull request. It fails if a shard failed, stopped early or left no report.
  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: actions/cache/restore@v4
        with:
          path: baseline.json
          key: baseline-${{ env.PROFILE }}-${{ github.run_id }}
          restore-keys: baseline-${{ env.PROFILE }}-
      - name: Merge the shards
        run: |
          baseline=()
          if [ -f baseline.json ]; then baseline=(--baseline baseline.json); fi
          ./dev merge shards/* --out twinrun-out "${baseline[@]}"
          cp twinrun-out/report.json baseline.json
      - uses: actions/cache/save@v4
        if: github.ref == 'refs/heads/main'
        with:
          path: baseline.json
          key: baseline-${{ env.PROFILE }}-${{ github.run_id }}
      - name: Show the summary
        if: always() && hashFiles('twinrun-out/summary.md') != ''
        run: cat twinrun-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: twinrun-out
          overwrite: true
