qalter(1)

# NAME

qalter - change jobs

# SYNOPSIS

*qalter* [_option_]... _job_...

# DESCRIPTION

qalter sets attributes of each _job_. A refusal does not stop the others. Some
attributes of a running job, such as its nodes, cannot be changed.

# OPTIONS

*-a*, *-A*, *-c*, *-e*, *-j*, *-k*, *-l*, *-m*, *-M*, *-N*, *-o*, *-p*, *-r*, *-S*, *-u*, *-W*
	As for *qsub*(1).

*-h* *n*|{*uos*}
	The job's holds: none, or any of user, operator and system.

*-n* *y*|*n*
	Whether the job has its nodes to itself.

*-q*
	Do not wait for the change to be made.

*-t* [_ranges_][%_limit_]
	Change only these members of an array, or how many run at once.

*-v* _name_=_value_[,...]
	Variables. Write a comma in a value as *\\,*.

*-x* _hosts_
	The job's *exec_host*, if the server allows it to be set.

*--help*, *--version*
	Show the options, or the version.

# EXIT STATUS

0 on success, 1 for a malformed id, 2 for a bad option, and otherwise the number
of the last error modulo 256.

# SEE ALSO

*qsub*(1), *qstat*(1)
