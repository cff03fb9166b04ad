/* Carries out a plan on the texts of the nodes files, keeping every byte that need not change. No I/O. */
#pragma once

#include "nodefiles/edit_plan.h"

/* The new text of each file of the plan's survey, as a GPtrArray that owns them. */
GPtrArray *rewrite_files(const struct edit_plan *plan);
