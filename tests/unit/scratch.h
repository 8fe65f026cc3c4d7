/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A fixture that runs each test in an empty folder, and shorthands for the files in it. */
#ifndef GATOR_TESTS_UNIT_SCRATCH_H
#define GATOR_TESTS_UNIT_SCRATCH_H

#include <glib.h>
#include <stdbool.h>

void scratch_enter(void);
void scratch_leave(void);

void scratch_put(const char *path, const char *text);
void scratch_expect(const char *path, const char *text);
bool scratch_exists(const char *path);
/* The number of entries in a folder, hidden ones included. */
unsigned int scratch_count(const char *path);

#endif
