/* Every change to jobs is made here, by one thread, in rounds. A round serves requests, takes the moms' answers and
 * reports, and schedules; then it commits once. Only then do replies, calls to moms, records and mail go out, and
 * only then do readers see it. If the commit fails, the jobs are put back as they were. */
#pragma once

#include "accounting/accounting.h"
#include "accounting/mail.h"
#include "admin/request.h"
#include "engine/board.h"
#include "engine/mom_errand.h"
#include "options.h"

struct engine;

/* Torque's commands to an outside scheduler. */
enum scheduler_call { SCHEDULE_NEW_JOB = 1, SCHEDULE_JOB_ENDED = 2, SCHEDULE_TIME = 3, SCHEDULE_FIRST = 10 };

/* What the engine works with. It owns none of it. */
struct engine_world {
    struct store *store;
    struct cluster *cluster;
    struct board *board;
    struct accounting *accounting;
    struct mailer *mailer;
    const struct options *options;
    const char *server_name;

    /* Neither may block. The first must see to it that the errand comes back to engine_take_errand. */
    void (*call_mom)(void *data, struct mom_errand *errand);
    void (*call_scheduler)(void *data, enum scheduler_call call);
    void *data;
};

/* Loads the jobs and posts them on the board. */
struct engine *engine_open(const struct engine_world *world, struct config *config, struct moment now, GError **error);

/* With `is_clean` it stores the next job number exactly. Errands that are still out must be given to
 * engine_drop_errand. */
void engine_close(struct engine *engine, bool is_clean);
void engine_drop_errand(struct mom_errand *errand);

void engine_begin_round(struct engine *engine, struct config *config, struct moment now);

/* The request is answered by this round's end, or later if a mom must answer first. */
void engine_serve(struct engine *engine, struct admin_request *request);
void engine_take_errand(struct engine *engine, struct mom_errand *errand);

/* Returns in how many milliseconds another round is due, if nothing comes before. */
int64_t engine_end_round(struct engine *engine);
