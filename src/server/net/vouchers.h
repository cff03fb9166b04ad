/* The TCP connections that trqauthd may vouch for, whichever loop they are on. */
#pragma once

#include "address.h"

struct vouchers;
struct voucher;

struct vouchers *vouchers_new(void);

/* A connection on `fd` from `peer` is waiting. It must leave before it is closed. */
struct voucher *vouchers_enter(struct vouchers *vouchers, int fd, struct endpoint peer);
void vouchers_leave(struct vouchers *vouchers, struct voucher *voucher); /* accepts NULL */

/* Binds `user` to the connection from `client` that came to the same address of ours as `fd` did. False if no such
 * connection is waiting. */
bool vouchers_grant(struct vouchers *vouchers, int fd, struct endpoint client, const char *user);

/* The user who was vouched for, or NULL. The caller frees it. */
char *vouchers_user(struct vouchers *vouchers, const struct voucher *voucher);
