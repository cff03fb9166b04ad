#!/bin/bash
# The rows of tests/bench/run that are about jobs.

: "${build:?}" "${scratch:?}" "${user:?}" "${ROUNDS:?}"
declare -A pid port size
declare start_time
readonly CLIENTS=16 JOBS_A_NODE=8 USAGE_REPORTS=2500 TORQUE_USAGE_RATE=1000

set_up_queue() {
    client "$1" qmgr >/dev/null <<END
create queue batch queue_type=execution,enabled=true,started=true
set server default_queue=batch,keep_completed=300,acl_roots=root
END
}

# submit SERVER JOBS AT_ONCE: prints the microseconds a job.
submit() {
    probe "$1" time "$2" "$3" "$(program "$1" qsub)" empty.sh
}

# expect_jobs SERVER COUNT STATE
expect_jobs() {
    local found
    found=$(client "$1" qstat | grep -c " $3 batch") || true
    ((found == $2)) || die "$1 has $found jobs in state $3, not $2"
}

# nodes_are_free SERVER
nodes_are_free() {
    local listing
    listing=$(client "$1" pbsnodes -l) && [[ -z $listing ]]
}

# Each server gets its own kind of mom and scheduler, for the one node "head".
start_mom_and_scheduler() {
    local home=$scratch/$1
    mkdir -p "$home"/{mom_priv/jobs,mom_logs,sched_priv,sched_logs}
    # shellcheck disable=SC2016
    printf '$pbsserver head:%s\n$usecp *:%s %s\n' "${port[$1]}" "$scratch"{,} >"$home/mom_priv/config"
    if [[ $1 == torque ]]; then
        mkdir -m 1777 "$home/undelivered"
        LD_LIBRARY_PATH=$TORQUE_PREFIX/lib "$TORQUE_PREFIX/sbin/pbs_mom" -D &>"$home.mom.log" &
        pid[$1-mom]=$!
        echo 'round_robin: False all' >"$home/sched_priv/sched_config"
        touch "$home"/sched_priv/{holidays,resource_group,dedicated_time}
        PBSDEBUG=1 LD_LIBRARY_PATH=$TORQUE_PREFIX/lib "$TORQUE_PREFIX/sbin/pbs_sched" &>"$home.sched.log" &
        pid[$1-sched]=$!
    else
        (umask 077 && client "$1" pbsnodes --issue-key head >"$home/mom_priv/key")
        "$build/bin/pbs_mom" -D -d "$home" &>"$home.mom.log" &
        pid[$1-mom]=$!
        client "$1" qmgr -c 'set server scheduler = builtin'
    fi
    await "the mom of $1" nodes_are_free "$1"
    client "$1" qmgr -c 'set server scheduling = true'
}

# Torque calls its scheduler on a timer of 250 ms, so the jobs come at random moments.
measure_finish() {
    local job time
    for ((job = 0; job < 6; job++)); do
        sleep "0.$((100 + RANDOM % 250))"
        time=$(as_client_of "$1" "$build/bench/probe" job "$scratch/$1/server_priv/accounting" \
            setpriv --reuid "$user" --regid "$user" --keep-groups "$(program "$1" qsub)" empty.sh)
        record finish "$1" "$time" 1000
    done
}

compare_running() {
    local server
    for server in "${servers[@]}"; do
        make_home "$server"
        echo 'head np=2' >"$scratch/$server/server_priv/nodes"
        start "$server"
        set_up_queue "$server"
        start_mom_and_scheduler "$server"
    done
    each_in_turn measure_finish
    stop "${servers[@]/%/-mom}" "${servers[@]}" ${TORQUE_PREFIX:+torque-sched}
}

# measure_submission AT_ONCE JOBS SERVER
measure_submission() {
    local time
    time=$(submit "$3" "$2" "$1")
    record "submit-$1" "$3" 1000000 "$time"
}

# Starts the servers with no jobs, and notes their memory in `empty`.
start_queues() {
    local server
    for server in "${servers[@]}"; do
        make_home "$server"
        start "$server"
        set_up_queue "$server"
        empty[$server]=$(resident_bytes "$server")
    done
}

