/* MUNGE credentials, which prove who a client is where no trqauthd runs. Calls block, and any thread may make them.
 * libmunge is loaded at the first; $PBS_MUNGE_SOCKET names munged's socket if that is not the usual one. */
#pragma once

#include "address.h"

#include <sys/types.h>

/* A credential for this process's user. It is good only at `server`, so that a server which is shown it cannot pass as
 * the user at another. The caller frees it. */
char *munge_credential_make(struct endpoint server, GError **error);

/* `server` is where the credential arrived; one from a stock client is for any. Fails with PBSE_BADCRED and the cause.
 * A credential is good once, and for a few minutes. */
bool munge_credential_check(const char *credential, struct endpoint server, uid_t *uid, GError **error);
