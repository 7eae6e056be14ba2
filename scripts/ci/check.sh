# shellcheck shell=bash
# Runs `benchcli check` for both CI services, and keeps its cache between their jobs.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/benchcli

# A build may go on only with the compilers and libraries that began it.
system_key() {
    { uname -m && cat /etc/os-release && { dpkg-query -W 2>/dev/null || true; }; } | short_hash
}

# A machine that outlives its jobs has its own cache, which another job may be using.
unpack_cache() {
    [ -s "$1" ] && [ ! -e "$cache" ] || return 0
    mkdir -p "$cache"
    if ! tar -xpf "$1" -C "$cache" --no-same-owner; then
        rm -rf "$cache"
        return 0
    fi
    # Otherwise git would write each file anew, and a build would take them all for changed.
    find "$cache" -name .git -type d -prune -execdir git update-index -q --refresh \; || true
}

# The format keeps the times that builds go by. A checkout that no build goes on from is left out.
pack_cache() {
    local checkout left_out=()
    mkdir -p "$cache" "$(dirname "$1")"
    for checkout in "$cache"/checkouts/*/[ab]; do
        [ -e "$checkout.built" ] || left_out+=("--exclude=.${checkout#"$cache"}")
    done
    tar -cf "$1" -C "$cache" --format=posix "${left_out[@]}" . || rm -f "$1"
}

# A checkout step leaves its token in git's settings, as a header or in an address.
declare -A git_settings=()
hide_git_tokens() {
    local file pattern='^[[:space:]]*extraheader[[:space:]]*=|://[^/@]*:[^/@]*@'
    # shellcheck disable=SC2016
    local list='git config -z --local --includes --show-origin --name-only --list |
        sed -zn "s/^file://p" | xargs -0r realpath -z --'
    while IFS= read -rd '' file; do
        grep -qiE "$pattern" "$file" || continue
        git_settings[$file]=$(<"$file")
        sed -E '/^[[:space:]]*extraheader[[:space:]]*=/Id; s,://[^/@]*:[^/@]*@,://,' \
            <<<"${git_settings[$file]}" >"$file"
    done < <(cd "$(git rev-parse --show-toplevel)" && sh -c "$list" &&
        git submodule -q foreach --recursive "$list")
}

restore_git_tokens() {
    local file
    for file in "${!git_settings[@]}"; do
        printf '%s\n' "${git_settings[$file]}" >"$file"
    done
}

# run_check PREFIX BASE REPORTS ARCHIVE gives the exit code of the check.
run_check() (
    local arguments=() code=0
    mkdir -p "$3"
    rm -rf "$3"/benchcli.{md,json,xml} "$3/flames"
    # xargs reads quotes, and expands nothing.
    xargs true <<<"${BENCHCLI_ARGUMENTS-}" || fail "the input arguments has an unclosed quote"
    mapfile -d '' arguments < <(xargs -r printf '%s\0' <<<"${BENCHCLI_ARGUMENTS-}")
    unpack_cache "$4"
    trap restore_git_tokens EXIT
    hide_git_tokens
    # A job may have turned Xdebug on for its tests.
    XDEBUG_MODE=off "$1/bin/benchcli" check "$2" -j auto --reports "$3" --flames "$3/flames" \
        "${arguments[@]}" </dev/null 2>&1 || code=$?
    pack_cache "$4"
    exit "$code"
)

# list_guilty_lines REPORTS prints each regression as JSON. One that has no line in the repository
# gets `path` null.
list_guilty_lines() {
    [ -f "$1/benchcli.json" ] || return 0
    jq -c --arg top "$(git rev-parse --show-toplevel)/" \
        --rawfile tracked <(git ls-files -z --full-name :/) '
        ($tracked | split("\u0000")) as $files
        | .verdicts[] | select(.result == "regression")
        | (.file | ltrimstr($top) | split("/")
            | reduce .[] as $part ([]; if $part == "." then . elif $part == ".." then .[:-1]
                else . + [$part] end) | join("/")) as $path
        | {benchmark, message, line, path: (if .line and any($files[]; . == $path) then $path
            else null end)}' "$1/benchcli.json"
}
