name: corpora
description: Test a code tool on pinned repositories, and report what changed.

inputs:
  mode:
    description: >-
      `check` runs `corpora update --check`. `compare` runs `corpora compare --base`. `comment`
      posts the result of `compare`, and belongs in a workflow that `workflow_run` starts.
    default: check
  base:
    description: The revision that `compare` takes for the old side.
    default: HEAD^1
  measurer:
    description: The measurer that `compare` runs, if it is not the configured one.
    default: ""
  shard:
    description: The part of the corpora that `compare` takes, as I/N.
    default: ""
  fail-on-difference:
    description: Whether a difference fails `compare`. A tool that fails always does.
    default: "false"
  working-directory:
    description: The folder of the workspace.
    default: .
  name:
    description: Tells apart the caches and artifacts of jobs that use this action side by side.
    default: corpora

runs:
  using: composite
  steps:
    # corpora gets a Python of its own. The one on PATH stays your tool's.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install corpora
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        case "$MODE" in
          check | compare | comment) ;;
          *) echo "::error::mode must be check, compare or comment."; exit 2 ;;
        esac
        home="$RUNNER_TEMP/corpora"
        rm -rf "$home/out"
        mkdir -p "$home/bin" "$home/out"
        cd "$home"
        "$PYTHON" -m venv venv
        venv/bin/pip install --quiet -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        ln -sf "$home/venv/bin/corpora" bin/corpora
        echo "$home/bin" >> "$GITHUB_PATH"

    - id: pins
      name: Name the cache
      if: inputs.mode != 'comment'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MODE: ${{ inputs.mode }}
        NAME: ${{ inputs.name }}
        SHARD: ${{ inputs.shard }}
      run: |
        job="$NAME-$MODE${SHARD:+-${SHARD%/*}}"
        prefix="$job-$RUNNER_OS-$RUNNER_ARCH-"
        key="$prefix$(corpora list --cache-key)"
        # A saved cache cannot be changed, and each commit adds a build and its results.
        if [ "$MODE" = compare ]; then key="$key-$GITHUB_SHA"; fi
        path=$(corpora path)
        printf '%s\n' "job=$job" "prefix=$prefix" "key=$key" "path=$path" >> "$GITHUB_OUTPUT"

    - id: restore
      if: inputs.mode != 'comment'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.pins.outputs.path }}
        key: ${{ steps.pins.outputs.key }}
        restore-keys: ${{ steps.pins.outputs.prefix }}

    - id: fetch
      name: Fetch the corpora
      if: inputs.mode != 'comment'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SHARD: ${{ inputs.shard }}
      run: corpora fetch --all --repair ${SHARD:+--shard "$SHARD"}

    - name: Check the workspace
      if: inputs.mode == 'check'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        out="$RUNNER_TEMP/corpora/out"
        status=0
        corpora update --check | tee "$out/update.txt" || status=$?
        # Indented, the text stays text whatever the tool has printed.
        { printf '### corpora update --check\n\n'; sed -n '1,2000s/^/    /p' "$out/update.txt"
        } >> "$GITHUB_STEP_SUMMARY"
        # Only where baselines differ does the tool run again, for the review page.
        sed -nE 's/^Baselines of ([^ ]+) +stale .*/\1/p' "$out/update.txt" | while read -r name; do
          corpora diff --measurer "$name" --format html > "$out/review-$name.html" || true
        done
        exit "$status"

    - name: Compare with the base
      if: inputs.mode == 'compare'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        MEASURER: ${{ inputs.measurer }}
        FAIL: ${{ inputs.fail-on-difference }}
        SHARD: ${{ inputs.shard }}
        JOB: ${{ steps.pins.outputs.job }}
      run: |
        out="$RUNNER_TEMP/corpora/out"
        flags=(--base "$BASE" --head HEAD --context 3 --json)
        if [ -n "$MEASURER" ]; then flags+=(--measurer "$MEASURER"); fi
        if [ -n "$SHARD" ]; then flags+=(--shard "$SHARD"); fi
        if [ "$FAIL" = false ]; then flags+=(--exit-zero); fi
        status=0
        corpora compare "${flags[@]}" > "$out/diff-$JOB.json" || status=$?
        if [ -z "$SHARD" ] && [ -s "$out/diff-$JOB.json" ]; then
          # These exit as the comparison did, and its failures are already annotated.
          unset GITHUB_ACTIONS
          corpora merge "$out/diff-$JOB.json" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          corpora merge "$out/diff-$JOB.json" --format html > "$out/review.html" || true
        fi
        exit "$status"

    - if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.pins.outputs.job }}
        path: ${{ runner.temp }}/corpora/out
        overwrite: true

    # Only the pull request itself could restore what it saves, so it saves nothing.
    - id: trim
      name: Trim the cache
      if: >-
        !cancelled() && steps.fetch.outcome == 'success' &&
        steps.restore.outputs.cache-hit != 'true' && github.event_name != 'pull_request'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: corpora gc

    - if: ${{ !cancelled() && steps.trim.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.pins.outputs.path }}
        key: ${{ steps.pins.outputs.key }}

    # What follows has a token that can write. It runs none of the pull request's code, restores no
    # cache, and keeps the pull request's files away from the programs that it runs.
    - id: wanted
      name: See whether a pull request was compared
      if: >-
        inputs.mode == 'comment' && github.event.workflow_run.event == 'pull_request' &&
        github.event.workflow_run.conclusion != 'cancelled'
      shell: bash
      run: echo "The comparison of a pull request has ended."

    - if: steps.wanted.outcome == 'success'
      uses: actions/download-artifact@v7
      continue-on-error: true
      with:
        pattern: ${{ inputs.name }}-compare*
        merge-multiple: true
        path: ${{ runner.temp }}/corpora/out/shards
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}

    - name: Render the comment
      if: steps.wanted.outcome == 'success'
      shell: bash
      env:
        NAME: ${{ inputs.name }}
      run: |
        cd "$RUNNER_TEMP/corpora/out"
        corpora merge shards/diff-*.json --format markdown > report.md || true
        if [ "$(head -c 4 report.md)" != "### " ]; then
          echo "The comparison did not finish. See its log." > report.md
        fi
        { echo "<!-- $NAME -->"; cat report.md; } > comment.md

    - name: Post the comment, or update the last one
      if: steps.wanted.outcome == 'success'
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        NAME: ${{ inputs.name }}
        HEAD: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
        HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
      run: |
        cd "$RUNNER_TEMP/corpora/out"
        api="repos/$GITHUB_REPOSITORY"
        pull=$(gh api -X GET "$api/pulls" -f head="$HEAD" \
          --jq 'map(select(.head.sha == env.HEAD_SHA))[0].number // empty')
        test -n "$pull" || exit 0  # It was closed, or it has a newer commit.
        last=$(gh api --paginate "$api/issues/$pull/comments" --jq '.[]
          | select(.user.login == "github-actions[bot]")
          | select(.body | startswith("<!-- " + env.NAME + " -->")) | .id' | tail -n 1)
        if test -n "$last"; then
          gh api --silent -X PATCH "$api/issues/comments/$last" -F body=@comment.md
        else
          gh api --silent "$api/issues/$pull/comments" -F body=@comment.md
        fi
