qrun(1)

# NAME

qrun, qstart, qstop, qenable, qdisable - start jobs, and open and close queues

# SYNOPSIS

*qrun* [*-a*] [*-H* _nodes_] _job_...

*qstart*|*qstop*|*qenable*|*qdisable* _destination_...

# DESCRIPTION

These commands need an operator or a manager. *qstat*(1) says how jobs and
destinations are written. Each takes *--help* and *--version*.

*qrun* starts queued jobs without waiting for a scheduler, and returns when they
run.

*-H* _nodes_
	Run on these nodes, as in *n1:ppn=2+n2*, whatever the job asked for.

*-a*
	Return once the server has agreed.

*qstop* keeps the jobs in a queue from being scheduled or routed, until *qstart*.
*qdisable* makes a queue refuse new jobs, until *qenable*. Neither touches running
jobs. *@*_server_ alone means all of that server's queues; an empty operand is
refused.

# EXIT STATUS

0 on success, 1 for a bad option or a malformed operand, and 2 if a server refused
or could not be reached.

# SEE ALSO

*qstat*(1), *qdel*(1), *qmgr*(1)
