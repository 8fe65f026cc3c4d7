/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The stages in front of a recorder when samples have user state: keeping them, and unwinding. */
#ifndef GATOR_HOST_CLIENT_UNWINDING_H
#define GATOR_HOST_CLIENT_UNWINDING_H

#include "protocol/recorder.h"

struct gator_unwinding;

/* @sysroot may be NULL. With @keep, the records are saved as they come. */
struct gator_unwinding *gator_unwinding_new(struct gator_recorder *recorder, struct gator_apc *apc,
					    const char *sysroot, bool keep);
/* Drops what waits for images. Call it before gator_recorder_free(). */
void gator_unwinding_free(struct gator_unwinding *unwinding);
struct gator_sink *gator_unwinding_sink(struct gator_unwinding *unwinding);

/* As gator_unwinder_resume(). The caller steps the collector afterwards. */
int gator_unwinding_resume(struct gator_unwinding *unwinding, bool now);

#endif
