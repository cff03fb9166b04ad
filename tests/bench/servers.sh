#!/bin/bash
# Sets up, starts and stops the servers that tests/bench/run compares. "small" and "large" are both Muster.

: "${build:?}" "${scratch:?}" "${outer_uid:?}" "${WRAPPER?}"
declare -A port=([torque]=15001 [floor]=15011 [muster]=15021 [small]=15031 [large]=15041)
declare -A size=([torque]=$NODES [floor]=$NODES [muster]=$NODES [small]=$NODES [large]=$LARGE)
declare -A pid
kind=plain
# Torque refuses root's jobs. Without real privileges, the namespace has no other user.
user=bench
((outer_uid == 0)) || user=root
readonly TORQUE_HOME=/var/spool/torque PATIENCE_US=600000000

die() {
    echo "bench: $*" >&2
    exit 1
}

replace_in_etc() {
    cat >"$scratch/$1"
    mount --bind "$scratch/$1" "/etc/$1"
}

isolate() {
    ip link set lo up
    ip address add 127.0.1.1/32 dev lo
    hostname head
    replace_in_etc hosts </dev/null
    # Torque looks up every node as it starts, and Debian's "multi on" makes each look-up read all of /etc/hosts.
    export RESOLV_MULTI=off
    printf '%s: files\n' passwd group hosts services protocols | replace_in_etc nsswitch.conf
    mkdir "$scratch/user"
    printf 'root:x:0:0::%s:/bin/sh\nbench:x:2000:2000::%s:/bin/sh\n' "$scratch/user"{,} | replace_in_etc passwd
    printf 'root:x:0:\nbench:x:2000:\n' | replace_in_etc group
    chown "$user:" "$scratch/user"
    cd "$scratch/user" || exit
    [[ $TORQUE_PREFIX ]] || return 0

    [[ -x $TORQUE_PREFIX/sbin/pbs_server ]] || die "there is no sbin/pbs_server in $TORQUE_PREFIX"
    # Torque's programs have their home, and trqauthd's socket in /tmp, compiled in.
    [[ $build != /tmp/* && $TORQUE_PREFIX != /tmp/* ]] || die "to run Torque, neither it nor the build may be in /tmp"
    mount -t tmpfs -o mode=755 none /var/spool
    mount -t tmpfs none /tmp
    mkdir "$TORQUE_HOME" "$scratch/torque"
    mount --bind "$scratch/torque" "$TORQUE_HOME"
}

program() {
    if [[ $1 == torque ]]; then
        echo "$TORQUE_PREFIX/bin/$2"
    else
        echo "$build/bin/$2"
    fi
}

# as_client_of SERVER COMMAND...
as_client_of() {
    if [[ $1 == torque ]]; then
        PBS_DEFAULT=head LD_LIBRARY_PATH=$TORQUE_PREFIX/lib "${@:2}"
    else
        PBS_DEFAULT='' PBS_HOME=$scratch/$1 "${@:2}"
    fi
}

as_user() {
    setpriv --reuid "$user" --regid "$user" --keep-groups "$@"
}

# client SERVER PROGRAM ARGUMENT...
client() {
    as_client_of "$1" "$(program "$1" "$2")" "${@:3}"
}

# momsim SERVER OPTION...: with `launcher=exec`, it takes the place of the shell.
momsim() {
    local options=(--nodes "${size[$1]}" --kind "${kind:?}")
    [[ $NAMES == hosts ]] || options+=(--literal-names)
    "${launcher:-command}" "$build/bin/pbs_momsim" "${options[@]}" "${@:2}"
}

set_up_torque() {
    mkdir -p "$TORQUE_HOME"/{server_logs,job_logs,spool,aux,checkpoint} \
        "$TORQUE_HOME"/server_priv/{jobs,queues,arrays,accounting,credentials,hostlist,acl_{svr,hosts,users,groups}}
    chmod 1777 "$TORQUE_HOME/spool"
    echo PATH=/bin:/usr/bin >"$TORQUE_HOME/pbs_environment"
    echo head >"$TORQUE_HOME/server_name"
    as_client_of torque "$TORQUE_PREFIX/sbin/trqauthd" -F &>"$scratch/trqauthd.log" &
    until [[ -S /tmp/trqauthd-unix ]]; do
        [[ -d /proc/$! ]] || die "trqauthd did not start: $(<"$scratch/trqauthd.log")"
        sleep 0.1
    done
    start torque -f -t create
    # This also makes it save its database.
    client torque qmgr -c 'set server node_check_rate = 3600'
    stop torque
    cp -a "$TORQUE_HOME/server_priv" "$scratch/new_server_priv"
}

# make_home SERVER [nodes [hierarchy]]
make_home() {
    local private=$scratch/$1/server_priv
    printf '127.0.0.1 localhost\n127.0.1.1 head\n' >/etc/hosts
    [[ $1 != torque || -d $private ]] || set_up_torque
    if [[ $1 == torque ]]; then
        rm -rf "$private"
        cp -a "$scratch/new_server_priv" "$private"
    else
        rm -rf "${scratch:?}/$1"
        mkdir -p "$private"
    fi
    [[ $# -lt 2 || $NAMES != hosts ]] || momsim "$1" --print hosts >>/etc/hosts
    (($# < 2)) || momsim "$1" --print nodes >"$private/nodes"
    (($# < 3)) || momsim "$1" --relay "$RELAY" --print hierarchy >"$private/mom_hierarchy"
}

answers() {
    { : <>"/dev/tcp/127.0.0.1/${port[$1]}"; } 2>/dev/null || return
    case $1 in
    floor) ;;
    torque) as_client_of torque timeout 10 "$(program torque qmgr)" -c 'list server' ;; # it may hang for minutes
    *) client "$1" qmgr -c 'list server' ;;
    esac &>/dev/null
}

# start SERVER OPTION...: returns at its first answer, and sets start_time to the microseconds that took.
start() {
    local server=$1 began=${EPOCHREALTIME/./} log=$scratch/$1.log wrapper
    read -ra wrapper <<<"$WRAPPER"
    case $server in
    floor) "$build/bench/floor" "${port[floor]}" &>"$log" & ;;
    torque) LD_LIBRARY_PATH=$TORQUE_PREFIX/lib "$TORQUE_PREFIX/sbin/pbs_server" -D -d "$TORQUE_HOME" -n "${@:2}" &>"$log" & ;;
    *) "${wrapper[@]}" "$build/bin/pbs_server" -D -d "$scratch/$server" -n -p "${port[$server]}" &>"$log" & ;;
    esac
    pid[$server]=$!
    until answers "$server"; do
        [[ -d /proc/${pid[$server]} ]] || die "$server did not start: $(<"$log")"
        ((${EPOCHREALTIME/./} - began < PATIENCE_US)) || die "$server does not answer"
        sleep 0.001
    done
    # shellcheck disable=SC2034
    start_time=$((${EPOCHREALTIME/./} - began))
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 120))
    until "${@:2}" &>/dev/null; do
        ((SECONDS < deadline)) || die "gave up waiting for $1"
        sleep 0.1
    done
}

# stop NAME...: servers, or anything else that is in `pid`.
stop() {
    local server
    for server; do
        kill -KILL "${pid[$server]}"
        wait "${pid[$server]}" 2>/dev/null || true
    done
}
