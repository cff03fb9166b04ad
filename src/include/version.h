#pragma once

#define MUSTER_VERSION "0.1.0"

/* The Torque release that we answer as. Clients and schedulers choose their behaviour by it. */
#define TORQUE_VERSION "6.1.3"

/* For --version. Scripts read Torque's first line. */
#define VERSION_TEXT "Version: " TORQUE_VERSION "\nMuster: " MUSTER_VERSION "\n"
