qdel(1)

# NAME

qdel, qhold, qrls, qsig, qmsg, qrerun, qmove, qorder - act on jobs

# SYNOPSIS

*qdel* [*-a*|*-p*|*-t* _range_|*-W* _seconds_|*-m* _message_] [*-b* _seconds_] _job_...|*all*

*qdel* *-c*

*qhold* [*-h* _holds_] [*-t* _range_] _job_...

*qrls* [*-h* _holds_] [*-t* _range_] _job_...

*qsig* [*-s* _signal_] _job_...

*qmsg* [*-O*] [*-E*] _message_ _job_...

*qrerun* [*-f*|*-m* _message_] _job_...

*qmove* _destination_ _job_...

*qorder* _job_ _job_

# DESCRIPTION

A job's owner, an operator or a manager may act on it. *qstat*(1) says how jobs
and destinations are written. A refusal for one job does not stop the others.
Each command takes *--help* and *--version*.

A _range_ is some members of an array, as in *qdel -t 1-5,9 '8[]'*.

## qdel

Deletes jobs, or with *all* every job that you may. A running job gets SIGTERM,
and SIGKILL after *kill_delay* seconds.

*-W* _seconds_
	Use this delay.

*-a*
	Do not wait for the job's node to answer.

*-p*
	Purge the job from the server, even if its node cannot be reached. For
	operators.

*-m* _message_
	Add _message_ to the mail that the owner gets. For operators.

*-c*
	Have the server forget all completed jobs. For operators.

*-b* _seconds_
	Keep trying this long to reach the server. The default is
	*$PBS_CLIENTRETRY*.

## qhold, qrls

Set and release holds. A held job does not start; a running one goes on. _holds_
are any of *u* (the default), *o* (for operators) and *s* (for managers).

## qsig

Sends running jobs a signal, by name or number; SIGTERM by default. Operators
may also send *suspend* and *resume*. *-a* is accepted and has no effect.

## qmsg

Writes _message_ into the standard error (*-E*, the default) or standard output
(*-O*) of running jobs.

## qrerun

Kills running jobs and queues them again, if they are rerunnable. For operators.
*-f* does so even if the job's node cannot be reached. *qrerun all* asks before it acts.

## qmove

Moves jobs that are not running to another queue.

## qorder

Makes two jobs of one server change places, in one queue or between two.

# EXIT STATUS

0 if every job was acted on, 2 for a bad option and 1 for a malformed job.
Otherwise the last error's number modulo 256: 153 for an unknown job, 159 without
permission, 170 for a job in the wrong state.

Unlike Torque's, these commands always say that a job is unknown, and a later
success does not hide a refusal.

# SEE ALSO

*qstat*(1), *qselect*(1), *qalter*(1), *qrun*(1)
