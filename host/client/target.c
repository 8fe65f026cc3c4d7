// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/target.h"

#include <glib.h>

#include "protocol/settings.h"
#include "protocol/wire.h"

#define SSH_SCHEME "ssh://"

/* ssh takes a leading dash as an option, and may hand a name to a shell in a ProxyCommand. */
static bool copy_name(char *name, size_t room, const char *text, size_t length)
{
	if (!length || length >= room || text[0] == '-')
		return false;
	for (size_t i = 0; i < length; i++)
		if (!g_ascii_isalnum(text[i]) && !strchr("-_.:%@+", text[i]) && !(text[i] & 0x80))
			return false;
	memcpy(name, text, length);
	return true;
}

/* HOST, HOST:PORT, [IPV6], [IPV6]:PORT, or an IPv6 address alone. */
static bool parse_address(struct gator_target *target, const char *text)
{
	const char *end = text + strlen(text);
	const char *rest = end;
	uint32_t port;

	if (text[0] == '[') {
		end = strchr(++text, ']');
		if (!end)
			return false;
		rest = end + 1;
	} else if (strchr(text, ':') && strchr(text, ':') == strrchr(text, ':')) {
		rest = end = strchr(text, ':');
	}
	if (*rest) {
		if (*rest != ':' || !gator_parse_number(rest + 1, UINT16_MAX, &port) || !port)
			return false;
		target->port = port;
	}
	return copy_name(target->host, sizeof(target->host), text, end - text);
}

static bool parse_ssh(struct gator_target *target, const char *text)
{
	g_autofree char *address = g_strndup(text, strlen(text) - g_str_has_suffix(text, "/"));
	const char *at = strrchr(address, '@');

	target->route = GATOR_ROUTE_SSH;
	if (at && !copy_name(target->user, sizeof(target->user), address, at - address))
		return false;
	return parse_address(target, at ? at + 1 : address);
}

int gator_target_parse(struct gator_target *target, const char *text, bool sudo,
		       struct gator_error *error)
{
	bool valid;

	*target = (struct gator_target){ .sudo = sudo };
	g_strlcpy(target->name, text ? text : "this machine", sizeof(target->name));
	if (!text)
		return 0;
	if (!g_ascii_strncasecmp(text, SSH_SCHEME, strlen(SSH_SCHEME))) {
		valid = parse_ssh(target, text + strlen(SSH_SCHEME));
	} else if (strchr(text, '@')) {
		return gator_fail(error, -EINVAL, "'%s' is not a target; do you mean ssh://%s?",
				  target->name, target->name);
	} else {
		target->route = GATOR_ROUTE_TCP;
		target->port = GATOR_PORT;
		valid = parse_address(target, text);
	}
	if (!valid)
		return gator_fail(error, -EINVAL,
				  "'%s' is neither HOST[:PORT] nor ssh://[USER@]HOST[:PORT]",
				  target->name);
	if (sudo && target->route == GATOR_ROUTE_TCP)
		return gator_fail(error, -EINVAL,
				  "--sudo needs an ssh:// target, or none: the gatord on %s is "
				  "already running",
				  target->name);
	return 0;
}
