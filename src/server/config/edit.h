/* The attributes of a Manager request, applied to the server's settings or a queue's. */
#pragma once

#include "config/config.h"
#include "config/settings.h"

/* Makes the request's changes in order, or unsets what it names. `server` gives `extra_resc`, and may be `settings`
 * itself. After a failure `settings` is partly changed. */
bool edit_settings(struct settings *settings, const struct settings *server, const struct batch_request *request,
                   enum privilege privilege, GError **error);
