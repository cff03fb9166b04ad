pbs_mom(8)

# NAME

pbs_mom - report a node's status to pbs_server

# SYNOPSIS

*pbs_mom* [*-D*] [*-d* _home_] [*-c* _config_] [*-A* _name_] [_options_]

# DESCRIPTION

*pbs_mom* sends Torque's status keys for this machine to each of its servers: at
once when it reaches one, then at an interval, and whenever the node turns busy or
free. It runs no jobs.

*With a key*, it holds one TLS 1.3 connection to each server and need not be root.
The key names the node. The server marks the node down when the connection breaks.
To get a key, run *pbsnodes --issue-key* _node_ on the server and save the output
as _mom_priv/key_ with mode 600.

*Without a key*, it must be root, and reports as a stock mom does, to Muster or to
Torque: a connection a report, from a port below 1024. It listens on its manager
port for the cluster addresses, which it takes only from its servers' addresses.

It gives a server 5 seconds to accept a connection and 30 to answer, and notices a
dead host within 25. It tries again after 0.1 seconds, and then at growing, random
intervals of at most 4.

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
	Share the home with other moms, each with its own *-M* and *-R*.

*-l* _folder_, *-L* _file_
	Where the daily logs go (_mom_logs_), or one file to use instead.

*-x*
	Use ordinary source ports. The server needs *--accept-ordinary-ports*.

*-p*, *-P*, *-q*, *-r*
	Accepted for the sake of start-up scripts. They have no effect.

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
	Tell the servers that the node is down, and exit within a second.

*SIGHUP*
	Reopen the log and read the configuration again. A change of servers or of the
	key needs a restart.

# SEE ALSO

*pbs_server*(8), *pbsnodes*(1), *pbs_momsim*(1)
