# shellcheck shell=bash
# What benchcli-slurm and benchcli-parallel share. Each of them calls read_arguments, starts
# "$shards/job" with job_arguments and a shard's number, and calls join_shards.

# A terminal that has gone must not keep the rows from being joined.
say() {
    echo "${0##*/}: $*" >&2 || true
}

fail() {
    say "$@"
    exit 2
}

usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
}

# read_arguments PROGRAM ARGUMENT...
# Leaves the options for PROGRAM in `options`.
read_arguments() {
    local program=$1
    shift
    [[ ${1-} != -h && ${1-} != --help ]] || { usage && exit 0; }
    [[ $# -ge 2 && $1 =~ ^[1-9][0-9]{0,5}$ && $2 ]] || { usage >&2 && exit 2; }
    [[ $2 != --?* ]] || fail "the history's path must come before $2; write ./$2 for a file"
    [[ ! -d $2 && $2 != */ ]] || fail "$2 is a folder; name a file in it, such as history.csv"
    count=$1
    IFS= read -rd '' history < <(realpath -zm -- "$2")
    shift 2
    options=()
    while [[ $# -gt 0 && $1 != -- ]]; do
        options+=("$1")
        shift
    done
    [[ $# -gt 1 || -f benchcli.ini ]] || fail "there is no benchcli.ini in $PWD"
    command -v "$program" >/dev/null || fail "$program is not on PATH"
    find_benchcli
    make_job "${@:2}"
    trap : PIPE
    signal=
    trap 'signal=INT' INT
    trap 'signal=TERM' TERM
    trap 'signal=HUP' HUP
}

find_benchcli() {
    local own=${BASH_SOURCE[0]%/*}/../../bin/benchcli
    [ -x "$own" ] || own=benchcli
    benchcli=$(command -v -- "${BENCHCLI:-$own}") ||
        fail "cannot find benchcli; put it on PATH, or set BENCHCLI to it"
}

# make_job [RUN-OPTION]...
# Slurm and parallel both read patterns in the paths that they are given, so the job opens its own
# files. It outlives a signal, to let benchcli stop the benchmark and tidy up.
make_job() {
    local results=${history%/*}
    mkdir -p -- "$results/" && shards=$(mktemp -d "$results/shards.XXXXXX") || exit 2
    # shellcheck disable=SC2034
    job_arguments=("$PWD" "$benchcli" "$shards" "$count" --profiles "$results/profiles" "$@")
    cat >"$shards/job" <<'END'
#!/bin/sh
#SBATCH --job-name=benchcli
#SBATCH --cpus-per-task=1
number=${BENCHCLI_SHARD:-$SLURM_ARRAY_TASK_ID} benchcli=$2 count=$4
shard=$3/$number
cd "$1" || exit 2
shift 4
# Slurm may start a shard anew.
rm -f "$shard.csv" "$shard.status"
trap 'kill "$child" 2>/dev/null; wait; exit 143' INT TERM HUP
"$benchcli" run --shard "$number/$count" -o "$shard.csv" "$@" >"$shard.log" 2>&1 &
child=$!
wait "$child"
status=$?
cat "$shard.log"
[ "$status" -gt 3 ] || echo "$status" >"$shard.status"
exit "$status"
END
}

# Exits with the worst status, or by the signal that came. explain_shard may add to a message.
join_shards() {
    local status=0 shard code files
    trap '' INT TERM HUP
    shopt -s nullglob
    files=("$shards"/*.csv)
    for ((shard = 1; shard <= count; shard++)); do
        code=$(cat "$shards/$shard.status" 2>/dev/null) || code=missing
        case $status:$code in
        *:0 | 2:3) ;;
        *:3) status=3 ;;
        *:2) status=2 ;;
        *) [ "$signal" ] || say "shard $shard of $count did not finish$(explain_shard "$shard")" && status=2 ;;
        esac
    done
    if [ "${#files[@]}" -gt 0 ]; then
        "$benchcli" merge --one-batch -o "$history" "${files[@]}" || leave_shards
    fi
    rm -f "${files[@]}" "$shards"/{job,*.log,*.status}
    rmdir "$shards" || leave_shards
    [ "$signal" ] || exit "$status"
    say "interrupted${files[0]:+; the rows that were finished are in $history}"
    trap - "$signal"
    kill -s "$signal" $$
}

leave_shards() {
    say "the shards' rows are kept; to add them to the history, run:"
    printf '    benchcli merge --one-batch -o %q %q/*.csv\n' "$history" "$shards" >&2 || true
    exit 2
}
