#!/bin/bash
# Node status and administration.
# shellcheck disable=SC2154 # machine.sh sets $server

report_time_of() {
    stock pbsnodes "$1" | grep -o 'rectime=[0-9]*'
}

# reports_since NODE TIME: prints "again" once the node has reported at another time.
reports_since() {
    report_time_of "$1" | grep -qvx "$2" && echo again
}

# --- Torque's moms and clients with our server ---

check_stock_moms() {
    local node
    for node in head n01 n02; do
        soon "a stock mom makes $node free" 'state = free.*opsys=linux' stock pbsnodes "$node"
    done
    soon "a mom gets its cluster addresses" '127\.0\.3\.1' stock momctl -d 3 -h head
    soon "so does one on a later level" '127\.0\.3\.1' stock momctl -d 3 -h n02 -p 32003
    for _ in 1 2 3; do
        await "n02 goes on reporting" again reports_since n02 "$(report_time_of n02)"
    done
    shows "no report is refused" '^absent: down[^R]*$' ours pbsnodes --why

    # The moms keep the old hierarchy, because of -n. What the server now refuses shows the way that reports take.
    echo '<path><level>n01</level></path>' >"$PBS_HOME/server_priv/mom_hierarchy"
    kill -HUP "$server"
    soon "n02's reports come through n01" 'n01 relays reports for n02' ours pbsnodes --why n02

    must stock momctl -s -h head
    soon "momctl -s takes its node down" 'state = down' stock pbsnodes head
    shows "and that is given as the reason" 'reason: shut down' ours pbsnodes --why head
}

check_stock_clients() {
    must stock pbsnodes -o -N 'bad fan' n01
    shows "stock pbsnodes sets offline and a note" 'n01 +offline +bad fan' stock pbsnodes -ln
    must stock pbsnodes -c -N '' n01
    shows "and clears them" '<state>free</state>.*</status><mom_service_port>' stock pbsnodes -x n01

    must stock qmgr -c 'create node new np=4'
    must stock qmgr -c 'set node new properties += ib'
    shows "stock qmgr creates and edits a node" 'np = 4.*properties = ib' stock qmgr -c 'list node new'
    soon "which reaches the nodes file" 'new np=4 ib$' cat "$PBS_HOME/server_priv/nodes"
    must stock qmgr -c 'delete node new'
    shows "stock qmgr deletes it" 'Unknown node' stock qmgr -c 'list node new'

    must stock qmgr -c 'create queue batch queue_type=execution'
    must stock qmgr -c 'set server default_queue = batch'
    must stock qmgr -c 'set server managers += nobody@absent'
    shows "stock qmgr prints the settings" 'create queue batch.*managers = nobody@absent.*default_queue = batch' \
        stock qmgr -c 'p s'

    shows "a plain user reads through trqauthd" 'absent +down' as_nobody "$STOCK/bin/pbsnodes" -l
    shows "but changes nothing that way" 'Unauthorized Request' as_nobody "$STOCK/bin/qmgr" -c 'delete node absent'
    shows "nor through the Unix socket" 'Unauthorized Request' as_nobody "$OURS/qmgr" -c 'delete node absent'

    must stock qterm
    soon "stock qterm stops the server" ended has_ended "$server"
    wait "$server" || give_up "the server exits with 0" "it exited with $?"
}

with_our_server() {
    begin_scenario "nodes, with our server"
    printf '%s\n' 'head np=2' 'n01 mom_service_port=31002 mom_manager_port=31003' \
        'n02 mom_service_port=32002 mom_manager_port=32003' absent >"$PBS_HOME/server_priv/nodes"
    echo '<path><level>n01</level><level>n02</level></path>' >"$PBS_HOME/server_priv/mom_hierarchy"
    start_our_server -n
    start head "$STOCK/sbin/pbs_mom" -D
    start_stock_mom n01 31002
    start_stock_mom n02 32002
    check_stock_moms
    check_stock_clients
}

# --- Our clients and mom with Torque's server ---

with_stock_server() {
    begin_scenario "our clients and mom, with Torque's server"
    start_stock_server -f -t create
    must ours qmgr -c 'create queue batch queue_type=execution'
    must ours qmgr -c 'set server default_queue = batch'
    shows "our qmgr changes a stock server" 'create queue batch.*default_queue = batch' stock qmgr -c 'p s'
    must ours qterm
    soon "our qterm stops it" ended has_ended "$server"

    # -t create empties the nodes file.
    printf 'head np=2\nabsent np=4 ib\n' >"$PBS_HOME/server_priv/nodes"
    start_stock_server -n
    must ours pbsnodes -o -N 'bad <fan>' absent
    shows "our pbsnodes marks its node" 'absent +down,offline +bad <fan>' stock pbsnodes -ln
    same_output pbsnodes -a
    same_output pbsnodes -ln
    same_output qmgr -c 'list node absent'
    same_output qmgr -c 'print queue batch'

    start our-mom "$OURS/pbs_mom" -D
    soon "our mom makes its node free" 'state = free.*opsys=linux' stock pbsnodes head
}
