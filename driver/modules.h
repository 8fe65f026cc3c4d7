/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tells the reader where the code of each kernel module lies. */
#ifndef GATOR_DRIVER_MODULES_H
#define GATOR_DRIVER_MODULES_H

#include "driver/capture.h"

int gator_modules_start(struct gator_capture *capture);
void gator_modules_stop(struct gator_capture *capture);

#endif
