#include "munge_credential.h"
#include "error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#define LIBRARY "libmunge.so.2"

/* That version's binary interface. */
enum { OPTION_ORIGIN = 5, OPTION_SOCKET = 8 };
struct munge_context;

static struct {
    struct munge_context *(*create)(void);
    void (*destroy)(struct munge_context *context);
    int (*set)(struct munge_context *context, int option, ...);
    int (*get)(struct munge_context *context, int option, ...);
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
    munge.get = dlsym(library, "munge_ctx_get");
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

char *munge_credential_make(GError **error)
{
    struct munge_context *context = open_context();
    char *credential = NULL;

    if (!context) {
        fail(error, "MUNGE: " LIBRARY " is not installed");
        return NULL;
    }
    if (munge.encode(&credential, context, NULL, 0) != 0)
        fail(error, "MUNGE: %s", munge.explain(context));
    munge.destroy(context);
    return credential;
}

static bool decode(struct munge_context *context, const char *credential, struct munge_claim *claim, GError **error)
{
    g_autofree void *payload = NULL;
    struct in_addr origin = {0};
    int length = 0;
    uid_t uid;

    if (munge.decode(credential, context, &payload, &length, &uid, NULL) != 0)
        return refuse_because(error, PBSE_BADCRED, "MUNGE: %s", munge.explain(context));
    if (length > 0)
        return refuse_because(error, PBSE_BADCRED, "MUNGE: the credential has a payload, so it is another service's");
    munge.get(context, OPTION_ORIGIN, &origin);
    *claim = (struct munge_claim){uid, address_of_ipv4(origin)};
    return true;
}

bool munge_credential_check(const char *credential, struct munge_claim *claim, GError **error)
{
    struct munge_context *context = open_context();

    if (!context)
        return refuse_because(error, PBSE_BADCRED, "MUNGE: " LIBRARY " is not installed on the server's host");

    bool is_good = decode(context, credential, claim, error);
    munge.destroy(context);
    return is_good;
}
