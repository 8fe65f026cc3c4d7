/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef GATOR_TESTS_UNIT_SUITE_H
#define GATOR_TESTS_UNIT_SUITE_H

#include <check.h>

/* Each tests/unit/test_NAME.c defines this, and main.c runs it. */
Suite *test_suite(void);

#endif
