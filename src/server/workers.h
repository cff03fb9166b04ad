/* A pool of threads for calls that block. They are made as needed, and last as long as the process. */
#pragma once

#include <pthread.h>

struct workers;

typedef void work_function(void *data);

struct workers *workers_new(const char *name, unsigned max_threads);
void workers_submit(struct workers *workers, work_function *run, void *data);

/* Starts a named thread that takes no signals. Ends the process if it cannot. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *data);
