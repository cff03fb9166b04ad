/* MUNGE credentials, which prove who a client is where no trqauthd runs. Calls block, and any thread may make them.
 * libmunge is loaded at the first; $PBS_MUNGE_SOCKET names munged's socket if that is not the usual one. */
#pragma once

#include "address.h"

#include <sys/types.h>

struct munge_claim {
    uid_t uid;
    struct address origin; /* what the maker's munged takes for its host's address; 0.0.0.0 if it knows none */
};

/* A credential for this process's user. The caller frees it. */
char *munge_credential_make(GError **error);

/* Fails with PBSE_BADCRED and the cause. A credential is good once, and for a few minutes. */
bool munge_credential_check(const char *credential, struct munge_claim *claim, GError **error);
