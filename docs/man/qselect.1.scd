qselect(1)

# NAME

qselect - print the ids of the jobs that meet some criteria

# SYNOPSIS

*qselect* [_option_]...

# DESCRIPTION

qselect prints, one to a line, the id of each job that meets every criterion and
that you may see. An _op_ is one of *.eq.* (the default), *.ne.*, *.ge.*, *.gt.*,
*.le.* and *.lt.*.

# OPTIONS

*-a* [_op_]_date_
	The time after which the job may start, written as for *qsub*(1).

*-A* _account_, *-N* _name_
	The job's account, or its name.

*-c* [_op_]_interval_
	Its checkpointing: *n*, *s*, *c*, *c=*_minutes_ or *u*.

*-e*
	Only jobs in execution queues. Setting *PBS_QSTAT_EXECONLY* does the same.

*-h* _holds_
	Exactly these holds: *n*, or any of *u*, *o* and *s*.

*-l* _tests_
	What it asked for, as in *walltime.gt.1:00:00,nodect.eq.2*.

*-p* [_op_]_priority_
	Its priority.

*-q* _destination_
	Its queue, or the server to ask. See *qstat*(1).

*-r* *y*|*n*
	Whether it is rerunnable.

*-s* _states_
	Any of these state letters.

*-u* _users_
	Its owner: _user_[*@*_host_], with commas between.

*--help*, *--version*
	Show the options, or the version.

# EXAMPLE

Delete your jobs that have not started:

	qselect -u "$USER" -s QHW | xargs -r qdel

# EXIT STATUS

0 on success, even if no job matched, and 2 for a bad option. Otherwise the
error's number modulo 256.

# SEE ALSO

*qstat*(1), *qdel*(1)
