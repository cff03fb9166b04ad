qterm(1)

# NAME

qterm - stop a batch server

# SYNOPSIS

*qterm* [*-l*] [*-t* *quick*] [_server_...]

# DESCRIPTION

qterm asks each _server_, or the default one, to stop, and returns when the
server has agreed. It needs an operator or a manager. *pbsnodes*(1) says how
servers are named and found.

# OPTIONS

*-t* *quick*
	Leave running jobs alone. This is the default, and the only manner.

*-l*
	Stop the default server only if it runs on this host.

*--help*, *--version*
	Show the options, or the version.

# EXIT STATUS

0 on success, 1 for a bad option, 2 if a server refused or could not be reached,
and 255 if *-l* found the server on another host.

# SEE ALSO

*qmgr*(1), *pbs_server*(8)
