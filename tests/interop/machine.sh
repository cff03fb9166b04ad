#!/bin/bash
# The private machine, its daemons, and the checks that scenarios are written in.
# shellcheck disable=SC2034 # the scenarios read $server

readonly PLACE=/var/spool PATIENCE_SECONDS=60
readonly OURS=$PLACE/ours STOCK=$PLACE/stock OTHER=$PLACE/other PBS_HOME=$PLACE/torque OUTPUT=$PLACE/output
readonly WORK=$PLACE/alice
export LD_LIBRARY_PATH=$STOCK/lib TZ=UTC
passed=0

# --- The machine ---

replace_in_etc() {
    cat >"$PLACE/$1"
    mount --bind "$PLACE/$1" "/etc/$1"
}

# Torque has its home, and trqauthd's socket in /tmp, compiled in. The programs may lie below /tmp.
isolate() {
    umask 022
    mount -t tmpfs -o mode=755 none "$PLACE"
    mount --bind --mkdir "$1" "$OURS"
    mount --bind --mkdir "$2" "$STOCK"
    [[ ! $3 ]] || mount --bind --mkdir "$3" "$OTHER"
    mount -t tmpfs none /tmp
    mount -t tmpfs none /run
    cd /tmp || exit
    ip link set lo up
    ip address add 127.0.1.1/32 dev lo
    hostname head
    printf '127.0.0.1 localhost\n127.0.1.1 head\n127.0.1.1 n01\n127.0.1.1 n02\n127.0.3.1 absent\n127.0.3.2 new\n' |
        replace_in_etc hosts
    printf '%s: files\n' passwd group hosts services protocols | replace_in_etc nsswitch.conf
    printf '%s:x:%d:%d::%s:/bin/sh\n' root 0 0 /tmp alice 2000 2000 "$WORK" nobody 65534 65534 / | replace_in_etc passwd
    printf '%s:x:%d:\n' root 0 alice 2000 nogroup 65534 | replace_in_etc group
}

# Ends the daemons of the last scenario, and leaves empty homes and a running trqauthd.
begin_scenario() {
    local daemon
    for daemon in $(jobs -p); do
        { kill -KILL "$daemon" && wait "$daemon"; } 2>/dev/null || true
    done
    rm -rf "$PBS_HOME" "$PLACE"/n0? "$OUTPUT" "$WORK" /tmp/trqauthd-unix
    mkdir "$OUTPUT"
    install -d -o alice -g alice "$WORK"
    make_home "$PBS_HOME"
    start trqauthd "$STOCK/sbin/trqauthd" -D
    echo "-- $1"
}

make_home() {
    mkdir -p "$1"/{aux,checkpoint,spool,undelivered,job_logs,mom_logs,server_logs,mom_priv/jobs} \
        "$1"/server_priv/{accounting,arrays,credentials,hostlist,jobs,queues,acl_{groups,hosts,svr,users}}
    chmod 1777 "$1"/{checkpoint,spool,undelivered}
    echo PATH=/bin:/usr/bin >"$1/pbs_environment"
    echo head >"$1/server_name"
    printf '$%s\n' 'pbsserver head' 'status_update_time 2' 'check_poll_time 2' 'usecp *:/ /' \
        >"$1/mom_priv/config"
}

# start NAME COMMAND...: leaves the daemon's id in $!.
start() {
    "${@:2}" </dev/null &>>"$OUTPUT/$1" &
}

# start_stock_mom NAME SERVICE_PORT [OPTION...]
start_stock_mom() {
    make_home "$PLACE/$1"
    start "$1" "$STOCK/sbin/pbs_mom" -D -d "$PLACE/$1" -A "$1" -m -M "$2" -R $(($2 + 1)) "${@:3}"
}

start_stock_server() {
    start stock-server "$STOCK/sbin/pbs_server" -D "$@"
    server=$!
    await "the stock server starts" 'Server head' stock qmgr -c 'list server'
}

start_our_server() {
    start server "$OURS/pbs_server" -D "$@"
    server=$!
    await "our server starts" 'Server head' stock qmgr -c 'list server'
}

ours() { timeout 20 "$OURS/$1" "${@:2}"; }
stock() { PATH=$STOCK/bin:$STOCK/sbin:$PATH timeout 20 "$@"; }
as_nobody() { setpriv --reuid nobody --regid nogroup --clear-groups "$@"; }

# --- Checks ---

pass() {
    echo "ok     $1"
    passed=$((passed + 1))
}

give_up() {
    tail -n 12 "$OUTPUT"/* "$PLACE"/*/*_logs/* 2>/dev/null | cut -c 1-250 || true
    printf '\nFAILED %s\n%s\ninterop: %d passed, 1 failed\n' "$1" "$2" "$passed"
    exit 1
}

# await WHAT PATTERN COMMAND...: repeats the command until its output matches.
await() {
    local output deadline=$((SECONDS + PATIENCE_SECONDS))
    while output=$("${@:3}" 2>&1 || true) && ! [[ $output =~ $2 ]]; do
        ((SECONDS < deadline)) || give_up "$1" "${*:3} should match '$2', but printed: $output"
        sleep 0.2
    done
}

soon() {
    await "$@"
    pass "$1"
}

# shows WHAT PATTERN COMMAND...: the same, at the first try.
shows() {
    local output
    output=$("${@:3}" 2>&1) || true
    [[ $output =~ $2 ]] || give_up "$1" "${*:3} should match '$2', but printed: $output"
    pass "$1"
}

must() {
    local output
    output=$("$@" 2>&1) || give_up "$*" "$output"
}

# same_output PROGRAM ARGUMENT...: ours prints what Torque's does.
same_output() {
    local theirs own
    if ! { theirs=$(stock "$@" 2>&1) && own=$(ours "$@" 2>&1) && [[ $theirs && $own == "$theirs" ]]; }; then
        give_up "both print the same for $*" "$(diff <(echo "$theirs") <(echo "${own:-}") || echo "$theirs")"
    fi
    pass "both print the same for $*"
}

has_ended() {
    [[ -d /proc/$1 ]] || echo ended
}
