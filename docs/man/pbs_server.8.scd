pbs_server(8)

# NAME

pbs_server - keep the nodes, queues and jobs of a cluster

# SYNOPSIS

*pbs_server* [*-D*] [*-d* _home_] [_option_...]

*pbs_server* *--check* [*-d* _home_]

*pbs_server* *--export-torque* _folder_ [*-d* _home_]

# DESCRIPTION

*pbs_server* takes status reports from moms, jobs from users and orders from
schedulers and administrators. It speaks the protocols of Torque 4.2 to 6.1, so
their moms, clients and schedulers work with it.

It sets up whatever its home lacks. On a home of Torque's it imports the
settings, queues and jobs at its first start. One server runs in a home at a
time.

Unless it is told to stay in the foreground it detaches, and the command returns
once the server answers.

# OPTIONS

*-d* _home_
	The home. The default is *$PBS_HOME*, or else _/var/spool/torque_.

*-D*, *-F*
	Stay in the foreground.

*-p* _port_
	The TCP port for moms and clients. The default is 15001.

*--listen* _address_
	Listen on this IPv4 or IPv6 address; it may be repeated. By default root
	listens on all addresses, and any other user on loopback.

*-H* _host_
	The server's name, which ends the ids of jobs. The default is this host's
	full name.

*-t create*
	Start with an empty store, and import nothing. On a home that has data this
	needs *-f*. The nodes files are kept.

*-a* _true_|_false_
	Set the server's *scheduling*.

*-S* [_host_:]_port_
	Where an outside scheduler listens. The default is port 15004 of this host.

*-e*
	Make a node with one slot for any mom that reports. It is named as the mom
	names itself if that name resolves to it, else by its address's name, else by
	its *uname*. It is not written to the nodes file until it is edited.

*-n*
	Send the cluster addresses only to moms that ask for them.

*-c*
	The same, for the first ten minutes.

*-L* _file_, *-A* _file_
	Write the log, or the accounting records, to this file and not to a file a
	day.

*--threads* _count_
	The number of event loops. The default is one for each core, up to four.

*--accept-ordinary-ports*, *--accept-unrouted-relays*, *--scheduler builtin*, *--list-each-slot*, *--job-lost-timeout* _seconds_
	Each overrides the setting of that name for this run. Torque's *qmgr* cannot
	set them.

*--check*
	Read all that a start would, name every fault, and preview an import.
	Nothing is changed, and a server may be running.

*--export-torque* _folder_
	Write a home that Torque can start on. The server must be stopped, and no
	job unfinished.

*--help*, *--version*
	Print that and exit.

Torque's *-l*, *-m*, *-M*, *-P*, *-R* and *-u* are accepted, and logged as having
no effect. *--ha* is refused.

# SIGNALS

*SIGHUP*
	Open the log again, and reload the nodes files and _mom_hierarchy_. If they
	have a fault, or drop a node that has jobs, that is logged and nothing
	changes.

*SIGTERM*, *SIGINT*
	Stop. Jobs go on running.

# FILES

In the home:

_server_name_
	Where this host's clients and mom find the server. Written if it is missing.

_pbs_server.PORT.sock_
	The socket for clients on this host.

_server_logs/YYYYMMDD_
	The log.

_server_priv/nodes_, _server_priv/nodes.d/\*.nodes_, _server_priv/mom_hierarchy_
	The nodes, and the paths along which moms relay reports.

_server_priv/muster.db_
	The store: settings, queues, jobs, scripts, offline marks, notes and the
	moms' keys. It is an SQLite database; keep its _-wal_ file with it.

_server_priv/node_status_, _server_priv/node_note_
	Offline marks and notes in Torque's form, kept current.

_server_priv/accounting/YYYYMMDD_
	The accounting records.

_server_priv/server.lock_
	The process id of the running server.

# EXIT STATUS

0 after a clean stop, a detached start or a check that finds nothing wrong; 1 for
a mistake on the command line; 3 if the server cannot start or the check fails.
The cause is on standard error.

# SEE ALSO

*pbs_mom*(8), *pbsnodes*(1), *qmgr*(1), *qsub*(1), *qstat*(1), *qterm*(1)
