/* A job's processes: all that descend from this one, which is their subreaper. */
#pragma once

#include "mom_usage.h"

#include <sys/types.h>

/* Parents get the signal before their children, so that a shell dies of it and does not report a child's death. */
void family_signal(int number);

/* Raises `cput`, `mem` and `vmem` to what the living and the reaped have used. */
void family_measure(struct mom_usage *usage);

/* Kills and reaps them all, and adds what they used. It reads /proc only if one is left. */
void family_end(struct mom_usage *usage);

/* For a job whose shepherd died, so that its processes have gone to another parent. */
void family_kill_session(pid_t session);
