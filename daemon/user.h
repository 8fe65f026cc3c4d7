/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Users, from /etc/passwd and /etc/group alone: a static gatord has no NSS. */
#ifndef GATOR_DAEMON_USER_H
#define GATOR_DAEMON_USER_H

#include <limits.h>
#include <sys/types.h>

#include "protocol/env.h"
#include "protocol/error.h"

struct gator_user {
	uid_t uid;
	gid_t gid;
	char name[LOGIN_NAME_MAX]; /* empty, like @home, for a number that is not listed */
	char home[PATH_MAX];
};

/* @name may be a number, which need not be listed. */
int gator_user_find(const char *name, struct gator_user *user, struct gator_error *error);

/* The user who started gatord: the one behind sudo if gatord is root, else gatord's own. */
uid_t gator_user_starter(void);
void gator_user_find_starter(struct gator_user *user);

/* Takes on the groups, ids and environment variables of @user, for good. */
int gator_user_become(const struct gator_user *user, struct gator_error *error);

#endif
