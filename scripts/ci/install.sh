# shellcheck shell=bash
# Gets the benchcli that belongs to this source, for both CI services.

source_folder=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/common.sh
. "$source_folder/scripts/common.sh"

fail() {
    echo "benchcli: $*" >&2
    exit 2
}

short_hash() { sha256sum | cut -c 1-16; }

# A job in a container may lack these.
install_tools() {
    command -v git curl jq | awk 'END { exit NR != 3 }' && return
    command -v apt-get >/dev/null || fail "this job needs git, curl and jq; add them to its image"
    as_root apt-get -q update >/dev/null
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
        git curl jq ca-certificates >/dev/null
}

# Changes with the source and with the system that it would be built on.
program_key() {
    {
        uname -m
        cat /etc/os-release
        cd "$source_folder" && find configure.ac Makefile.am m4 src -type f -print0 |
            LC_ALL=C sort -z | xargs -0 sha256sum
    } | short_hash
}

# take_package PREFIX. The service's download_asset TAG FILE prints a file of a release.
take_package() {
    local version asset folder
    version=$(sed -n 's/^AC_INIT(\[benchcli\], *\[\([^]]*\)\].*/\1/p' "$source_folder/configure.ac")
    asset=benchcli-$version-linux-$(uname -m).tar.gz
    folder=$1.download
    mkdir -p "$folder" "$1"
    if ! { download_asset "v$version" SHA256SUMS >"$folder/SHA256SUMS" &&
        download_asset "v$version" "$asset" >"$folder/$asset"; }; then
        rm -r "$folder"
        return 1
    fi
    (cd "$folder" && sha256sum "$asset" | grep -qxFf - SHA256SUMS) ||
        fail "$asset does not have the checksum that its release gives; run the job again"
    tar -xzf "$folder/$asset" -C "$1" --strip-components=1 --no-same-owner && rm -r "$folder"
}

build_program() {
    local copy
    copy=$(mktemp -d)
    cp -a "$source_folder/." "$copy"
    # The job's flags are meant for its own project.
    env -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS "$copy/scripts/install" "$1"
    rm -rf "$copy"
}

program_works() { "$1/bin/benchcli" --version >/dev/null 2>&1; }

# install_program PREFIX, which a cache may have filled.
install_program() {
    # One that an earlier job built needs its libraries on this machine too.
    if [ -e "$1/built" ]; then install_packages git; fi
    program_works "$1" && return
    rm -rf "$1"
    take_package "$1" && program_works "$1" && return
    echo "There is no package of this version for this system, so benchcli is built." >&2
    rm -rf "$1"
    build_program "$1"
    touch "$1/built"
}
