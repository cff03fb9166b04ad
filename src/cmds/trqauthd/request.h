/* What a client asks of trqauthd. No I/O. */
#pragma once

#include "dis.h"
#include "trqauthd.h"

enum { REQUEST_MAX_SIZE = 2048, REQUEST_MAX_HOST = 1024, REQUEST_MAX_USER = 256 };

struct request {
    enum trqauthd_request type;
    char server[REQUEST_MAX_HOST + 1];
    uint16_t server_port;
    char user[REQUEST_MAX_USER + 1];
    pid_t pid;
    uint16_t client_port;
};

/* On DIS_SHORT, call again when `input` has grown. On DIS_BAD, `*fault` is a constant that says why. */
enum dis_result request_decode(struct span input, struct request *request, const char **fault);
