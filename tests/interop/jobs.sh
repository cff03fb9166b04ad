#!/bin/bash
# Jobs, through Torque's clients, scheduler and moms.
# shellcheck disable=SC2154 # machine.sh sets $server
# shellcheck disable=SC2016 # a job's script is expanded where it runs

readonly NODES='head np=2\nn01 np=2 mom_service_port=31002 mom_manager_port=31003\n'

alice() {
    (cd "$WORK" && HOME=$WORK LOGNAME=alice stock setpriv --reuid alice --regid alice --clear-groups "$@")
}

# submit SCRIPT [OPTION...]: leaves the id in $job, and the name of its output file in $output_file.
submit() {
    job=$(alice qsub "${@:2}" <<<"$1" 2>&1) || give_up "qsub ${*:2}" "$job"
    output_file=$WORK/STDIN.o${job%%[.[]*}
}

# A script that runs until `release NAME`.
held_until() { echo "echo begun >>$WORK/$1.runs; until [ -e $WORK/$1 ]; do sleep 0.2; done"; }
release() { touch "$WORK/$1"; }
await_start() { await "the script starts" begun cat "$WORK/$1.runs"; }

details() { stock qstat -f -1 "$@"; }
ends_with() { soon "$1" "job_state = C.*exit_status = $2"$'\n' details "$job"; }

# The letters of the job's accounting records.
records_of() { grep -hF ";$1;" "$PBS_HOME"/server_priv/accounting/* | cut -d ';' -f 2 | tr -d '\n'; }

configure_queue() {
    must stock qmgr <<'END'
create queue batch queue_type=execution
set queue batch enabled=true, started=true, resources_default.nodes=1, resources_default.walltime=1:00:00
set server default_queue=batch, keep_completed=600, scheduling=true
END
}

start_stock_scheduler() {
    mkdir -p "$PBS_HOME"/sched_{priv,logs}
    touch "$PBS_HOME"/sched_priv/{holidays,resource_group,dedicated_time}
    echo 'by_queue: True ALL' >"$PBS_HOME/sched_priv/sched_config"
    start scheduler env PBSDEBUG=1 "$STOCK/sbin/pbs_sched"
}

await_free() {
    local node
    for node; do
        await "$node comes up" 'state = free' stock pbsnodes "$node"
    done
}

check_plain_job() {
    submit 'echo "$PBS_JOBID of $(id -un) says $WORD"; echo oops >&2; exit 3' -v WORD=hello
    ends_with "a job runs and ends with its status" 3
    soon "its output is delivered" "^$job of alice says hello$" cat "$output_file"
    soon "and its errors" oops cat "${output_file/.o/.e}"
    shows "its usage is shown" 'resources_used.walltime = 00:00:' details "$job"
    shows "it is accounted for" '^QSE$' records_of "$job"
    soon "the mom keeps nothing of it" '^$' find "$PBS_HOME/mom_priv/jobs" "$PLACE/n01/mom_priv/jobs" -type f
}

check_running_job() {
    submit "$(held_until running)" -l nodes=head:ppn=2
    await_start running
    soon "qstat shows a running job" "$job +STDIN +alice +[0-9:]+ R batch" alice qstat
    shows "pbsnodes shows its slots" "state = job-exclusive.*jobs = 0-1/$job" stock pbsnodes head

    must stock qsig -s suspend "$job"
    shows "qsig suspends it" 'job_state = S' details "$job"
    soon "and its processes stop" T ps -u alice -o state=
    must stock qsig -s resume "$job"
    shows "qsig resumes it" 'job_state = R' details "$job"

    must alice qalter -l walltime=30:00 "$job"
    shows "qalter changes it" 'Resource_List.walltime = 00:30:00' details "$job"

    must stock qrerun "$job"
    soon "qrerun runs it again" 'begun.begun' cat "$WORK/running.runs"
    soon "as its second start" 'job_state = R.*start_count = 2' details "$job"

    must alice qdel "$job"
    ends_with "qdel ends it" '(271|265)'
    shows "all of that is accounted for" '^QSRSDE$' records_of "$job"
    shows "its node is free again" 'state = free' stock pbsnodes head
}

check_two_nodes() {
    submit "cat \$PBS_NODEFILE >nodefile; LD_LIBRARY_PATH=$STOCK/lib $STOCK/bin/pbsdsh \
/bin/sh -c 'touch $WORK/task.\$PBS_NODENUM.\$PBS_VNODENUM'" -l nodes=2:ppn=2
    ends_with "a job runs on two nodes" 0
    shows "its node file has a line a slot" '^head.head.n01.n01$' sort "$WORK/nodefile"
    shows "pbsdsh has run a task on each" 'task.0.0.task.0.1.task.1.2.task.1.3' ls "$WORK"
}

check_staging() {
    echo cargo | alice tee source >/dev/null
    submit 'tr a-z A-Z <in >out' -W "stagein=$WORK/in@head:$WORK/source" -W "stageout=$WORK/out@head:$WORK/result"
    ends_with "a job with staged files runs" 0
    soon "they are staged in and out" CARGO cat "$WORK/result"

    submit true -W "stagein=$WORK/in@head:$WORK/missing"
    soon "a job whose file cannot be staged in waits" 'job_state = W' details "$job"
    must alice qdel "$job"
}

check_array() {
    submit "$(held_until array); echo member \$PBS_ARRAYID" -t 1-3%2
    soon "an array keeps to its slot limit" ' R batch.* R batch.* H batch' alice qstat -t "$job"
    release array
    soon "each member delivers its output" 'member 1.member 2.member 3' cat "$output_file"-{1,2,3}
}

check_dependencies() {
    local parent doomed
    submit "$(held_until parent)"
    parent=$job
    submit true -W "depend=afternotok:$parent"
    doomed=$job
    submit true -W "depend=afterok:$parent"
    shows "a job waits for another" 'job_state = H' details "$job"
    release parent
    ends_with "and runs when that has succeeded" 0
    shows "one that needed it to fail never runs" '^QA$' records_of "$doomed"
}

type_into_job() {
    {
        echo 'echo "$PBS_ENVIRONMENT" on "$(tty)" >typed; exit'
        until [[ -e $WORK/typed ]] || ((++tries > 100)); do sleep 0.2; done
    } | alice script -qec 'qsub -I' /dev/null
}

check_interactive_job() {
    local tries=0
    shows "qsub -I gives a shell" 'job [0-9]+.head ready' type_into_job
    shows "which has a terminal" 'PBS_INTERACTIVE on /dev/pts' cat "$WORK/typed"
    job=$(stock qselect | tail -n 1)
    soon "and the job ends with it" 'job_state = C' details "$job"
}

# The job is purged while its mom is away, so the mom comes back with a job that the server no longer has.
check_stray() {
    local process
    submit 'echo $$ >stray; exec sleep 600' -l nodes=head
    await "the stray starts" '^[0-9]+$' cat "$WORK/stray"
    await "the server knows that" 'job_state = R.*session_id' details "$job"
    process=$(<"$WORK/stray")
    { kill -KILL "$head_mom" && wait "$head_mom"; } 2>/dev/null || true
    must stock qdel -p "$job"
    await "the job is purged" 'Unknown Job Id' details "$job"
    shows "a job outlives its mom and qdel -p" sleep ps -o comm= "$process"
    start head "$STOCK/sbin/pbs_mom" -D -p
    soon "and is killed as a stray when the mom is back" ended has_ended "$process"
}

with_jobs() {
    begin_scenario "jobs, with our server"
    printf %b "$NODES" >"$PBS_HOME/server_priv/nodes"
    start_our_server
    start_stock_scheduler
    start head "$STOCK/sbin/pbs_mom" -D
    head_mom=$!
    start_stock_mom n01 31002
    configure_queue
    await_free head n01

    check_plain_job
    check_running_job
    check_two_nodes
    check_staging
    check_array
    check_dependencies
    check_interactive_job
    check_stray
}

with_mixed_versions() {
    begin_scenario "the other version's mom, with our server and scheduler"
    printf %b "$NODES" >"$PBS_HOME/server_priv/nodes"
    make_home "$PLACE/n01"
    start_our_server --scheduler builtin
    start head env LD_LIBRARY_PATH="$OTHER/lib" "$OTHER/sbin/pbs_mom" -D
    configure_queue
    await_free head

    check_plain_job
    check_running_job
    check_staging
}

with_takeover() {
    local running held
    begin_scenario "our server takes over from Torque's"
    start_stock_server -f -t create
    configure_queue
    must stock qmgr -c 'create node head np=2'
    must stock pbsnodes -c head # 4.2 creates it offline
    start head "$STOCK/sbin/pbs_mom" -D
    await_free head
    submit "$(held_until takeover); echo survived; exit 3"
    running=$job
    must stock qrun "$running"
    await_start takeover
    submit 'echo later' -h
    held=$job

    must stock qterm -t quick
    await "the stock server stops" ended has_ended "$server"
    start_our_server
    start_stock_scheduler
    shows "the jobs are as they were" "$running .* R batch.*$held .* H batch" alice qstat
    soon "the mom reports its job to us" "jobs = 0/$running.*jobs=$running" stock pbsnodes head

    release takeover
    job=$running
    ends_with "the running job ends normally" 3
    soon "its output is delivered" survived cat "$WORK/STDIN.o${running%%.*}"
    shows "it has one end record" '^QSE$' records_of "$running"

    job=$held
    must alice qrls "$held"
    ends_with "the held one runs once it is released" 0
    soon "with the script that Torque was given" later cat "$output_file"
    submit true
    shows "job numbers go on" "^$((${held%%.*} + 1)).head$" echo "$job"
}
