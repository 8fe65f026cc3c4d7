// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/ssh.h"

#include <sys/utsname.h>

#include "protocol/wire.h"

/* The scripts' lines to us begin with this. Any others come from the user's login files. */
#define MARK "gator-start "
#define OUR_VERSION GATOR_EXTENSIONS_PHRASE G_STRINGIFY(GATOR_EXTENSIONS_VERSION) "."

/*
 * Both scripts pass through the user's login shell, which may be csh or fish, in single quotes. So
 * they have no quote of that kind, backslash, newline or exclamation mark. Busybox runs them.
 */

/* $1 is the other script, and $2 is empty or "sudo -n". Only our own version will do. */
static const char find_script[] =
	"echo; "
	"for g in \"$(command -v gatord)\" /usr/local/bin/gatord /usr/sbin/gatord; do "
	"  [ -x \"$g\" ] || continue; "
	"  case $(\"$g\" --help 2>&1 </dev/null) in *\"" OUR_VERSION "\"*) "
	"    echo " MARK "run; exec $2 \"$g\" --stdio;; "
	"  esac; "
	"done; "
	"exec $2 sh -c \"$1\"";

/*
 * It looks for a folder that has room and lets a file run, and failing that mounts one. The file
 * loses its name before the first byte arrives, so nothing stays behind however the link ends. We
 * send nothing behind the agent until "run", so head cannot read too far.
 */
static const char copy_script[] =
	"echo " MARK "machine $(uname -m); read size token || exit; "
	"usable() { "
	"  echo : >\"$d/gatord\" && chmod 700 \"$d/gatord\" && \"$d/gatord\" && "
	"  dd if=/dev/zero of=\"$d/gatord\" bs=4096 count=$((size / 4096 + 1)) && "
	"  exec 8>\"$d/gatord\" 9<\"$d/gatord\"; "
	"}; "
	"trap \"\" HUP PIPE; held=; "
	"for how in plain mount; do "
	"  for top in /dev/shm \"$XDG_RUNTIME_DIR\" \"$TMPDIR\" /tmp /run /var/tmp /dev \"$HOME\"; "
	"do "
	"    d=$top/.gator-$token; "
	"    [ -n \"$top\" ] && mkdir -m 700 \"$d\" || continue; "
	"    if [ $how = plain ]; then usable && held=yes; "
	"    elif mount -t tmpfs -o mode=700 gator \"$d\"; then usable && held=yes; umount -l "
	"\"$d\"; "
	"    fi; "
	"    rm -f \"$d/gatord\"; rmdir \"$d\"; "
	"    [ -z \"$held\" ] || break 2; "
	"  done; "
	"done </dev/null >/dev/null 2>&1; "
	"trap - HUP PIPE; "
	"[ -n \"$held\" ] || { echo " MARK "nowhere; exit 1; }; "
	"echo " MARK "send $(uname -m); "
	"if head -c 1 </dev/null 2>/dev/null; then head -c $size; "
	"else dd bs=1 count=$size 2>/dev/null; fi >&8; "
	"exec 8>&-; "
	"[ $(wc -c </proc/self/fd/9) = $size ] || exit; "
	"echo " MARK "run; exec /proc/self/fd/9 --stdio";

char **gator_ssh_command(const struct gator_target *target)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autofree char *port = g_strdup_printf("%u", target->port);
	g_autofree char *remote = g_strdup_printf("exec sh -c '%s' sh '%s' '%s'", find_script,
						  copy_script, target->sudo ? "sudo -n" : "");

	/* A terminal would alter the bytes, whatever the user's configuration asks for. */
	g_strv_builder_add_many(words, "ssh", "-T", NULL);
	if (target->port)
		g_strv_builder_add_many(words, "-p", port, NULL);
	if (target->user[0])
		g_strv_builder_add_many(words, "-l", target->user, NULL);
	g_strv_builder_add_many(words, target->host, remote, NULL);
	return g_strv_builder_end(words);
}

char *gator_beside_program(const char *name)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(program ? program : ".");

	return g_canonicalize_filename(name, program ? folder : NULL);
}

static const char *board_for(const char *machine)
{
	static const struct {
		const char *machine; /* how the answer of `uname -m` begins */
		const char *board;
	} boards[] = {
		{ "aarch64", "arm64" }, { "arm64", "arm64" }, { "armv8", "armhf" },
		{ "armv7", "armhf" },	{ "armv6", "arm11" }, { "x86_64", "amd64" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(boards); i++)
		if (g_str_has_prefix(machine, boards[i].machine) &&
		    !g_str_has_suffix(machine, "_be"))
			return boards[i].board;
	return NULL;
}

static GMappedFile *map_beside(const char *name)
{
	g_autofree char *path = gator_beside_program(name);

	return g_mapped_file_new(path, FALSE, NULL);
}

static GMappedFile *find_agent(const char *machine, struct gator_error *error)
{
	const char *board = board_for(machine);
	g_autofree char *installed = g_strdup_printf("../lib/gator/agents/%s/gatord", board ?: "");
	g_autofree char *built = g_strdup_printf("%s/gatord", board ?: "");
	GMappedFile *agent = NULL;
	struct utsname here;

	if (board)
		agent = map_beside(installed);
	if (board && !agent)
		agent = map_beside(built);
	/* This one is not static, so the target needs its libraries. */
	if (!agent && !uname(&here) && g_str_equal(here.machine, machine))
		agent = map_beside("gatord");
	if (!agent && board)
		gator_fail(error, -ENOENT,
			   "it has no gatord, and there is none here to copy; build one with "
			   "'make board BOARD=%s'",
			   board);
	else if (!agent)
		gator_fail(error, -ENOENT,
			   "it has no gatord, and gator has none for '%s'; build one with "
			   "'make agent CROSS_COMPILE=...' and put it on the target's PATH",
			   machine);
	return agent;
}

static int answer(const char *machine, bool whole, struct gator_link *link,
		  struct gator_error *error)
{
	g_autoptr(GMappedFile) agent = find_agent(machine, error);
	g_autofree char *token = g_uuid_string_random();
	g_autofree char *offer = NULL;
	int result;

	if (!agent)
		return -ENOENT;
	offer = g_strdup_printf("%zu %s\n", g_mapped_file_get_length(agent), token);
	if (whole)
		result = gator_buffer_append(&link->output, g_mapped_file_get_contents(agent),
					     g_mapped_file_get_length(agent));
	else
		result = gator_buffer_append(&link->output, offer, strlen(offer));
	return result ? gator_no_memory(error) : 0;
}

int gator_ssh_step(const char *line, struct gator_link *link, struct gator_error *error)
{
	if (!g_str_has_prefix(line, MARK))
		return 0;
	line += strlen(MARK);
	if (g_str_equal(line, "run"))
		return 1;
	if (gator_link_pending(link))
		return gator_fail(error, -EPROTO, "its shell answers out of turn");
	if (g_str_has_prefix(line, "machine "))
		return answer(line + strlen("machine "), false, link, error);
	if (g_str_has_prefix(line, "send "))
		return answer(line + strlen("send "), true, link, error);
	return gator_fail(error, -EROFS,
			  "it has no gatord, and no folder where this user may store and run one; "
			  "try --sudo, or put gatord on its PATH");
}
