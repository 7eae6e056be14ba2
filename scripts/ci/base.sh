# shellcheck shell=bash
# Fetches what a shallow clone lacks for a comparison with its base.

base_ref=refs/benchcli/base

# A merge base can be trusted only if no commit between it and the two sides has lost its parents.
has_merge_base() {
    local shallow
    shallow=$(git rev-parse --git-path shallow)
    git merge-base HEAD "$base_ref" >/dev/null 2>&1 &&
        { [ ! -s "$shallow" ] || ! grep -qxFf <(git rev-list "HEAD...$base_ref") "$shallow"; }
}

# fetch_submodules FOLDER COMMIT
fetch_submodules() {
    local mode commit path
    while IFS=$' \t' read -rd '' mode _ commit path; do
        if [ "$mode" != 160000 ] || [ ! -e "$1/$path/.git" ]; then continue; fi
        git -C "$1/$path" cat-file -e "$commit" 2>/dev/null ||
            git -C "$1/$path" fetch -q --no-tags --depth 1 origin "$commit"
        fetch_submodules "$1/$path" "$commit"
    done < <(git -C "$1" ls-tree -r -d -z "$2")
}

# fetch_base REF-OR-COMMIT prints the merge base of that and HEAD.
fetch_base() {
    local fetch=(git fetch -q --no-tags --no-recurse-submodules) depth base
    local wanted=(-- origin "+$1:$base_ref" "$(git rev-parse HEAD)")
    if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
        for depth in $(($(git rev-list --count HEAD) + 32)) 1024 2147483647; do
            "${fetch[@]}" --depth "$depth" "${wanted[@]}" || return
            if has_merge_base; then break; fi
        done
    else
        "${fetch[@]}" "${wanted[@]}" || return
    fi
    base=$(git merge-base HEAD "$base_ref") || return
    git update-ref -d "$base_ref"
    # A partial clone fetches a file when it is first needed, and the check will have no token.
    if git config remote.origin.promisor >/dev/null; then
        git log --stat -m --first-parent "$base..HEAD" >/dev/null
        git diff --stat "$base" HEAD >/dev/null
    fi
    fetch_submodules "$(git rev-parse --show-toplevel)" "$base" >&2
    echo "$base"
}

# fetch_base_of_push COMMIT. After a forced push or a new branch, the parent takes its place.
fetch_base_of_push() {
    fetch_base "$1" 2>/dev/null ||
        fetch_base "$(git cat-file commit HEAD | sed -n '2s/^parent //p' | grep . || git rev-parse HEAD)"
}