# measure_queues LENGTH...: one for each server. The submissions come last, since they lengthen the queue.
measure_queues() {
    local server
    for server in "${servers[@]}"; do
        record job-memory "$server" $(($(resident_bytes "$server") - empty[$server])) "$1"
        expect_jobs "$server" "$1" Q
        shift
    done
    if wanted qstat; then
        each_in_turn measure_client qstat 2 qstat
        each_in_turn measure_client qstat-f 2 qstat -f
    fi
    if wanted submit; then each_in_turn measure_submission "$CLIENTS" $((JOBS / REPEATS)); fi
}

# The queues are filled by one client, since many at once make Torque's threads take memory that is not the jobs'.
compare_queues() {
    local length=$((JOBS - JOBS % REPEATS))
    local -A empty
    start_queues
    each_in_turn measure_submission 1 $((length / REPEATS))
    measure_queues "$length" "$length"
    stop "${servers[@]}"
}

count_jobs() {
    client "$1" qselect | wc -l
}

measure_restart() {
    local before
    before=$(count_jobs "$1")
    stop "$1"
    start "$1"
    record job-start "$1" "$start_time" 1000
    expect_jobs "$1" "$before" Q
}

compare_queue_lengths() {
    local servers=(small large)
    local -A empty
    start_queues
    echo "queueing: $((LARGE_JOBS / 10)) and $LARGE_JOBS jobs" >&2
    submit small $((LARGE_JOBS / 10)) "$CLIENTS" >/dev/null
    submit large "$LARGE_JOBS" "$CLIENTS" >/dev/null
    measure_queues $((LARGE_JOBS / 10)) "$LARGE_JOBS"
    each_in_turn measure_restart
    stop "${servers[@]}"
}

# Starts simulated moms, whose summaries come on descriptor 3, and runs 8 jobs on each.
start_jobs_on_simulated_moms() {
    local options=(--rounds "$rounds" --timeout 10) node job=0 ids
    [[ $1 != torque ]] || options+=(--interval "$((size[$1] * 1000 / TORQUE_USAGE_RATE))e-3")
    exec 3< <(launcher='exec' momsim "$1" --server "127.0.0.1:${port[$1]}" --take-jobs --relay "$RELAY" "${options[@]}")
    pid[momsim]=$!
    read -r _ <&3
    await "the nodes of $1" nodes_are_free "$1"
    submit "$1" $((size[$1] * JOBS_A_NODE)) "$CLIENTS" >/dev/null
    mapfile -t ids < <(client "$1" qselect)
    for node in $(momsim "$1" --print nodes | cut -d' ' -f1); do
        client "$1" qrun -H "$node" "${ids[@]:job:JOBS_A_NODE}"
        job=$((job + JOBS_A_NODE))
    done
    expect_jobs "$1" "$job" R
}

# The simulated moms have one port, so here the servers cannot take turns.
measure_usage() {
    local -A size=([$1]=$((JOBS / JOBS_A_NODE)))
    local rounds=$(((USAGE_REPORTS * ROUNDS + size[$1] - 1) / size[$1])) repeat before summary sent refused shown
    echo "measuring: usage ($1)" >&2
    make_home "$1" nodes hierarchy
    start "$1"
    set_up_queue "$1"
    start_jobs_on_simulated_moms "$1"
    for ((repeat = 1; repeat <= REPEATS; repeat++)); do
        before=$(cpu_time "$1")
        kill -USR1 "${pid[momsim]}"
        read -r summary <&3
        read -r _ sent _ _ _ refused _ <<<"${summary//[,;]/}"
        record usage "$1" $(($(cpu_time "$1") - before)) "$sent"
        # A simulated job's memory tells the round.
        shown=$(client "$1" qstat -f | grep -c "resources_used.mem = $((1000000 + (repeat + 1) * rounds))kb") || true
        echo "usage $1 $refused $((size[$1] * JOBS_A_NODE - shown))" >>"$scratch/losses"
    done
    stop momsim "$1"
}

# compare_jobs SERVER...
compare_jobs() {
    local servers=("$@") server
    echo '#!/bin/sh' >empty.sh
    # Each of Torque's commands uses up a privileged port, which would otherwise linger for a minute.
    echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets
    if wanted finish; then compare_running; fi
    if wanted submit qstat; then compare_queues; fi
    if wanted usage; then
        for server in "${servers[@]}"; do
            measure_usage "$server"
        done
    fi
}
