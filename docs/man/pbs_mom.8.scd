pbs_mom(8)

# NAME

pbs_mom - run a node's jobs, and report its status to pbs_server

# SYNOPSIS

*pbs_mom* [*-D*] [*-d* _home_] [*-c* _config_] [*-A* _name_] [_options_]

# DESCRIPTION

*pbs_mom* sends Torque's status keys for this machine to each of its servers: at
once when it reaches one, then at an interval, and whenever the node turns busy or
free. It runs the jobs that they send it, if they are on this node alone.

*With a key*, it holds one TLS 1.3 connection to each server and need not be root.
The key names the node. The server marks the node down when the connection breaks.
To get a key, run *pbsnodes --issue-key* _node_ on the server and save the output
as _mom_priv/key_ with mode 600.

*Without a key*, it must be root, and reports as a stock mom does, to Muster or to
Torque: a connection a report, from a port below 1024. It takes jobs on its service
port, only from its servers' addresses and from ports below 1024. On its manager
port it takes the cluster addresses and answers the queries of *pbs_sched*, again
only from its servers' addresses.

It gives a server 5 seconds to accept a connection and 30 to answer, and notices a
dead host within 25. It tries again after 0.1 seconds, and then at growing, random
intervals of at most 4.

# JOBS

A job runs as its owner, with the owner's supplementary groups. A mom that is not
root runs only its own user's jobs. A job on several nodes is refused.

The owner's login shell, or the one from *qsub -S*, starts in the home folder or the
one from *qsub -d*, and then replaces itself with the script. So the script gets the
job's signals itself. The umask is 077 unless the job has *-W umask*. The
environment is _pbs_environment_ in the mom's home, then the job's variables, then
Torque's *PBS\_* variables. *$PBS_NODEFILE* and *$PBS_GPUFILE* are in _aux_. An
interactive job gets a terminal that is joined to its *qsub*.

At its walltime a job gets SIGTERM, and SIGKILL 2 seconds later. Time spent
suspended does not count. When the script ends, all that it started is killed.
Memory and CPU time are measured, at least every 30 seconds, but not limited.
Prologues, epilogues, checkpoints, *qsub -D* and *qsub -X* are not supported.

## Output and staged files

Output is written in _spool_ and copied when the job ends, before the server is told.
All copies are made as the owner: directly if *$usecp* covers the path or it is on
this host, else with *scp*(1), which must work without a password. Variables such as
*$PBS_JOBID* in a path are expanded. Output that cannot be delivered is moved to
_undelivered_, and the job's *sched_hint* and the log say why.

After a successful stage-out, the node's copies of staged files are removed. Folders
stay, and so do the files of a pattern that matched several.

## Restarts

Each job has a *pbs_shepherd* process, which runs it, enforces its walltime, delivers
its output and leaves the result in _mom_priv/jobs_. The mom can be stopped, killed
or upgraded under running jobs, and reports their true status when it is back. Under
systemd this needs *KillMode=process*. A job's end is reported until the server
answers. SIGTERM to a shepherd ends its job.

## Exit statuses

[[ 0 to 255
:[ the script's
|  256 + _n_
:  killed by signal _n_
|  -1
:  not started: an unknown user or group, or *qsub -I* could not be reached
|  -2, -8, -9
:  could not enter the working folder, run the shell, or open the output
|  -4
:  lost, since the node went down or the shepherd was killed
|  -11
:  over its walltime

# OPTIONS

*-d* _home_
	The home. The default is *$PBS_HOME*, else _/var/spool/torque_.

*-c* _file_, *--key* _file_
	In place of _mom_priv/config_ and _mom_priv/key_.

*-D*, *-F*
	Stay in the foreground.

*-A* _name_, *-H* _host_
	The name to report without a key: _name_, else _host_, else the host name.
	With a key, *-A* must agree with it.

*--address* _address_
	Connect from, and listen on, only this address.

*-M* _port_, *-R* _port_
	The node's *mom_service_port* (15002) and *mom_manager_port* (15003).

*-S* _port_
	The port of a server that is named without one (15001).

*-m*
	Share the home with other moms, each with its own *-M* and *-R*. The service
	port is added to the names of the lock file and of _mom_priv/jobs_.

*-l* _folder_, *-L* _file_
	Where the daily logs go (_mom_logs_), or one file to use instead.

*-x*
	Use ordinary source ports. The server needs *--accept-ordinary-ports*.

*-p*, *-P*, *-q*, *-r*
	Accepted for the sake of start-up scripts. They have no effect: running jobs are
	always kept.

*-h*, *--help*, *-v*, *--version*
	Print the options, or the version.

# CONFIGURATION

_mom_priv/config_ has one setting a line. *#* starts a comment, and the letter case
of names does not matter. A bad value stops the start. Any directive not listed
here, and any resource given as *!*_command_, is named in a warning and ignored.

*$pbsserver* _host_[:_port_][,...]
	May be repeated, for up to 16 servers. Without it, the servers are those in
	_server_name_ in the home. *$clienthost* means the same.

*$status_update_time* _seconds_
	The time between reports (45).

*$max_load* _load_, *$ideal_load* _load_
	The node is busy from when its load reaches the first until it falls below the
	second. Either is the default for the other. The load is read every 5 seconds.

*$usecp* _hosts_:_folder_ _local_
	_folder_ on the hosts that match the pattern is _local_ on this node, as in
	*$usecp \*:/home /home*. May be repeated; the first match counts.

*$rcpcmd* _program_ [_arguments_]
	Copies to and from other hosts, in place of *scp -rpB*. It is given a source
	and a target, and no shell is involved.

*$logevent* _mask_
	The classes of event to log. Errors are always logged.

*size[fs=*_path_*]*
	Report that file system's free and total space as *size*. The key is left out
	while the file system does not answer.

_name_ _value_
	A static resource, listed in *gres*. One that is named after a status key,
	such as *ncpus*, also replaces that reading. *arch*, *opsys* and *uname* only
	set their keys.

# SIGNALS

*SIGTERM*, *SIGINT*
	Tell the servers that the node is down, and exit within a second. Jobs go on.

*SIGHUP*
	Reopen the log and read the configuration again. A change of servers or of the
	key needs a restart, and running jobs keep the settings that they started with.

# SEE ALSO

*pbs_server*(8), *pbsnodes*(1), *qsub*(1), *pbs_momsim*(1)
