#!/bin/bash
# What all the rows of tests/bench/run measure with.

: "${build:?}" "${scratch:?}"
declare -A pid
declare -a servers

wanted() {
    local row
    for row; do
        [[ " $ROWS " == *" $row "* ]] && return
    done
    return 1
}

# record ROW SERVER VALUE [DIVISOR]
record() {
    echo "$1 $2 $3 ${4:-1}" >>"$scratch/results"
}

# each_in_turn COMMAND...: the servers take turns, so that a noisy moment does not fall on just one.
each_in_turn() {
    local repeat server
    echo "measuring: $* (${servers[*]})" >&2
    for ((repeat = 0; repeat < REPEATS; repeat++)); do
        for server in "${servers[@]}"; do
            "$@" "$server"
        done
    done
}

resident_bytes() {
    awk '$1 == "VmRSS:" { print $2 * 1024 }' "/proc/${pid[$1]}/status"
}

# cpu_time SERVER: in microseconds, once it has gone quiet.
cpu_time() {
    "$build/bench/probe" cpu "${pid[$1]}"
}

# probe SERVER ARGUMENT...: the probe, as a user of that server's clients.
probe() {
    as_client_of "$1" as_user "$build/bench/probe" "${@:2}" 2>"$scratch/client.log" || die "$1: $(<"$scratch/client.log")"
}

# measure_client ROW RUNS PROGRAM ARGUMENT... SERVER
measure_client() {
    local server=${*: -1} time
    [[ $server != floor ]] || return 0
    time=$(probe "$server" time "$2" 1 "$(program "$server" "$3")" "${@:4:$#-4}")
    record "$1" "$server" "$time" 1000
}
