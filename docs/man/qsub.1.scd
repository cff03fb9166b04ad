qsub(1)

# NAME

qsub - submit a job

# SYNOPSIS

*qsub* [_option_]... [_script_]

*qsub* *-I* [_option_]... [*-x* _command_]

# DESCRIPTION

qsub sends a copy of _script_, or of standard input, to a server and prints the
job's id. With Muster's server the job is on disk by then. qsub also works with
Torque 6.1 and 4.2. *pbsnodes*(1) says how servers are found, and *trqauthd*(8)
how a user on another host is known. Whether root may submit is up to the
server's *acl_roots*.

If the connection fails after the server has named the job, qsub says that the
job may have been queued, and does not send it again.

# SCRIPTS

Lines that start with *#PBS*, before the first command, hold options:

```
#!/bin/sh
#PBS -N relax -j oe
#PBS -l nodes=2:ppn=16,walltime=36:00:00   # a comment
cd "$PBS_O_WORKDIR" && ./relax
```

A later option replaces an earlier one, and the command line comes last.
Resources and variables are replaced one by one. Quotes and backslashes keep
blanks in a word, and a backslash at the end of a line continues it. A word that
is not an option, or a *#pbs* in the wrong case, draws a warning.

A BOM is dropped, and CRLF or CR becomes LF. In a script that holds binary data,
such as an archive, this stops at the first line that is not text ending in
CRLF. UTF-16 and programs are refused, as are more than 64 MiB of script or
256 KiB of directives.

# OPTIONS

*-a* [[[[_CC_]_YY_]_MM_]_DD_]_hhmm_[._SS_]
	Start no earlier than the next such time.

*-A* _account_
	The account to charge.

*-b* _seconds_
	Keep trying to connect for this long.

*-c* _list_
	Checkpointing: *none*, or any of *enabled*, *periodic*, *shutdown*,
	*depth=*, *dir=* and *interval=*.

*-C* _prefix_
	Use this in place of *#PBS*. If it is empty, no directives are read.

*-d* _folder_
	Start the job there, and not in the user's home. It also becomes
	PBS_O_WORKDIR, and the base of relative *-o* and *-e* paths that follow.

*-D* _folder_
	The job's root folder (PBS_O_ROOTDIR).

*-e* [_host_:]_path_, *-o* [_host_:]_path_
	Where standard error and output go. A folder gets the usual file names,
	_name_.e_number_ and _name_.o_number_.

*-E*, *-n*
	Share no node with another job.

*-f*
	Let the job go on if a node other than its first fails.

*-F* _arguments_
	Arguments for the script.

*-h*
	Hold the job until *qrls*.

*-i* _count_
	How many members of an array are queued at once.

*-I*
	Run an interactive job.

*-j* *oe*|*eo*|*n*
	Join both streams in the output file, or the error file, or neither.

*-k* *o*|*e*|*oe*|*n*
	Keep these streams in the user's home on the node.

*-K* _seconds_
	The time between SIGTERM and SIGKILL when the job is deleted.

*-l* _resource_=_value_[,...]
	Resources. Quotes keep a comma in a value. *gpus=*_N_ outside *nodes* is
	sent as *gres=gpus:*_N_.

*-L* *tasks=*_N_[:...]
	A task request in Torque 6's syntax, for a scheduler that reads it.

*-m* *n*|*p*|{*abef*}
	Send mail when the job is aborted, begins, ends or fails; *n* and *p* ask
	for none.

*-M* _user_[@_host_][,...]
	Who gets it.

*-N* _name_
	Up to 256 printable ASCII characters, without blanks. The default is the
	script's file name, or STDIN.

*-p* _priority_
	From -1024 to 1023.

*-P* _user_[:_group_] [*-J* _id_]
	Submit for another user, perhaps with a chosen id. For managers.

*-q* [_queue_][@_server_]
	Where to submit.

*-r* *y*|*n*
	Whether the job may be run again.

*-S* _shell_[@_host_][,...]
	The shell that runs the script.

*-t* _ranges_[%_limit_]
	An array, such as *1-100,200%10*, of which at most _limit_ run at once.

*-T* _type_
	The job's type, which picks a site's prologue and epilogue.

*-u* _user_[@_host_][,...]
	The user to run as.

*-v* _name_[=_value_][,...]
	Pass variables; one without a value has its value here. Write a comma as
	*\\,*, or put the value in quotes. Quotes around a value without a comma
	are part of it.

*-V*
	Pass all other variables too, except those named PBS_O\_\*. Torque's
	daemons drop white space from the end of a value.

*-w* _folder_
	The value of PBS_O_WORKDIR.

*-W* _attribute_=_value_[,...]
	Other attributes: *depend=*_kind_:_id_[:_id_]..., *stagein=* and
	*stageout=*_local_@_host_:_remote_, *group_list=*, *umask=* (octal if it
	starts with 0), *fault_tolerant=*, *job_radix=*, *interactive=true*, and
	*x=*, which passes the rest of the option to the scheduler.

*-x*
	With *-I*, run the operands as a command. No terminal is needed.

*-X*
	With *-I*, forward X connections from the job's first node to $DISPLAY.

*-z*
	Do not print the id.

*--help*, *--version*
	Show the main options, or the version.

# INTERACTIVE JOBS

qsub waits on a TCP port for the job's node, which must name the job, and then
joins the terminal to it. The connection is not encrypted, and the window's size
is sent only once. A _script_ gives only its directives.

While qsub waits, Ctrl-C asks whether to delete the job, and SIGTERM or SIGHUP
deletes it. Afterwards, at the start of a line, *~.* leaves, *~* and Ctrl-Z
suspends qsub, and *~~* is a tilde.

# FILES

_torque.cfg_ in the home has lines of _KEY_ _value_, and *#* comments.

*SUBMITFILTER* _program_
	It gets qsub's arguments, and the script on standard input; its output is
	submitted instead. Any exit status but 0 refuses the job. For an
	interactive job it may print directives. The default is
	_/usr/local/sbin/torque_submitfilter_, if that exists.

*QSUBHOST* _name_, *HOST_NAME_SUFFIX* _text_
	The name by which nodes reach this host, and a suffix for it.

*CLIENTRETRY* _seconds_, *DEFAULTCKPT* _list_, *RERUNNABLEBYDEFAULT* *false*, *FAULT_TOLERANT_BY_DEFAULT* *true*
	Defaults for *-b*, *-c*, *-r* and *-f*.

*VALIDATEPATH* *false*
	The folders of *-d* and *-w* need not exist on this host.

*VALIDATEGROUP* *true*, *QSUBSENDGROUPLIST* *true*
	Check that the user is in each group of *group_list*; make the current
	group its default.

*INTERACTIVE_PORT_RANGE* _first_-_last_, *XAUTHPATH* _program_
	The ports for *-I*, and the *xauth* for *-X*.

*QSUBSLEEP* _seconds_
	Wait before each submission.

# ENVIRONMENT

*PBS_DPREFIX* and *PBS_CLIENTRETRY* are defaults for *-C* and *-b*. The job gets
HOME, LOGNAME, PATH, MAIL, SHELL, TZ and LANG with PBS_O\_ before their names.

# EXIT STATUS

0 on success; 1 if the script cannot be read or the filter refuses it; 2 for a bad
option; 3 for a bad working folder; 4 for resources that do not go together; and
the error's number modulo 256 if the server refuses or cannot be reached.

# SEE ALSO

*qalter*(1), *qdel*(1), *qstat*(1), *tracejob*(1), *trqauthd*(8)
