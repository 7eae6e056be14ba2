# shellcheck shell=bash
# Words the verdict, and keeps one comment with it on a pull or merge request.

# print_verdict REPORTS JOB-URL FLAMES-URL
print_verdict() {
    printf '<!-- benchcli: %s -->\n### %s\n\n' "$BENCHCLI_NAME" "$BENCHCLI_NAME"
    # A build could have written this file: as a link to a secret, or with a command for GitLab.
    if [ -f "$1/benchcli.md" ] && [ ! -L "$1/benchcli.md" ] && [ ! -L "$1" ]; then
        head -c 64000 "$1/benchcli.md" | tr -d '\r' | sed -E '1d; s,^([[:space:]]*)/,\1\\/,'
    else
        echo "Nothing could be compared. The log says why."
    fi
    printf '\n[Log](%s)%s\n' "$2" "${3:+ · [Flame graphs]($3)}"
}

# call_api URL [CURL-OPTION]... The token is on no command line, where others could read it.
call_api() {
    curl --silent --show-error --fail --max-time 60 \
        --header @<(printf 'Authorization: Bearer %s\n' "$BENCHCLI_TOKEN") "$@"
}

# find_comment LIST-URL USER-URL prints the id of ours, if there is one. Anyone can write the first
# line, so the author must be the token's user. A token of GitHub's own has none, and writes as a bot.
find_comment() {
    local user page comments
    user=$(call_api "$2" 2>/dev/null | jq .id) || user=null
    for ((page = 1; ; page++)); do
        comments=$(call_api "$1?per_page=100&page=$page") || return
        jq -e --argjson user "$user" --arg mark "<!-- benchcli: $BENCHCLI_NAME -->" '
            first(.[] | select((.body // "" | startswith($mark)) and
                ((.user // .author) | if $user then .id == $user else .type == "Bot" end))).id
            // false' <<<"$comments" | grep -x '[0-9]*' && return
        [ "$(jq length <<<"$comments")" -eq 100 ] || return 0
    done
}

# keep_comment TEXT LIST-URL USER-URL EDIT-METHOD EDIT-URL
keep_comment() {
    local id method=POST address=$2
    id=$(find_comment "$2" "$3") || return
    if [ -n "$id" ]; then method=$4 address=$5/$id; fi
    jq -Rs '{body: .}' <<<"$1" | call_api "$address" --request "$method" --output /dev/null \
        --header 'Content-Type: application/json' --data-binary @-
}
