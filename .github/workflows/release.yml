# Makes the packages for a tag, tries them, and attaches them to its release.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions: {}
jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    container:
      image: debian:12
      # For the namespaces in which Arm programs run.
      options: --privileged
    steps:
      - name: Install git
        run: |
          apt-get -q update
          apt-get -qy install --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        run: grep -F "AC_INIT([benchcli], [${GITHUB_REF_NAME#v}])" configure.ac
      - name: Make the packages
        run: BENCHCLI_ORIGIN="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" scripts/package
      - name: Try them
        run: scripts/test-packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build-package/release/
          if-no-files-found: error
  attach:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - name: Attach the packages
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" --clobber ./*
          else
            gh release create "$GITHUB_REF_NAME" --verify-tag --title "benchcli ${GITHUB_REF_NAME#v}" \
              --notes "NEWS lists the changes, and docs/installing.md the ways to install." ./*
          fi
