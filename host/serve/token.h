/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The secret that a request must carry. */
#ifndef GATOR_HOST_SERVE_TOKEN_H
#define GATOR_HOST_SERVE_TOKEN_H

#include <stdbool.h>

#include "protocol/error.h"

/* *token is for g_free(), here and below. */
int gator_token_new(char **token, struct gator_error *error);

/* Reads the token in @path, which only its owner may have access to. A missing file is made. */
int gator_token_load(const char *path, char **token, struct gator_error *error);

/* The time taken says nothing of how alike they are. @given may be NULL. */
bool gator_token_matches(const char *token, const char *given);

/* The same for an Authorization header: Bearer, or Basic with the token as the password. */
bool gator_token_authorizes(const char *token, const char *header);

#endif
