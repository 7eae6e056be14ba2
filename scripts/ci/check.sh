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

# move_line PATH LINE COMMIT prints where a line of HEAD is in that commit, or null.
move_line() {
    { git diff -U0 --no-ext-diff HEAD "$3" -- ":(top,literal)$1" 2>/dev/null || true; } |
        awk -v line="$2" '/^@@ / {
            old = split(substr($2, 2), from, ",") == 2 ? from[2] : 1
            new = split(substr($3, 2), to, ",") == 2 ? to[2] : 1
            if (line >= from[1] + (old ? old : 1)) shift += new - old
            else if (old && line >= from[1]) is_gone = 1
        } END { print is_gone ? "null" : line + shift }'
}

# list_guilty_lines REPORTS COMMIT prints each regression as JSON, with the `path` and `line` of its
# cause or with null for both. The check may have run on a merge, while the diff shows COMMIT.
list_guilty_lines() {
    local finding path line
    [ -f "$1/benchcli.json" ] || return 0
    jq -c --arg top "$(git rev-parse --show-toplevel)/" \
        --rawfile tracked <(git ls-files -z --full-name :/) '
        ($tracked | split("\u0000")) as $files
        | .verdicts[] | select(.result == "regression")
        | (.file | ltrimstr($top) | split("/")
            | reduce .[] as $part ([]; if $part == "." then . elif $part == ".." then .[:-1]
                else . + [$part] end) | join("/")) as $path
        | {benchmark, message, line, path: ($path | select(IN($files[])) // "")}' "$1/benchcli.json" |
        while read -r finding; do
            path=$(jq -r .path <<<"$finding") line=null
            [ -z "$path" ] || line=$(move_line "$path" "$(jq '.line | numbers' <<<"$finding")" "$2")
            jq -c --argjson line "$line" '.line = $line | .path = (if $line then .path else null end)' \
                <<<"$finding"
        done
}
