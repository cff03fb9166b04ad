trqauthd(8)

# NAME

trqauthd - vouch to batch servers for the users of this host

# SYNOPSIS

*trqauthd* [*-D*|*-F*] [*-n*] [*--logfile_dir* _folder_]

*trqauthd* *-d*

# DESCRIPTION

A server believes the user name on a TCP connection once a port below 1024 on the
same host has vouched for it. trqauthd runs as root and does that for Muster's
commands, and for those of Torque 6.1 and 4.2, which call it on
_/tmp/trqauthd-unix_. On the server's own host only Torque's need it.

It asks the kernel who the caller is, and vouches only for an IPv4 connection
that this user owns and that goes to the server named. A user may have 256 calls
waiting, and a server has 20 seconds to answer.

It also tells Torque's commands which server to use: the first in $PBS_DEFAULT or
the home's _server_name_, until a command reports a failure, and then the first
that answers.

# OPTIONS

*-D*, *-F*
	Stay in the foreground.

*-n*
	Keep no log.

*--logfile_dir* _folder_
	Keep the log there, and not in the home's _client_logs_. SIGHUP reopens it.

*-d*
	Stop the trqauthd that is running, as SIGTERM does.

*--help*, *--version*
	Show the options, or the version.

# MUNGE

Where no trqauthd runs, or over IPv6, Muster's commands send a MUNGE credential
instead, unless root runs them. Both hosts need _libmunge.so.2_, a *munged*(8)
with the same key, and the same user ids. Nothing has to be set: the library is
loaded when it is first needed. A credential names the server's address and port
and is good nowhere else, so it does not pass through address translation.

*PBS_MUNGE_SOCKET*, in the environment of a command or of the server, names
munged's socket if that is not the usual one.

# SEE ALSO

*qsub*(1), *pbs_server*(8), *munge*(7)
