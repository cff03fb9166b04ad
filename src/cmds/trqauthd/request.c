#include "request.h"

enum { MAX_DIGITS = 10, METHOD_PRIVILEGED_PORT = 1 };

static bool has_more(struct dis_reader *in, size_t count)
{
    if (in->result == DIS_OK && (size_t)(in->end - in->at) < count)
        in->result = DIS_SHORT;
    return in->result == DIS_OK;
}

static unsigned read_number(struct dis_reader *in, unsigned least, unsigned most, const char *fault)
{
    uint64_t number = 0;

    for (int digits = 0; has_more(in, 1); digits++) {
        char next = *in->at++;

        if (next == '|' && digits > 0 && number >= least && number <= most)
            return (unsigned)number;
        if (!g_ascii_isdigit(next) || digits == MAX_DIGITS)
            dis_reject(in, fault);
        number = number * 10 + (uint64_t)g_ascii_digit_value(next);
    }
    return 0;
}

static void read_text(struct dis_reader *in, char *text, unsigned most, const char *fault)
{
    unsigned length = read_number(in, 1, most, fault);

    if (!has_more(in, length + 1))
        return;
    if (in->at[length] != '|' || memchr(in->at, '\0', length))
        dis_reject(in, fault);
    memcpy(text, in->at, length);
    in->at += length + 1;
}

enum dis_result request_decode(struct span input, struct request *request, const char **fault)
{
    struct dis_reader in = dis_reader_of(input);

    *request = (struct request){.type = read_number(&in, TRQAUTHD_VOUCH, TRQAUTHD_PING, "an unknown kind of request")};
    if (request->type == TRQAUTHD_VOUCH) {
        read_text(&in, request->server, REQUEST_MAX_HOST, "a bad server name");
        request->server_port = read_number(&in, 1, UINT16_MAX, "a bad server port");
        read_number(&in, METHOD_PRIVILEGED_PORT, METHOD_PRIVILEGED_PORT, "an unknown method");
    }
    if (request->type == TRQAUTHD_VOUCH || request->type == TRQAUTHD_STOP) {
        read_text(&in, request->user, REQUEST_MAX_USER, "a bad user name");
        request->pid = (pid_t)read_number(&in, 0, INT_MAX, "a bad process id");
    }
    if (request->type == TRQAUTHD_VOUCH)
        request->client_port = read_number(&in, 1, UINT16_MAX, "a bad client port");
    *fault = in.fault;
    return in.result;
}
