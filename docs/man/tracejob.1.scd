tracejob(1)

# NAME

tracejob - show what the logs say about jobs

# SYNOPSIS

*tracejob* [*-almqsvz*] [*-c* _count_] [*-f* _class_] [*-n* _days_] [*-p* _home_] [*-w* _width_] _job_...

# DESCRIPTION

tracejob reads the logs in this host's home, and prints each job's lines in the
order of time. A letter gives the source: *S* for _server_logs_, *M* for
_mom_logs_, *L* for _sched_logs_ and *A* for _server_priv/accounting_, which only
the server's user can read. Rolled parts of a log are read too, through *gzip* if
they end in _.gz_.

_job_ is an id or the start of one: *7* finds 7.head and the members of 7[].head.

# OPTIONS

*-n* _days_
	How many days to search, counting today. The default is 1.

*-p* _home_
	The default is $PBS_HOME, or else _/var/spool/torque_.

*-a*, *-s*, *-m*, *-l*
	Leave out the accounting log, the server's, the mom's, the scheduler's.

*-f* _class_
	Leave out *error*, *system*, *admin*, *job*, *job_usage*, *security*,
	*sched*, *debug* or *debug2* events, or those in a hexadecimal mask. It may
	be repeated.

*-c* _count_, *-z*
	A message that comes _count_ times or more, 15 by default, is shown once.
	*-z* shows them all.

*-w* _width_
	Fold lines at this width; 0 does not fold. The default is the terminal's.

*-q*, *-v*
	Say nothing on standard error, or name every file. By default, those that
	cannot be read or have no line about the job are named.

*--help*, *--version*
	Show the options, or the version.

# EXIT STATUS

1 for a bad option; otherwise 0, even if nothing was found.

# SEE ALSO

*qstat*(1), *qsub*(1)
