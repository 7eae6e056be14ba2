# shellcheck shell=bash
# Set-up that the other scripts share. They source it from the top of the project.

library_packages=(libc6-dev libglib2.0-dev libpcre2-dev libcsv-dev libjansson-dev zlib1g-dev libdw-dev
    libiberty-dev)
# Debian 13's libxlsxwriter-dev needs libminizip-dev, and does not depend on it.
build_packages=(gcc make autoconf automake pkg-config valgrind "${library_packages[@]}"
    libxlsxwriter-dev libminizip-dev)
# shellcheck disable=SC2034
test_packages=(g++ php-cli php-cgi libcriterion-dev git perl ruby python3 python3-pytest python3-pytest-xdist
    python3-openpyxl parallel groff-base zsh clang musl-tools golang-go libbenchmark-dev
    php-xml liburing-dev rsync sqlite3 cmake mariadb-server-core mariadb-client-core postgresql
    php-mysql php-sqlite3 libjemalloc2 libtcmalloc-minimal4
    python3-pytest-benchmark phpunit catch2 cargo librust-criterion-dev nodejs
    munge slurmctld slurmd slurm-client python3-yaml jq curl cmark-gfm)
# Other builds of nodejs have their own npm, and conflict with Debian's.
command -v npm >/dev/null || test_packages+=(npm)
# shellcheck disable=SC2034
lint_packages=(clang-format clang-tidy shellcheck black flake8 mypy node-typescript)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. As root, run: $*" >&2
        return 1
    fi
}

# Installs what building needs, and the packages given, if they are missing.
install_packages() {
    local wanted=("${build_packages[@]}" "$@") missing=() package
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure that you have your system's versions of:" >&2
        echo "  ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0
    echo "Installing: ${missing[*]}" >&2
    as_root apt-get -q update >/dev/null
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        install --no-install-recommends "${missing[@]}" >/dev/null
}

# configure_in FOLDER [CONFIGURE-OPTION]...
# It always configures, since a package may have been installed since the last time.
configure_in() {
    local folder=$1
    shift
    echo "Building in $folder/" >&2
    [ -x configure ] || autoreconf --install 2>/dev/null || autoreconf --install
    mkdir -p "$folder"
    (cd "$folder" && "$(realpath --relative-to=. "$OLDPWD")/configure" --quiet "$@")
}

# build FOLDER [CONFIGURE-OPTION]...
build() {
    configure_in "$@"
    make -C "$1" -s -j "$(nproc)" >/dev/null
}
