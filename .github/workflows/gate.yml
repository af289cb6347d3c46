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
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      # An artifact and not a cache, since what a tag's run caches is hidden from every other tag.
      - name: Fetch this profile's baseline, if there is one
        env:
          GH_TOKEN: ${{ github.token }}
          # A fork's pull request could upload an artifact of the same name.
          NEWEST: >-
            [.artifacts[] | select((.expired | not) and .workflow_run.head_repository_id == .workflow_run.repository_id)]
            | max_by(.created_at) | .workflow_run.id // empty
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=baseline-$PROFILE&per_page=100" --jq "$NEWEST")
          if [ -n "$run" ]; then gh run download "$run" --name "baseline-$PROFILE" --dir baseline; fi
      - name: Merge the shards
        run: |
          baseline=()
          if [ -f baseline/report.json ]; then baseline=(--baseline baseline/report.json); fi
          ./dev merge shards/* --out twinrun-out "${baseline[@]}"
      - name: Save a green report as the next baseline
        if: github.event_name != 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: baseline-${{ env.PROFILE }}
          path: twinrun-out/report.json
          overwrite: true
      - name: Show the summary
        if: always() && hashFiles('twinrun-out/summary.md') != ''
        run: cat twinrun-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: twinrun-out
          overwrite: true
