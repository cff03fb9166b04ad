#include "munge_credential.h"
#include "error.h"
#include "span.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#define LIBRARY "libmunge.so.2"

/* That version's binary interface. */
enum { OPTION_SOCKET = 8 };
struct munge_context;

static struct {
    struct munge_context *(*create)(void);
    void (*destroy)(struct munge_context *context);
    int (*set)(struct munge_context *context, int option, ...);
    const char *(*explain)(struct munge_context *context);
    int (*encode)(char **credential, struct munge_context *context, const void *payload, int length);
    int (*decode)(const char *credential, struct munge_context *context, void **payload, int *length, uid_t *uid,
                  gid_t *gid);
} munge;

static void load(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);

    if (!library)
        return;
    munge.create = dlsym(library, "munge_ctx_create");
    munge.destroy = dlsym(library, "munge_ctx_destroy");
    munge.set = dlsym(library, "munge_ctx_set");
    munge.explain = dlsym(library, "munge_ctx_strerror");
    munge.encode = dlsym(library, "munge_encode");
    munge.decode = dlsym(library, "munge_decode");
}

/* NULL if the library is missing. */
static struct munge_context *open_context(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *socket = secure_getenv("PBS_MUNGE_SOCKET");

    pthread_once(&once, load);

    struct munge_context *context = munge.create ? munge.create() : NULL;
    if (context && socket && *socket)
        munge.set(context, OPTION_SOCKET, socket);
    return context;
}

static char *payload_for(struct endpoint server)
{
    return g_strdup_printf("pbs_server %s %u", address_format(server.address).text, server.port);
}

char *munge_credential_make(struct endpoint server, GError **error)
{
    g_autofree char *payload = payload_for(server);
    struct munge_context *context = open_context();
    char *credential = NULL;

    if (!context) {
        fail(error, "MUNGE: " LIBRARY " is not installed");
        return NULL;
    }
    if (munge.encode(&credential, context, payload, (int)strlen(payload)) != 0)
        fail(error, "MUNGE: %s", munge.explain(context));
    munge.destroy(context);
    return credential;
}

static bool decode(struct munge_context *context, const char *credential, struct endpoint server, uid_t *uid,
                   GError **error)
{
    g_autofree char *ours = payload_for(server);
    g_autofree void *payload = NULL;
    int length = 0;

    if (munge.decode(credential, context, &payload, &length, uid, NULL) != 0)
        return refuse_because(error, PBSE_BADCRED, "MUNGE: %s", munge.explain(context));
    return length == 0 || span_equal((struct span){payload, (size_t)length}, span_of(ours)) ||
           refuse_because(error, PBSE_BADCRED, "MUNGE: the credential is another service's, or another address's");
}

bool munge_credential_check(const char *credential, struct endpoint server, uid_t *uid, GError **error)
{
    struct munge_context *context = open_context();

    if (!context)
        return refuse_because(error, PBSE_BADCRED, "MUNGE: " LIBRARY " is not installed on the server's host");

    bool is_good = decode(context, credential, server, uid, error);
    munge.destroy(context);
    return is_good;
}
