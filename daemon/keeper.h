/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The life of the keeper process of daemon/launch.h. */
#ifndef GATOR_DAEMON_KEEPER_H
#define GATOR_DAEMON_KEEPER_H

#include <sys/types.h>

/*
 * Sends the wait status of the child @command on @fd when it ends. A byte from @fd makes it return
 * at once; the end of @fd makes it end all its descendants first. All signals must be blocked.
 */
void gator_keeper_run(int fd, pid_t command);

#endif
