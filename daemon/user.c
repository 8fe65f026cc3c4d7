// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/user.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/settings.h"

#define ID_MAX 0xfffffffeU
#define GROUPS_MAX 1024

/* Looks for @name or, if that is NULL, for user->uid. */
static bool read_passwd(const char *name, struct gator_user *user)
{
	FILE *file = fopen("/etc/passwd", "re");
	const struct passwd *entry;

	if (!file)
		return false;
	do
		entry = fgetpwent(file);
	while (entry && (name ? strcmp(entry->pw_name, name) != 0 : entry->pw_uid != user->uid));
	if (entry) {
		user->uid = entry->pw_uid;
		user->gid = entry->pw_gid;
		snprintf(user->name, sizeof(user->name), "%s", entry->pw_name);
		snprintf(user->home, sizeof(user->home), "%s", entry->pw_dir);
	}
	fclose(file);
	return entry;
}

int gator_user_find(const char *name, struct gator_user *user, struct gator_error *error)
{
	uint32_t id;

	*user = (struct gator_user){ 0 };
	if (read_passwd(name, user) || !strcmp(name, "root"))
		return 0;
	if (!gator_parse_number(name, ID_MAX, &id))
		return gator_fail(error, -ENOENT,
				  "there is no user '%.100s' in /etc/passwd; give the number",
				  name);
	user->uid = id;
	user->gid = id;
	read_passwd(NULL, user);
	return 0;
}

static uint32_t sudo_id(const char *variable, uint32_t otherwise)
{
	const char *text = getenv(variable);
	uint32_t id;

	return geteuid() == 0 && text && gator_parse_number(text, ID_MAX, &id) ? id : otherwise;
}

uid_t gator_user_starter(void)
{
	return sudo_id("SUDO_UID", geteuid());
}

void gator_user_find_starter(struct gator_user *user)
{
	*user = (struct gator_user){ .uid = gator_user_starter() };
	user->gid = user->uid;
	if (user->uid != geteuid())
		read_passwd(NULL, user);
	user->gid = sudo_id("SUDO_GID", user->gid);
}

static size_t read_groups(const struct gator_user *user, gid_t groups[GROUPS_MAX])
{
	FILE *file = fopen("/etc/group", "re");
	const struct group *entry;
	size_t count = 0;

	groups[count++] = user->gid;
	if (!file)
		return count;
	while ((entry = fgetgrent(file)))
		for (char **member = entry->gr_mem; *member && count < GROUPS_MAX; member++)
			if (!strcmp(*member, user->name))
				groups[count++] = entry->gr_gid;
	fclose(file);
	return count;
}

int gator_user_become(const struct gator_user *user, struct gator_error *error)
{
	static const char *const stale[] = { "SUDO_UID", "SUDO_GID", "SUDO_USER", "SUDO_COMMAND",
					     "HOME",	 "USER",     "LOGNAME",	  "MAIL" };
	gid_t groups[GROUPS_MAX];

	if (setgroups(read_groups(user, groups), groups) || setgid(user->gid) || setuid(user->uid))
		return gator_fail_errno(error, "cannot run the command as user %u", user->uid);
	for (size_t i = 0; i < ARRAY_SIZE(stale); i++)
		unsetenv(stale[i]);
	if (user->name[0] && (setenv("HOME", user->home, 1) || setenv("USER", user->name, 1) ||
			      setenv("LOGNAME", user->name, 1)))
		return gator_fail_errno(error, "cannot set the command's environment");
	return 0;
}
