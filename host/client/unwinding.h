/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The stages in front of a recorder when samples have user state: keeping, drafting, unwinding. */
#ifndef GATOR_HOST_CLIENT_UNWINDING_H
#define GATOR_HOST_CLIENT_UNWINDING_H

#include "host/client/saver.h"
#include "protocol/recorder.h"

struct gator_unwinding;

struct gator_unwinding *gator_unwinding_new(struct gator_recorder *recorder, struct gator_apc *apc,
					    const struct gator_saver_options *options);
/* What waits for images stays a draft. Call it before gator_recorder_free(). */
void gator_unwinding_free(struct gator_unwinding *unwinding);
struct gator_sink *gator_unwinding_sink(struct gator_unwinding *unwinding);

/* As gator_unwinder_resume(). The caller steps the collector afterwards. */
int gator_unwinding_resume(struct gator_unwinding *unwinding, bool now);

#endif
