pbsnodes(1)

# NAME

pbsnodes - show the nodes of a batch server, or take them out of use and back

# SYNOPSIS

*pbsnodes* [*-a*|*-x*] [_node_...]++
*pbsnodes* *-l* [*-n*] [_state_] [_node_...]++
*pbsnodes* *--why* [_node_...]++
*pbsnodes* [*-o*|*-c*|*-r*|*-m* _power_state_] [*-N* _note_|*-A* _text_] _node_...++
*pbsnodes* *--issue-key*|*--revoke-key* _node_

# DESCRIPTION

A _node_ is a name, or *:*_property_ for all nodes that have that property.
Listings show every node if none is named. Changes need an operator.

pbsnodes works with Muster's server and with Torque's.

# OPTIONS

*-a*
	Show every attribute. This is the default.

*-x*, *--xml*
	The same, as one line of XML.

*-l* [_state_]
	Show the name and state of nodes that are down, offline or unknown. A
	_state_ chooses others: *all*, *up*, *active*, *free*, *busy*, *down*,
	*offline*, *reserve*, *job-exclusive*, *job-sharing*, *time-shared* or
	*state-unknown*.

*-n*
	With *-l*, show notes too.

*--why*
	For each node that has something wrong, or each one named, show its state,
	its note, and each reason with its local time and any remedy. Then show the
	senders whose reports were refused. Torque's server keeps no reasons, so for
	it only states and notes are shown.

*-o*
	Mark the nodes offline.

*-c*
	Clear the offline mark.

*-r*
	Clear the offline mark, and mark the nodes down until they next report.

*-N* _note_
	Set the note. *""* or *n* clears it. With *-o*, *-c* or *-r*, state and note
	change in one request.

*-A* _text_
	Add to the end of the note.

*-m* _power_state_
	Ask for *running*, *standby*, *suspend*, *sleep*, *hibernate* or *shutdown*.

*--issue-key* _node_
	Print a new key file, which the node's mom reads from _mom_priv/key_. It
	replaces the node's earlier key. Only a manager on the server's host may ask.

*--revoke-key* _node_
	Make the server forget the node's key.

*-s* _server_
	Use this server in place of the default one.

*-q*
	Print no error messages.

*-d*, *-p*
	No effect, as in Torque.

*--about*, *--help*, *--version*
	Show the home and default server, the options, or the version.

# FINDING THE SERVER

A server is _host_, _host_*:*_port_ or *[*_IPv6 address_*]:*_port_; the default
port is 15001. Of several joined by commas, the first that answers is used. The
default server is *PBS_DEFAULT*, else *PBS_SERVER*, else what _server_name_ in
the home lists.

If that server runs on this host and in this home, the command uses its Unix
socket. Otherwise it uses TCP, and Torque's trqauthd must run on this host to
vouch for the user. Root needs no trqauthd, and only root can use IPv6.

# ENVIRONMENT

*PBS_HOME*
	The home. The default is _/var/spool/torque_.

*PBSAPITIMEOUT*
	How many seconds the server may stay silent. The default is 300. Each address
	gets at most 10 seconds to accept the connection.

# EXIT STATUS

0 on success, 2 if no node matched, and 1 on any other failure. A change that is
refused for one node is still tried on the others.

# DIFFERENCES FROM TORQUE

- A refused change, or output that cannot be written, gives exit status 1.
- *-l* does not cut names or states to fit their columns.
- Control characters other than tab are shown as \\x_NN_. XML keeps newlines, and
  shows bytes that are not UTF-8 in the same way.
- A failure to connect is one line, which names the cause.

# EXAMPLES

```
pbsnodes -o -N "bad DIMM" n01
pbsnodes -c -N "" n01
pbsnodes -l -n all :gpu
(umask 077; pbsnodes --issue-key n01 > key)
```

# SEE ALSO

*qmgr*(1), *pbs_server*(8), *pbs_mom*(8)
