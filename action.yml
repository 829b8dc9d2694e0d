name: turndrill
description: Certify an LLM agent runtime against fake providers, or merge the shards of such a run.
branding: {icon: shield, color: green}

inputs:
  command:
    description: The command that starts your adapter, such as "node adapter.mjs". Quotes group words; nothing is expanded.
  merge:
    description: In place of command, a folder whose subfolders each hold one shard's report.json.
  baseline:
    description: A file of known failures.
  require:
    description: Profiles that the subject must go on declaring, separated by spaces or commas.
  shard:
    description: The part of the suite to run, as I/N.
  args:
    description: Further flags, such as "--profile core --timeout-scale 2". They are split like command.
  out:
    description: The folder for the reports.
    default: turndrill-out
  working-directory:
    description: The folder in which turndrill runs. The other paths are relative to it.
    default: .

runs:
  using: composite
  steps:
    # setup-go changes PATH for the rest of the job, so a Go that is already there is left in charge.
    - id: go
      shell: bash
      run: if command -v go >/dev/null; then echo found=true >>"$GITHUB_OUTPUT"; fi

    - if: steps.go.outputs.found != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - id: build
      name: Build turndrill
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOFLAGS: -buildvcs=false
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/turndrill-bin/" ./cmd/turndrill

    - id: run
      name: Run turndrill
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        refuse() { echo "::error title=turndrill::$1"; exit 2; }

        # xargs honours quotes and evaluates nothing.
        split() {
          words=()
          [[ $2 = *[![:space:]]* ]] || return 0
          xargs printf '%s\0' <<<"$2" >"$RUNNER_TEMP/turndrill-words" || refuse "The input $1 has an unclosed quote."
          while IFS= read -r -d '' word; do words+=("$word"); done <"$RUNNER_TEMP/turndrill-words"
        }

        flags=("--out=$INPUT_OUT")
        if [[ $INPUT_BASELINE ]]; then flags+=("--baseline=$INPUT_BASELINE"); fi
        if [[ $INPUT_SHARD ]]; then flags+=("--shard=$INPUT_SHARD"); fi
        split require "${INPUT_REQUIRE//,/ }"
        for profile in "${words[@]}"; do flags+=("--require=$profile"); done
        split args "$INPUT_ARGS"
        flags+=("${words[@]}")
        split command "$INPUT_COMMAND"

        turndrill=$RUNNER_TEMP/turndrill-bin/turndrill
        if [[ $INPUT_MERGE && ${#words[@]} -eq 0 ]]; then
          shopt -s nullglob
          parts=("$INPUT_MERGE"/*/report.json)
          [[ ${#parts[@]} -gt 0 ]] || refuse "No subfolder of the merge folder holds a report.json."
          exec "$turndrill" report merge "${flags[@]}" -- "${parts[@]}"
        elif [[ -z $INPUT_MERGE && ${#words[@]} -gt 0 ]]; then
          exec "$turndrill" certify "${flags[@]}" -- "${words[@]}"
        fi
        # With no command, certify would judge the reference runtime, and pass.
        refuse "Set exactly one of the inputs command and merge."
