pbs_momsim(1)

# NAME

pbs_momsim - play many moms, which report and take jobs

# SYNOPSIS

*pbs_momsim* [*--nodes* _n_] [*--kind* _kind_] [*--relay* _n_] [_options_]

# DESCRIPTION

*pbs_momsim* loads a server on this host as a cluster of stock moms would, and
refuses any server that is not on IPv4 loopback. Its nodes are _sim000001_ and up,
at 127.1.0.1 and up. Each message has a connection of its own from its sender's
address. As root it uses ports below 1024; otherwise the server needs
*--accept-ordinary-ports*.

It ends by printing how many node reports were sent, acknowledged and refused. A
server also acknowledges reports that it does not trust, so check *pbsnodes* too.
Readings change in every round, and *netload* shows which report a server holds: it
is 1, six digits of the round, and seven of the node's number.

With *--take-jobs* it also listens, on loopback only, on port 15002 of every node.
Nothing is run. A job is listed in its node's reports in the JSON form of Torque 6.1,
and ends with status 0 when its time is up, or at SIGTERM or SIGKILL. Its obit is
sent until it is answered. Its *mem* is 1,000,000 kb plus the number of the round.

# OPTIONS

*-s*, *--server* _host_[:_port_]
	The default is 127.0.0.1:15001.

*-n*, *--nodes* _n_
	From 1 to 1,000,000 (100).

*-k*, *--kind* plain|gpu|numa|mic
	Reports of about 450 bytes; with 8 GPUs, about 3.5 KB; with 2 boards; or with
	2 MICs.

*--relay* _n_
	The first of each _n_ nodes reports for all of them, in one message (1).

*-c*, *--connections* _n_
	How many are open at once (16).

*-r*, *--rounds* _n_
	Reports from each node (1). With 0 it runs until interrupted.

*-i*, *--interval* _seconds_
	Spread each round evenly over this time. The default, 0, is flat out.

*-j*, *--take-jobs*
	Take jobs, and stay after the last round until interrupted. SIGUSR1 then sends
	as many rounds again and prints their totals. Only one simulator on a host can
	do this, and not beside a mom without a key.

*--job-time* _seconds_
	How long each job lasts. The default is its walltime; a job with none lasts
	until it is killed.

*--first-round* _n_
	The number of the first round (1).

*--timeout* _seconds_
	A connection that stalls for this long counts as refused (30).

*--literal-names*
	Name each node by its address, so that _/etc/hosts_ needs no change. Torque
	does not accept such names.

*--ordinary-ports*
	Use no privileged ports, even as root.

*-p*, *--print* nodes|hosts|hierarchy
	Send nothing. Print the _nodes_ file, _/etc/hosts_ lines or _mom_hierarchy_
	that go with the other options.

# EXIT STATUS

0 if every report was acknowledged, 1 if not, and 2 for a mistake in the options.

# EXAMPLE

Try a server with 20,000 GPU nodes that report every 45 seconds:

```
export PBS_HOME=$(mktemp -d)
mkdir $PBS_HOME/server_priv
fleet='--nodes 20000 --kind gpu --literal-names'
pbs_momsim $fleet --print nodes > $PBS_HOME/server_priv/nodes
pbs_server -n -p 16001 --listen 127.0.0.1 --accept-ordinary-ports
pbs_momsim $fleet --server 127.0.0.1:16001 --interval 45 --rounds 4
pbsnodes -l
qterm
```

# SEE ALSO

*pbs_server*(8), *pbs_mom*(8), *pbsnodes*(1)
