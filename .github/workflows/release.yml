# Builds and verifies the wheels of each pull request, and releases those of each v* tag.
name: Release wheels

on:
  push:
    tags: ["v*"]
  pull_request:
  # Tags and pull requests start from the default branch's compiler cache. These runs fill it,
  # and use it before GitHub drops it as unused for 7 days.
  schedule:
    - cron: "23 3 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tvmwheel-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  TVMWHEEL: "."
  GH_REPO: ${{ github.repository }}

jobs:
  # Finds in a minute what would otherwise show after the builds.
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
          submodules: recursive
          fetch-depth: 0 # a version can come from the tags, and its label from the history
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - name: Install tvmwheel
        run: |
          python -m pip install --require-hashes --only-binary=:all: -r docker/requirements.txt
          python -m pip install --no-deps --no-build-isolation "$TVMWHEEL"
      - name: Check the tag
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: tvmwheel release check --tag="$GITHUB_REF_NAME"
      - name: Check the profiles together
        env:
          PROFILE_1: "cpu"
          PROFILE_2: "cuda12"
          PROFILE_3: "cuda12-llm"
          PROFILE_4: "cuda13"
          PROFILE_5: "opencl"
        run: tvmwheel build --dry-run --locked --profile "$PROFILE_1" "$PROFILE_2" "$PROFILE_3" "$PROFILE_4" "$PROFILE_5"

  build:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: "cpu"
            profile: "cpu"
          - name: "cuda12"
            profile: "cuda12"
            runtime: "cuda12-runtime"
          - name: "cuda12-llm"
            profile: "cuda12-llm"
          - name: "cuda13"
            profile: "cuda13"
            runtime: "cuda13-runtime"
          - name: "opencl"
            profile: "opencl"
            runtime: "opencl-runtime"
    env:
      PROFILE: ${{ matrix.profile }}
      # It is built beside its full profile, whose modules it must load.
      RUNTIME: ${{ matrix.runtime }}
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
          submodules: recursive
          fetch-depth: 0 # a version can come from the tags, and its label from the history
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - name: Install tvmwheel
        run: |
          python -m pip install --require-hashes --only-binary=:all: -r docker/requirements.txt
          python -m pip install --no-deps --no-build-isolation "$TVMWHEEL"
      # Only the compiled objects: the toolchain downloads about as fast as a cache restores.
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        id: cache
        with:
          path: |
            ~/.cache/tvmwheel/shared/ccache
            ~/.cache/tvmwheel/shared/proofs
          key: ccache_${{ matrix.name }}_${{ hashFiles('configs/locks/*') }}_${{ github.sha }}
          restore-keys: |
            ccache_${{ matrix.name }}_${{ hashFiles('configs/locks/*') }}_
            ccache_${{ matrix.name }}_
      - name: Build and verify
        id: build
        if: github.event_name != 'schedule' || steps.cache.outputs.cache-hit != 'true'
        timeout-minutes: 340 # leaves time to save the cache
        run: tvmwheel build --locked --profile "$PROFILE" ${RUNTIME:+"$RUNTIME"}
      - name: Save the cache, after a failure too
        if: ${{ !cancelled() && steps.build.outcome != 'skipped' && steps.cache.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: |
            ~/.cache/tvmwheel/shared/ccache
            ~/.cache/tvmwheel/shared/proofs
          key: ${{ steps.cache.outputs.cache-primary-key }}${{ steps.build.outcome != 'success' && format('_{0}_{1}', github.run_id, github.run_attempt) || '' }}
      - name: Verify on every Python
        if: steps.build.outcome == 'success'
        run: >
          tvmwheel verify dist/tvm_"${PROFILE//-/_}"-*.whl
          --python 3.10 3.11 3.13 --beside llvmlite --export-modules modules
      - name: Verify the runtime wheel with those modules
        if: steps.build.outcome == 'success' && matrix.runtime
        run: tvmwheel verify dist/tvm_"${RUNTIME//-/_}"-*.whl --modules modules
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: github.event_name != 'schedule'
        with:
          name: wheels-${{ matrix.name }}
          path: dist/
          if-no-files-found: error
      - name: Keep the logs of a failed build
        if: failure()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: logs-${{ matrix.name }}-${{ github.run_attempt }}
          path: ~/.cache/tvmwheel/builds/*/logs/
          if-no-files-found: ignore

  release:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - name: Install tvmwheel
        run: |
          python -m pip install --require-hashes --only-binary=:all: -r docker/requirements.txt
          python -m pip install --no-deps --no-build-isolation "$TVMWHEEL"
      # Each job's files stay in a folder of their own, so that none can replace another's.
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: wheels-*
          path: ${{ runner.temp }}/wheels
      # A private repository needs GitHub Enterprise Cloud for this.
      - uses: actions/attest-build-provenance@96278af6caaf10aea03fd8d33a09a777ca52d62f # v3.2.0
        if: ${{ !github.event.repository.private }}
        with:
          subject-path: ${{ runner.temp }}/wheels/**/*.whl
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: tvmwheel release publish --tag="$GITHUB_REF_NAME" --dir="$RUNNER_TEMP/wheels"
