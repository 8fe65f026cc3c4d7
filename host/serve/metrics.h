/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Targets' counters in Prometheus's text format. docs/serve.md lists the metrics. */
#ifndef GATOR_HOST_SERVE_METRICS_H
#define GATOR_HOST_SERVE_METRICS_H

#include "host/model/model.h"

#define GATOR_EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* The answer to one scrape. */
struct gator_exposition;

struct gator_exposition *gator_exposition_new(void);
/* Frees @exposition, and returns its text. */
GString *gator_exposition_finish(struct gator_exposition *exposition);

/* A target's totals. They go on rising from one capture to the next. */
struct gator_ledger;

struct gator_ledger *gator_ledger_new(const char *target);
void gator_ledger_free(struct gator_ledger *ledger);

/* Takes in the CPUs' busy time from a settled model. Call it before data is dropped. */
void gator_ledger_follow(struct gator_ledger *ledger, const struct gator_model *model);
/* Keeps the totals of a settled model whose capture has ended. */
void gator_ledger_carry(struct gator_ledger *ledger, const struct gator_model *model);

/* @model is the running capture, or NULL. */
void gator_ledger_expose(struct gator_ledger *ledger, const struct gator_model *model, bool up,
			 struct gator_exposition *exposition);

#endif
