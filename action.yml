name: benchcli
description: Compare the benchmarks of a pull request with its base, and name the line that made them slower
branding:
  icon: activity
  color: orange

inputs:
  arguments:
    description: Targets and options for `benchcli check`, quoted as for a shell
    default: ""
  working-directory:
    description: The folder that has benchcli.ini
    default: .
  name:
    description: Names the comment, the cache and the artifact; give each job of a matrix its own
    default: benchcli
  comment:
    description: Whether to keep a comment on the pull request
    default: "true"
  token:
    description: For fetching the base and for the comment
    default: ${{ github.token }}

outputs:
  exit-code:
    description: That of `benchcli check`; 1 means a regression
    value: ${{ steps.check.outputs.exit-code }}
  reports:
    description: The folder with benchcli.md, benchcli.json, benchcli.xml and flames/
    value: ${{ steps.prepare.outputs.reports }}

# Values reach the scripts only as variables, so that no shell reads them.
runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      env:
        BENCHCLI_NAME: ${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/scripts/ci/github" prepare'

    - name: Check out
      if: steps.prepare.outputs.has-checkout != 'true'
      uses: actions/checkout@v6
      with:
        token: ${{ inputs.token }}
        persist-credentials: false
        submodules: recursive

    - name: Restore benchcli
      id: program
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.prepare.outputs.program-key }}

    - name: Install benchcli
      id: install
      shell: bash
      env:
        BENCHCLI_NAME: ${{ inputs.name }}
        BENCHCLI_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/ci/github" install'

    # This is before any code of the pull request runs.
    - name: Save benchcli
      if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.prepare.outputs.program-key }}

    - name: Fetch the base
      id: fetch
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHCLI_NAME: ${{ inputs.name }}
        BENCHCLI_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/ci/github" fetch'

    - name: Restore translations and the base
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.state }}
        key: ${{ steps.install.outputs.state-key }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.install.outputs.state-key }}

    - name: Compare with the base
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHCLI_NAME: ${{ inputs.name }}
        BENCHCLI_BASE: ${{ steps.fetch.outputs.base }}
        BENCHCLI_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/scripts/ci/github" check'

    - name: Save translations and the base
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.state }}
        key: ${{ steps.install.outputs.state-key }}${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload the flame graphs
      id: upload
      if: steps.check.outputs.has-flames == 'true'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-flames
        path: ${{ steps.prepare.outputs.reports }}/flames
        overwrite: true
      # The verdict matters more than its pictures.
      continue-on-error: true

    - name: Give the verdict
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHCLI_NAME: ${{ inputs.name }}
        BENCHCLI_TOKEN: ${{ inputs.token }}
        BENCHCLI_COMMENT: ${{ inputs.comment }}
        BENCHCLI_FLAMES: ${{ steps.upload.outputs.artifact-url }}
        BENCHCLI_EXIT_CODE: ${{ steps.check.outputs.exit-code }}
      run: '"$GITHUB_ACTION_PATH/scripts/ci/github" report'
