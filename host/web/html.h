/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The report as one page that needs no network. */
#ifndef GATOR_HOST_WEB_HTML_H
#define GATOR_HOST_WEB_HTML_H

#include "host/export/export.h"

/* Writes the part of the capture that job->filter selects. The caller checks @out for errors. */
int gator_export_html(const struct gator_export *job, FILE *out, struct gator_error *error);

#endif
