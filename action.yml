name: turndrill
description: Certify an LLM agent runtime against fake providers, or merge the shards of such a run.
branding: {icon: shield, color: green}

inputs:
  command:
    description: The command that starts your adapter, such as "node adapter.mjs". Quotes group words; nothing is expanded or escaped.
  merge:
    description: In place of command, a folder whose subfolders each hold one shard's report.json.
  baseline:
    description: A file of known failures.
  require:
    description: Profiles that must run, such as "core recovery+cancel+safe", separated by spaces or commas.
  fail-on:
    description: The least severity that fails the gate, which is critical, major or minor.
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
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        # turndrill itself removes earlier reports, but a refusal comes before it runs.
        refuse() {
          if [[ $INPUT_OUT ]]; then rm -f -- "$INPUT_OUT"/{report.json,report.html,junit.xml,summary.md,badge.svg}; fi
          echo "::error title=turndrill::$1"
          exit 2
        }

        # Quotes group words. Nothing is expanded, and a backslash stays, as in a Windows path.
        split() {
          local text="$2 " word='' begun='' quote='' char i
          words=()
          for ((i = 0; i < ${#text}; i++)); do
            char=${text:i:1}
            if [[ $quote && $char = "$quote" ]]; then quote=''
            elif [[ $quote ]]; then word+=$char
            elif [[ $char = [\"\'] ]]; then quote=$char begun=yes
            elif [[ $char != [[:space:]] ]]; then word+=$char begun=yes
            elif [[ $begun ]]; then words+=("$word"); word='' begun=''
            fi
          done
          if [[ $quote ]]; then refuse "The input $1 has an unclosed quote."; fi
        }

        flags=("--out=$INPUT_OUT")
        if [[ $INPUT_BASELINE ]]; then flags+=("--baseline=$INPUT_BASELINE"); fi
        if [[ $INPUT_FAIL_ON ]]; then flags+=("--fail-on=$INPUT_FAIL_ON"); fi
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
          # download-artifact makes no subfolder when there is only one artifact.
          if [[ ${#parts[@]} -eq 0 && -f $INPUT_MERGE/report.json ]]; then parts=("$INPUT_MERGE/report.json"); fi
          [[ ${#parts[@]} -gt 0 ]] || refuse "Neither the merge folder nor a subfolder of it holds a report.json."
          exec "$turndrill" report merge "${flags[@]}" -- "${parts[@]}"
        elif [[ -z $INPUT_MERGE && ${#words[@]} -gt 0 ]]; then
          exec "$turndrill" certify "${flags[@]}" -- "${words[@]}"
        fi
        # With no command, certify would judge the reference runtime, and pass.
        refuse "Set exactly one of the inputs command and merge."
