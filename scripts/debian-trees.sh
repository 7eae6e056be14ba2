# shellcheck shell=bash
# Debian trees of any architecture, to build against and to run in. The scripts source this from the
# top of the project.

# unpack SUITE FOLDER [MMDEBSTRAP-OPTION]...
# The packages are only unpacked, which needs no privileges and no emulator.
unpack() {
    TAR_OPTIONS=--no-same-owner mmdebstrap --quiet --mode=chrootless --skip=check/chrootless \
        --variant=extract "${@:3}" "$1" "$2"
}

# make_sysroot ROOT
# A compiler sees the tree from outside.
make_sysroot() {
    local link
    find "$1/usr/lib" -type l -lname '/*' | while read -r link; do
        ln -sfr "$1$(readlink "$link")" "$link"
    done
    for link in bin lib; do
        [ -e "$1/$link" ] || ln -s "usr/$link" "$1/$link"
    done
}

# use_sysroot ROOT TRIPLET
use_sysroot() {
    export QEMU_LD_PREFIX=$1 PKG_CONFIG_SYSROOT_DIR=$1
    export PKG_CONFIG_LIBDIR=$1/usr/lib/$2/pkgconfig:$1/usr/share/pkgconfig
}

# get_emulator FOLDER
# The qemu of Debian 12 cannot map signals. This one is a static program.
get_emulator() {
    [ -x "$1/qemu/usr/bin/qemu-aarch64" ] || unpack trixie "$1/qemu" --include=qemu-user
}

# start_emulator FOLDER
# Lets this user namespace run Arm programs, which needs Linux 6.7 or later.
start_emulator() {
    local folder
    folder=$(realpath "$1")
    gcc -O2 -static -DEMULATOR="\"$folder/qemu/usr/bin/qemu-aarch64\"" \
        -o "$folder/emulate" tests/emulate_arm64.c
    mkdir -p "$folder/binfmt"
    mount -t binfmt_misc none "$folder/binfmt"
    # An Arm program has the number of its machine, 183, and of its ELF version at offset 18.
    printf '%s\n' ":arm64:M:18:\\xb7\\x00\\x01\\x00::$folder/emulate:PF" >"$folder/binfmt/register"
}
