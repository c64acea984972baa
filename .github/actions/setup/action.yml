name: Set up relay-receiver
description: Puts relay-receiver on the PATH. It builds the revision that `uses` names once, and then takes it from the cache.

outputs:
  cache-hit:
    description: "`true` if nothing had to be built"
    value: ${{ steps.cache.outputs.cache-hit }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        key=$("$GITHUB_ACTION_PATH/cache-key")
        echo "key=$key" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ~/.relay-receiver
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: >-
        cargo install --locked --force --path "$GITHUB_ACTION_PATH/../../.."
        --root ~/.relay-receiver --target-dir "$RUNNER_TEMP/relay-receiver"
    # The cache is saved here, since a failing test would prevent a save at the end of the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ~/.relay-receiver
    - shell: bash
      run: echo ~/.relay-receiver/bin >>"$GITHUB_PATH"
