qstat(1)

# NAME

qstat - show jobs, queues and servers

# SYNOPSIS

*qstat* [*-f* [*-1*]] [*-x*] [*-cCet*] [_job_|_destination_]...

*qstat* [*-a*|*-i*|*-r*] [*-u* _users_] [*-n* [*-1*]] [*-s*] [*-G*|*-M*] [*-R*] [*-et*] [_job_|_destination_]...

*qstat* *-Q* [*-f* [*-1*]] [_destination_]...

*qstat* *-q* [*-G*|*-M*] [_destination_]...

*qstat* *-B* [*-f* [*-1*]] [_server_]...

# DESCRIPTION

qstat shows the jobs named, those in the queues named, or all jobs on the
default server. Other users' jobs are shown only to operators, unless the server
has *query_other_jobs* set. *pbsnodes*(1) says how servers are named and found.

A _job_ is a number, as in *7*, an array, *8[]*, or one of its members, *8[2]*.
The suffix of its id may follow, and then the server to ask: *7.head@spare*.
A _destination_ is _queue_, _queue_*@*_server_ or *@*_server_.

A job's state is one of:

[[ *Q*
:[ queued
|  *H*
:  held, or waiting for another job
|  *W*
:  waiting for its start time
|  *T*
:  being moved
|  *R*
:  running
|  *S*
:  suspended
|  *E*
:  exiting
|  *C*
:  complete

# OPTIONS

*-f*
	Show every attribute. A line that starts with a tab goes on from the one
	before.

*-x*, *--xml*
	Show every attribute of jobs as XML: a declaration, then one line. Each
	operand gives a document of its own, and no jobs give *<Data></Data>*.

*-a*
	Show the wide table, with what each job asked for.

*-i*, *-r*
	The wide table of the jobs that are idle, or of those that are running or
	suspended.

*-u* _users_
	The wide table of these users' jobs: _user_[*@*_host_], with commas between.
	With *-f*, the jobs of one user in full.

*-n*, *-s*
	The wide table, with each job's nodes or its comment.

*-1*
	Do not fold the lines of *-f*, or keep the nodes of *-n* on the job's row.
	It goes after *-f*.

*-G*, *-M*
	Round sizes up to gigabytes, or to megawords of 8 bytes.

*-R*
	The wide table, with disk reservations in place of name and session.

*-W* _letters_
	Another way to give any of *-a -i -r -q -u -n -s -R -G -M*.

*-t*
	Show each member of an array, in place of one row for it.

*-c*
	Leave out completed jobs, except in the wide table. Setting
	*PBS_QSTAT_NO_COMPLETE* does the same.

*-C*
	Ask for a condensed listing. Muster's server sends the same either way.

*-e*
	Show only the jobs in execution queues, and each member of an array.

*-E* _text_
	Send _text_ as the request's extension.

*-l*
	Accepted. Ids are always shown whole.

*-Q*, *-q*
	Show queues, with their counts of jobs or with their limits.

*-B*
	Show servers.

*--help*, *--version*, *--about*
	Show the options, the version, or the home and the default server.

# DIFFERENCES FROM TORQUE

The layouts are those of Torque 6.1.3. A job id, a user, a queue, a server or a
count that is too long for its column is not cut, and moves the rest of its row
to the right. Control characters are shown as *\\x*_NN_, and a newline in XML as
*&#10;*. *-e* does leave out routing queues.

# EXIT STATUS

0 on success, 2 for a bad option and 1 for a malformed job. Otherwise the first
error's number modulo 256: 153 for an unknown job, 159 without permission, 172
for an unknown queue. An error does not stop the remaining operands.

# SEE ALSO

*qsub*(1), *qselect*(1), *qdel*(1), *qrun*(1), *pbsnodes*(1)
