qmgr(1)

# NAME

qmgr - show and change the settings of batch servers, queues and nodes

# SYNOPSIS

*qmgr* [*-a*] [*-c* _command_] [*-e*] [*-n*] [*-z*] [_server_...]

# DESCRIPTION

qmgr reads commands from standard input, with a prompt on a terminal, and sends
them to each _server_, or to the default one. *pbsnodes*(1) says how servers are
named and found. It works with Muster's server and with Torque's.

Anyone may list and print. Creating and deleting need a manager; setting needs
an operator or a manager, by the attribute.

# OPTIONS

*-c* _command_
	Run this one command. *;* and *#* are ordinary characters in it.

*-a*
	Stop at the first error.

*-e*
	Echo each command.

*-n*
	Only check the syntax. No server is needed.

*-z*
	Print no error messages.

*--help*, *--version*
	Show the options, or the version.

# COMMANDS

_verb_ _object_ [_name_,...] [_attribute_[._resource_] [_operator_ _value_],...]

The _object_ is *server*, *queue* or *node*. It and the verb can be cut as short
as one letter: *p s* is *print server*.

*create*, *delete*
	Make or remove queues or nodes.

*set*
	Change attributes. *=* replaces a value; *+=* and *-=* add to and take from a
	number or a list.

*unset*
	Remove attributes, or bring back their defaults.

*list*
	Show attributes.

*print*
	Show settings as commands. The output of *print server* includes the queues,
	and qmgr can read it back.

*active*
	Choose the objects of later commands that name none, or show that choice.

*help* [_topic_]
	Describe the commands. *help attributes* leads to the attributes' names.

*quit*, *exit*
	Stop reading.

Names are joined by commas, without blanks.

[[ _name_
:[ on each active server
|  _name_*@*_server_
:  on that server, which may be *default* or *active*
|  *@*_server_
:  every queue or node on that server
|  *:*_property_
:  the nodes with that property

A value that holds a blank, a comma, *;* or *#* goes between single or double
quotes. To have that quote in the value, write it twice.

# INPUT

A command ends at *;* or at the end of its line. *#* starts a comment. A *\\* at
the end of a line joins the next one to it. Lines may end in LF, CRLF or CR, and
may start with a UTF-8 byte order mark. A line with its continuations may be up
to 16 MiB long.

# WARNINGS

When the server stores a setting that it does not enforce, qmgr prints its
explanation on standard error, after *qmgr: warning:*. The command has succeeded.

# EXIT STATUS

[[ 0
:[ success
|  1
:  a bad option, output that cannot be written, or with *-a* a syntax error
|  2
:  a command failed: any of a script, or the last one on a terminal
|  3
:  none of the active servers could be reached; qmgr stops there

# DIFFERENCES FROM TORQUE

- A script exits with 2 if any command failed, not only the last. So does a
  change that names no object while none is active. *help* exits with 0.
- *print* quotes a value that would not read back otherwise, and any part of a
  node's status that holds *;*. Control characters are shown as \\x_NN_.
- *active server* lasts beyond the command itself.
- *delete* takes no attributes, so *delete node a b* is an error.
- A command that names an attribute twice is applied from left to right.
- There is no line editing, and commands read from a pipe are echoed only with
  *-e*.

# EXAMPLES

```
qmgr -c 'create node n01,n02 np = 64, properties = "fast,big"'
qmgr -c 'set server managers += alice@head'
qmgr -c 'list node @default'
qmgr -c 'print server' > settings
qmgr other-head < settings
```

# SEE ALSO

*pbsnodes*(1), *qterm*(1), *pbs_server*(8)
