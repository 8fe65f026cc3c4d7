/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The records that open a capture read through `buffer`. gatord writes its own. */
#ifndef GATOR_DRIVER_SUMMARY_H
#define GATOR_DRIVER_SUMMARY_H

#include "driver/capture.h"

int gator_summary_push(const struct gator_capture *capture, struct gator_sink *sink);

#endif
