name: sbst
description: Shows how a pull request changes the behaviour of a Rust crate, or what it leaves untested
inputs:
  command:
    description: "`diff` or `check`"
    default: diff
  base:
    description: The branch, tag or commit that the work is to be merged into
    default: ${{ github.base_ref }}
  arguments:
    description: More flags for sbst, with spaces or lines between the words. No shell reads them
    default: ""
  working-directory:
    description: The folder of the crate or the workspace
    default: .
  fail:
    description: Whether a difference or an untested branch fails the step. An error always does
    default: "true"
outputs:
  status:
    description: The exit status of sbst
    value: ${{ steps.run.outputs.status }}
  reports:
    description: A folder with report.sarif, report.html, report.md and report.json
    value: ${{ steps.run.outputs.reports }}
runs:
  using: composite
  steps:
    - id: key
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/run" key
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/sbst
        key: ${{ steps.key.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/run" install
    # This comes before the run, which may fail, and which runs the code of the pull request.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/sbst
        key: ${{ steps.key.outputs.key }}
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_FAIL: ${{ inputs.fail }}
      run: bash "$GITHUB_ACTION_PATH/action/run" search
