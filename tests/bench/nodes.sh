#!/bin/bash
# The rows of tests/bench/run that are about node status.

: "${scratch:?}" "${ROUNDS:?}"
declare -A port size
declare start_time kind
readonly BURST=2000 RELAY=100
round=0

# send SERVER ROUNDS OPTION...: sets sent, refused and bytes.
send() {
    local server=$1 rounds=$2 summary patience=600
    shift 2
    # Torque now and then leaves a connection hanging. Muster's first reports may wait long for name look-ups.
    [[ $server != torque ]] || patience=3
    summary=$(momsim "$server" --server "127.0.0.1:${port[$server]}" --first-round $((round + 1)) --rounds "$rounds" \
        --timeout "$patience" "$@") || (($? == 1))
    read -r _ sent _ _ _ refused bytes _ <<<"${summary//[,;]/}"
    round=$((round + rounds))
}

# count_stored SERVER: the nodes that show their own report of the last round.
count_stored() {
    client "$1" pbsnodes -a | awk -v round="$round" '
        /^[^ ]/ { node++ }
        $1 == "status" && index($0, sprintf("netload=1%06d%07d,", round, node)) { stored++ }
        END { print stored + 0 }'
}

# record_losses ROW SERVER NODES: an acknowledgement does not prove that a report was kept.
record_losses() {
    local stored=$3
    [[ $2 == floor ]] || stored=$(count_stored "$2")
    echo "$1 $2 $refused $(($3 - stored))" >>"$scratch/losses"
}

# measure_cpu ROW ROUNDS TORQUE_RATE RELAY SERVER. Torque drops what it cannot keep up with, so it gets its reports at
# that rate a second.
measure_cpu() {
    local row=$1 rounds=$2 rate=$3 server=$5 options=(--relay "$4") before after
    rounds=$(((rounds * ROUNDS * NODES + size[$server] - 1) / size[$server]))
    if [[ $server == torque ]]; then
        rounds=1
        options+=(--interval "$((NODES * 1000 / rate))e-3")
    fi
    before=$(cpu_time "$server")
    send "$server" "$rounds" "${options[@]}"
    after=$(cpu_time "$server")
    record "$row" "$server" $((after - before)) "$sent"
    record_losses "$row" "$server" "${size[$server]}"
}

measure_burst() {
    local moms=$((BURST < NODES ? BURST : NODES)) stored
    send "$1" 1 --nodes "$moms" --connections "$moms" --timeout 10 2>/dev/null
    cpu_time "$1" >/dev/null
    stored=$((moms - refused))
    [[ $1 == floor ]] || stored=$(count_stored "$1")
    record burst "$1" $((moms - (stored < moms - refused ? stored : moms - refused)))
}

# measure_memory ROW: what a node adds to an empty server, beyond the bytes of its report.
measure_memory() {
    local server
    for server in "${servers[@]}"; do
        [[ $server != floor ]] || continue
        record "$1" "$server" $(($(resident_bytes "$server") - empty[$server] - size[$server] * report_size)) "${size[$server]}"
        record "$1-total" "$server" "$(resident_bytes "$server")" 1000000
    done
}

measure_empty_servers() {
    local server
    for server in "${servers[@]}"; do
        [[ $server != floor ]] || continue
        make_home "$server"
        start "$server"
        empty[$server]=$(resident_bytes "$server")
        stop "$server"
    done
}

measure_start() {
    [[ $1 != floor ]] || return 0
    make_home "$1" nodes
    start "$1"
    record start "$1" "$start_time" 1000
    stop "$1"
}

# Starts the servers and gives every node a first report. Sets report_size.
start_cluster() {
    local server
    for server in "${servers[@]}"; do
        echo "starting: $server with ${size[$server]} $kind nodes" >&2
        make_home "$server" nodes hierarchy
        start "$server"
        cpu_time "$server" >/dev/null
        send "$server" 1 --relay "$RELAY" --connections 1
        report_size=$((bytes / sent))
    done
}

measure_plain_nodes() {
    start_cluster
    if wanted direct; then each_in_turn measure_cpu direct 2 4000 1; fi
    if wanted relayed memory; then each_in_turn measure_cpu relayed 30 8000 "$RELAY"; fi
    if wanted memory; then measure_memory memory; fi
    if wanted query; then
        each_in_turn measure_client query-a 1 pbsnodes -a
        each_in_turn measure_client query-x 1 pbsnodes -x
        each_in_turn measure_client query-l 1 pbsnodes -l
    fi
    if wanted client && [[ ${servers[0]} == muster ]]; then
        each_in_turn measure_client client-version 20 pbsnodes --version
        each_in_turn measure_client client-node 20 pbsnodes "$(momsim muster --nodes 1 --print nodes | cut -d' ' -f1)"
    fi
    if wanted burst && [[ ${servers[0]} == muster ]]; then each_in_turn measure_burst; fi
    stop "${servers[@]}"
}

measure_gpu_nodes() {
    local kind=gpu
    start_cluster
    each_in_turn measure_cpu gpu 10 3000 "$RELAY"
    if wanted memory; then measure_memory memory-gpu; fi
    stop "${servers[@]}"
}

# compare_nodes SERVER...
compare_nodes() {
    local servers=("$@")
    local -A empty
    if wanted memory; then measure_empty_servers; fi
    if wanted direct relayed burst query memory client; then measure_plain_nodes; fi
    if wanted gpu; then measure_gpu_nodes; fi
    if wanted start; then each_in_turn measure_start; fi
}
