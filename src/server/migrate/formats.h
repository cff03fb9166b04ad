/* The readers behind torque_file_parse. Each adds to the lists of `file`. */
#pragma once

#include "migrate/torque_file.h"

enum { TORQUE_FLAG_DEFAULT = 4 };

bool xml_read(struct torque_file *file, struct span bytes, const char *root, GError **error);
bool binary_read_job(struct torque_file *file, struct span bytes, GError **error);
bool binary_read_array(struct torque_file *file, struct span bytes, GError **error);
